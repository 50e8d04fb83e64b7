#include "abi/extensions.h"
#include "abi/features.h"
#include "abi/khr_command_buffer.h"
#include "abi/launch.h"
#include "cpu/device.h"
#include "cpu/machine.h"
#include "cpu/processor.h"
#include "cpu/spirv_support.h"
#include "cpu/translator.h"
#include "util/hash.h"

/* clang-format off */
#define API_EXTENSIONS(X) \
	X(cl_chronocl_counters) \
	X(cl_ext_buffer_device_address) \
	X(cl_ext_cxx_for_opencl) \
	X(cl_intel_unified_shared_memory) \
	X(cl_khr_device_uuid) \
	X(cl_khr_icd) \
	X(cl_khr_image2d_from_buffer) \
	X(cl_khr_suggested_local_work_size)
/* Left out where no translator is installed. */
#define SPIRV_EXTENSIONS(X) \
	X(cl_khr_expect_assume) \
	X(cl_khr_il_program) \
	X(cl_khr_spirv_linkonce_odr) \
	X(cl_khr_spirv_no_integer_wrap_decoration) \
	X(cl_khr_spirv_queries)
/* clang-format on */

#define EXTENSION(name) { CL_MAKE_VERSION(1, 0, 0), #name },
#define FEATURE(name) { CL_MAKE_VERSION(3, 0, 0), #name },

static cl_name_version extensions[] = { COMMAND_BUFFER_EXTENSIONS,
	                                CPU_LANGUAGE_EXTENSIONS(EXTENSION) CPU_BUILTIN_EXTENSIONS(EXTENSION)
	                                        API_EXTENSIONS(EXTENSION) SPIRV_EXTENSIONS(EXTENSION) };
static const cl_name_version features[] = { CPU_LANGUAGE_FEATURES(FEATURE) CPU_BUILTIN_FEATURES(FEATURE) };

/* The extensions whose revision is not 1.0.0. */
static const cl_name_version revisions[] = {
	{ CL_MAKE_VERSION(1, 0, 2), "cl_ext_buffer_device_address" },
	{ CL_MAKE_VERSION(1, 1, 0), "cl_intel_unified_shared_memory" },
	{ CL_MAKE_VERSION(2, 0, 0), "cl_khr_integer_dot_product" },
};

enum {
	IEEE_FP_CONFIG = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
	                 CL_FP_ROUND_TO_INF | CL_FP_FMA,
	ATOMIC_CAPABILITIES = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
	                      CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
	                      CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
	GLOBAL_FP_ATOMICS = FP_ATOMIC_LOAD_STORE | FP_ATOMIC_ADD | FP_ATOMIC_MIN_MAX,
	FP_ATOMICS = GLOBAL_FP_ATOMICS | GLOBAL_FP_ATOMICS << FP_ATOMIC_LOCAL_SHIFT,
};

/* What does not depend on the machine. */
static const struct device_info any_cpu = {
	.type = CL_DEVICE_TYPE_CPU,
	.max_work_group_size = KERNEL_MAX_GROUP_SIZE,
	.max_work_item_sizes = { KERNEL_MAX_GROUP_SIZE, KERNEL_MAX_GROUP_SIZE, KERNEL_MAX_GROUP_SIZE },
	.preferred_work_group_size_multiple = 32,
	.max_num_sub_groups = KERNEL_MAX_GROUP_SIZE / KERNEL_SMALLEST_SUB_GROUP,
	.sub_group_sizes = { 8, 16, 32 },
	/* The lanes hold work-items, so scalar code is what fills them best. */
	.vector_widths = { 1, 1, 1, 1, 1, 1, 1 },
	.global_mem_cacheline_size = CACHE_LINE_BYTES,
	.local_mem_type = CL_GLOBAL,
	.local_mem_size = 256 << 10,
	.max_constant_buffer_size = 64 << 20,
	.max_constant_args = 128,
	.max_parameter_size = 4096,
	.max_global_variable_size = 64 << 20,
	.printf_buffer_size = 16 << 20,

	.image_support = CL_TRUE,
	.max_read_image_args = 128,
	.max_write_image_args = 128,
	.max_read_write_image_args = 128,
	.max_samplers = 128,
	.image2d_max_size = 16384,
	.image3d_max_size = 2048,
	.image_max_buffer_size = 1 << 27,
	.image_max_array_size = 2048,
	.image_pitch_alignment = 1,
	.image_base_address_alignment = 1,

	.half_fp_config = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST,
	.single_fp_config = IEEE_FP_CONFIG | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
	.double_fp_config = IEEE_FP_CONFIG,
	.execution_capabilities = CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL,
	.svm_capabilities = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
	                    CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS,
	.atomic_memory_capabilities = ATOMIC_CAPABILITIES,
	.atomic_fence_capabilities = ATOMIC_CAPABILITIES | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM,
	.non_uniform_work_group_support = CL_TRUE,
	.work_group_collective_functions_support = CL_TRUE,
	.generic_address_space_support = CL_TRUE,
	.usm_capabilities = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL |
	                    CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
	                    CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
	                    CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL,
	.half_fp_atomic_capabilities = FP_ATOMICS,
	.single_fp_atomic_capabilities = FP_ATOMICS,
	.double_fp_atomic_capabilities = FP_ATOMICS,
	.kernel_clock_capabilities = CLOCK_SCOPE_DEVICE | CLOCK_SCOPE_WORK_GROUP | CLOCK_SCOPE_SUB_GROUP,
	.integer_dot_product_capabilities = CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
	                                    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR,
	.extensions = { extensions, ARRAY_SIZE(extensions) },
	.opencl_c_features = { features, ARRAY_SIZE(features) },
};

