/* The parts of OpenCL 3.1 and of its extensions that Debian 12's headers lack, and the extensions' calls. */
#pragma once

#include "util/opencl.h"

enum {
	DEVICE_KERNEL_CLOCK_CAPABILITIES = 0x1076,
	DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS = 0x12B9,
	DEVICE_SPIRV_EXTENSIONS = 0x12BA,
	DEVICE_SPIRV_CAPABILITIES = 0x12BB,
	DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES = 0x4231,
	DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES = 0x4232,
	DEVICE_HALF_FP_ATOMIC_CAPABILITIES = 0x4233,
	MEM_DEVICE_PRIVATE_ADDRESS = 0x5000,
	MEM_DEVICE_ADDRESS = 0x5001,
	KERNEL_EXEC_INFO_DEVICE_PTRS = 0x5002,
};

enum {
	CLOCK_SCOPE_DEVICE = 1 << 0,
	CLOCK_SCOPE_WORK_GROUP = 1 << 1,
	CLOCK_SCOPE_SUB_GROUP = 1 << 2,
};

/* For global memory. Those for local memory are the same, shifted. */
enum { FP_ATOMIC_LOAD_STORE = 1 << 0, FP_ATOMIC_ADD = 1 << 1, FP_ATOMIC_MIN_MAX = 1 << 2 };
enum { FP_ATOMIC_LOCAL_SHIFT = 16 };

cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                         const size_t *offset, const size_t *global_size, size_t *local_size);

cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint index, cl_ulong address);

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties, size_t size,
                          cl_uint alignment, cl_int *errcode_ret);
void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
                            cl_int *errcode_ret);
void *clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
                            cl_int *errcode_ret);
cl_int clMemFreeINTEL(cl_context context, void *address);
cl_int clMemBlockingFreeINTEL(cl_context context, void *address);
cl_int clGetMemAllocInfoINTEL(cl_context context, const void *address, cl_mem_info_intel name, size_t size,
                              void *value, size_t *size_ret);
cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void *address);
cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size,
                             size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event);
cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void *to, cl_int value, size_t size, cl_uint wait_count,
                            const cl_event *wait_list, cl_event *event);
cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t size,
                            cl_uint wait_count, const cl_event *wait_list, cl_event *event);
cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void *address, size_t size,
                                cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *wait_list,
                                cl_event *event);
cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void *address, size_t size,
                               cl_mem_advice_intel advice, cl_uint wait_count, const cl_event *wait_list,
                               cl_event *event);

/* NOLINTBEGIN(readability-redundant-declaration): only older headers declare these under CL_NO_PROTOTYPES. */
cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms);
cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                            const size_t *offset, const size_t *global_size,
                                            size_t *local_size);
/* NOLINTEND(readability-redundant-declaration) */
