#include "abi/features.h"
#include "abi/khr_command_buffer.h"
#include "abi/launch.h"
#include "cpu/device.h"
#include "cpu/machine.h"
#include "cpu/program.h"

#ifdef __x86_64__
#include <sys/platform/x86.h>
#endif

/* The last is left out where the SPIR-V translator is not installed. */
#define API_EXTENSIONS(X) \
	X(cl_chronocl_counters) X(cl_khr_icd) X(cl_khr_image2d_from_buffer) X(cl_khr_il_program)

#define EXTENSION(name) { CL_MAKE_VERSION(1, 0, 0), #name },
#define FEATURE(name) { CL_MAKE_VERSION(3, 0, 0), #name },

static const cl_name_version extensions[] = { COMMAND_BUFFER_EXTENSIONS,
	                                      CPU_LANGUAGE_EXTENSIONS(EXTENSION)
	                                              CPU_BUILTIN_EXTENSIONS(EXTENSION)
	                                                      API_EXTENSIONS(EXTENSION) };
static const cl_name_version features[] = { CPU_LANGUAGE_FEATURES(FEATURE) CPU_BUILTIN_FEATURES(FEATURE) };
static const cl_name_version spirv_versions[] = {
	{ CL_MAKE_VERSION(1, 0, 0), "SPIR-V" },
	{ CL_MAKE_VERSION(1, 1, 0), "SPIR-V" },
	{ CL_MAKE_VERSION(1, 2, 0), "SPIR-V" },
};

enum {
	IEEE_FP_CONFIG = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
	                 CL_FP_ROUND_TO_INF | CL_FP_FMA,
	ATOMIC_CAPABILITIES = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
	                      CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
	                      CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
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
	.extensions = { extensions, ARRAY_SIZE(extensions) },
	.opencl_c_features = { features, ARRAY_SIZE(features) },
};

static cl_uint pci_vendor_id(const char *vendor)
{
	if (!strcmp(vendor, "GenuineIntel"))
		return 0x8086;
	return strcmp(vendor, "AuthenticAMD") ? 0 : 0x1022;
}

static cl_uint vector_register_bytes(void)
{
#ifdef __x86_64__
	/* Every processor with these has VL too, whose bit the C library's macro shifts into the sign. */
	if (CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ))
		return 64;
	if (CPU_FEATURE_ACTIVE(AVX2))
		return 32;
#endif
	return 16;
}

static struct vector_widths native_widths(void)
{
	cl_uint bytes = vector_register_bytes();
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

void cpu_describe(struct device_info *info)
{
	struct machine machine;
	machine_probe(&machine, "");
	*info = any_cpu;
	snprintf(info->name, sizeof info->name, "%s", machine.model);
	snprintf(info->vendor, sizeof info->vendor, "%s", machine.vendor);
	info->vendor_id = pci_vendor_id(machine.vendor);
	info->max_compute_units = machine.cpus;
	info->max_clock_frequency = machine.megahertz;
	info->native_vector_widths = native_widths();
	info->global_mem_cache_size = machine.cache_bytes;
	/* The rest is left to the application and the system. */
	info->global_mem_size = machine.memory_bytes / 4 * 3 & ~(uint64_t)0xfffff;
	info->max_mem_alloc_size = info->global_mem_size / 2;
	if (cpu_takes_spirv())
		info->ils = NAME_LIST(spirv_versions);
	else
		info->extensions.count--;
}
