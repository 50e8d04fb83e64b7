/* More queues than compute units: they wait before START, yet kernels that wait for others all run. */
#include "fixtures.h"

#include <stdlib.h>

enum { MOST_UNITS = 4, MOST_QUEUES = 8 * MOST_UNITS };

static cl_context context;
static cl_device_id device;
static cl_uint units;

/* A few units, so that the test is the same on a large machine. */
static void open_device(void)
{
	if (context)
		return;
	device = test_device();
	units = query(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
	if (units > MOST_UNITS) {
		const cl_device_partition_property counts[] = { CL_DEVICE_PARTITION_BY_COUNTS,
			                                        units = MOST_UNITS, 0, 0 };
		assert_cl(clCreateSubDevices(test_device(), counts, 1, &device, NULL));
	}
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	assert_non_null(context);
}

/* Its first argument is `count` zeroed ints that the host shares. */
static cl_kernel make_kernel(const char *source, size_t count, atomic_int **words)
{
	open_device();
	cl_program program = build_program_in(context, source, "-cl-std=CL3.0");
	cl_kernel kernel = clCreateKernel(program, "k", NULL);
	*words = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, count * sizeof(int),
	                    0);
	assert_non_null(*words);
	assert_cl(clSetKernelArgSVMPointer(kernel, 0, *words) || clReleaseProgram(program));
	return kernel;
}

static void release_kernel(cl_kernel kernel, atomic_int *words)
{
	clSVMFree(context, words);
	assert_cl(clReleaseKernel(kernel));
}

static cl_event launch_on_a_new_queue(cl_kernel kernel, size_t groups)
{
	cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
	cl_event event;
	assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &groups, &(size_t){ 1 }, 0, NULL, &event));
	assert_cl(clReleaseCommandQueue(queue));
	return event;
}

/* words[0] is how many groups are running, words[1] the most at once, and words[2] how many have run. */
static const char busy_source[] = "kernel void k(global atomic_int *words, int rounds) {"
				  "  atomic_fetch_max(&words[1], atomic_fetch_add(&words[0], 1) + 1);"
				  "  for (int i = 0; i < rounds; i++) atomic_load(&words[3]);"
				  "  atomic_fetch_sub(&words[0], 1);"
				  "  atomic_fetch_add(&words[2], 1);"
				  "}";

TEST(no_more_commands_or_threads_are_at_work_than_compute_units)
{
	atomic_int *words;
	cl_kernel kernel = make_kernel(busy_source, 4, &words);
	unsigned count = 8 * units, all_groups = 0;
	cl_event events[MOST_QUEUES];
	for (unsigned i = 0; i < count; i++) {
		unsigned groups = i % 2 ? 1 : 64;
		set_arg(kernel, 1, (cl_int)(8000000 / groups));
		events[i] = launch_on_a_new_queue(kernel, groups);
		all_groups += groups;
	}
	assert_cl(clWaitForEvents(count, events));
	assert_int_equal(words[2], all_groups);
	assert_in_range(words[1], 1, units);
	for (unsigned i = 0; i < count; i++) {
		cl_ulong start = event_stamp(events[i], CL_PROFILING_COMMAND_START);
		unsigned running = 0;
		for (unsigned j = 0; j < count; j++)
			running += event_stamp(events[j], CL_PROFILING_COMMAND_START) <= start &&
			           start < event_stamp(events[j], CL_PROFILING_COMMAND_END);
		assert_in_range(running, 1, units);
	}
	release_events(events, count);
	release_kernel(kernel, words);
}

static const char meeting_source[] = "kernel void k(global atomic_int *words, int meeting, int wanted) {"
				     "  atomic_fetch_add(&words[meeting], 1);"
				     "  while (atomic_load(&words[meeting]) < wanted);"
				     "}";

TEST(kernels_that_wait_for_each_other_and_the_host_all_start)
{
	atomic_int *words;
	cl_kernel kernel = make_kernel(meeting_source, 1, &words);
	cl_int count = 3 * (cl_int)units;
	cl_event events[MOST_QUEUES];
	set_arg(kernel, 1, 0);
	set_arg(kernel, 2, count + 1);
	for (int i = 0; i < count; i++)
		events[i] = launch_on_a_new_queue(kernel, 1);
	await_value(words, count);
	++*words;
	assert_cl(clWaitForEvents(count, events));
	release_events(events, count);
	release_kernel(kernel, words);
}

/* Kernels that wait for the host hold all slots but one, so the last kernel's helper has none. */
TEST(work_groups_that_wait_for_each_other_get_their_threads)
{
	open_device();
	if (units < 2)
		skip_because("the device has one compute unit");
	atomic_int *words;
	cl_kernel kernel = make_kernel(meeting_source, 2, &words);
	cl_event events[MOST_UNITS];
	set_arg(kernel, 1, 0);
	set_arg(kernel, 2, (cl_int)units);
	for (cl_uint i = 1; i < units; i++)
		events[i] = launch_on_a_new_queue(kernel, 1);
	await_value(&words[0], (int)units - 1);
	set_arg(kernel, 1, 1);
	set_arg(kernel, 2, 2);
	events[0] = launch_on_a_new_queue(kernel, 2);
	await_status(events[0], CL_COMPLETE);
	words[0]++;
	assert_cl(clWaitForEvents(units, events));
	release_events(events, units);
	release_kernel(kernel, words);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_more_commands_or_threads_are_at_work_than_compute_units),
		cmocka_unit_test(kernels_that_wait_for_each_other_and_the_host_all_start),
		cmocka_unit_test(work_groups_that_wait_for_each_other_get_their_threads),
	};
	/* The tests count threads by the groups that are running. */
	setenv("CHRONOCL_CPU_DISABLE", "group-lanes", true);
	return run_cl_tests(tests, argc, argv);
}
