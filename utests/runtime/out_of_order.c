/* The CPU device runs an out-of-order queue's commands side by side, as far as their dependencies allow. */
#include "command_buffers.h"
#include "fixtures.h"

#include <stdlib.h>
#include <unistd.h>

static cl_command_queue make_concurrent_queue(void)
{
	if (query(cl_uint, clGetDeviceInfo, test_device(), CL_DEVICE_MAX_COMPUTE_UNITS) < 2)
		skip_because("the device has one compute unit");
	return make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
}

/* A command that runs until the test ends it. */
struct held {
	atomic_int started, may_end;
	cl_event event;
};

static void CL_CALLBACK hold(void *argument)
{
	struct held *held = *(struct held **)argument;
	held->started = true;
	while (!held->may_end)
		usleep(100);
}

static void enqueue_held(cl_command_queue queue, struct held *held)
{
	assert_cl(
		clEnqueueNativeKernel(queue, hold, &held, sizeof held, 0, NULL, NULL, 0, NULL, &held->event));
}

static void end_held(struct held *held)
{
	held->may_end = true;
	assert_cl(clWaitForEvents(1, &held->event));
}

static void assert_follows(cl_event later, cl_event earlier)
{
	assert_cl(clWaitForEvents(1, &later));
	assert_true(event_stamp(earlier, CL_PROFILING_COMMAND_END) <=
	            event_stamp(later, CL_PROFILING_COMMAND_START));
}

/* Each ends only once it has seen the other running. */
TEST(two_kernels_overlap_and_each_has_its_own_stamps_and_counts)
{
	cl_command_queue queue = make_concurrent_queue();
	cl_kernel kernel = build_kernel("kernel void k(global int *arrived, global float *x, int n) {"
	                                "  for (int i = 0; i < n; i++) x[i] += 1;"
	                                "  atomic_inc(arrived); while (atomic_or(arrived, 0) < 2); }",
	                                "k", NULL);
	cl_counter_chronocl flops;
	assert_cl(CHRONOCL(clFindCounterCHRONOCL)(test_device(), "flops", &flops));
	assert_cl(CHRONOCL(clSetQueueCountersCHRONOCL)(queue, 1, &flops, CL_FALSE));
	cl_mem arrived = make_buffer(sizeof(cl_int), NULL), data[2];
	cl_event events[2];
	for (int i = 0; i < 2; i++) {
		set_arg(kernel, 0, arrived);
		set_arg(kernel, 1, data[i] = make_buffer(2000 * sizeof(float), NULL));
		set_arg(kernel, 2, (cl_int)(1000 << i));
		assert_cl(clEnqueueTask(queue, kernel, 0, NULL, &events[i]));
	}
	for (int i = 0; i < 2; i++)
		await_status(events[i], CL_COMPLETE);
	for (int i = 0; i < 2; i++) {
		cl_counter_value_chronocl count;
		assert_cl(CHRONOCL(clGetEventCountersCHRONOCL)(events[i], NULL, 1, &count, NULL));
		assert_int_equal(count.value, 1000 << i);
		assert_true(event_stamp(events[i], CL_PROFILING_COMMAND_START) <
		            event_stamp(events[!i], CL_PROFILING_COMMAND_END));
		assert_cl(clReleaseMemObject(data[i]));
	}
	release_events(events, 2);
	assert_cl(clReleaseMemObject(arrived) || clReleaseKernel(kernel) || clReleaseCommandQueue(queue));
}

TEST(an_event_holds_up_only_what_lists_it)
{
	cl_command_queue queue = make_concurrent_queue();
	cl_mem buffer = make_buffer(sizeof(cl_int), NULL);
	static struct held held;
	enqueue_held(queue, &held);
	await_value(&held.started, true);
	cl_event dependent = enqueue_store(queue, buffer, 2, held.event);
	cl_event independent = enqueue_store(queue, buffer, 1, NULL);
	await_status(independent, CL_COMPLETE);
	assert_int_equal(event_status(dependent), CL_QUEUED);
	end_held(&held);
	assert_follows(dependent, held.event);
	assert_int_equal(load_int(buffer), 2);
	RELEASE_EVENTS(held.event, dependent, independent);
	assert_cl(clReleaseMemObject(buffer) || clReleaseCommandQueue(queue));
}

