/* Very many commands. SOAK_COMMANDS sets how many the soak has. */
#include "fixtures.h"

#include <stdlib.h>
#include <string.h>

enum { MILLION = 1000 * 1000, WINDOW = 1000, SLACK_KIB = 2048 };

static void run_windows(cl_kernel kernel, cl_mem buffer, long commands)
{
	cl_event events[WINDOW];
	for (long done = 0; done < commands; done += WINDOW) {
		for (int i = 0; i < WINDOW; i++)
			assert_cl(i % 10 ? clEnqueueTask(test_queue(), kernel, 1, &events[i - 1], &events[i])
			                 : clEnqueueCopyBuffer(test_queue(), buffer, buffer, 0, 4, 4, 0, NULL,
			                                       &events[i]));
		assert_cl(clWaitForEvents(WINDOW, events));
		assert_true(event_stamp(events[0], CL_PROFILING_COMMAND_END) <
		            event_stamp(events[WINDOW - 1], CL_PROFILING_COMMAND_START));
		release_events(events, WINDOW);
	}
}

TEST(memory_descriptors_and_threads_stay_flat)
{
	const char *asked = getenv("SOAK_COMMANDS");
	long commands = (asked ? strtol(asked, NULL, 10) : MILLION) / WINDOW * WINDOW, warm_up = 100 * WINDOW;
	cl_kernel kernel = build_kernel("kernel void tick(global int *p) { ++*p; }", "tick", NULL);
	cl_mem buffer = make_buffer(8, NULL);
	set_arg(kernel, 0, buffer);
	run_windows(kernel, buffer, warm_up);
	long kib = process_status("VmRSS");
	unsigned descriptors = open_descriptors();
	run_windows(kernel, buffer, commands);
	print_message("%ld commands: %ld KiB before, %ld after; %ld threads\n", commands, kib,
	              process_status("VmRSS"), process_status("Threads"));
	assert_in_range(process_status("VmRSS"), 1, kib + SLACK_KIB);
	assert_in_range(process_status("Threads"), 1, 8);
	assert_int_equal(open_descriptors(), descriptors);
	assert_int_equal(load_int(buffer), (cl_int)((warm_up + commands) / 10 * 9));
	assert_cl(clReleaseKernel(kernel) || clReleaseMemObject(buffer));
}

/* With a cost that grew faster than the count, these would not end; with recursion they would crash. */
TEST(a_million_commands_may_be_pending)
{
	cl_command_queue queue = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_mem buffer = make_buffer(4, NULL);
	cl_event user_event = make_user_event();
	for (int i = 1; i <= MILLION; i++) {
		if (i % 1000)
			assert_cl(
				clEnqueueMarkerWithWaitList(queue, i % 2, i % 2 ? &user_event : NULL, NULL));
		else
			assert_cl(clEnqueueFillBuffer(queue, buffer, &i, sizeof i, 0, sizeof i, 1,
			                              &user_event, NULL) ||
			          clEnqueueBarrier(queue));
	}
	assert_cl(clSetUserEventStatus(user_event, CL_COMPLETE) || clFinish(queue));
	assert_int_equal(load_int(buffer), MILLION);
	RELEASE_EVENTS(user_event);
	assert_cl(clReleaseMemObject(buffer) || clReleaseCommandQueue(queue));
}

TEST(memory_of_many_events_goes_back_to_the_system)
{
	static cl_event events[MILLION / 2];
	memset((void *)events, 0xff, sizeof events);
	long kib = process_status("VmRSS");
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = make_user_event();
	release_events(events, ARRAY_SIZE(events));
	assert_in_range(process_status("VmRSS"), 1, kib + 4 * SLACK_KIB);
}

static void run_chain(int length, cl_int status, cl_int expected)
{
	cl_command_queue queues[] = { make_queue(0), make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) };
	cl_mem buffer = make_buffer(4, NULL);
	cl_event user_event = make_user_event(), last = user_event;
	assert_cl(clRetainEvent(user_event));
	for (int i = 1; i <= length; i++) {
		cl_event next = enqueue_store(queues[i / 100 % 2], buffer, i, last);
		RELEASE_EVENTS(last);
		last = next;
	}
	assert_cl(clSetUserEventStatus(user_event, status));
	assert_cl_status(clWaitForEvents(1, &last),
	                 status ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS);
	assert_int_equal(load_int(buffer), expected);
	RELEASE_EVENTS(user_event, last);
	assert_cl(clReleaseMemObject(buffer) || clReleaseCommandQueue(queues[0]) ||
	          clReleaseCommandQueue(queues[1]));
}

TEST(a_chain_of_a_million_commands_completes_or_fails)
{
	run_chain(MILLION, CL_COMPLETE, MILLION);
	run_chain(MILLION, -1, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(memory_descriptors_and_threads_stay_flat),
		cmocka_unit_test(a_million_commands_may_be_pending),
		cmocka_unit_test(memory_of_many_events_goes_back_to_the_system),
		cmocka_unit_test(a_chain_of_a_million_commands_completes_or_fails),
	};
	return run_cl_tests(tests, argc, argv);
}
