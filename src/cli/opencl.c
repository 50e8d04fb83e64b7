#include "cli/opencl.h"

#include "cli/output.h"
#include "util/cl_status.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

char *installed_file(enum install_dir dir, const char *name)
{
	char *self = realpath("/proc/self/exe", NULL);
	if (!self) {
		print_message("cannot find its own files: /proc/self/exe: %s", strerror(errno));
		return NULL;
	}
	*strrchr(self, '/') = '\0';
	char *path = format_text("%s/%s/%s", self, dir == INSTALL_LIB ? BIN_TO_LIB : BIN_TO_LIBEXEC, name);
	char *resolved = realpath(path, NULL);
	if (!resolved)
		print_message("cannot find %s: %s", path, strerror(errno));
	free(path);
	free(self);
	return resolved;
}

char *library_path(void)
{
	return installed_file(INSTALL_LIB, "libchronocl.so");
}

static cl_platform_id find_platform(void)
{
	cl_platform_id platforms[16];
	cl_uint count = 0;
	clGetPlatformIDs(ARRAY_SIZE(platforms), platforms, &count);
	for (cl_uint i = 0; i < min_u64(count, ARRAY_SIZE(platforms)); i++) {
		char name[64];
		if (!clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL) &&
		    !strcmp(name, "ChronoCL"))
			return platforms[i];
	}
	return NULL;
}

bool point_loader_at_library(void)
{
	char *library = library_path();
	if (!library)
		return false;
	/* ocl-icd takes a library in the first variable, and the Khronos loader in the second. */
	setenv("OCL_ICD_VENDORS", library, true);
	setenv("OCL_ICD_FILENAMES", library, true);
	free(library);
	return true;
}

cl_platform_id open_platform(void)
{
	if (!point_loader_at_library())
		return NULL;
	cl_platform_id platform = find_platform();
	if (!platform)
		print_message("the OpenCL loader could not load %s", getenv("OCL_ICD_VENDORS"));
	return platform;
}

cl_uint list_devices(cl_device_id devices[MAX_DEVICES])
{
	cl_platform_id platform = open_platform();
	cl_uint count = 0;
	if (platform && clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count))
		print_message("there is no device; 'chronocl info' says why");
	return min_u64(count, MAX_DEVICES);
}

cl_device_id open_device(uint64_t index)
{
	cl_device_id devices[MAX_DEVICES];
	cl_uint count = list_devices(devices);
	if (index < count)
		return devices[index];
	if (count)
		print_message("there is no device %" PRIu64 "; the last is %u", index, count - 1);
	return NULL;
}

char *device_text(cl_device_id device, cl_device_info name)
{
	size_t size = 0;
	clGetDeviceInfo(device, name, 0, NULL, &size);
	char *text = allocate(size + 1, 1);
	clGetDeviceInfo(device, name, size, text, NULL);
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

cl_program build_program(cl_context context, const char *source, const char *options)
{
	cl_int error;
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
	if (!succeeded(error, "create the program"))
		return NULL;
	error = clBuildProgram(program, 0, NULL, options, NULL, NULL);
	char *log = build_log(program);
	if (*log)
		fprintf(stderr, "%s%s", log, log[strlen(log) - 1] == '\n' ? "" : "\n");
	free(log);
	if (succeeded(error, "build the program"))
		return program;
	clReleaseProgram(program);
	return NULL;
}

cl_command_queue create_profiling_queue(cl_context context, cl_device_id device)
{
	const cl_queue_properties properties[] = { CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0 };
	cl_int error;
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, properties, &error);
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
