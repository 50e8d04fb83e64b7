/* The table through which the loader reaches every entry point. */
#include "api/icd.h"

#include "abi/khr_command_buffer.h"
#include "api/counters.h"
#include "core/context.h"

#include <string.h>

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint max_packets,
                    const cl_pipe_properties *properties, cl_int *errcode_ret)
{
	(void)flags, (void)packet_size, (void)max_packets, (void)properties;
	if (!context_from_handle(context))
		return api_result(NULL, invalid_handle(OBJECT_CONTEXT), errcode_ret);
	return api_result(NULL, api_error(CL_INVALID_OPERATION, "no device has pipes"), errcode_ret);
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info name, size_t size, void *value, size_t *size_ret)
{
	(void)pipe, (void)name, (void)size, (void)value, (void)size_ret;
	return api_error(CL_INVALID_MEM_OBJECT, "no device has pipes");
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue queue)
{
	(void)device, (void)queue;
	if (!context_from_handle(context))
		return invalid_handle(OBJECT_CONTEXT);
	return api_error(CL_INVALID_OPERATION, "no device has device-side queues");
}

/*
 * For the slots of extensions that the platform does not list. Those that make an object differ only in
 * how many arguments come before errcode_ret, and each argument takes one integer register.
 */
static cl_int no_operation(void)
{
	return api_error(CL_INVALID_OPERATION,
	                 "the call belongs to an extension that ChronoCL does not have");
}

#define NO_OBJECT(name, ...)                                          \
	static void *name(__VA_ARGS__, cl_int *errcode_ret)           \
	{                                                             \
		return api_result(NULL, no_operation(), errcode_ret); \
	}
#define IGNORED(name) uintptr_t name __attribute__((unused))

NO_OBJECT(no_object_after_2, IGNORED(a), IGNORED(b))
NO_OBJECT(no_object_after_3, IGNORED(a), IGNORED(b), IGNORED(c))
NO_OBJECT(no_object_after_4, IGNORED(a), IGNORED(b), IGNORED(c), IGNORED(d))
NO_OBJECT(no_object_after_5, IGNORED(a), IGNORED(b), IGNORED(c), IGNORED(d), IGNORED(e))

#define ENTRY(name) .name = name