static struct vector_widths native_widths(void)
{
	cl_uint bytes = processor_vector_bytes();
	return (struct vector_widths){
		.of_char = bytes,
		.of_short = bytes / sizeof(cl_short),
		.of_int = bytes / sizeof(cl_int),
		.of_long = bytes / sizeof(cl_long),
		.of_half = bytes / sizeof(cl_float), /* Halves are computed as floats. */
		.of_float = bytes / sizeof(cl_float),
		.of_double = bytes / sizeof(cl_double),
	};
}

static cl_device_integer_dot_product_acceleration_properties_khr dot_product_acceleration(void)
{
	cl_bool is_fast = processor_has_byte_dots();
	return (cl_device_integer_dot_product_acceleration_properties_khr){ .signed_accelerated = is_fast,
		                                                            .unsigned_accelerated = is_fast,
		                                                            .mixed_signedness_accelerated =
		                                                                    is_fast };
}

/* OpenCL 3.1 is 3.0 with these, and with SPIR-V, which the first implies. */
static cl_version opencl_version(struct name_list listed)
{
	static const char *const required[] = {
		"cl_khr_spirv_queries",
		"cl_khr_device_uuid",
		"cl_khr_extended_bit_ops",
		"cl_khr_integer_dot_product",
		"cl_khr_subgroup_extended_types",
		"cl_khr_subgroup_rotate",
		"cl_khr_subgroup_shuffle",
		"cl_khr_subgroup_shuffle_relative",
		"cl_khr_suggested_local_work_size",
	};
	for (size_t i = 0; i < ARRAY_SIZE(required); i++)
		if (!name_list_has(listed, required[i]))
			return OPENCL_3_0;
	return OPENCL_3_1;
}

static void describe_extensions(struct device_info *info)
{
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++)
		for (size_t r = 0; r < ARRAY_SIZE(revisions); r++)
			if (!strcmp(extensions[i].name, revisions[r].name))
				extensions[i].version = revisions[r].version;
	if (translator_find())
		cpu_describe_spirv(info);
	else
		info->extensions.count -= ARRAY_SIZE(((cl_name_version[]){ SPIRV_EXTENSIONS(EXTENSION) }));
	info->numeric_version = opencl_version(info->extensions);
	info->integer_dot_product_acceleration = dot_product_acceleration();
}

void cpu_describe(struct device_info *info)
{
	struct machine machine;
	machine_probe(&machine, "");
	*info = any_cpu;
	snprintf(info->name, sizeof info->name, "%s", machine.model);
	snprintf(info->vendor, sizeof info->vendor, "%s", machine.vendor);
	info->vendor_id = machine.pci_vendor;
	info->max_compute_units = machine.cpus;
	info->max_clock_frequency = machine.megahertz;
	info->native_vector_widths = native_widths();
	info->global_mem_cache_size = machine.cache_bytes;
	/* The rest is left to the application and the system. */
	info->global_mem_size = machine.memory_bytes / 4 * 3 & ~(uint64_t)0xfffff;
	info->max_mem_alloc_size = info->global_mem_size / 2;
	/* A machine has one such device, so its model tells it from the others there. */
	struct digest model = { 0 };
	digest_add_text(&model, machine.model);
	memcpy(info->uuid, &model, sizeof info->uuid);
	describe_extensions(info);
}
