/*
 * The OpenCL calls that the layer stands in front of. Each list has X(type, name, parameters, arguments,
 * ...), from which come the hooks that are all alike, and the functions that a preloaded layer exports.
 */
#pragma once

#include "util/opencl.h"

typedef void(CL_CALLBACK *program_callback)(cl_program, void *);
typedef void(CL_CALLBACK *event_callback)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *native_function)(void *);
typedef void(CL_CALLBACK *svm_free_function)(cl_command_queue, cl_uint, void **, void *);

#define WAITS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define PASS_WAITS wait_count, wait_list, event
#define PITCHES size_t from_row, size_t from_slice, size_t to_row, size_t to_slice
#define PASS_PITCHES from_row, from_slice, to_row, to_slice
#define BOX const size_t *from_origin, const size_t *to_origin, const size_t *region
#define PASS_BOX from_origin, to_origin, region

/* clang-format off */

#define OBJECT_LIST_CALL(X, name, type) \
	X(cl_int, name, (cl_command_queue queue, cl_uint count, const cl_mem *objects, WAITS), \
	  (queue, count, objects, PASS_WAITS), type, 0, false)

/* Then the command's type, the bytes that it moves, and whether the call waits for it. */
#define ENQUEUE_CALLS(X) \
	X(cl_int, clEnqueueReadBuffer, \
	  (cl_command_queue queue, cl_mem mem, cl_bool blocks, size_t offset, size_t size, void *host, WAITS), \
	  (queue, mem, blocks, offset, size, host, PASS_WAITS), READ_BUFFER, size, blocks) \
	X(cl_int, clEnqueueWriteBuffer, \
	  (cl_command_queue queue, cl_mem mem, cl_bool blocks, size_t offset, size_t size, const void *host, WAITS), \
	  (queue, mem, blocks, offset, size, host, PASS_WAITS), WRITE_BUFFER, size, blocks) \
	X(cl_int, clEnqueueCopyBuffer, \
	  (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size, WAITS), \
	  (queue, from, to, from_offset, to_offset, size, PASS_WAITS), COPY_BUFFER, size, false) \
	X(cl_int, clEnqueueFillBuffer, \
	  (cl_command_queue queue, cl_mem mem, const void *pattern, size_t pattern_size, size_t offset, size_t size, WAITS), \
	  (queue, mem, pattern, pattern_size, offset, size, PASS_WAITS), FILL_BUFFER, size, false) \
	X(cl_int, clEnqueueReadBufferRect, \
	  (cl_command_queue queue, cl_mem mem, cl_bool blocks, BOX, PITCHES, void *host, WAITS), \
	  (queue, mem, blocks, PASS_BOX, PASS_PITCHES, host, PASS_WAITS), READ_BUFFER_RECT, volume(region), blocks) \
	X(cl_int, clEnqueueWriteBufferRect, \
	  (cl_command_queue queue, cl_mem mem, cl_bool blocks, BOX, PITCHES, const void *host, WAITS), \
	  (queue, mem, blocks, PASS_BOX, PASS_PITCHES, host, PASS_WAITS), WRITE_BUFFER_RECT, volume(region), blocks) \
	X(cl_int, clEnqueueCopyBufferRect, (cl_command_queue queue, cl_mem from, cl_mem to, BOX, PITCHES, WAITS), \
	  (queue, from, to, PASS_BOX, PASS_PITCHES, PASS_WAITS), COPY_BUFFER_RECT, volume(region), false) \
	X(cl_int, clEnqueueReadImage, \
	  (cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, \
	   size_t row, size_t slice, void *host, WAITS), \
	  (queue, image, blocks, origin, region, row, slice, host, PASS_WAITS), \
	  READ_IMAGE, pixel_bytes(image, region), blocks) \
	X(cl_int, clEnqueueWriteImage, \
	  (cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, \
	   size_t row, size_t slice, const void *host, WAITS), \
	  (queue, image, blocks, origin, region, row, slice, host, PASS_WAITS), \
	  WRITE_IMAGE, pixel_bytes(image, region), blocks) \
	X(cl_int, clEnqueueCopyImage, (cl_command_queue queue, cl_mem from, cl_mem to, BOX, WAITS), \
	  (queue, from, to, PASS_BOX, PASS_WAITS), COPY_IMAGE, pixel_bytes(from, region), false) \
	X(cl_int, clEnqueueFillImage, \
	  (cl_command_queue queue, cl_mem image, const void *colour, const size_t *origin, const size_t *region, WAITS), \
	  (queue, image, colour, origin, region, PASS_WAITS), FILL_IMAGE, pixel_bytes(image, region), false) \
	X(cl_int, clEnqueueCopyImageToBuffer, \
	  (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *origin, const size_t *region, size_t offset, WAITS), \
	  (queue, from, to, origin, region, offset, PASS_WAITS), COPY_IMAGE_TO_BUFFER, pixel_bytes(from, region), false) \
	X(cl_int, clEnqueueCopyBufferToImage, \
	  (cl_command_queue queue, cl_mem from, cl_mem to, size_t offset, const size_t *origin, const size_t *region, WAITS), \
	  (queue, from, to, offset, origin, region, PASS_WAITS), COPY_BUFFER_TO_IMAGE, pixel_bytes(to, region), false) \
	X(cl_int, clEnqueueUnmapMemObject, (cl_command_queue queue, cl_mem mem, void *mapped, WAITS), \
	  (queue, mem, mapped, PASS_WAITS), UNMAP_MEM_OBJECT, 0, false) \
	X(cl_int, clEnqueueMigrateMemObjects, \
	  (cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags, WAITS), \
	  (queue, count, objects, flags, PASS_WAITS), MIGRATE_MEM_OBJECTS, 0, false) \
	X(cl_int, clEnqueueNativeKernel, \
	  (cl_command_queue queue, native_function function, void *block, size_t size, cl_uint count, \
	   const cl_mem *objects, const void **places, WAITS), \
	  (queue, function, block, size, count, objects, places, PASS_WAITS), NATIVE_KERNEL, 0, false) \
	X(cl_int, clEnqueueMarkerWithWaitList, (cl_command_queue queue, WAITS), (queue, PASS_WAITS), MARKER, 0, false) \
	X(cl_int, clEnqueueBarrierWithWaitList, (cl_command_queue queue, WAITS), (queue, PASS_WAITS), BARRIER, 0, false) \
	X(cl_int, clEnqueueSVMFree, \
	  (cl_command_queue queue, cl_uint count, void **pointers, svm_free_function function, void *data, WAITS), \
	  (queue, count, pointers, function, data, PASS_WAITS), SVM_FREE, 0, false) \
	X(cl_int, clEnqueueSVMMemcpy, \
	  (cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size, WAITS), \
	  (queue, blocks, to, from, size, PASS_WAITS), SVM_MEMCPY, size, blocks) \
	X(cl_int, clEnqueueSVMMemFill, \
	  (cl_command_queue queue, void *to, const void *pattern, size_t pattern_size, size_t size, WAITS), \
	  (queue, to, pattern, pattern_size, size, PASS_WAITS), SVM_MEMFILL, size, false) \
	X(cl_int, clEnqueueSVMMap, \
	  (cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void *pointer, size_t size, WAITS), \
	  (queue, blocks, flags, pointer, size, PASS_WAITS), SVM_MAP, 0, blocks) \
	X(cl_int, clEnqueueSVMUnmap, (cl_command_queue queue, void *pointer, WAITS), (queue, pointer, PASS_WAITS), \
	  SVM_UNMAP, 0, false) \
	X(cl_int, clEnqueueSVMMigrateMem, \
	  (cl_command_queue queue, cl_uint count, const void **pointers, const size_t *sizes, \
	   cl_mem_migration_flags flags, WAITS), \
	  (queue, count, pointers, sizes, flags, PASS_WAITS), SVM_MIGRATE_MEM, 0, false) \
	OBJECT_LIST_CALL(X, clEnqueueAcquireGLObjects, ACQUIRE_GL_OBJECTS) \
	OBJECT_LIST_CALL(X, clEnqueueReleaseGLObjects, RELEASE_GL_OBJECTS) \
	OBJECT_LIST_CALL(X, clEnqueueAcquireEGLObjectsKHR, ACQUIRE_EGL_OBJECTS_KHR) \
	OBJECT_LIST_CALL(X, clEnqueueReleaseEGLObjectsKHR, RELEASE_EGL_OBJECTS_KHR)

