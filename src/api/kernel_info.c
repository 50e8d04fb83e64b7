#include "core/info.h"
#include "core/program/kernel.h"

/* OpenCL reports them only for source. */
static const char *attributes_of(const struct kernel *kernel)
{
	enum program_origin origin = kernel->program->origin;
	return origin == PROGRAM_FROM_BINARY || origin == PROGRAM_FROM_SPIRV ? "" : kernel->info->attributes;
}

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
	const struct kernel *kernel = kernel_from_handle(handle);
	if (!kernel)
		return invalid_handle(OBJECT_KERNEL);
	struct info out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_KERNEL_FUNCTION_NAME: return info_string(out, kernel->info->name);
	case CL_KERNEL_NUM_ARGS: return info_uint(out, kernel->info->arg_count);
	case CL_KERNEL_REFERENCE_COUNT: return info_uint(out, kernel->base.api_refs);
	case CL_KERNEL_CONTEXT: return info_handle(out, kernel->program->context);
	case CL_KERNEL_PROGRAM: return info_handle(out, kernel->program);
	case CL_KERNEL_ATTRIBUTES: return info_string(out, attributes_of(kernel));
	default: return info_unknown(param_name);
	}
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint arg_indx, cl_kernel_arg_info param_name,
                          size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
	static const cl_kernel_arg_address_qualifier spaces[KERNEL_ARG_KINDS] = {
		[KERNEL_ARG_VALUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
		[KERNEL_ARG_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
		[KERNEL_ARG_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT,
		[KERNEL_ARG_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
		[KERNEL_ARG_IMAGE] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
		[KERNEL_ARG_SAMPLER] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
	};
	const struct kernel *kernel = kernel_from_handle(handle);
	cl_int err = kernel_check_index(kernel, arg_indx);
	if (err)
		return err;
	const struct kernel_arg_info *arg = &kernel->info->args[arg_indx];
	struct info out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return info_uint(out, spaces[arg->kind]);
	case CL_KERNEL_ARG_ACCESS_QUALIFIER: return info_uint(out, arg->access);
	case CL_KERNEL_ARG_TYPE_NAME: return info_string(out, arg->type_name);
	case CL_KERNEL_ARG_TYPE_QUALIFIER: return info_ulong(out, arg->qualifiers);
	case CL_KERNEL_ARG_NAME: return info_string(out, arg->name);
	default: return info_unknown(param_name);
	}
}

/* A null device stands for the only one. NULL unless the kernel was built for it. */
static const struct kernel_version *find_version(const struct kernel *kernel, cl_device_id device)
{
	struct program *program = kernel->program;
	const struct build *build = !device && program->device_count == 1
	                                    ? program->builds
	                                    : program_find_build(program, device_from_handle(device));
	return build && build_executable(build) ? &kernel->versions[build - program->builds] : NULL;
}

/* cl_intel_required_subgroup_size has queries of its own. */
static bool offers_required_sizes(const struct kernel *kernel, const struct kernel_version *version)
{
	return kernel->program->builds[version - kernel->versions].device->info.sub_group_sizes[0];
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
	const struct kernel *kernel = kernel_from_handle(handle);
	if (!kernel)
		return invalid_handle(OBJECT_KERNEL);
	const struct kernel_version *version = find_version(kernel, device);
	if (!version)
		return api_error(CL_INVALID_DEVICE, "the kernel was not built for the device");
	const uint32_t *required = version->info->required_size;
	struct info out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_KERNEL_WORK_GROUP_SIZE: return info_size(out, version->limits.group_size);
	case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		return info_size(out, version->limits.group_multiple);
	case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
		return info_bytes(out, (size_t[]){ required[0], required[1], required[2] },
		                  sizeof(size_t[3]));
	case CL_KERNEL_LOCAL_MEM_SIZE: return info_ulong(out, kernel_local_bytes(kernel, version->info));
	case CL_KERNEL_PRIVATE_MEM_SIZE: return info_ulong(out, version->info->private_bytes);
	case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
		return offers_required_sizes(kernel, version) ? info_ulong(out, version->limits.spill_bytes)
		                                              : info_unknown(param_name);
	default: return info_unknown(param_name);
	}
}

static cl_int info_for_local_size(struct info out, const struct kernel_version *version,
                                  cl_kernel_sub_group_info name, struct span input)
{
	size_t sizes[3] = { 1, 1, 1 };
	if (!input.data || !input.size || input.size > sizeof sizes || input.size % sizeof *sizes)
		return api_error(CL_INVALID_VALUE, "the input is not a local size of 1 to 3 dimensions");
	memcpy(sizes, input.data, input.size);
	size_t items = sizes[0] * sizes[1] * sizes[2], width = version->limits.sub_group_size;
	if (name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE)
		return info_size(out, divide_up(items, width));
	return info_size(out, version->limits.pads_sub_groups ? width : min_u64(items, width));
}

static cl_int info_for_sub_group_count(struct info out, const struct kernel_version *version,
                                       struct span input)
{
	size_t count, sizes[3] = { 0 }, size = out.value ? out.size : sizeof sizes;
	if (!input.data || input.size != sizeof count || !size || size > sizeof sizes || size % sizeof *sizes)
		return api_error(CL_INVALID_VALUE, "the input must be a count, and the output 1 to 3 sizes");
	memcpy(&count, input.data, sizeof count);
	const struct kernel_limits *limits = &version->limits;
	const uint32_t *required = version->info->required_size;
	if (required[0] &&
	    divide_up((uint64_t)required[0] * required[1] * required[2], limits->sub_group_size) == count)
		memcpy(sizes, (size_t[]){ required[0], required[1], required[2] }, sizeof sizes);
	else if (!required[0] && count && count <= limits->group_size / limits->sub_group_size)
		memcpy(sizes, (size_t[]){ count * limits->sub_group_size, 1, 1 }, sizeof sizes);
	return info_bytes(out, sizes, size);
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info param_name,
                               size_t input_value_size, const void *input_value, size_t param_value_size,
                               void *param_value, size_t *param_value_size_ret)
{
	const struct kernel *kernel = kernel_from_handle(handle);
	if (!kernel)
		return invalid_handle(OBJECT_KERNEL);
	const struct kernel_version *version = find_version(kernel, device);
	if (!version)
		return api_error(CL_INVALID_DEVICE, "the kernel was not built for the device");
	if (!kernel->program->builds[version - kernel->versions].device->info.max_num_sub_groups)
		return api_error(CL_INVALID_OPERATION, "the device has no sub-groups");
	struct span input = { input_value, input_value_size };
	struct info out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
	case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
		return info_for_local_size(out, version, param_name, input);
	case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: return info_for_sub_group_count(out, version, input);
	case CL_KERNEL_MAX_NUM_SUB_GROUPS:
		return info_size(out, divide_up(version->limits.group_size, version->limits.sub_group_size));
	case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
		return offers_required_sizes(kernel, version)
		               ? info_size(out, version->limits.required_sub_group_size)
		               : info_unknown(param_name);
	case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
		return info_size(out, kernel_required_sub_group_count(version->info));
	default: return info_unknown(param_name);
	}
}
