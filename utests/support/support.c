#include "support/support.h"

#include "util/cl_status.h"

#include <dirent.h>
#include <stdlib.h>

static cl_context shared_context;
static cl_command_queue shared_queue;

void check_cl_status(cl_int status, cl_int expected, const char *call, const char *file, int line)
{
	if (status == expected)
		return;
	print_error("%s gave %s (%d), not %s\n", call, cl_status_name(status), status,
	            cl_status_name(expected));
	_fail(file, line);
}

static int release_shared_objects(void **state)
{
	(void)state;
	if (shared_queue)
		assert_cl(clReleaseCommandQueue(shared_queue));
	if (shared_context)
		assert_cl(clReleaseContext(shared_context));
	shared_queue = NULL;
	shared_context = NULL;
	return 0;
}

int run_test_group(const struct CMUnitTest *tests, size_t count, int argc, char **argv)
{
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	int failures = _cmocka_run_group_tests(argv[0], tests, count, NULL, release_shared_objects);
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

cl_platform_id test_platform(void)
{
	cl_platform_id platform = NULL;
	assert_cl(clGetPlatformIDs(1, &platform, NULL));
	return platform;
}

cl_device_id test_device(void)
{
	cl_device_id device = NULL;
	assert_cl(clGetDeviceIDs(test_platform(), CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	return device;
}

bool test_device_is_cpu(void)
{
	cl_device_type type = 0;
	assert_cl(clGetDeviceInfo(test_device(), CL_DEVICE_TYPE, sizeof(type), &type, NULL));
	return type & CL_DEVICE_TYPE_CPU;
}

cl_context test_context(void)
{
	if (!shared_context) {
		cl_device_id device = test_device();
		cl_int status;
		shared_context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
		assert_cl(status);
	}
	return shared_context;
}

cl_command_queue test_queue(void)
{
	if (!shared_queue)
		shared_queue = make_queue(CL_QUEUE_PROFILING_ENABLE);
	return shared_queue;
}

cl_command_queue make_queue(cl_command_queue_properties properties)
{
	cl_queue_properties list[] = { CL_QUEUE_PROPERTIES, properties, 0 };
	cl_int status;
	cl_command_queue queue =
		clCreateCommandQueueWithProperties(test_context(), test_device(), list, &status);
	assert_cl(status);
	return queue;
}

cl_event make_user_event(void)
{
	cl_int status;
	cl_event event = clCreateUserEvent(test_context(), &status);
	assert_cl(status);
	return event;
}

cl_mem make_buffer(size_t size, const void *data)
{
	cl_context context = test_context();
	void *zeroes = data ? NULL : calloc(1, size);
	cl_int status;
	cl_mem buffer =
		clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, data ? (void *)data : zeroes, &status);
	free(zeroes);
	assert_cl(status);
	return buffer;
}

void read_buffer(cl_mem buffer, size_t size, void *data)
{
	assert_cl(clEnqueueReadBuffer(test_queue(), buffer, CL_TRUE, 0, size, data, 0, NULL, NULL));
}

static void print_build_log(cl_program program)
{
	cl_device_id devices[64];
	size_t size = 0;
	assert_cl(clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(devices), devices, NULL));
	assert_cl(clGetProgramBuildInfo(program, devices[0], CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
	char *log = calloc(1, size + 1);
	assert_non_null(log);
	assert_cl(clGetProgramBuildInfo(program, devices[0], CL_PROGRAM_BUILD_LOG, size, log, NULL));
	print_error("%s\n", log);
	free(log);
}

cl_program build_program_in(cl_context context, const char *source, const char *options)
{
	cl_int status;
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
	assert_cl(status);
	status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
	if (status)
		print_build_log(program);
	assert_cl(status);
	return program;
}

cl_program build_program(const char *source, const char *options)
{
	return build_program_in(test_context(), source, options);
}

cl_kernel build_kernel(const char *source, const char *name, const char *options)
{
	cl_program program = build_program(source, options);
	cl_int status;
	cl_kernel kernel = clCreateKernel(program, name, &status);
	assert_cl(status);
	assert_cl(clReleaseProgram(program));
	return kernel;
}

void run_kernel(cl_kernel kernel, size_t global_size, size_t local_size)
{
	cl_event event;
	assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, 1, NULL, &global_size,
	                                 local_size ? &local_size : NULL, 0, NULL, &event));
	assert_cl(clWaitForEvents(1, &event));
	assert_cl(clReleaseEvent(event));
}

cl_int event_status(cl_event event)
{
	cl_int status = 0;
	assert_cl(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
	return status;
}

cl_ulong event_stamp(cl_event event, cl_profiling_info stamp)
{
	cl_ulong time_ns = 0;
	assert_cl(clGetEventProfilingInfo(event, stamp, sizeof(time_ns), &time_ns, NULL));
	return time_ns;
}

unsigned open_descriptors(void)
{
	DIR *directory = opendir("/proc/self/fd");
	assert_non_null(directory);
	unsigned count = 0;
	for (struct dirent *entry; (entry = readdir(directory));)
		count += entry->d_name[0] != '.';
	closedir(directory);
	return count - 1; /* Less the directory's own. */
}
