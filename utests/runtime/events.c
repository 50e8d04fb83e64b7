/* Order, dependencies, failure and callbacks. */
#include "fixtures.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

#define OUT_OF_ORDER CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE

static cl_event enqueue_marker(cl_command_queue queue, cl_event after)
{
	cl_event event;
	assert_cl(clEnqueueMarkerWithWaitList(queue, after != NULL, after ? &after : NULL, &event));
	return event;
}

static cl_event enqueue_barrier(cl_command_queue queue, cl_event after)
{
	cl_event event;
	assert_cl(clEnqueueBarrierWithWaitList(queue, after != NULL, after ? &after : NULL, &event));
	return event;
}

static void open_gate(cl_event user_event)
{
	assert_cl(clSetUserEventStatus(user_event, CL_COMPLETE));
}

TEST(work_starts_without_a_flush)
{
	cl_mem buffer = make_buffer(4, NULL);
	cl_event store = enqueue_store(test_queue(), buffer, 5, NULL);
	await_status(store, CL_COMPLETE);
	assert_int_equal(load_int(buffer), 5);
	RELEASE_EVENTS(store);
	assert_cl(clReleaseMemObject(buffer));
}

TEST(user_event_keeps_its_first_status)
{
	cl_event event = make_user_event(), marker = enqueue_marker(test_queue(), NULL);
	assert_int_equal(event_status(event), CL_SUBMITTED);
	assert_cl_status(clSetUserEventStatus(event, CL_RUNNING), CL_INVALID_VALUE);
	assert_cl_status(clSetUserEventStatus(marker, CL_COMPLETE), CL_INVALID_EVENT);
	open_gate(event);
	assert_cl_status(clSetUserEventStatus(event, -1), CL_INVALID_OPERATION);
	assert_int_equal(event_status(event), CL_COMPLETE);
	RELEASE_EVENTS(event, marker);
}

TEST(in_order_queue_waits_behind_a_blocked_command)
{
	cl_command_queue queue = make_queue(0);
	cl_mem buffer = make_buffer(4, NULL);
	cl_event user_event = make_user_event();
	cl_event first = enqueue_store(queue, buffer, 1, user_event),
		 second = enqueue_store(queue, buffer, 2, NULL);
	assert_int_equal(load_int(buffer), 0);
	assert_int_equal(event_status(second), CL_QUEUED);
	open_gate(user_event);
	assert_cl(clFinish(queue));
	assert_int_equal(load_int(buffer), 2);
	RELEASE_EVENTS(user_event, first, second);
	assert_cl(clReleaseMemObject(buffer) || clReleaseCommandQueue(queue));
}

TEST(out_of_order_queue_passes_a_marker_but_not_a_barrier)
{
	cl_command_queue queue = make_queue(OUT_OF_ORDER);
	cl_event done = make_user_event(), user_event = make_user_event(), barrier_gate = make_user_event();
	open_gate(done);
	cl_event blocked = enqueue_marker(queue, user_event), after_all = enqueue_marker(queue, NULL);
	cl_event passer = enqueue_marker(queue, done);
	cl_event barrier = enqueue_barrier(queue, barrier_gate), behind = enqueue_marker(queue, done);
	cl_event full_barrier = enqueue_barrier(queue, NULL), last = enqueue_marker(queue, done);
	assert_cl(clWaitForEvents(1, &passer));
	assert_int_equal(event_status(behind), CL_QUEUED);

	open_gate(barrier_gate);
	assert_cl(clWaitForEvents(1, &behind));
	assert_int_equal(event_status(barrier), CL_COMPLETE);
	assert_int_equal(event_status(after_all), CL_QUEUED);
	assert_int_equal(event_status(last), CL_QUEUED);

	open_gate(user_event);
	assert_cl(clWaitForEvents(1, &last));
	assert_int_equal(event_status(after_all), CL_COMPLETE);
	RELEASE_EVENTS(done, user_event, barrier_gate, blocked, after_all, passer, barrier, behind,
	               full_barrier, last);
	assert_cl(clReleaseCommandQueue(queue));
}

static void CL_CALLBACK count_failure(cl_event event, cl_int status, void *counter)
{
	(void)event;
	atomic_fetch_add((atomic_int *)counter, status < 0 ? 1 : 1000);
}

