/* Pointers as a kernel's arguments, and those that it finds in memory: SVM, USM and device addresses. */
#include "abi/extensions.h"
#include "core/info.h"
#include "core/memory/svm.h"
#include "core/program/kernel.h"

static cl_int check_svm(const struct kernel *kernel)
{
	if (!kernel)
		return invalid_handle(OBJECT_KERNEL);
	if (!context_svm_capabilities(kernel->program->context))
		return api_error(CL_INVALID_OPERATION, "no device of the context has SVM");
	return CL_SUCCESS;
}

/* The devices with unified shared memory are also those that give the addresses of buffers. */
static cl_int check_usm(const struct kernel *kernel)
{
	return kernel ? context_check_usm(kernel->program->context) : invalid_handle(OBJECT_KERNEL);
}

static cl_int set_pointer(struct kernel *kernel, cl_uint index, uint64_t address, cl_int wrong_kind)
{
	cl_int err = kernel_check_index(kernel, index);
	if (err)
		return err;
	enum kernel_arg_kind kind = kernel->info->args[index].kind;
	if (kind != KERNEL_ARG_GLOBAL && kind != KERNEL_ARG_CONSTANT)
		return api_error(wrong_kind, "argument %u is not a global or constant pointer", index);
	kernel_set_argument(kernel, index, &address, NULL);
	return CL_SUCCESS;
}

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint arg_index, const void *arg_value)
{
	struct kernel *kernel = kernel_from_handle(handle);
	cl_int err = check_svm(kernel);
	return err ? err : set_pointer(kernel, arg_index, (uintptr_t)arg_value, CL_INVALID_ARG_VALUE);
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel handle, cl_uint index, const void *address)
{
	struct kernel *kernel = kernel_from_handle(handle);
	cl_int err = check_usm(kernel);
	return err ? err : set_pointer(kernel, index, (uintptr_t)address, CL_INVALID_ARG_VALUE);
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel handle, cl_uint index, cl_ulong address)
{
	struct kernel *kernel = kernel_from_handle(handle);
	cl_int err = check_usm(kernel);
	return err ? err : set_pointer(kernel, index, address, CL_INVALID_ARG_INDEX);
}

static cl_int set_indirect_pointers(struct kernel *kernel, enum pointer_list list, struct span value)
{
	cl_int err = list == POINTERS_SVM ? check_svm(kernel) : check_usm(kernel);
	if (err)
		return err;
	if (value.size % sizeof(void *) || (value.size && !value.data))
		return api_error(CL_INVALID_VALUE, "the value is not an array of pointers");
	return kernel_set_indirect_pointers(kernel, list, value.data, value.size / sizeof(void *));
}

static cl_int check_switch(struct span value)
{
	if (!value.data || value.size != sizeof(cl_bool))
		return api_error(CL_INVALID_VALUE, "the value is not a cl_bool");
	return CL_SUCCESS;
}

static cl_int allow_system_memory(const struct kernel *kernel, struct span value)
{
	cl_int err = check_svm(kernel);
	if (err || (err = check_switch(value)))
		return err;
	if (*(const cl_bool *)value.data &&
	    !(context_svm_capabilities(kernel->program->context) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM))
		return api_error(CL_INVALID_OPERATION,
		                 "no device of the context reaches all of the host's memory");
	return CL_SUCCESS;
}

static cl_int allow_any_allocation(const struct kernel *kernel, struct span value)
{
	cl_int err = check_usm(kernel);
	if (err || (err = check_switch(value)))
		return err;
	if (*(const cl_bool *)value.data)
		kernel->program->context->has_indirect_access = true;
	return CL_SUCCESS;
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info param_name, size_t param_value_size,
                           const void *param_value)
{
	struct kernel *kernel = kernel_from_handle(handle);
	if (!kernel)
		return invalid_handle(OBJECT_KERNEL);
	struct span value = { param_value, param_value_size };
	switch (param_name) {
	case CL_KERNEL_EXEC_INFO_SVM_PTRS: return set_indirect_pointers(kernel, POINTERS_SVM, value);
	case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL: return set_indirect_pointers(kernel, POINTERS_USM, value);
	case KERNEL_EXEC_INFO_DEVICE_PTRS: return set_indirect_pointers(kernel, POINTERS_OF_BUFFERS, value);
	case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM: return allow_system_memory(kernel, value);
	case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
	case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
	case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL: return allow_any_allocation(kernel, value);
	default: return info_unknown(param_name);
	}
}
