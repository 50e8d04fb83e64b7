/* Which threads run what, and in which state. Native kernels let a test stand inside the engine. */
#include "fixtures.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static cl_event enqueue_call(cl_command_queue queue, void(CL_CALLBACK *function)(void *), void *argument)
{
	cl_event event;
	assert_cl(clEnqueueNativeKernel(queue, function, &argument, sizeof argument, 0, NULL, NULL, 0, NULL,
	                                &event));
	return event;
}

static void CL_CALLBACK count_down_and_wait(void *arguments)
{
	atomic_int *left = *(atomic_int **)arguments;
	for (atomic_fetch_sub(left, 1); atomic_load(left) > 0;)
		usleep(100);
}

TEST(more_queues_than_cpus_all_run_at_once)
{
	int count = (int)min_u64(query(cl_uint, clGetDeviceInfo, test_device(), CL_DEVICE_MAX_COMPUTE_UNITS),
	                         60) +
	            4;
	atomic_int left = count;
	cl_event events[64];
	for (int i = 0; i < count; i++) {
		cl_command_queue queue = make_queue(0);
		events[i] = enqueue_call(queue, count_down_and_wait, &left);
		assert_cl(clReleaseCommandQueue(queue));
	}
	await_value(&left, 0);
	assert_cl(clWaitForEvents(count, events));
	release_events(events, count);
}

TEST(neither_enqueue_nor_wait_runs_a_command_that_it_need_not)
{
	atomic_int left = 2;
	cl_mem buffer = make_buffer(4, NULL);
	cl_event store = enqueue_store(test_queue(), buffer, 1, NULL);
	cl_event endless = enqueue_call(test_queue(), count_down_and_wait, &left);
	assert_cl(clWaitForEvents(1, &store));
	await_value(&left, 1);
	assert_int_equal(event_status(endless), CL_RUNNING);
	atomic_store(&left, 0);
	assert_cl(clWaitForEvents(1, &endless));
	RELEASE_EVENTS(store, endless);
	assert_cl(clReleaseMemObject(buffer));
}

TEST(each_work_group_runs_exactly_once_however_uneven)
{
	enum { MOST_GROUPS = 5003 };
	static cl_uint runs[MOST_GROUPS];
	cl_kernel kernel = build_kernel("kernel void count(volatile global uint *runs) {"
	                                "  size_t g = get_group_id(0);"
	                                "  for (uint i = 0; i < (g % 97 ? 1 : 3000); i++) runs[g] = runs[g];"
	                                "  runs[g]++;"
	                                "}",
	                                "count", NULL);
	cl_mem buffer = make_buffer(sizeof runs, NULL);
	set_arg(kernel, 0, buffer);
	const size_t counts[] = { 1, 2, 3, 31, 32, 33, 1000, MOST_GROUPS };
	for (int round = 0; round < 20; round++)
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
			run_kernel(kernel, counts[i], 1);
	read_buffer(buffer, sizeof runs, runs);
	for (size_t group = 0; group < MOST_GROUPS; group++) {
		cl_uint expected = 0;
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
			expected += group < counts[i] ? 20 : 0;
		assert_int_equal(runs[group], expected);
	}
	assert_cl(clReleaseMemObject(buffer) || clReleaseKernel(kernel));
}

TEST(kernels_neither_see_nor_change_the_hosts_floating_point_state)
{
	cl_kernel kernel =
		build_kernel("kernel void add(global float *x) { x[0] += x[1]; x[1] /= x[2]; }", "add", NULL);
	for (int round = 0; round < 20; round++) {
		float x[] = { 1, 1e-10f, 0 };
		cl_mem buffer = make_buffer(sizeof x, x);
		set_arg(kernel, 0, buffer);
		fesetround(FE_UPWARD);
		feclearexcept(FE_ALL_EXCEPT);
		run_kernel(kernel, 1, 1);
		int raised = fetestexcept(FE_DIVBYZERO);
		volatile float on_host = x[0];
		on_host += x[1];
		fesetround(FE_TONEAREST);
		read_buffer(buffer, sizeof x, x);
		assert_true(x[0] == 1 && on_host > 1 && !raised);
		assert_cl(clReleaseMemObject(buffer));
	}
	assert_cl(clReleaseKernel(kernel));
}

static void CL_CALLBACK use_half_a_megabyte_of_stack(void *arguments)
{
	volatile char frame[512 << 10];
	for (size_t i = sizeof frame; i; i -= 1024)
		frame[i - 1] = 1;
	atomic_fetch_add(*(atomic_int **)arguments, frame[1023]);
}

static void *call_and_finish(void *calls)
{
	for (int i = 0; i < 20; i++)
		if (clEnqueueNativeKernel(test_queue(), use_half_a_megabyte_of_stack, &calls, sizeof calls, 0,
		                          NULL, NULL, 0, NULL, NULL) ||
		    clFinish(test_queue()))
			break;
	return NULL;
}

TEST(work_never_overflows_the_stack_of_a_waiting_thread)
{
	const size_t stacks[] = { max_u64(64 << 10, PTHREAD_STACK_MIN), 400 << 10 };
	assert_non_null(test_queue());
	for (size_t i = 0; i < ARRAY_SIZE(stacks); i++) {
		atomic_int calls = 0;
		pthread_attr_t attributes;
		pthread_t thread;
		assert_false(pthread_attr_init(&attributes) ||
		             pthread_attr_setstacksize(&attributes, stacks[i]));
		assert_false(pthread_create(&thread, &attributes, call_and_finish, &calls) ||
		             pthread_join(thread, NULL));
		pthread_attr_destroy(&attributes);
		assert_int_equal(calls, 20);
	}
}

static void CL_CALLBACK note_blocked_signals(void *arguments)
{
	pthread_sigmask(SIG_BLOCK, NULL, *(sigset_t **)arguments);
}

TEST(workers_take_none_of_the_hosts_signals)
{
	sigset_t in_worker, in_host;
	cl_event event = enqueue_call(test_queue(), note_blocked_signals, &in_worker);
	await_status(event, CL_COMPLETE);
	pthread_sigmask(SIG_BLOCK, NULL, &in_host);
	const int signals[] = { SIGINT, SIGTERM, SIGCHLD, SIGALRM, SIGUSR1, SIGPIPE };
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		assert_true(sigismember(&in_worker, signals[i]) && !sigismember(&in_host, signals[i]));
	RELEASE_EVENTS(event);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(more_queues_than_cpus_all_run_at_once),
		cmocka_unit_test(neither_enqueue_nor_wait_runs_a_command_that_it_need_not),
		cmocka_unit_test(each_work_group_runs_exactly_once_however_uneven),
		cmocka_unit_test(kernels_neither_see_nor_change_the_hosts_floating_point_state),
		cmocka_unit_test(work_never_overflows_the_stack_of_a_waiting_thread),
		cmocka_unit_test(workers_take_none_of_the_hosts_signals),
	};
	return run_cl_tests(tests, argc, argv);
}