const cl_icd_dispatch icd_dispatch = {
	.clGetPlatformIDs = clIcdGetPlatformIDsKHR,
	ENTRY(clGetPlatformInfo),
	ENTRY(clGetExtensionFunctionAddress),
	ENTRY(clGetExtensionFunctionAddressForPlatform),

	ENTRY(clGetDeviceIDs),
	ENTRY(clGetDeviceInfo),
	ENTRY(clGetDeviceAndHostTimer),
	ENTRY(clGetHostTimer),
	ENTRY(clCreateSubDevices),
	ENTRY(clRetainDevice),
	ENTRY(clReleaseDevice),

	ENTRY(clCreateContext),
	ENTRY(clCreateContextFromType),
	ENTRY(clRetainContext),
	ENTRY(clReleaseContext),
	ENTRY(clGetContextInfo),
	ENTRY(clSetContextDestructorCallback),

	ENTRY(clCreateCommandQueue),
	ENTRY(clCreateCommandQueueWithProperties),
	ENTRY(clRetainCommandQueue),
	ENTRY(clReleaseCommandQueue),
	ENTRY(clGetCommandQueueInfo),
	ENTRY(clSetCommandQueueProperty),
	ENTRY(clFlush),
	ENTRY(clFinish),
	ENTRY(clEnqueueMarker),
	ENTRY(clEnqueueMarkerWithWaitList),
	ENTRY(clEnqueueBarrier),
	ENTRY(clEnqueueBarrierWithWaitList),
	ENTRY(clEnqueueWaitForEvents),

	ENTRY(clCreateUserEvent),
	ENTRY(clSetUserEventStatus),
	ENTRY(clRetainEvent),
	ENTRY(clReleaseEvent),
	ENTRY(clGetEventInfo),
	ENTRY(clGetEventProfilingInfo),
	ENTRY(clSetEventCallback),
	ENTRY(clWaitForEvents),

	ENTRY(clCreateBuffer),
	ENTRY(clCreateBufferWithProperties),
	ENTRY(clCreateSubBuffer),
	ENTRY(clRetainMemObject),
	ENTRY(clReleaseMemObject),
	ENTRY(clGetMemObjectInfo),
	ENTRY(clSetMemObjectDestructorCallback),
	ENTRY(clEnqueueReadBuffer),
	ENTRY(clEnqueueWriteBuffer),
	ENTRY(clEnqueueCopyBuffer),
	ENTRY(clEnqueueReadBufferRect),
	ENTRY(clEnqueueWriteBufferRect),
	ENTRY(clEnqueueCopyBufferRect),
	ENTRY(clEnqueueFillBuffer),
	ENTRY(clEnqueueMapBuffer),
	ENTRY(clEnqueueUnmapMemObject),
	ENTRY(clEnqueueMigrateMemObjects),

	ENTRY(clCreateProgramWithSource),
	ENTRY(clCreateProgramWithIL),
	ENTRY(clCreateProgramWithBinary),
	ENTRY(clCreateProgramWithBuiltInKernels),
	ENTRY(clRetainProgram),
	ENTRY(clReleaseProgram),
	ENTRY(clBuildProgram),
	ENTRY(clCompileProgram),
	ENTRY(clLinkProgram),
	ENTRY(clSetProgramSpecializationConstant),
	ENTRY(clSetProgramReleaseCallback),
	ENTRY(clUnloadCompiler),
	ENTRY(clUnloadPlatformCompiler),
	ENTRY(clGetProgramInfo),
	ENTRY(clGetProgramBuildInfo),

	ENTRY(clCreateKernel),
	ENTRY(clCreateKernelsInProgram),
	ENTRY(clCloneKernel),
	ENTRY(clRetainKernel),
	ENTRY(clReleaseKernel),
	ENTRY(clSetKernelArg),
	ENTRY(clSetKernelArgSVMPointer),
	ENTRY(clSetKernelExecInfo),
	ENTRY(clGetKernelInfo),
	ENTRY(clGetKernelArgInfo),
	ENTRY(clGetKernelWorkGroupInfo),
	ENTRY(clGetKernelSubGroupInfo),
	ENTRY(clEnqueueNDRangeKernel),
	ENTRY(clEnqueueTask),
	ENTRY(clEnqueueNativeKernel),

	ENTRY(clCreateImageWithProperties),
	ENTRY(clCreateImage),
	ENTRY(clCreateImage2D),
	ENTRY(clCreateImage3D),
	ENTRY(clGetSupportedImageFormats),
	ENTRY(clGetImageInfo),
	ENTRY(clEnqueueReadImage),
	ENTRY(clEnqueueWriteImage),
	ENTRY(clEnqueueCopyImageToBuffer),
	ENTRY(clEnqueueCopyBufferToImage),
	ENTRY(clEnqueueCopyImage),
	ENTRY(clEnqueueFillImage),
	ENTRY(clEnqueueMapImage),
	ENTRY(clCreateSampler),
	ENTRY(clCreateSamplerWithProperties),
	ENTRY(clRetainSampler),
	ENTRY(clReleaseSampler),
	ENTRY(clGetSamplerInfo),

	ENTRY(clSVMAlloc),
	ENTRY(clSVMFree),
	ENTRY(clEnqueueSVMFree),
	ENTRY(clEnqueueSVMMemcpy),
	ENTRY(clEnqueueSVMMemFill),
	ENTRY(clEnqueueSVMMap),
	ENTRY(clEnqueueSVMUnmap),
	ENTRY(clEnqueueSVMMigrateMem),

	ENTRY(clCreatePipe),
	ENTRY(clGetPipeInfo),
	ENTRY(clSetDefaultDeviceCommandQueue),
	.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,

	.clGetGLObjectInfo = (void *)no_operation,
	.clGetGLTextureInfo = (void *)no_operation,
	.clEnqueueAcquireGLObjects = (void *)no_operation,
	.clEnqueueReleaseGLObjects = (void *)no_operation,
	.clGetGLContextInfoKHR = (void *)no_operation,
	.clGetDeviceIDsFromD3D10KHR = (void *)no_operation,
	.clEnqueueAcquireD3D10ObjectsKHR = (void *)no_operation,
	.clEnqueueReleaseD3D10ObjectsKHR = (void *)no_operation,
	.clGetDeviceIDsFromD3D11KHR = (void *)no_operation,
	.clEnqueueAcquireD3D11ObjectsKHR = (void *)no_operation,
	.clEnqueueReleaseD3D11ObjectsKHR = (void *)no_operation,
	.clGetDeviceIDsFromDX9MediaAdapterKHR = (void *)no_operation,
	.clEnqueueAcquireDX9MediaSurfacesKHR = (void *)no_operation,
	.clEnqueueReleaseDX9MediaSurfacesKHR = (void *)no_operation,
	.clEnqueueAcquireEGLObjectsKHR = (void *)no_operation,
	.clEnqueueReleaseEGLObjectsKHR = (void *)no_operation,
	.clCreateSubDevicesEXT = (void *)no_operation,
	.clRetainDeviceEXT = (void *)no_operation,
	.clReleaseDeviceEXT = (void *)no_operation,
	.clCreateEventFromGLsyncKHR = (void *)no_object_after_2,
	.clCreateFromGLBuffer = (void *)no_object_after_3,
	.clCreateFromGLRenderbuffer = (void *)no_object_after_3,
	.clCreateFromD3D10BufferKHR = (void *)no_object_after_3,
	.clCreateFromD3D11BufferKHR = (void *)no_object_after_3,
	.clCreateEventFromEGLSyncKHR = (void *)no_object_after_3,
	.clCreateFromD3D10Texture2DKHR = (void *)no_object_after_4,
	.clCreateFromD3D10Texture3DKHR = (void *)no_object_after_4,
	.clCreateFromD3D11Texture2DKHR = (void *)no_object_after_4,
	.clCreateFromD3D11Texture3DKHR = (void *)no_object_after_4,
	.clCreateFromGLTexture = (void *)no_object_after_5,
	.clCreateFromGLTexture2D = (void *)no_object_after_5,
	.clCreateFromGLTexture3D = (void *)no_object_after_5,
	.clCreateFromDX9MediaSurfaceKHR = (void *)no_object_after_5,
	.clCreateFromEGLImageKHR = (void *)no_object_after_5,
};

