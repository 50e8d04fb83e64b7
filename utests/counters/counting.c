#include "counting.h"

#include <stdio.h>
#include <string.h>

enum { MAX_CHOSEN = 64 };

void *extension_function(const char *name)
{
	void *function = clGetExtensionFunctionAddressForPlatform(test_platform(), name);
	assert_non_null(function);
	return function;
}

cl_counter_chronocl find_counter(const char *name)
{
	cl_counter_chronocl counter = 0;
	assert_cl(EXTENSION(clFindCounterCHRONOCL)(test_device(), name, &counter));
	return counter;
}

void counter_text(cl_counter_chronocl counter, cl_counter_info_chronocl name, char text[TEXT_BYTES])
{
	assert_cl(EXTENSION(clGetCounterInfoCHRONOCL)(test_device(), counter, name, TEXT_BYTES, text, NULL));
}

bool is_available(cl_counter_chronocl counter)
{
	cl_bool available = CL_FALSE;
	assert_cl(EXTENSION(clGetCounterInfoCHRONOCL)(test_device(), counter, CL_COUNTER_AVAILABLE_CHRONOCL,
	                                              sizeof available, &available, NULL));
	return available;
}

void require_counter(const char *name)
{
	char reason[TEXT_BYTES];
	counter_text(find_counter(name), CL_COUNTER_REASON_CHRONOCL, reason);
	if (reason[0])
		skip_because("%s is not available: %s", name, reason);
}

cl_int choose_counters(cl_command_queue queue, const char *names, bool cycles)
{
	char list[TEXT_BYTES];
	snprintf(list, sizeof list, "%s", names);
	cl_counter_chronocl counters[MAX_CHOSEN];
	cl_uint count = 0;
	for (char *rest = list; rest && *rest;)
		counters[count++] = find_counter(strsep(&rest, ","));
	return EXTENSION(clSetQueueCountersCHRONOCL)(queue, count, counters, cycles);
}

cl_ulong counted_on(cl_event event, cl_device_id device, const char *name)
{
	cl_counter_value_chronocl values[MAX_CHOSEN];
	cl_uint count = 0;
	assert_cl(clWaitForEvents(1, &event));
	assert_cl(EXTENSION(clGetEventCountersCHRONOCL)(event, device, MAX_CHOSEN, values, &count));
	for (cl_uint i = 0; i < count; i++) {
		if (values[i].counter == find_counter(name))
			return values[i].value;
	}
	fail_msg("the event has no value for %s", name);
	return 0;
}

cl_ulong counted(cl_event event, const char *name)
{
	return counted_on(event, NULL, name);
}

cl_event enqueue_kernel(cl_command_queue queue, cl_kernel kernel, size_t global_size, size_t local_size)
{
	cl_event event;
	assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global_size,
	                                 local_size ? &local_size : NULL, 0, NULL, &event));
	return event;
}

cl_event enqueue_marker(cl_command_queue queue)
{
	cl_event event;
	assert_cl(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
	return event;
}

cl_uint compute_units(cl_device_id device)
{
	cl_uint units = 0;
	assert_cl(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
	return units;
}

struct family make_family(void)
{
	struct family family = { .devices[ROOT] = test_device() };
	cl_uint units = compute_units(test_device());
	if (units < 2)
		skip_because("the device has one compute unit");
	const cl_device_partition_property counts[] = { CL_DEVICE_PARTITION_BY_COUNTS, 1, units - 1,
		                                        CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0 };
	assert_cl(clCreateSubDevices(test_device(), counts, 2, family.devices, NULL));
	cl_int status;
	family.context = clCreateContext(NULL, FAMILY, family.devices, NULL, NULL, &status);
	assert_cl(status);
	for (int i = 0; i < FAMILY; i++) {
		family.queues[i] = clCreateCommandQueue(family.context, family.devices[i],
		                                        CL_QUEUE_PROFILING_ENABLE, &status);
		assert_cl(status);
	}
	return family;
}

void release_family(struct family *family)
{
	for (int i = 0; i < FAMILY; i++) {
		assert_cl(clReleaseDevice(family->devices[i]));
		assert_cl(clReleaseCommandQueue(family->queues[i]));
	}
	assert_cl(clReleaseContext(family->context));
}

cl_kernel build_kernel_with_buffer(cl_context context, const char *source, const char *name, size_t bytes,
                                   cl_mem *buffer)
{
	cl_int status;
	cl_program program = build_program_in(context, source, NULL);
	cl_kernel kernel = clCreateKernel(program, name, &status);
	assert_cl(status);
	assert_cl(clReleaseProgram(program));
	void *zeroes = test_calloc(1, bytes);
	*buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, zeroes, &status);
	test_free(zeroes);
	assert_cl(status);
	set_arg(kernel, 0, *buffer);
	return kernel;
}