/* Then the command's type. */
#define MAP_CALLS(X) \
	X(void *, clEnqueueMapBuffer, \
	  (cl_command_queue queue, cl_mem mem, cl_bool blocks, cl_map_flags flags, size_t offset, size_t size, WAITS, \
	   cl_int *error), \
	  (queue, mem, blocks, flags, offset, size, PASS_WAITS, error), MAP_BUFFER) \
	X(void *, clEnqueueMapImage, \
	  (cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags, const size_t *origin, \
	   const size_t *region, size_t *row, size_t *slice, WAITS, cl_int *error), \
	  (queue, image, blocks, flags, origin, region, row, slice, PASS_WAITS, error), MAP_IMAGE)

/* From here to BUILD_CALLS: then a handle that tells the driver. */
#define MEMORY_CALLS(X) \
	X(cl_mem, clCreateBuffer, (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error), \
	  (context, flags, size, host, error), context) \
	X(cl_mem, clCreateBufferWithProperties, \
	  (cl_context context, const cl_mem_properties *properties, cl_mem_flags flags, size_t size, void *host, \
	   cl_int *error), \
	  (context, properties, flags, size, host, error), context) \
	X(cl_mem, clCreateSubBuffer, \
	  (cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *region, cl_int *error), \
	  (parent, flags, type, region, error), parent) \
	X(cl_mem, clCreateImage, \
	  (cl_context context, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *shape, \
	   void *host, cl_int *error), \
	  (context, flags, format, shape, host, error), context) \
	X(cl_mem, clCreateImageWithProperties, \
	  (cl_context context, const cl_mem_properties *properties, cl_mem_flags flags, const cl_image_format *format, \
	   const cl_image_desc *shape, void *host, cl_int *error), \
	  (context, properties, flags, format, shape, host, error), context) \
	X(cl_mem, clCreateImage2D, \
	  (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width, size_t height, \
	   size_t row, void *host, cl_int *error), \
	  (context, flags, format, width, height, row, host, error), context) \
	X(cl_mem, clCreateImage3D, \
	  (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width, size_t height, \
	   size_t depth, size_t row, size_t slice, void *host, cl_int *error), \
	  (context, flags, format, width, height, depth, row, slice, host, error), context) \
	X(cl_mem, clCreatePipe, \
	  (cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint packets, \
	   const cl_pipe_properties *properties, cl_int *error), \
	  (context, flags, packet_size, packets, properties, error), context)