#define EXTENSION_FUNCTION(name) { #name, (void *)(name) }

static const struct {
	const char *name;
	void *address;
} extension_functions[] = {
	EXTENSION_FUNCTION(clIcdGetPlatformIDsKHR),
	EXTENSION_FUNCTION(clGetDeviceCountersInfoCHRONOCL),
	EXTENSION_FUNCTION(clFindCounterCHRONOCL),
	EXTENSION_FUNCTION(clGetCounterInfoCHRONOCL),
	EXTENSION_FUNCTION(clSetQueueCountersCHRONOCL),
	EXTENSION_FUNCTION(clGetEventCountersCHRONOCL),
	EXTENSION_FUNCTION(clGetRecordedCommandEventCHRONOCL),
	EXTENSION_FUNCTION(clCreateCommandBufferKHR),
	EXTENSION_FUNCTION(clRetainCommandBufferKHR),
	EXTENSION_FUNCTION(clReleaseCommandBufferKHR),
	EXTENSION_FUNCTION(clFinalizeCommandBufferKHR),
	EXTENSION_FUNCTION(clEnqueueCommandBufferKHR),
	EXTENSION_FUNCTION(clGetCommandBufferInfoKHR),
	EXTENSION_FUNCTION(clCommandBarrierWithWaitListKHR),
	EXTENSION_FUNCTION(clCommandCopyBufferKHR),
	EXTENSION_FUNCTION(clCommandCopyBufferRectKHR),
	EXTENSION_FUNCTION(clCommandFillBufferKHR),
	EXTENSION_FUNCTION(clCommandCopyBufferToImageKHR),
	EXTENSION_FUNCTION(clCommandCopyImageToBufferKHR),
	EXTENSION_FUNCTION(clCommandCopyImageKHR),
	EXTENSION_FUNCTION(clCommandFillImageKHR),
	EXTENSION_FUNCTION(clCommandSVMMemcpyKHR),
	EXTENSION_FUNCTION(clCommandSVMMemFillKHR),
	EXTENSION_FUNCTION(clCommandNDRangeKernelKHR),
	EXTENSION_FUNCTION(clUpdateMutableCommandsKHR),
	EXTENSION_FUNCTION(clGetMutableCommandInfoKHR),
	{ "clCreateProgramWithILKHR", (void *)clCreateProgramWithIL },
};

EXPORTED void *clGetExtensionFunctionAddress(const char *func_name)
{
	for (size_t i = 0; func_name && i < ARRAY_SIZE(extension_functions); i++)
		if (!strcmp(func_name, extension_functions[i].name))
			return extension_functions[i].address;
	return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
	return object_from_handle(platform, OBJECT_PLATFORM) ? clGetExtensionFunctionAddress(func_name)
	                                                     : NULL;
}
