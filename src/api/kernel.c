#include "core/kernel.h"

#include "core/image.h"
#include "core/info.h"
#include "core/sampler.h"
#include "core/svm.h"
#include "metrics/trace.h"

#include <stdlib.h>

cl_kernel clCreateKernel(cl_program handle, const char *kernel_name, cl_int *errcode_ret)
{
	TRACE_CALL();
	struct program *program = program_from_handle(handle);
	if (!program)
		return api_result(NULL, invalid_handle(OBJECT_PROGRAM), errcode_ret);
	if (!kernel_name)
		return api_result(NULL, api_error(CL_INVALID_VALUE, "the kernel's name is null"),
		                  errcode_ret);
	struct kernel *kernel = NULL;
	lock_acquire(&program->lock);
	cl_int err = kernel_create(program, kernel_name, &kernel);
	lock_release(&program->lock);
	return api_result(kernel, err, errcode_ret);
}

struct kernel_list {
	struct kernel **kernels;
	cl_uint count;
};

/* Leaves out kernels that differ from device to device. On failure too, the list holds those made. */
static cl_int create_all_kernels(struct program *program, struct kernel_list *list)
{
	const struct executable *executable = program_executable(program);
	if (!executable)
		return api_error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
	list->kernels = calloc((size_t)executable->kernel_count + 1, sizeof *list->kernels);
	if (!list->kernels)
		return out_of_memory();
	for (uint32_t i = 0; i < executable->kernel_count; i++) {
		cl_int err = kernel_create(program, executable->kernels[i].name, &list->kernels[list->count]);
		if (!err)
			list->count++;
		else if (err != CL_INVALID_KERNEL_DEFINITION)
			return err;
	}
	return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint num_kernels, cl_kernel *kernels,
                                cl_uint *num_kernels_ret)
{
	TRACE_CALL();
	struct program *program = program_from_handle(handle);
	if (!program)
		return invalid_handle(OBJECT_PROGRAM);
	struct kernel_list made = { 0 };
	lock_acquire(&program->lock);
	cl_int err = create_all_kernels(program, &made);
	lock_release(&program->lock);
	if (!err && kernels && num_kernels < made.count)
		err = api_error(CL_INVALID_VALUE, "there is room for %u of %u kernels", num_kernels,
		                made.count);
	for (cl_uint i = 0; i < made.count; i++) {
		if (!err && kernels)
			kernels[i] = (cl_kernel)made.kernels[i];
		else
			object_unref(&made.kernels[i]->base);
	}
	if (!err && num_kernels_ret)
		*num_kernels_ret = made.count;
	free(made.kernels);
	return err;
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
	const struct kernel *source = kernel_from_handle(source_kernel);
	struct kernel *clone = NULL;
	cl_int err = source ? kernel_clone(source, &clone) : invalid_handle(OBJECT_KERNEL);
	return api_result(clone, err, errcode_ret);
}

