#include "probe.h"

#include "util/cl_status.h"

#include <CL/cl_chronocl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MIN_RUNS = 3, MAX_RUNS = 31, ENOUGH_MS = 100 };

void die(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	exit(EXIT_FAILURE);
}

void check(cl_int status, const char *call)
{
	if (status)
		die("%s: %s", call, cl_status_name(status));
}

struct probe probe_open(void)
{
	struct probe probe;
	cl_int status;
	CHECK(clGetPlatformIDs(1, &probe.platform, NULL));
	CHECK(clGetDeviceIDs(probe.platform, CL_DEVICE_TYPE_ALL, 1, &probe.device, NULL));
	probe.context = clCreateContext(NULL, 1, &probe.device, NULL, NULL, &status);
	check(status, "clCreateContext");
	return probe;
}

static void choose_counters(const struct probe *probe, cl_command_queue queue, const char *list)
{
	clFindCounterCHRONOCL_fn find =
		clGetExtensionFunctionAddressForPlatform(probe->platform, "clFindCounterCHRONOCL");
	clSetQueueCountersCHRONOCL_fn choose =
		clGetExtensionFunctionAddressForPlatform(probe->platform, "clSetQueueCountersCHRONOCL");
	if (!find || !choose)
		die("the runtime lacks " CL_CHRONOCL_COUNTERS_EXTENSION_NAME);

	char names[512];
	snprintf(names, sizeof(names), "%s", list);
	cl_counter_chronocl counters[32];
	cl_uint count = 0;
	for (char *rest = names; rest && count < ARRAY_SIZE(counters); count++) {
		const char *name = strsep(&rest, ",");
		check(find(probe->device, name, &counters[count]), name);
	}
	CHECK(choose(queue, count, counters, CL_FALSE));
}

cl_command_queue probe_queue(const struct probe *probe, cl_command_queue_properties properties)
{
	const cl_queue_properties list[] = { CL_QUEUE_PROPERTIES, properties, 0 };
	cl_int status;
	cl_command_queue queue =
		clCreateCommandQueueWithProperties(probe->context, probe->device, list, &status);
	check(status, "clCreateCommandQueueWithProperties");
	const char *counters = getenv("BENCH_COUNTERS");
	if (counters)
		choose_counters(probe, queue, counters);
	return queue;
}

cl_program probe_program(const struct probe *probe, const char *source, const char *options)
{
	cl_int status;
	cl_program program = clCreateProgramWithSource(probe->context, 1, &source, NULL, &status);
	check(status, "clCreateProgramWithSource");
	if (clBuildProgram(program, 0, NULL, options, NULL, NULL)) {
		static char log[1 << 16];
		clGetProgramBuildInfo(program, probe->device, CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL);
		die("the build failed:\n%s", log);
	}
	return program;
}

cl_kernel probe_kernel(cl_program program, const char *name)
{
	cl_int status;
	cl_kernel kernel = clCreateKernel(program, name, &status);
	check(status, name);
	return kernel;
}

cl_mem probe_buffer(const struct probe *probe, size_t size, void *data)
{
	cl_int status;
	cl_mem buffer = clCreateBuffer(probe->context, data ? CL_MEM_COPY_HOST_PTR : 0, size, data, &status);
	check(status, "clCreateBuffer");
	return buffer;
}

void *allocate(size_t size)
{
	void *memory = calloc(1, size);
	if (!memory)
		die("out of memory");
	return memory;
}

double now_ms(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;
	return (a > b) - (a < b);
}

double median(double *samples, size_t count)
{
	qsort(samples, count, sizeof(*samples), compare_doubles);
	return samples[count / 2];
}

double time_ms(void (*run)(void *), void *argument)
{
	run(argument);
	double samples[MAX_RUNS], total = 0;
	size_t count = 0;
	while (count < MIN_RUNS || (count < MAX_RUNS && total < ENOUGH_MS)) {
		double start = now_ms();
		run(argument);
		samples[count] = now_ms() - start;
		total += samples[count++];
	}
	return median(samples, count);
}