#define TIMED_CALLS(X) \
	X(cl_context, clCreateContext, \
	  (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices, \
	   void (CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *data, cl_int *error), \
	  (properties, count, devices, notify, data, error), count && devices ? devices[0] : NULL) \
	X(void *, clSVMAlloc, (cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment), \
	  (context, flags, size, alignment), context) \
	X(cl_program, clCreateProgramWithSource, \
	  (cl_context context, cl_uint count, const char **texts, const size_t *lengths, cl_int *error), \
	  (context, count, texts, lengths, error), context) \
	X(cl_program, clCreateProgramWithIL, (cl_context context, const void *il, size_t size, cl_int *error), \
	  (context, il, size, error), context) \
	X(cl_program, clCreateProgramWithBinary, \
	  (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes, \
	   const unsigned char **binaries, cl_int *statuses, cl_int *error), \
	  (context, count, devices, sizes, binaries, statuses, error), context) \
	X(cl_int, clGetProgramInfo, (cl_program program, cl_program_info name, size_t size, void *value, size_t *size_ret), \
	  (program, name, size, value, size_ret), \
	  name == CL_PROGRAM_BINARIES || name == CL_PROGRAM_BINARY_SIZES ? program : NULL) \
	X(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *error), (program, name, error), program) \
	X(cl_int, clCreateKernelsInProgram, (cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count), \
	  (program, room, kernels, count), program) \
	X(cl_int, clFlush, (cl_command_queue queue), (queue), queue)

/* And then the step's name in a trace. */
#define BUILD_CALLS(X) \
	X(cl_int, clBuildProgram, \
	  (cl_program program, cl_uint count, const cl_device_id *devices, const char *options, \
	   program_callback notify, void *data), \
	  (program, count, devices, options, notify, data), program, "build") \
	X(cl_int, clCompileProgram, \
	  (cl_program program, cl_uint count, const cl_device_id *devices, const char *options, cl_uint header_count, \
	   const cl_program *headers, const char **names, program_callback notify, void *data), \
	  (program, count, devices, options, header_count, headers, names, notify, data), program, "compile") \
	X(cl_program, clLinkProgram, \
	  (cl_context context, cl_uint count, const cl_device_id *devices, const char *options, cl_uint input_count, \
	   const cl_program *inputs, program_callback notify, void *data, cl_int *error), \
	  (context, count, devices, options, input_count, inputs, notify, data, error), context, "link")

#define QUERY_CALL(X, name, handle_type) \
	X(cl_int, name, (handle_type handle, cl_uint query, size_t size, void *value, size_t *size_ret), \
	  (handle, query, size, value, size_ret), 0)

