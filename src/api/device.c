/* Device queries, by topic. Each function passes a name that it does not know to the one above it. */
#include "api/icd.h"
#include "api/record.h"
#include "check/check.h"
#include "core/partition.h"
#include "core/platform.h"
#include "core/queue/queue.h"
#include "util/host_time.h"

#include <limits.h>

static const cl_name_version language_versions[] = {
	{ CL_MAKE_VERSION(1, 0, 0), "OpenCL C" },
	{ CL_MAKE_VERSION(1, 1, 0), "OpenCL C" },
	{ CL_MAKE_VERSION(1, 2, 0), "OpenCL C" },
	{ OPENCL_3_0, "OpenCL C" },
	{ OPENCL_3_1, "OpenCL C" },
};

static cl_int info_language_versions(struct info out, const struct device_info *info)
{
	struct name_list list = NAME_LIST(language_versions);
	while (list.items[list.count - 1].version > info->numeric_version)
		list.count--;
	return info_name_versions(out, list);
}

static cl_int absent_feature_info(const struct device *device, cl_device_info name, struct info out)
{
	switch (name) {
	case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
	case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
	case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
	case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
	case CL_DEVICE_MAX_PIPE_ARGS:
	case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
	case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
	case CL_DEVICE_PIPE_SUPPORT:
	case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return info_uint(out, 0);
	case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
	case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: return info_ulong(out, 0);
	case CL_DEVICE_BUILT_IN_KERNELS: return info_string(out, "");
	case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return info_bytes(out, NULL, 0);
	default: return device_extension_info(&device->info, name, out);
	}
}

static cl_int info_partition_properties(struct info out, const struct device *device)
{
	static const cl_device_partition_property schemes[] = { CL_DEVICE_PARTITION_EQUALLY,
		                                                CL_DEVICE_PARTITION_BY_COUNTS,
		                                                CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN };
	if (!device_can_divide(device))
		return info_size(out, 0);
	return info_bytes(out, schemes,
	                  sizeof schemes - (device_affinity_domains(device) ? 0 : sizeof *schemes));
}

static cl_int partition_info(const struct device *device, cl_device_info name, struct info out)
{
	switch (name) {
	case CL_DEVICE_PARENT_DEVICE: return info_handle(out, device->parent);
	case CL_DEVICE_REFERENCE_COUNT: return info_uint(out, device->base.api_refs);
	case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
		return info_uint(out, device_can_divide(device) ? device->info.max_compute_units : 0);
	case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return info_ulong(out, device_affinity_domains(device));
	case CL_DEVICE_PARTITION_PROPERTIES: return info_partition_properties(out, device);
	case CL_DEVICE_PARTITION_TYPE:
		return info_bytes(out, device->partition_type, device->partition_type_bytes);
	default: return absent_feature_info(device, name, out);
	}
}

static cl_int image_info(const struct device *device, cl_device_info name, struct info out)
{
	const struct device_info *info = &device->info;
	switch (name) {
	case CL_DEVICE_IMAGE_SUPPORT: return info_uint(out, info->image_support);
	case CL_DEVICE_MAX_READ_IMAGE_ARGS: return info_uint(out, info->max_read_image_args);
	case CL_DEVICE_MAX_WRITE_IMAGE_ARGS: return info_uint(out, info->max_write_image_args);
	case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return info_uint(out, info->max_read_write_image_args);
	case CL_DEVICE_MAX_SAMPLERS: return info_uint(out, info->max_samplers);
	case CL_DEVICE_IMAGE_PITCH_ALIGNMENT: return info_uint(out, info->image_pitch_alignment);
	case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
		return info_uint(out, info->image_base_address_alignment);
	case CL_DEVICE_IMAGE2D_MAX_WIDTH:
	case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return info_size(out, info->image2d_max_size);
	case CL_DEVICE_IMAGE3D_MAX_WIDTH:
	case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
	case CL_DEVICE_IMAGE3D_MAX_DEPTH: return info_size(out, info->image3d_max_size);
	case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return info_size(out, info->image_max_buffer_size);
	case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return info_size(out, info->image_max_array_size);
	default: return partition_info(device, name, out);
	}
}

