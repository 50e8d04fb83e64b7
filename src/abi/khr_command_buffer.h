/*
 * cl_khr_command_buffer 0.9.8 and its mutable dispatch 0.9.5. Debian 12's headers have an older revision,
 * whose functions have other parameters, so this supplies what differs.
 */
#pragma once

#include "util/opencl.h"

#define COMMAND_BUFFER_EXTENSIONS                              \
	{ CL_MAKE_VERSION(0, 9, 8), "cl_khr_command_buffer" }, \
		{ CL_MAKE_VERSION(0, 9, 5), "cl_khr_command_buffer_mutable_dispatch" }

enum {
	DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES = 0x129A,
	COMMAND_BUFFER_CONTEXT = 0x1299,
	COMMAND_BUFFER_STATE_FINALIZED = 2,
	MUTABLE_COMMAND_PROPERTIES_ARRAY = 0x12A2,
	COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS = 0x12B7,
	MUTABLE_DISPATCH_ASSERTS = 0x12B8,
	ASSERT_NO_ADDITIONAL_WORK_GROUPS = 1 << 0,
	UPDATE_TYPE_MUTABLE_DISPATCH = 0,
};

struct mutable_dispatch_config {
	cl_mutable_command_khr command;
	cl_uint arg_count, svm_arg_count, exec_info_count, work_dim;
	const cl_mutable_dispatch_arg_khr *args, *svm_args;
	const cl_mutable_dispatch_exec_info_khr *exec_infos;
	const size_t *global_offset, *global_size, *local_size;
};

/* The first and the last parameters of every call that records a command. */
#define RECORD_INTO cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties *properties
#define RECORD_AFTER                                                                           \
	cl_uint wait_count, const cl_sync_point_khr *wait_list, cl_sync_point_khr *sync_point, \
		cl_mutable_command_khr *mutable_handle

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint queue_count, const cl_command_queue *queues,
                                               const cl_properties *properties, cl_int *errcode_ret);
cl_int clRetainCommandBufferKHR(cl_command_buffer_khr buffer);
cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr buffer);
cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr buffer);
cl_int clEnqueueCommandBufferKHR(cl_uint queue_count, cl_command_queue *queues, cl_command_buffer_khr buffer,
                                 cl_uint wait_count, const cl_event *wait_list, cl_event *event);
cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr buffer, cl_uint name, size_t size, void *value,
                                 size_t *size_ret);

cl_int clCommandBarrierWithWaitListKHR(RECORD_INTO, RECORD_AFTER);
cl_int clCommandCopyBufferKHR(RECORD_INTO, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                              size_t size, RECORD_AFTER);
cl_int clCommandCopyBufferRectKHR(RECORD_INTO, cl_mem from, cl_mem to, const size_t *from_origin,
                                  const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                                  size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch,
                                  RECORD_AFTER);
cl_int clCommandFillBufferKHR(RECORD_INTO, cl_mem to, const void *pattern, size_t pattern_size, size_t offset,
                              size_t size, RECORD_AFTER);
cl_int clCommandCopyBufferToImageKHR(RECORD_INTO, cl_mem from, cl_mem to, size_t offset, const size_t *origin,
                                     const size_t *region, RECORD_AFTER);
cl_int clCommandCopyImageToBufferKHR(RECORD_INTO, cl_mem from, cl_mem to, const size_t *origin,
                                     const size_t *region, size_t offset, RECORD_AFTER);
cl_int clCommandCopyImageKHR(RECORD_INTO, cl_mem from, cl_mem to, const size_t *from_origin,
                             const size_t *to_origin, const size_t *region, RECORD_AFTER);
cl_int clCommandFillImageKHR(RECORD_INTO, cl_mem image, const void *colour, const size_t *origin,
                             const size_t *region, RECORD_AFTER);
cl_int clCommandSVMMemcpyKHR(RECORD_INTO, void *to, const void *from, size_t size, RECORD_AFTER);
cl_int clCommandSVMMemFillKHR(RECORD_INTO, void *to, const void *pattern, size_t pattern_size, size_t size,
                              RECORD_AFTER);
cl_int clCommandNDRangeKernelKHR(RECORD_INTO, cl_kernel kernel, cl_uint work_dim, const size_t *global_offset,
                                 const size_t *global_size, const size_t *local_size, RECORD_AFTER);

cl_int clUpdateMutableCommandsKHR(cl_command_buffer_khr buffer, cl_uint count, const cl_uint *types,
                                  const void **configs);
cl_int clGetMutableCommandInfoKHR(cl_mutable_command_khr command, cl_uint name, size_t size, void *value,
                                  size_t *size_ret);
