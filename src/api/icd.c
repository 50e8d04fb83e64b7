/* The table through which the loader reaches every entry point. */
#include "api/icd.h"

#include "abi/khr_command_buffer.h"
#include "api/counters.h"
#include "api/entry_points.h"
#include "check/check.h"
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

#define ENTRY(name) .name = (name),

cl_icd_dispatch icd_dispatch = {
	.clGetPlatformIDs = clIcdGetPlatformIDsKHR,
	ENTRY_POINTS(ENTRY).clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,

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

#define EXTENSION_FUNCTION(name) { #name, (void *)(name) },

static struct {
	const char *name;
	void *address;
} extension_functions[] = {
	EXTENSION_ENTRY_POINTS(EXTENSION_FUNCTION) EXTENSION_FUNCTION(clIcdGetPlatformIDsKHR){
		"clCreateProgramWithILKHR", (void *)clCreateProgramWithIL },
};

/* Each argument and result takes one integer register or stack slot, so one form of call serves them all. */
#define WORDS(X) \
	X(a), X(b), X(c), X(d), X(e), X(f), X(g), X(h), X(i), X(j), X(k), X(l), X(m), X(n), X(o), X(p)
#define AS_PARAMETER(name) uintptr_t name
#define AS_ARGUMENT(name) name

static uintptr_t call_by_name(const char *name, void *function, const uintptr_t *word)
{
#define AS_NEXT_WORD(name) name = *word++
	uintptr_t WORDS(AS_NEXT_WORD);
	const char *outer = check_call_begin(name);
	uintptr_t result = ((uintptr_t (*)(WORDS(AS_PARAMETER)))function)(WORDS(AS_ARGUMENT));
	check_call_end(outer);
	return result;
}

#define DEFINE_NAMED(name)                                                                       \
	static uintptr_t named_##name(WORDS(AS_PARAMETER))                                       \
	{                                                                                        \
		return call_by_name(#name, (void *)(name), (uintptr_t[]){ WORDS(AS_ARGUMENT) }); \
	}
ENTRY_POINTS(DEFINE_NAMED)
EXTENSION_ENTRY_POINTS(DEFINE_NAMED)

void icd_name_calls(void)
{
#define NAME_ENTRY(name) icd_dispatch.name = (void *)named_##name;
	ENTRY_POINTS(NAME_ENTRY)
#define AS_NAMED(name) (void *)named_##name,
	static void *const named[] = { EXTENSION_ENTRY_POINTS(AS_NAMED) };
	for (size_t i = 0; i < ARRAY_SIZE(named); i++)
		extension_functions[i].address = named[i];
}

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