static cl_int memory_info(const struct device *device, cl_device_info name, struct info out)
{
	const struct device_info *info = &device->info;
	switch (name) {
	case CL_DEVICE_GLOBAL_MEM_SIZE: return info_ulong(out, info->global_mem_size);
	case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return info_ulong(out, info->max_mem_alloc_size);
	case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return info_ulong(out, info->global_mem_cache_size);
	case CL_DEVICE_LOCAL_MEM_SIZE: return info_ulong(out, info->local_mem_size);
	case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return info_ulong(out, info->max_constant_buffer_size);
	case CL_DEVICE_SVM_CAPABILITIES: return info_ulong(out, info->svm_capabilities);
	case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return info_uint(out, info->global_mem_cacheline_size);
	case CL_DEVICE_LOCAL_MEM_TYPE: return info_uint(out, info->local_mem_type);
	case CL_DEVICE_MAX_CONSTANT_ARGS: return info_uint(out, info->max_constant_args);
	case CL_DEVICE_MAX_PARAMETER_SIZE: return info_size(out, info->max_parameter_size);
	case CL_DEVICE_PRINTF_BUFFER_SIZE: return info_size(out, info->printf_buffer_size);
	case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
	case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
		return info_size(out, info->max_global_variable_size);
	case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return info_uint(out, CL_READ_WRITE_CACHE);
	case CL_DEVICE_ADDRESS_BITS: return info_uint(out, 64);
	case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return info_uint(out, MEM_ALIGNMENT * CHAR_BIT);
	case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return info_uint(out, MEM_ALIGNMENT);
	case CL_DEVICE_ENDIAN_LITTLE:
	case CL_DEVICE_HOST_UNIFIED_MEMORY:
	case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return info_bool(out, true);
	case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
	case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
	case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return info_uint(out, 0);
	default: return image_info(device, name, out);
	}
}

static cl_int language_info(const struct device *device, cl_device_info name, struct info out)
{
	const struct device_info *info = &device->info;
	switch (name) {
	case CL_DEVICE_OPENCL_C_VERSION: return info_string(out, "OpenCL C 1.2 ChronoCL");
	case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return info_language_versions(out, info);
	case CL_DEVICE_OPENCL_C_FEATURES: return info_name_versions(out, info->opencl_c_features);
	case CL_DEVICE_IL_VERSION: return info_names(out, info->ils, true);
	case CL_DEVICE_ILS_WITH_VERSION: return info_name_versions(out, info->ils);
	case CL_DEVICE_COMPILER_AVAILABLE:
	case CL_DEVICE_LINKER_AVAILABLE: return info_bool(out, true);
	case CL_DEVICE_HALF_FP_CONFIG: return info_ulong(out, info->half_fp_config);
	case CL_DEVICE_SINGLE_FP_CONFIG: return info_ulong(out, info->single_fp_config);
	case CL_DEVICE_DOUBLE_FP_CONFIG: return info_ulong(out, info->double_fp_config);
	case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return info_ulong(out, info->atomic_memory_capabilities);
	case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: return info_ulong(out, info->atomic_fence_capabilities);
	case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
		return info_uint(out, info->non_uniform_work_group_support);
	case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
		return info_uint(out, info->work_group_collective_functions_support);
	case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
		return info_uint(out, info->generic_address_space_support);
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return info_uint(out, info->native_vector_widths.of_char);
	case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR: return info_uint(out, info->vector_widths.of_char);
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: return info_uint(out, info->native_vector_widths.of_short);
	case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT: return info_uint(out, info->vector_widths.of_short);
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT: return info_uint(out, info->native_vector_widths.of_int);
	case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT: return info_uint(out, info->vector_widths.of_int);
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG: return info_uint(out, info->native_vector_widths.of_long);
	case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG: return info_uint(out, info->vector_widths.of_long);
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return info_uint(out, info->native_vector_widths.of_half);
	case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF: return info_uint(out, info->vector_widths.of_half);
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return info_uint(out, info->native_vector_widths.of_float);
	case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT: return info_uint(out, info->vector_widths.of_float);
	case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
		return info_uint(out, info->native_vector_widths.of_double);
	case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: return info_uint(out, info->vector_widths.of_double);
	default: return memory_info(device, name, out);
	}
}

