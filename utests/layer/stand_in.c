/*
 * A stand-in for another vendor's driver: ChronoCL under another name, with its own tracing off and its
 * stamps on another clock.
 *
 *   STAND_IN_STAMPS  spoils the stamps of kernels: zero, reversed, wrapped, other-clock or missing
 *   STAND_IN_DRIFT   makes the clock run fast by so many parts in a thousand, or slow if negative
 *   STAND_IN_TRUTH   has ChronoCL write its own trace to this file
 */
#include "util/opencl.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define EPOCH_NS (INT64_C(1) << 60)

static cl_platform_id platform;
static cl_icd_dispatch real;
static const char *fault;
static long drift;

static cl_int get_platform_info(cl_platform_id handle, cl_platform_info query, size_t size, void *value,
                                size_t *size_ret)
{
	cl_int error = real.clGetPlatformInfo(handle, query, size, value, size_ret);
	if (!error && value && query == CL_PLATFORM_NAME)
		memcpy(value, "Stand-in", sizeof "ChronoCL");
	return error;
}

static bool has_fault(cl_event event, const char *name)
{
	cl_command_type type = 0;
	return fault && !strcmp(fault, name) &&
	       !real.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL) &&
	       type == CL_COMMAND_NDRANGE_KERNEL;
}

static cl_int get_stamp(cl_event event, cl_profiling_info query, size_t size, void *value, size_t *size_ret)
{
	if (has_fault(event, "missing"))
		return CL_PROFILING_INFO_NOT_AVAILABLE;
	bool is_start = query == CL_PROFILING_COMMAND_START, is_end = query == CL_PROFILING_COMMAND_END;
	bool is_reversed = is_end && has_fault(event, "reversed");
	cl_int error = real.clGetEventProfilingInfo(event, is_reversed ? CL_PROFILING_COMMAND_START : query,
	                                            size, value, size_ret);
	if (error || !value)
		return error;
	cl_long *stamp = value;
	*stamp += EPOCH_NS + *stamp * drift / 1000 - is_reversed;
	if (is_end && has_fault(event, "wrapped"))
		*stamp -= INT64_C(1) << 42;
	if ((is_start || is_end) && has_fault(event, "other-clock"))
		*stamp -= EPOCH_NS;
	if ((is_start || is_end) && has_fault(event, "zero"))
		*stamp = 0;
	return CL_SUCCESS;
}

static void *get_function(cl_platform_id handle, const char *name)
{
	/* Its parameters are those of clEnqueueSVMMemcpy. The second is one that no layer can know. */
	if (name && (!strcmp(name, "clEnqueueMemcpyINTEL") || !strcmp(name, "clEnqueueMysterySTANDIN")))
		return (void *)real.clEnqueueSVMMemcpy;
	if (name && !strcmp(name, "clCreateCommandQueueWithPropertiesKHR"))
		return (void *)real.clCreateCommandQueueWithProperties;
	return real.clGetExtensionFunctionAddressForPlatform(handle, name);
}

static void set_variable(const char *name, const char *value)
{
	if (value)
		setenv(name, value, true);
	else
		unsetenv(name);
}

static void start_real_driver(void)
{
	const char *wanted = getenv("CHRONOCL_TRACE");
	char *trace = wanted ? strdup(wanted) : NULL;
	set_variable("CHRONOCL_TRACE", getenv("STAND_IN_TRUTH"));
	void *library = dlopen(REAL_DRIVER, RTLD_NOW);
	__typeof__(&clGetPlatformIDs) list =
		library ? (__typeof__(&clGetPlatformIDs))dlsym(library, "clIcdGetPlatformIDsKHR") : NULL;
	if (!list || list(1, &platform, NULL))
		abort();
	set_variable("CHRONOCL_TRACE", trace);
	free(trace);
}

EXPORT cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
	if (!platform) {
		start_real_driver();
		fault = getenv("STAND_IN_STAMPS");
		const char *rate = getenv("STAND_IN_DRIFT");
		drift = rate ? strtol(rate, NULL, 10) : 0;
		cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
		size_t into_page = (uintptr_t)table % getpagesize();
		if (mprotect((char *)table - into_page, into_page + sizeof *table, PROT_READ | PROT_WRITE))
			abort();
		real = *table;
		table->clGetPlatformInfo = get_platform_info;
		table->clGetEventProfilingInfo = get_stamp;
		table->clGetExtensionFunctionAddressForPlatform = get_function;
	}
	if (room && platforms)
		*platforms = platform;
	if (count)
		*count = 1;
	return CL_SUCCESS;
}

EXPORT void *clGetExtensionFunctionAddress(const char *name)
{
	return !strcmp(name, "clIcdGetPlatformIDsKHR") ? (void *)clIcdGetPlatformIDsKHR
	       : !strcmp(name, "clGetPlatformInfo")    ? (void *)get_platform_info
	                                               : NULL;
}
