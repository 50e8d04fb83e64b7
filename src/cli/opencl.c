#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "cli/opencl.h"

#include "cli/output.h"
#include "trace/record.h"
#include "util/cl_status.h"

#include <stdlib.h>
#include <string.h>

char *platform_text(cl_platform_id platform, cl_platform_info name)
{
	size_t size = 0;
	clGetPlatformInfo(platform, name, 0, NULL, &size);
	char *text = allocate(size + 1, 1);
	clGetPlatformInfo(platform, name, size, text, NULL);
	return text;
}

cl_platform_id platform_of(cl_device_id device)
{
	cl_platform_id platform = NULL;
	clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
	return platform;
}

bool platform_is_own(cl_platform_id platform)
{
	char *name = platform_text(platform, CL_PLATFORM_NAME);
	bool is_own = !strcmp(name, TRACE_OWN_DRIVER);
	free(name);
	return is_own;
}

bool device_is_own(cl_device_id device)
{
	return platform_is_own(platform_of(device));
}

char *device_title(cl_device_id device)
{
	char *driver = platform_text(platform_of(device), CL_PLATFORM_NAME),
	     *version = device_text(device, CL_DRIVER_VERSION), *model = device_text(device, CL_DEVICE_NAME);
	char *title = format_text("%s %s on %s", driver, version, model);
	free(driver);
	free(version);
	free(model);
	return title;
}

char *device_text(cl_device_id device, cl_device_info name)
{
	size_t size = 0;
	clGetDeviceInfo(device, name, 0, NULL, &size);
	char *text = allocate(size + 1, 1);
	clGetDeviceInfo(device, name, size, text, NULL);
	return text;
}

char *argument_text(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name)
{
	size_t size = 0;
	clGetKernelArgInfo(kernel, index, name, 0, NULL, &size);
	char *text = allocate(size + 1, 1);
	clGetKernelArgInfo(kernel, index, name, size, text, NULL);
	return text;
}

uint64_t device_number(cl_device_id device, cl_device_info name)
{
	union {
		uint32_t narrow;
		uint64_t wide;
	} value = { .wide = 0 };
	size_t size = 0;
	clGetDeviceInfo(device, name, sizeof value, &value, &size);
	return size == sizeof value.narrow ? value.narrow : value.wide;
}

bool succeeded(cl_int error, const char *action)
{
	return !error || fail("cannot %s: %s", action, cl_status_name(error));
}

char *build_log(cl_program program)
{
	size_t size = 0;
	clGetProgramInfo(program, CL_PROGRAM_DEVICES, 0, NULL, &size);
	cl_device_id *devices = allocate(size + sizeof *devices, 1);
	clGetProgramInfo(program, CL_PROGRAM_DEVICES, size, devices, NULL);
	clGetProgramBuildInfo(program, devices[0], CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
	char *log = allocate(size + 1, 1);
	clGetProgramBuildInfo(program, devices[0], CL_PROGRAM_BUILD_LOG, size, log, NULL);
	free(devices);
	return log;
}

void print_build_log(cl_program program)
{
	char *log = build_log(program);
	if (*log)
		fprintf(stderr, "%s%s", log, log[strlen(log) - 1] == '\n' ? "" : "\n");
	free(log);
}

cl_program build_program(cl_context context, const char *source, const char *options)
{
	cl_int error;
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
	if (!succeeded(error, "create the program"))
		return NULL;
	error = clBuildProgram(program, 0, NULL, options, NULL, NULL);
	/* Other drivers fill the log with remarks. */
	cl_device_id device = NULL;
	clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof device, &device, NULL);
	if (error || !device || device_is_own(device))
		print_build_log(program);
	if (succeeded(error, "build the program"))
		return program;
	clReleaseProgram(program);
	return NULL;
}

cl_command_queue create_profiling_queue(cl_context context, cl_device_id device)
{
	cl_int error;
	/* A driver for OpenCL 1.2 has no other call. */
	cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &error);
	return succeeded(error, "create a queue") ? queue : NULL;
}

uint64_t event_stamp(cl_event event, cl_profiling_info name)
{
	cl_ulong stamp = 0;
	clGetEventProfilingInfo(event, name, sizeof stamp, &stamp, NULL);
	return stamp;
}

uint64_t event_duration_ns(cl_event event)
{
	return event_stamp(event, CL_PROFILING_COMMAND_END) - event_stamp(event, CL_PROFILING_COMMAND_START);
}

bool event_has_times(cl_event event)
{
	uint64_t start = event_stamp(event, CL_PROFILING_COMMAND_START);
	return start && event_stamp(event, CL_PROFILING_COMMAND_END) >= start;
}

/* In double quotes, as both the preprocessor and build options take it. */
static char *quoted(const char *text, size_t length)
{
	char *result = allocate(2 * length + 3, 1), *out = result;
	*out++ = '"';
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '"' || text[i] == '\\')
			*out++ = '\\';
		*out++ = text[i] == '\n' || text[i] == '\r' ? '?' : text[i];
	}
	*out = '"';
	return result;
}

char *source_with_name(const char *path, const char *text)
{
	char *name = quoted(path, strlen(path)), *source = format_text("#line 1 %s\n%s", name, text);
	free(name);
	return source;
}

char *options_for_file(const char *path)
{
	const char *slash = strrchr(path, '/');
	int length = slash ? slash + 1 - path : 0;
	/* Some drivers take quotes for part of the name. */
	char *folder = !length                                        ? format_text(".")
	               : (int)strcspn(path, " \t\n\r\"'\\") >= length ? format_text("%.*s", length, path)
	                                                              : quoted(path, length);
	char *options = format_text("-cl-kernel-arg-info -I %s", folder);
	free(folder);
	return options;
}