static cl_int execution_info(const struct device *device, cl_device_info name, struct info out)
{
	const struct device_info *info = &device->info;
	switch (name) {
	case CL_DEVICE_MAX_COMPUTE_UNITS: return info_uint(out, info->max_compute_units);
	case CL_DEVICE_MAX_CLOCK_FREQUENCY: return info_uint(out, info->max_clock_frequency);
	case CL_DEVICE_MAX_NUM_SUB_GROUPS: return info_uint(out, info->max_num_sub_groups);
	case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
		return info_bool(out, info->sub_group_independent_forward_progress);
	case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
		return info->sub_group_sizes[0]
		               ? info_bytes(out, info->sub_group_sizes, sizeof info->sub_group_sizes)
		               : info_unknown(name);
	case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return info_uint(out, 3);
	case CL_DEVICE_MAX_WORK_ITEM_SIZES:
		return info_bytes(out, info->max_work_item_sizes, sizeof info->max_work_item_sizes);
	case CL_DEVICE_MAX_WORK_GROUP_SIZE: return info_size(out, info->max_work_group_size);
	case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		return info_size(out, info->preferred_work_group_size_multiple);
	case CL_DEVICE_EXECUTION_CAPABILITIES: return info_ulong(out, info->execution_capabilities);
	case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
	case DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES: return info_ulong(out, QUEUE_PROPERTIES);
	case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: return info_ulong(out, 0);
	case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
		return info_ulong(out, CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR |
		                               CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR);
	case CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR: return info_ulong(out, updatable_fields(device));
	case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return info_size(out, clock_resolution_ns(device->clock));
	default: return language_info(device, name, out);
	}
}

/* Programs key their caches of binaries by this, and the line profile and the checker need their own. */
static const char *driver_version(const struct device *device)
{
	if (!wants_lines() || !(device->info.type & CL_DEVICE_TYPE_CPU))
		return CHRONOCL_VERSION;
	return wants_strict_casts() ? CHRONOCL_VERSION "-checked" : CHRONOCL_VERSION "-lines";
}

static cl_int identity_info(const struct device *device, cl_device_info name, struct info out)
{
	const struct device_info *info = &device->info;
	switch (name) {
	case CL_DEVICE_TYPE: return info_ulong(out, info->type);
	case CL_DEVICE_NAME: return info_string(out, info->name);
	case CL_DEVICE_VENDOR: return info_string(out, info->vendor);
	case CL_DEVICE_VENDOR_ID: return info_uint(out, info->vendor_id);
	case CL_DEVICE_PLATFORM: return info_handle(out, &platform);
	case CL_DEVICE_AVAILABLE: return info_bool(out, true);
	case CL_DEVICE_PROFILE: return info_string(out, "FULL_PROFILE");
	case CL_DEVICE_VERSION: return info_version(out, info->numeric_version);
	case CL_DEVICE_NUMERIC_VERSION: return info_uint(out, info->numeric_version);
	case CL_DRIVER_VERSION: return info_string(out, driver_version(device));
	/* The format has no way to say "none" but the year zero. */
	case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return info_string(out, "v0000-01-01-00");
	case CL_DEVICE_EXTENSIONS: return info_names(out, info->extensions, false);
	case CL_DEVICE_EXTENSIONS_WITH_VERSION: return info_name_versions(out, info->extensions);
	default: return execution_info(device, name, out);
	}
}

cl_int clGetDeviceInfo(cl_device_id handle, cl_device_info name, size_t size, void *value, size_t *size_ret)
{
	struct device *device = device_from_handle(handle);
	if (!device)
		return invalid_handle(OBJECT_DEVICE);
	return identity_info(device, name, (struct info){ size, value, size_ret });
}

cl_int clGetDeviceAndHostTimer(cl_device_id handle, cl_ulong *device_timestamp, cl_ulong *host_timestamp)
{
	struct device *device = device_from_handle(handle);
	if (!device)
		return invalid_handle(OBJECT_DEVICE);
	if (!device_timestamp || !host_timestamp)
		return api_error(CL_INVALID_VALUE, "a place for a timestamp is null");
	if (!clock_sample(device->clock, device_timestamp, host_timestamp))
		return api_error(CL_OUT_OF_RESOURCES, "the device's timestamp cannot be read");
	return CL_SUCCESS;
}

cl_int clGetHostTimer(cl_device_id handle, cl_ulong *host_timestamp)
{
	if (!device_from_handle(handle))
		return invalid_handle(OBJECT_DEVICE);
	if (!host_timestamp)
		return api_error(CL_INVALID_VALUE, "the place for the timestamp is null");
	*host_timestamp = host_time_ns();
	return CL_SUCCESS;
}
