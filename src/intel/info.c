#include "abi/khr_command_buffer.h"
#include "intel/image.h"

#include <unistd.h>

#define EXTENSION(name) { CL_MAKE_VERSION(1, 0, 0), #name }
#define FEATURE(name) { CL_MAKE_VERSION(3, 0, 0), #name }

/* Every part has these. gpu_describe() adds to them. */
static const cl_name_version common_extensions[] = {
	EXTENSION(cl_chronocl_counters),
	EXTENSION(cl_intel_required_subgroup_size),
	EXTENSION(cl_intel_subgroups),
	EXTENSION(cl_khr_3d_image_writes),
	EXTENSION(cl_khr_byte_addressable_store),
	COMMAND_BUFFER_EXTENSIONS,
	EXTENSION(cl_khr_fp16),
	EXTENSION(cl_khr_global_int32_base_atomics),
	EXTENSION(cl_khr_global_int32_extended_atomics),
	EXTENSION(cl_khr_icd),
	EXTENSION(cl_khr_image2d_from_buffer),
	EXTENSION(cl_khr_local_int32_base_atomics),
	EXTENSION(cl_khr_local_int32_extended_atomics),
};

static const cl_name_version common_features[] = {
	FEATURE(__opencl_c_3d_image_writes),
	FEATURE(__opencl_c_atomic_order_acq_rel),
	FEATURE(__opencl_c_atomic_order_seq_cst),
	FEATURE(__opencl_c_atomic_scope_device),
	FEATURE(__opencl_c_generic_address_space),
	FEATURE(__opencl_c_images),
	FEATURE(__opencl_c_int64),
	FEATURE(__opencl_c_program_scope_global_variables),
	FEATURE(__opencl_c_subgroups),
	FEATURE(__opencl_c_work_group_collective_functions),
};

enum { MOST_ADDED_NAMES = 4 };

static const cl_name_version ils[] = {
	{ CL_MAKE_VERSION(1, 0, 0), "SPIR-V" },
	{ CL_MAKE_VERSION(1, 1, 0), "SPIR-V" },
	{ CL_MAKE_VERSION(1, 2, 0), "SPIR-V" },
};

enum {
	IEEE_FP_CONFIG = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
	                 CL_FP_ROUND_TO_INF | CL_FP_FMA,
	ATOMIC_CAPABILITIES = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
	                      CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
	                      CL_DEVICE_ATOMIC_SCOPE_DEVICE,
};

static const struct device_info any_gpu = {
	.type = CL_DEVICE_TYPE_GPU,
	.numeric_version = OPENCL_3_0,
	.vendor = "Intel",
	.vendor_id = 0x8086,
	.max_work_group_size = GPU_MAX_GROUP_SIZE,
	.max_work_item_sizes = { GPU_MAX_GROUP_SIZE, GPU_MAX_GROUP_SIZE, GPU_MAX_GROUP_SIZE },
	.preferred_work_group_size_multiple = 32,
	.max_num_sub_groups = GPU_MAX_GROUP_SIZE / 8,
	.sub_group_sizes = { 8, 16, 32 },
	.vector_widths = { .of_char = 16,
	                   .of_short = 8,
	                   .of_int = 4,
	                   .of_long = 1,
	                   .of_half = 8,
	                   .of_float = 1 },
	.global_mem_cacheline_size = GPU_CACHE_LINE_BYTES,
	.local_mem_type = CL_LOCAL,
	.local_mem_size = GPU_SLM_BYTES,
	.max_constant_buffer_size = 64 << 20,
	.max_constant_args = 8,
	.max_parameter_size = 1024,
	.printf_buffer_size = GPU_PRINTF_BYTES,
	.max_global_variable_size = 64 << 20,

	.image_support = CL_TRUE,
	.max_read_image_args = 128,
	.max_write_image_args = 64,
	.max_samplers = MAX_SAMPLERS,
	.image2d_max_size = 16384,
	.image3d_max_size = 2048,
	.image_max_buffer_size = 1 << 27,
	.image_max_array_size = 2048,
	.image_pitch_alignment = 1,
	.image_base_address_alignment = 1,
	.image_rules = &gpu_image_rules,

	.half_fp_config = IEEE_FP_CONFIG,
	.single_fp_config = IEEE_FP_CONFIG,
	.execution_capabilities = CL_EXEC_KERNEL,
	.atomic_memory_capabilities = ATOMIC_CAPABILITIES,
	.atomic_fence_capabilities = ATOMIC_CAPABILITIES | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM,
	.non_uniform_work_group_support = CL_TRUE,
	.work_group_collective_functions_support = CL_TRUE,
	.generic_address_space_support = CL_TRUE,
	.ils = { ils, ARRAY_SIZE(ils) },
};

static void add_name(struct name_list *list, cl_name_version name)
{
	((cl_name_version *)list->items)[list->count++] = name;
}

/* A process has one GPU. */
static void describe_language(struct device_info *info, const struct generation *generation)
{
	static cl_name_version extensions[ARRAY_SIZE(common_extensions) + MOST_ADDED_NAMES];
	static cl_name_version features[ARRAY_SIZE(common_features) + MOST_ADDED_NAMES];

	memcpy(extensions, common_extensions, sizeof common_extensions);
	memcpy(features, common_features, sizeof common_features);
	info->extensions = (struct name_list){ extensions, ARRAY_SIZE(common_extensions) };
	info->opencl_c_features = (struct name_list){ features, ARRAY_SIZE(common_features) };
	if (generation->has_int64_atomics) {
		add_name(&info->extensions, (cl_name_version)EXTENSION(cl_khr_int64_base_atomics));
		add_name(&info->extensions, (cl_name_version)EXTENSION(cl_khr_int64_extended_atomics));
	}
	/* The extension is the core feature and this promise. */
	if (generation->round_robin_register) {
		info->sub_group_independent_forward_progress = CL_TRUE;
		add_name(&info->extensions, (cl_name_version)EXTENSION(cl_khr_subgroups));
	}
	if (generation->has_read_write_images) {
		info->max_read_write_image_args = info->max_write_image_args;
		add_name(&info->opencl_c_features, (cl_name_version)FEATURE(__opencl_c_read_write_images));
	}
	if (generation->has_fp64) {
		info->double_fp_config = IEEE_FP_CONFIG;
		info->vector_widths.of_double = 1;
		add_name(&info->extensions, (cl_name_version)EXTENSION(cl_khr_fp64));
		add_name(&info->opencl_c_features, (cl_name_version)FEATURE(__opencl_c_fp64));
	}
}

void gpu_describe(struct gpu_device *gpu)
{
	const struct generation *generation = gpu->product->generation;
	const struct i915_facts *facts = &gpu->i915.facts;
	struct device_info *info = &gpu->base.info;
	uint64_t host_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * getpagesize();

	*info = any_gpu;
	snprintf(info->name, sizeof info->name, "Intel %s GPU (Gen%u, %#06x)", gpu->product->name,
	         generation->number, facts->pci_id);
	info->max_compute_units = facts->eus;
	info->max_clock_frequency = facts->megahertz;
	info->global_mem_cache_size = generation->l3_bytes;
	/* An object takes up to twice its size in addresses. */
	const struct address_space *addresses = &gpu->i915.addresses;
	info->global_mem_size =
		min_u64((addresses->end - addresses->origin) / 4, host_bytes / 2) & ~(uint64_t)0xfffff;
	info->max_mem_alloc_size = info->global_mem_size / 2;
	if (range_covers_the_host(facts->address_range))
		info->svm_capabilities = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
	describe_language(info, generation);
	info->native_vector_widths = info->vector_widths;
}