TEST(a_marker_waits_for_earlier_commands_and_for_no_later_one)
{
	cl_command_queue queue = make_concurrent_queue();
	static struct held earlier, later;
	cl_event marker;
	enqueue_held(queue, &earlier);
	assert_cl(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
	enqueue_held(queue, &later);
	await_value(&later.started, true);
	assert_int_equal(event_status(marker), CL_QUEUED);
	end_held(&earlier);
	await_status(marker, CL_COMPLETE);
	assert_follows(marker, earlier.event);
	end_held(&later);
	RELEASE_EVENTS(earlier.event, later.event, marker);
	assert_cl(clReleaseCommandQueue(queue));
}

TEST(a_barrier_holds_later_commands_until_what_it_waits_for_has_ended)
{
	cl_command_queue queue = make_concurrent_queue();
	cl_mem buffer = make_buffer(sizeof(cl_int), NULL);
	static struct held held[2];
	for (cl_uint listed = 0; listed < 2; listed++) {
		cl_event barrier;
		enqueue_held(queue, &held[listed]);
		assert_cl(clEnqueueBarrierWithWaitList(queue, listed, listed ? &held[listed].event : NULL,
		                                       &barrier));
		cl_event first = enqueue_store(queue, buffer, 1, NULL);
		assert_cl(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
		cl_event second = enqueue_store(queue, buffer, 2, NULL);
		await_value(&held[listed].started, true);
		assert_int_equal(event_status(first), CL_QUEUED);
		end_held(&held[listed]);
		assert_follows(barrier, held[listed].event);
		assert_follows(first, barrier);
		assert_follows(second, first);
		RELEASE_EVENTS(held[listed].event, barrier, first, second);
	}
	assert_cl(clReleaseMemObject(buffer) || clReleaseCommandQueue(queue));
}

TEST(a_barrier_with_a_wait_list_does_not_wait_for_other_commands)
{
	cl_command_queue queue = make_concurrent_queue();
	cl_mem buffer = make_buffer(sizeof(cl_int), NULL);
	static struct held held;
	enqueue_held(queue, &held);
	await_value(&held.started, true);
	cl_event first = enqueue_store(queue, buffer, 1, NULL);
	assert_cl(clEnqueueBarrierWithWaitList(queue, 1, &first, NULL));
	cl_event second = enqueue_store(queue, buffer, 2, NULL);
	await_status(second, CL_COMPLETE);
	assert_follows(second, first);
	end_held(&held);
	RELEASE_EVENTS(held.event, first, second);
	assert_cl(clReleaseMemObject(buffer) || clReleaseCommandQueue(queue));
}

/* If the waiting thread took the held command, it could never end it. */
TEST(a_wait_runs_nothing_that_it_does_not_wait_for)
{
	cl_command_queue queue = make_concurrent_queue();
	cl_mem buffer = make_buffer(sizeof(cl_int), NULL);
	for (int round = 0; round < 50; round++) {
		struct held held = { 0 };
		enqueue_held(queue, &held);
		assert_cl(
			clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof round, &round, 0, NULL, NULL));
		assert_int_equal(load_int(buffer), round);
		end_held(&held);
		RELEASE_EVENTS(held.event);
	}
	assert_cl(clReleaseMemObject(buffer) || clReleaseCommandQueue(queue));
}

/* So many become ready at once that the failing launch shares a batch with others. */
TEST(a_command_that_fails_on_the_device_takes_only_its_dependents_with_it)
{
	enum { OTHERS = 200 };
	cl_command_queue queue = make_concurrent_queue();
	setenv("CHRONOCL_CPU_DISABLE", "no-such-step", 1);
	cl_kernel kernel = build_kernel("kernel void a() {} kernel void b() {}", "a", NULL);
	cl_event start = make_user_event(), failed, others[OTHERS];
	assert_cl(clEnqueueTask(queue, kernel, 1, &start, &failed));
	/* This waits for the compiler. */
	static atomic_int calls;
	assert_cl(clSetEventCallback(failed, CL_COMPLETE, count_call, &calls));
	cl_mem buffer = make_buffer(OTHERS * sizeof(cl_int), NULL);
	for (cl_int i = 0; i < OTHERS; i++)
		assert_cl(clEnqueueFillBuffer(queue, buffer, &i, sizeof i, i * sizeof i, sizeof i, 1, &start,
		                              &others[i]));
	cl_event dependent = enqueue_store(queue, buffer, -1, failed);
	assert_cl(clSetUserEventStatus(start, CL_COMPLETE) || clFinish(queue));
	unsetenv("CHRONOCL_CPU_DISABLE");
	assert_int_equal(event_status(failed), CL_OUT_OF_RESOURCES);
	assert_int_equal(event_status(dependent), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	cl_int values[OTHERS];
	read_buffer(buffer, sizeof values, values);
	for (int i = 0; i < OTHERS; i++) {
		assert_int_equal(event_status(others[i]), CL_COMPLETE);
		assert_int_equal(values[i], i);
	}
	release_events(others, OTHERS);
	RELEASE_EVENTS(start, failed, dependent);
	assert_cl(clReleaseMemObject(buffer) || clReleaseKernel(kernel) || clReleaseCommandQueue(queue));
}

TEST(commands_are_in_order_again_once_the_property_is_off)
{
	cl_command_queue queue = make_concurrent_queue();
	cl_mem buffer = make_buffer(sizeof(cl_int), NULL);
	assert_cl(clSetCommandQueueProperty(queue, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_FALSE, NULL));
	cl_event events[100];
	for (int i = 0; i < 100; i++)
		events[i] = enqueue_store(queue, buffer, i, NULL);
	for (int i = 1; i < 100; i++)
		assert_follows(events[i], events[i - 1]);
	assert_int_equal(load_int(buffer), 99);
	release_events(events, 100);
	assert_cl(clReleaseMemObject(buffer) || clReleaseCommandQueue(queue));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_kernels_overlap_and_each_has_its_own_stamps_and_counts),
		cmocka_unit_test(an_event_holds_up_only_what_lists_it),
		cmocka_unit_test(a_marker_waits_for_earlier_commands_and_for_no_later_one),
		cmocka_unit_test(a_barrier_holds_later_commands_until_what_it_waits_for_has_ended),
		cmocka_unit_test(a_barrier_with_a_wait_list_does_not_wait_for_other_commands),
		cmocka_unit_test(a_wait_runs_nothing_that_it_does_not_wait_for),
		cmocka_unit_test(a_command_that_fails_on_the_device_takes_only_its_dependents_with_it),
		cmocka_unit_test(commands_are_in_order_again_once_the_property_is_off),
	};
	return run_cl_tests(tests, argc, argv);
}
