/* The device queries that come with extensions. A device answers those of the extensions that it lists. */
#include "abi/extensions.h"
#include "api/icd.h"
#include "util/hash.h"
#include "util/macros.h"

enum { UNANSWERED = 1 };

static cl_int uuid_info(const struct device_info *info, cl_device_info name, struct info out)
{
	struct digest driver = { 0 };
	digest_add_text(&driver, "ChronoCL " CHRONOCL_VERSION);
	_Static_assert(sizeof driver == CL_UUID_SIZE_KHR, "a digest serves as a UUID");
	switch (name) {
	case CL_DEVICE_UUID_KHR: return info_bytes(out, info->uuid, sizeof info->uuid);
	case CL_DRIVER_UUID_KHR: return info_bytes(out, &driver, sizeof driver);
	/* Only Windows has these. */
	case CL_DEVICE_LUID_KHR: return info_bytes(out, (char[CL_LUID_SIZE_KHR]){ 0 }, CL_LUID_SIZE_KHR);
	case CL_DEVICE_LUID_VALID_KHR:
	case CL_DEVICE_NODE_MASK_KHR: return info_uint(out, 0);
	default: return UNANSWERED;
	}
}

static cl_int info_span(struct info out, struct span array)
{
	return info_bytes(out, array.data, array.size);
}

static cl_int spirv_info(const struct device_info *info, cl_device_info name, struct info out)
{
	switch (name) {
	case DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS: return info_span(out, info->spirv.instruction_sets);
	case DEVICE_SPIRV_EXTENSIONS: return info_span(out, info->spirv.extensions);
	case DEVICE_SPIRV_CAPABILITIES: return info_span(out, info->spirv.capabilities);
	default: return UNANSWERED;
	}
}

static cl_int usm_info(const struct device_info *info, cl_device_info name, struct info out)
{
	switch (name) {
	case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
	case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
	case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
	case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
	case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL: return info_ulong(out, info->usm_capabilities);
	default: return UNANSWERED;
	}
}

static cl_int float_atomics_info(const struct device_info *info, cl_device_info name, struct info out)
{
	switch (name) {
	case DEVICE_HALF_FP_ATOMIC_CAPABILITIES: return info_ulong(out, info->half_fp_atomic_capabilities);
	case DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES:
		return info_ulong(out, info->single_fp_atomic_capabilities);
	case DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES:
		return info_ulong(out, info->double_fp_atomic_capabilities);
	default: return UNANSWERED;
	}
}

static cl_int dot_product_info(const struct device_info *info, cl_device_info name, struct info out)
{
	switch (name) {
	case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
		return info_ulong(out, info->integer_dot_product_capabilities);
	case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
	case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
		return info_bytes(out, &info->integer_dot_product_acceleration,
		                  sizeof info->integer_dot_product_acceleration);
	default: return UNANSWERED;
	}
}

static cl_int clock_info(const struct device_info *info, cl_device_info name, struct info out)
{
	return name == DEVICE_KERNEL_CLOCK_CAPABILITIES ? info_ulong(out, info->kernel_clock_capabilities)
	                                                : UNANSWERED;
}

static cl_int cxx_info(const struct device_info *info, cl_device_info name, struct info out)
{
	(void)info;
	return name == CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT ? info_uint(out, CL_MAKE_VERSION(1, 0, 0))
	                                                            : UNANSWERED;
}

static const struct {
	const char *extension;
	cl_int (*answer)(const struct device_info *, cl_device_info, struct info);
} extensions[] = {
	{ "cl_ext_cxx_for_opencl", cxx_info },
	{ "cl_ext_float_atomics", float_atomics_info },
	{ "cl_intel_unified_shared_memory", usm_info },
	{ "cl_khr_device_uuid", uuid_info },
	{ "cl_khr_integer_dot_product", dot_product_info },
	{ "cl_khr_kernel_clock", clock_info },
	{ "cl_khr_spirv_queries", spirv_info },
};

cl_int device_extension_info(const struct device_info *info, cl_device_info name, struct info out)
{
	cl_int result = UNANSWERED;
	for (size_t i = 0; i < ARRAY_SIZE(extensions) && result == UNANSWERED; i++)
		if (name_list_has(info->extensions, extensions[i].extension))
			result = extensions[i].answer(info, name, out);
	return result == UNANSWERED ? info_unknown(name) : result;
}