cl_int clRetainKernel(cl_kernel kernel)
{
	return object_retain(kernel, OBJECT_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
	return object_release(kernel, OBJECT_KERNEL);
}

static cl_int check_argument_index(const struct kernel *kernel, cl_uint index)
{
	if (!kernel)
		return invalid_handle(OBJECT_KERNEL);
	if (index >= kernel->info->arg_count)
		return api_error(CL_INVALID_ARG_INDEX, "%s has no argument %u", kernel->info->name, index);
	return CL_SUCCESS;
}

static cl_int set_word(struct kernel *kernel, cl_uint index, uint64_t word, struct mem *mem)
{
	kernel_set_argument(kernel, index, &word, mem);
	return CL_SUCCESS;
}

static cl_int set_buffer(struct kernel *kernel, cl_uint index, cl_mem handle)
{
	if (!handle)
		return set_word(kernel, index, 0, NULL);
	struct mem *buffer = buffer_from_handle(handle);
	if (!buffer || buffer->context != kernel->program->context)
		return api_error(CL_INVALID_MEM_OBJECT, "argument %u is not a buffer of the kernel's context",
		                 index);
	return set_word(kernel, index, (uintptr_t)buffer->data, buffer);
}

static cl_int set_image(struct kernel *kernel, cl_uint index, cl_mem handle)
{
	const struct kernel_arg_info *arg = &kernel->info->args[index];
	struct image *image = image_from_handle(handle);
	if (!image || image->mem.context != kernel->program->context)
		return api_error(CL_INVALID_MEM_OBJECT, "argument %u is not an image of the kernel's context",
		                 index);
	if ((arg->access == CL_KERNEL_ARG_ACCESS_READ_ONLY && image->mem.flags & CL_MEM_WRITE_ONLY) ||
	    (arg->access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY && image->mem.flags & CL_MEM_READ_ONLY))
		return api_error(CL_INVALID_ARG_VALUE, "the image's flags forbid what argument %u does",
		                 index);
	return set_word(kernel, index, (uintptr_t)&image->view, &image->mem);
}

static cl_int set_sampler(struct kernel *kernel, cl_uint index, cl_sampler handle)
{
	const struct sampler *sampler = sampler_from_handle(handle);
	if (!sampler || sampler->context != kernel->program->context)
		return api_error(CL_INVALID_SAMPLER, "argument %u is not a sampler of the kernel's context",
		                 index);
	return set_word(kernel, index, sampler_bits(sampler), NULL);
}

static cl_int set_local(struct kernel *kernel, cl_uint index, size_t size, const void *value)
{
	if (value)
		return api_error(CL_INVALID_ARG_VALUE, "argument %u is local, so its value must be null",
		                 index);
	if (!size)
		return api_error(CL_INVALID_ARG_SIZE, "argument %u is local, so its size cannot be 0", index);
	return set_word(kernel, index, size, NULL);
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
	struct kernel *kernel = kernel_from_handle(handle);
	cl_int err = check_argument_index(kernel, arg_index);
	if (err)
		return err;
	const struct kernel_arg_info *arg = &kernel->info->args[arg_index];
	if (arg->kind == KERNEL_ARG_LOCAL)
		return set_local(kernel, arg_index, arg_size, arg_value);
	bool is_buffer = arg->kind == KERNEL_ARG_GLOBAL || arg->kind == KERNEL_ARG_CONSTANT;
	if (!arg_value && !is_buffer && arg->kind != KERNEL_ARG_SAMPLER)
		return api_error(CL_INVALID_ARG_VALUE, "the value of argument %u is null", arg_index);
	if (arg_size != arg->size)
		return api_error(CL_INVALID_ARG_SIZE, "argument %u of %s has %u bytes, not %zu", arg_index,
		                 kernel->info->name, arg->size, arg_size);
	if (arg->kind == KERNEL_ARG_VALUE) {
		kernel_set_argument(kernel, arg_index, arg_value, NULL);
		return CL_SUCCESS;
	}
	void *object = NULL;
	if (arg_value)
		memcpy(&object, arg_value, sizeof object);
	if (is_buffer)
		return set_buffer(kernel, arg_index, object);
	return arg->kind == KERNEL_ARG_IMAGE ? set_image(kernel, arg_index, object)
	                                     : set_sampler(kernel, arg_index, object);
}

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint arg_index, const void *arg_value)
{
	struct kernel *kernel = kernel_from_handle(handle);
	if (kernel && !context_svm_capabilities(kernel->program->context))
		return api_error(CL_INVALID_OPERATION, "no device of the context has SVM");
	cl_int err = check_argument_index(kernel, arg_index);
	if (err)
		return err;
	enum kernel_arg_kind kind = kernel->info->args[arg_index].kind;
	if (kind != KERNEL_ARG_GLOBAL && kind != KERNEL_ARG_CONSTANT)
		return api_error(CL_INVALID_ARG_VALUE, "argument %u is not a global or constant pointer",
		                 arg_index);
	return set_word(kernel, arg_index, (uintptr_t)arg_value, NULL);
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info param_name, size_t param_value_size,
                           const void *param_value)
{
	struct kernel *kernel = kernel_from_handle(handle);
	if (!kernel)
		return invalid_handle(OBJECT_KERNEL);
	if (!context_svm_capabilities(kernel->program->context))
		return api_error(CL_INVALID_OPERATION, "no device of the context has SVM");
	if (param_name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
		if (param_value_size % sizeof(void *) || (param_value_size && !param_value))
			return api_error(CL_INVALID_VALUE, "the value is not an array of pointers");
	} else if (param_name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM) {
		return info_unknown(param_name);
	} else if (!param_value || param_value_size != sizeof(cl_bool)) {
		return api_error(CL_INVALID_VALUE, "the value is not a cl_bool");
	}
	/* A device with SVM shares the whole address space, so there is nothing to record. */
	return CL_SUCCESS;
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
	case CL_KERNEL_ATTRIBUTES: return info_string(out, kernel->info->attributes);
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
	cl_int err = check_argument_index(kernel, arg_indx);
	if (err)
		return err;
	if (kernel->program->hides_argument_info)
		return api_error(CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
		                 "the program was built without -cl-kernel-arg-info");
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
	return info_size(out, name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE ? divide_up(items, width)
	                                                                    : min_u64(items, width));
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
	case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return info_size(out, 0);
	default: return info_unknown(param_name);
	}
}
