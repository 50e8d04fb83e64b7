#include "abi/khr_command_buffer.h"
#include "intel/device.h"

#include <unistd.h>

#define EXTENSION(name) { CL_MAKE_VERSION(1, 0, 0), #name }
#define FEATURE(name) { CL_MAKE_VERSION(3, 0, 0), #name }

/* Buffers get this much of the 4 GiB of addresses; the rest is for code, state and scratch space. */
#define MOST_GLOBAL_BYTES (UINT64_C(3) << 30)

/* Each list ends with what only parts with fp64 have. */
enum { FP64_EXTENSIONS = 1, FP64_FEATURES = 1 };

static const cl_name_version extensions[] = {
	EXTENSION(cl_chronocl_counters),
	EXTENSION(cl_khr_byte_addressable_store),
	COMMAND_BUFFER_EXTENSIONS,
	EXTENSION(cl_khr_fp16),
	EXTENSION(cl_khr_global_int32_base_atomics),
	EXTENSION(cl_khr_global_int32_extended_atomics),
	EXTENSION(cl_khr_icd),
	EXTENSION(cl_khr_int64_base_atomics),
	EXTENSION(cl_khr_int64_extended_atomics),
	EXTENSION(cl_khr_local_int32_base_atomics),
	EXTENSION(cl_khr_local_int32_extended_atomics),
	EXTENSION(cl_khr_fp64),
};

static const cl_name_version features[] = {
	FEATURE(__opencl_c_atomic_order_acq_rel),
	FEATURE(__opencl_c_atomic_order_seq_cst),
	FEATURE(__opencl_c_atomic_scope_device),
	FEATURE(__opencl_c_int64),
	FEATURE(__opencl_c_fp64),
};

static const cl_name_version ils[] = {
	{ CL_MAKE_VERSION(1, 0, 0), "SPIR-V" },
	{ CL_MAKE_VERSION(1, 1, 0), "SPIR-V" },
	{ CL_MAKE_VERSION(1, 2, 0), "SPIR-V" },
};

#define ABSENT(macro) "#undef " #macro "\n"

// clang-format off
const char gpu_absent_features[] =
	ABSENT(__IMAGE_SUPPORT__) ABSENT(__opencl_c_images) ABSENT(__opencl_c_read_write_images)
	ABSENT(__opencl_c_3d_image_writes) ABSENT(cl_khr_3d_image_writes) ABSENT(cl_khr_depth_images)
	ABSENT(cl_khr_mipmap_image) ABSENT(cl_khr_mipmap_image_writes) ABSENT(cl_khr_image2d_from_buffer)
	ABSENT(__opencl_c_subgroups) ABSENT(cl_khr_subgroups) ABSENT(cl_intel_subgroups)
	ABSENT(__opencl_c_work_group_collective_functions) ABSENT(__opencl_c_generic_address_space)
	ABSENT(__opencl_c_program_scope_global_variables) ABSENT(__opencl_c_atomic_scope_all_devices)
	ABSENT(__opencl_c_pipes) ABSENT(__opencl_c_device_enqueue);
// clang-format on

enum {
	IEEE_FP_CONFIG = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
	                 CL_FP_ROUND_TO_INF | CL_FP_FMA,
	ATOMIC_CAPABILITIES = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
	                      CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
	                      CL_DEVICE_ATOMIC_SCOPE_DEVICE,
};

static const struct device_info any_gpu = {
	.type = CL_DEVICE_TYPE_GPU,
	.vendor = "Intel",
	.vendor_id = 0x8086,
	.max_work_group_size = GPU_MAX_GROUP_SIZE,
	.max_work_item_sizes = { GPU_MAX_GROUP_SIZE, GPU_MAX_GROUP_SIZE, GPU_MAX_GROUP_SIZE },
	.preferred_work_group_size_multiple = 32,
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
	.half_fp_config = IEEE_FP_CONFIG,
	.single_fp_config = IEEE_FP_CONFIG,
	.execution_capabilities = CL_EXEC_KERNEL,
	.atomic_memory_capabilities = ATOMIC_CAPABILITIES,
	.atomic_fence_capabilities = ATOMIC_CAPABILITIES | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM,
	.extensions = { extensions, ARRAY_SIZE(extensions) - FP64_EXTENSIONS },
	.opencl_c_features = { features, ARRAY_SIZE(features) - FP64_FEATURES },
	.ils = { ils, ARRAY_SIZE(ils) },
};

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
	info->global_mem_size = min_u64(MOST_GLOBAL_BYTES, host_bytes / 2 & ~(uint64_t)0xfffff);
	info->max_mem_alloc_size = info->global_mem_size / 2;
	if (generation->has_fp64) {
		info->double_fp_config = IEEE_FP_CONFIG;
		info->vector_widths.of_double = 1;
		info->extensions.count += FP64_EXTENSIONS;
		info->opencl_c_features.count += FP64_FEATURES;
	}
	info->native_vector_widths = info->vector_widths;
}