TEST(failed_user_event_fails_its_dependents_and_nothing_else)
{
	const cl_int failures[] = { -1, CL_OUT_OF_RESOURCES, -12345, INT_MIN };
	for (size_t i = 0; i < ARRAY_SIZE(failures); i++) {
		cl_command_queue queue = make_queue(i % 2 ? OUT_OF_ORDER : 0);
		cl_mem untouched = make_buffer(4, NULL), other = make_buffer(4, NULL);
		cl_event user_event = make_user_event(),
			 direct = enqueue_store(queue, untouched, 1, user_event);
		cl_event indirect = enqueue_store(test_queue(), untouched, 2, direct);
		cl_event unrelated = enqueue_store(queue, other, 3, NULL);
		atomic_int calls = 0;
		for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
			assert_cl(clSetEventCallback(indirect, status, count_failure, &calls));
		assert_cl(clSetEventCallback(user_event, CL_COMPLETE, count_failure, &calls));

		assert_cl(clSetUserEventStatus(user_event, failures[i]));
		assert_cl_status(clWaitForEvents(1, &indirect), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
		assert_int_equal(event_status(user_event), failures[i]);
		assert_true(event_status(direct) < 0);
		cl_int value = 9;
		assert_cl_status(
			clEnqueueWriteBuffer(queue, untouched, CL_TRUE, 0, 4, &value, 1, &direct, NULL),
			CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
		assert_cl(clFinish(queue));
		assert_int_equal(load_int(untouched), 0);
		assert_int_equal(load_int(other), 3);
		await_value(&calls, 4);
		RELEASE_EVENTS(user_event, direct, indirect, unrelated);
		assert_cl(clReleaseMemObject(untouched) || clReleaseMemObject(other) ||
		          clReleaseCommandQueue(queue));
	}
}

TEST(command_fails_without_waiting_for_its_other_events)
{
	cl_event gates[] = { make_user_event(), make_user_event() }, marker;
	assert_cl(clEnqueueMarkerWithWaitList(test_queue(), 2, gates, &marker));
	assert_cl(clSetUserEventStatus(gates[1], -1) || clFinish(test_queue()));
	assert_true(event_status(marker) < 0);
	open_gate(gates[0]);
	RELEASE_EVENTS(gates[0], gates[1], marker);
}

TEST(abandoned_user_event_fails_its_dependents)
{
	cl_event user_event = make_user_event(), marker = enqueue_marker(test_queue(), user_event);
	RELEASE_EVENTS(user_event);
	assert_cl_status(clWaitForEvents(1, &marker), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	RELEASE_EVENTS(marker);
}

static void CL_CALLBACK append_status(cl_event event, cl_int status, void *digits)
{
	(void)event;
	atomic_store((atomic_int *)digits, *(atomic_int *)digits * 10 + status + 1);
}

TEST(callbacks_fire_once_each_in_the_order_of_their_statuses)
{
	atomic_int digits = 0;
	cl_event user_event = make_user_event(), marker = enqueue_marker(test_queue(), user_event);
	for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
		assert_cl(clSetEventCallback(marker, status, append_status, &digits));
	assert_cl_status(clSetEventCallback(marker, CL_QUEUED, append_status, &digits), CL_INVALID_VALUE);
	open_gate(user_event);
	await_value(&digits, 321);
	assert_cl(clSetEventCallback(marker, CL_RUNNING, append_status, &digits));
	await_value(&digits, 3212);
	RELEASE_EVENTS(user_event, marker);
}

struct relay {
	cl_command_queue queue;
	cl_event finish_line;
	int legs_left;
};

/* A failure shows as the finish line's status, since cmocka's checks work on one thread only. */
static void CL_CALLBACK run_leg(cl_event event, cl_int status, void *argument)
{
	struct relay *relay = argument;
	cl_event next;
	if (clReleaseEvent(event) || status || !relay->legs_left--)
		clSetUserEventStatus(relay->finish_line, relay->legs_left < 0 ? CL_COMPLETE : -1);
	else if (clEnqueueMarker(relay->queue, &next) ||
	         clSetEventCallback(next, CL_COMPLETE, run_leg, relay))
		clSetUserEventStatus(relay->finish_line, -1);
}

TEST(callbacks_may_release_enqueue_and_open_gates_while_the_application_blocks)
{
	struct relay relay = { make_queue(0), make_user_event(), 200 };
	cl_event finish_line = relay.finish_line, marker = enqueue_marker(test_queue(), finish_line);
	assert_cl(clSetEventCallback(enqueue_marker(relay.queue, NULL), CL_COMPLETE, run_leg, &relay));
	assert_cl(clFinish(test_queue()));
	assert_int_equal(event_status(marker), CL_COMPLETE);
	RELEASE_EVENTS(finish_line, marker);
	assert_cl(clReleaseCommandQueue(relay.queue));
}

static pthread_mutex_t application_lock = PTHREAD_MUTEX_INITIALIZER;

static void CL_CALLBACK count_under_lock(cl_event event, cl_int status, void *counter)
{
	pthread_mutex_lock(&application_lock);
	count_call(event, status, counter);
	pthread_mutex_unlock(&application_lock);
}

TEST(callback_may_want_a_lock_that_the_waiting_thread_holds)
{
	atomic_int calls = 0;
	cl_event user_event = make_user_event(), marker = enqueue_marker(test_queue(), user_event);
	assert_cl(clSetEventCallback(marker, CL_COMPLETE, count_under_lock, &calls));
	pthread_mutex_lock(&application_lock);
	open_gate(user_event);
	assert_cl(clFinish(test_queue()));
	pthread_mutex_unlock(&application_lock);
	await_value(&calls, 1);
	RELEASE_EVENTS(user_event, marker);
}

static void CL_CALLBACK open_next_gate(cl_event event, cl_int status, void *next)
{
	clSetUserEventStatus(next, status);
	clReleaseEvent(event);
}

TEST(chain_of_callbacks_does_not_recurse)
{
	cl_event first = make_user_event(), last = first;
	for (int i = 0; i < 50000; i++) {
		cl_event next = make_user_event();
		assert_cl(clSetEventCallback(last, CL_COMPLETE, open_next_gate, next));
		last = next;
	}
	open_gate(first);
	assert_cl(clWaitForEvents(1, &last));
	RELEASE_EVENTS(last);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(work_starts_without_a_flush),
		cmocka_unit_test(user_event_keeps_its_first_status),
		cmocka_unit_test(in_order_queue_waits_behind_a_blocked_command),
		cmocka_unit_test(out_of_order_queue_passes_a_marker_but_not_a_barrier),
		cmocka_unit_test(failed_user_event_fails_its_dependents_and_nothing_else),
		cmocka_unit_test(command_fails_without_waiting_for_its_other_events),
		cmocka_unit_test(abandoned_user_event_fails_its_dependents),
		cmocka_unit_test(callbacks_fire_once_each_in_the_order_of_their_statuses),
		cmocka_unit_test(callbacks_may_release_enqueue_and_open_gates_while_the_application_blocks),
		cmocka_unit_test(callback_may_want_a_lock_that_the_waiting_thread_holds),
		cmocka_unit_test(chain_of_callbacks_does_not_recurse),
	};
	return run_cl_tests(tests, argc, argv);
}