/* Each of these has hooks of its own. */
#define OTHER_CALLS(X) \
	X(cl_command_queue, clCreateCommandQueue, \
	  (cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int *error), \
	  (context, device, flags, error), 0) \
	X(cl_command_queue, clCreateCommandQueueWithProperties, \
	  (cl_context context, cl_device_id device, const cl_queue_properties *properties, cl_int *error), \
	  (context, device, properties, error), 0) \
	X(cl_int, clSetCommandQueueProperty, \
	  (cl_command_queue queue, cl_command_queue_properties flags, cl_bool enable, cl_command_queue_properties *old), \
	  (queue, flags, enable, old), 0) \
	X(cl_int, clRetainCommandQueue, (cl_command_queue queue), (queue), 0) \
	X(cl_int, clReleaseCommandQueue, (cl_command_queue queue), (queue), 0) \
	X(cl_int, clReleaseContext, (cl_context context), (context), 0) \
	X(cl_int, clReleaseMemObject, (cl_mem mem), (mem), 0) \
	X(cl_int, clFinish, (cl_command_queue queue), (queue), 0) \
	X(cl_int, clWaitForEvents, (cl_uint count, const cl_event *events), (count, events), 0) \
	QUERY_CALL(X, clGetCommandQueueInfo, cl_command_queue) \
	QUERY_CALL(X, clGetContextInfo, cl_context) \
	QUERY_CALL(X, clGetMemObjectInfo, cl_mem) \
	QUERY_CALL(X, clGetEventInfo, cl_event) \
	QUERY_CALL(X, clGetEventProfilingInfo, cl_event) \
	X(cl_int, clEnqueueNDRangeKernel, \
	  (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *global, \
	   const size_t *local, WAITS), \
	  (queue, kernel, dimensions, offset, global, local, PASS_WAITS), 0) \
	X(cl_int, clEnqueueTask, (cl_command_queue queue, cl_kernel kernel, WAITS), (queue, kernel, PASS_WAITS), 0) \
	X(cl_int, clEnqueueMarker, (cl_command_queue queue, cl_event *event), (queue, event), 0) \
	X(cl_int, clEnqueueBarrier, (cl_command_queue queue), (queue), 0) \
	X(cl_int, clEnqueueWaitForEvents, (cl_command_queue queue, cl_uint count, const cl_event *events), \
	  (queue, count, events), 0) \
	X(void *, clGetExtensionFunctionAddress, (const char *name), (name), 0) \
	X(void *, clGetExtensionFunctionAddressForPlatform, (cl_platform_id platform, const char *name), \
	  (platform, name), 0) \
	X(cl_sampler, clCreateSampler, \
	  (cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter, cl_int *error), \
	  (context, normalized, addressing, filter, error), 0) \
	X(cl_sampler, clCreateSamplerWithProperties, \
	  (cl_context context, const cl_sampler_properties *properties, cl_int *error), (context, properties, error), 0) \
	X(cl_int, clSetProgramSpecializationConstant, (cl_program program, cl_uint id, size_t size, const void *value), \
	  (program, id, size, value), 0) \
	X(cl_kernel, clCloneKernel, (cl_kernel kernel, cl_int *error), (kernel, error), 0) \
	X(cl_int, clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value), \
	  (kernel, index, size, value), 0) \
	X(cl_int, clSetKernelArgSVMPointer, (cl_kernel kernel, cl_uint index, const void *pointer), \
	  (kernel, index, pointer), 0) \
	X(cl_int, clSetKernelExecInfo, (cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value), \
	  (kernel, name, size, value), 0) \
	X(cl_int, clSetEventCallback, (cl_event event, cl_int status, event_callback callback, void *data), \
	  (event, status, callback, data), 0) \
	X(cl_event, clCreateUserEvent, (cl_context context, cl_int *error), (context, error), 0) \
	X(cl_int, clSetUserEventStatus, (cl_event event, cl_int status), (event, status), 0)

#define HOOKED_CALLS(X) \
	ENQUEUE_CALLS(X) MAP_CALLS(X) MEMORY_CALLS(X) TIMED_CALLS(X) BUILD_CALLS(X) OTHER_CALLS(X)

/* What the layer calls besides those. */
#define USED_CALLS(X) \
	X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceInfo) X(clGetKernelInfo) X(clGetKernelArgInfo) \
	X(clGetImageInfo) X(clGetSamplerInfo) X(clRetainEvent) X(clReleaseEvent)

/* clang-format on */
