/* The driver on a GPU that misbehaves. */
#include "process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static long cpu_time_us(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
	       usage.ru_stime.tv_usec;
}

/* The injected hang lasts 200 ms. */
static void second_batch_hangs(void)
{
	cl_mem buffer = make_buffer(BYTES, NULL);

	assert_fill_works(test_queue(), buffer, 1);
	cl_event start = make_user_event(), hung = fill(test_queue(), buffer, 2, start);
	cl_event dependent = fill(make_queue(0), buffer, 3, hung);
	long before_us = cpu_time_us();
	assert_cl(clSetUserEventStatus(start, CL_COMPLETE));
	assert_cl_status(final_status(hung), CL_OUT_OF_RESOURCES);
	assert_in_range(cpu_time_us() - before_us, 0, 100000);
	assert_true(final_status(dependent) < 0);
	assert_fill_works(test_queue(), buffer, 4);
}

TEST(a_hang_fails_its_events_and_the_wait_sleeps)
{
	in_new_process(second_batch_hangs, "CHRONOCL_SIM_HANG=2");
}

/* The third fault bans the context, and the sixth the descriptor. */
static void kernel_keeps_faulting(void)
{
	cl_kernel kernel = build_kernel("kernel void wild(global int *p) { *p = 1; }", "wild", NULL);

	set_arg(kernel, 0, (cl_mem)NULL);
	assert_cl(choose_counters(test_queue(), "eu-active", false));
	for (int i = 0; i < 14; i++)
		assert_cl_status(final_status(enqueue_kernel(test_queue(), kernel, 1, 1)),
		                 CL_OUT_OF_RESOURCES);
	set_arg(kernel, 0, make_buffer(BYTES, NULL));
	assert_in_range(counted(enqueue_kernel(test_queue(), kernel, 1, 1), "eu-active"), 1, 100);
}

TEST(a_banned_context_or_descriptor_is_replaced)
{
	in_new_process(kernel_keeps_faulting, "CHRONOCL_SIM_DEVICE=tgl");
}

/* Whichever step meets the one failure gives an error, and works when it is tried again. */
static void one_step_fails(void)
{
	cl_command_queue queue = NULL;
	cl_mem buffer = NULL;
	cl_int status = CL_SUCCESS;
	int failures = -2;

	for (; !queue && failures < 2; failures++) {
		queue = clCreateCommandQueueWithProperties(test_context(), test_device(), NULL, &status);
		assert_cl_status(status, queue ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
	}
	for (; !buffer && failures < 2; failures++) {
		buffer = clCreateBuffer(test_context(), 0, BYTES, NULL, &status);
		assert_cl_status(status, buffer ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE);
	}
	status = final_status(fill(queue, buffer, 1, NULL));
	assert_true(status == CL_COMPLETE || status == CL_OUT_OF_RESOURCES);
	assert_in_range(failures + (status != CL_COMPLETE), 0, 1);
	assert_fill_works(queue, buffer, 2);
}

TEST(each_allocation_may_fail)
{
	char settings[64];

	/* Two probes come first; then nine for the queue, the buffer and the fill's code. */
	for (int number = 3; number <= 14; number++) {
		snprintf(settings, sizeof settings, "CHRONOCL_SIM_FAIL_ALLOCATION=%d", number);
		in_new_process(one_step_fails, settings);
	}
}

TEST(each_ioctl_of_a_command_may_fail)
{
	in_new_process(one_step_fails, "CHRONOCL_SIM_FAIL_IOCTL=GEM_EXECBUFFER2");
	in_new_process(one_step_fails, "CHRONOCL_SIM_FAIL_IOCTL=GEM_WAIT");
	in_new_process(one_step_fails, "CHRONOCL_SIM_FAIL_IOCTL=GEM_USERPTR CHRONOCL_SIM_FAIL_CALL=4");
}

static cl_ulong device_now(void)
{
	cl_ulong device_ns, host_ns;

	assert_cl(clGetDeviceAndHostTimer(test_device(), &device_ns, &host_ns));
	return device_ns;
}

/* Reads run on the host and fills on the GPU. Every stamp must lie between two true readings. */
static void stamps_stay_in_order(void)
{
	const cl_ulong lap_ns = (UINT64_C(1) << 36) * 250 / 3, began = device_now(); /* At 12 MHz. */
	cl_mem buffer = make_buffer(BYTES, NULL);
	cl_event first = fill(test_queue(), buffer, 1, NULL);
	char bytes[BYTES];

	for (cl_ulong last = began; last < lap_ns + 20000000;) {
		cl_ulong before = device_now();
		cl_event events[] = { fill(test_queue(), buffer, 1, NULL), NULL };

		assert_cl(clEnqueueReadBuffer(test_queue(), buffer, CL_TRUE, 0, BYTES, bytes, 0, NULL,
		                              &events[1]));
		cl_ulong after = device_now();
		for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
			cl_ulong start = event_stamp(events[i], CL_PROFILING_COMMAND_START);

			assert_in_range(event_stamp(events[i], CL_PROFILING_COMMAND_QUEUED), before, start);
			assert_in_range(start, last, after);
			last = event_stamp(events[i], CL_PROFILING_COMMAND_END);
			assert_in_range(last, start, after);
			assert_cl(clReleaseEvent(events[i]));
		}
		assert_in_range(after - began, 0, lap_ns / 100);
	}
	assert_in_range(event_stamp(first, CL_PROFILING_COMMAND_END), began, began + lap_ns / 100);
}

TEST(stamps_survive_the_wrap_and_a_skewed_clock)
{
	in_new_process(stamps_stay_in_order, "CHRONOCL_SIM_WRAP_MS=500 CHRONOCL_SIM_SKEW_PPM=3000");
	in_new_process(stamps_stay_in_order, "CHRONOCL_SIM_WRAP_MS=500 CHRONOCL_SIM_SKEW_PPM=-3000");
}

/* The device's time keeps step with the host's, and every command keeps a length. */
static void time_runs_on(void)
{
	enum { RUN_NS = 900 * 1000 * 1000, MOST_DRIFT_NS = 100 * 1000 * 1000 };
	cl_mem buffer = make_buffer(BYTES, NULL);
	cl_ulong began, host_began, now, host_now, last_end = 0;
	char bytes[BYTES];

	assert_cl(clGetDeviceAndHostTimer(test_device(), &began, &host_began));
	do {
		cl_event events[] = { fill(test_queue(), buffer, 1, NULL), NULL };

		assert_cl(clEnqueueReadBuffer(test_queue(), buffer, CL_TRUE, 0, BYTES, bytes, 0, NULL,
		                              &events[1]));
		assert_cl(clGetDeviceAndHostTimer(test_device(), &now, &host_now));
		for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
			cl_ulong start = event_stamp(events[i], CL_PROFILING_COMMAND_START);

			assert_in_range(start, last_end, now);
			last_end = event_stamp(events[i], CL_PROFILING_COMMAND_END);
			assert_in_range(last_end, start, now);
			assert_cl(clReleaseEvent(events[i]));
		}
	} while (host_now - host_began < RUN_NS);
	assert_in_range(now - began, host_now - host_began - MOST_DRIFT_NS,
	                host_now - host_began + MOST_DRIFT_NS);

	cl_event event = fill(test_queue(), buffer, 1, NULL);
	assert_cl(final_status(event));
	assert_true(event_stamp(event, CL_PROFILING_COMMAND_QUEUED) <
	            event_stamp(event, CL_PROFILING_COMMAND_START));
	assert_true(event_stamp(event, CL_PROFILING_COMMAND_START) <
	            event_stamp(event, CL_PROFILING_COMMAND_END));
}

TEST(the_clock_survives_a_jump_either_way)
{
	in_new_process(time_runs_on, "CHRONOCL_SIM_JUMP_MS=600000 CHRONOCL_SIM_JUMP_IN_MS=600");
	in_new_process(time_runs_on, "CHRONOCL_SIM_JUMP_MS=-600000 CHRONOCL_SIM_JUMP_IN_MS=600");
}

static void count_on_all_subslices(void)
{
	start_packet_log();
	assert_cl(choose_counters(test_queue(), "eu-active", false));
	assert_true(counted(fill(test_queue(), make_buffer(BYTES, NULL), 1, NULL), "eu-active") > 0);
	assert_int_equal(logged_packets("GPGPU_WALKER"), 1);
	assert_int_equal(logged_packets("POWERED_SUBSLICES"), 0);
}

TEST(counting_leaves_ice_lake_whole)
{
	in_new_process(count_on_all_subslices, "CHRONOCL_SIM_DEVICE=icl");
}

/* Bypassing the L3 takes new base addresses, after those that each batch begins with. */
static void copy_from_unaligned_memory(void)
{
	static _Alignas(64) char memory[2][BYTES];
	cl_mem own = NULL;

	start_packet_log();
	for (unsigned is_written = 0; is_written < 2; is_written++) {
		cl_mem_flags flags = CL_MEM_USE_HOST_PTR | (is_written ? 0 : CL_MEM_READ_ONLY);
		cl_mem wrapped = clCreateBuffer(test_context(), flags, 100, memory[is_written] + 8, NULL);
		cl_kernel kernel = build_kernel(
			"kernel void k(global int *out, global int *in) { *out = *in; }", "k", NULL);

		own = own ? own : make_buffer(BYTES, NULL);
		set_arg(kernel, is_written, own);
		set_arg(kernel, !is_written, wrapped);
		run_kernel(kernel, 1, 1);
		assert_int_equal(logged_packets("STATE_BASE_ADDRESS"), is_written ? 3 : 1);
	}
}

TEST(only_writable_host_memory_bypasses_the_cache)
{
	in_new_process(copy_from_unaligned_memory, "CHRONOCL_SIM_DEVICE=tgl");
}

static void perf_is_denied(void)
{
	char reason[TEXT_BYTES];

	counter_text(find_counter("eu-active"), CL_COUNTER_REASON_CHRONOCL, reason);
	assert_non_null(strstr(reason, "perf_stream_paranoid"));
	assert_cl_status(choose_counters(test_queue(), "gpu-threads", true), CL_INVALID_OPERATION);
	assert_cl(choose_counters(test_queue(), "gpu-threads", false));
	assert_true(counted(fill(test_queue(), make_buffer(BYTES, NULL), 1, NULL), "gpu-threads") > 0);
}

TEST(oa_counters_say_why_they_are_unavailable)
{
	in_new_process(perf_is_denied, "CHRONOCL_SIM_DENY_PERF=1");
}

static void standard_input_is_closed(void)
{
	close(STDIN_FILENO);
	assert_cl(choose_counters(test_queue(), "eu-active", false));
	assert_true(counted(fill(test_queue(), make_buffer(BYTES, NULL), 1, NULL), "eu-active") > 0);
	assert_int_equal(fcntl(STDIN_FILENO, F_GETFD), -1);
}

TEST(the_node_and_the_perf_stream_take_no_standard_descriptor)
{
	in_new_process(standard_input_is_closed, "");
}

static void devices_take_turns(void)
{
	enum { TURNS = 6 };
	cl_device_id devices[2];
	cl_int values[BYTES / sizeof(cl_int)] = { 0 };
	cl_event last = NULL;

	assert_cl(clGetDeviceIDs(test_platform(), CL_DEVICE_TYPE_ALL, 2, devices, NULL));
	cl_context context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
	cl_command_queue queues[] = { clCreateCommandQueueWithProperties(context, devices[0], NULL, NULL),
		                      clCreateCommandQueueWithProperties(context, devices[1], NULL, NULL) };
	cl_program program = build_program_in(
		context,
		"kernel void digit(global int *p, int d) { p += get_global_id(0); *p = *p * 10 + d; }", NULL);
	cl_kernel kernel = clCreateKernel(program, "digit", NULL);
	cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);

	set_arg(kernel, 0, buffer);
	for (cl_int turn = 1; turn <= TURNS; turn++) {
		cl_event before = last;

		set_arg(kernel, 1, turn);
		assert_cl(clEnqueueNDRangeKernel(queues[turn % 2], kernel, 1, NULL,
		                                 &(size_t){ ARRAY_SIZE(values) }, NULL, !!before,
		                                 before ? &before : NULL, &last));
	}
	assert_cl(clEnqueueReadBuffer(queues[1], buffer, CL_TRUE, 0, sizeof values, values, 1, &last, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		assert_int_equal(values[i], 123456);
}

TEST(one_context_holds_both_devices)
{
	in_new_process(devices_take_turns, "CHRONOCL_DEVICES=cpu,intel");
}

static void use_afresh(void)
{
	cl_device_id device = test_device();
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);

	assert_fill_works(clCreateCommandQueueWithProperties(context, device, NULL, NULL),
	                  clCreateBuffer(context, 0, BYTES, NULL, NULL), 5);
}

static void fork_after_work(void)
{
	cl_mem buffer = make_buffer(BYTES, NULL);

	assert_fill_works(test_queue(), buffer, 1);
	in_new_process(use_afresh, "");
	assert_fill_works(test_queue(), buffer, 2);
}

TEST(a_forked_child_can_use_the_gpu_afresh)
{
	in_new_process(fork_after_work, "");
}

static void use_the_cpu(void)
{
	assert_fill_works(test_queue(), make_buffer(BYTES, NULL), 1);
	assert_null(dlopen("libdrm.so.2", RTLD_NOLOAD | RTLD_LAZY));
	assert_null(dlopen("libelf.so.1", RTLD_NOLOAD | RTLD_LAZY));
	assert_null(dlopen("libyaml-0.so.2", RTLD_NOLOAD | RTLD_LAZY));
}

TEST(the_cpu_alone_loads_none_of_the_gpus_libraries)
{
	in_new_process(use_the_cpu, "CHRONOCL_DEVICES=cpu");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_hang_fails_its_events_and_the_wait_sleeps),
		cmocka_unit_test(a_banned_context_or_descriptor_is_replaced),
		cmocka_unit_test(each_allocation_may_fail),
		cmocka_unit_test(each_ioctl_of_a_command_may_fail),
		cmocka_unit_test(stamps_survive_the_wrap_and_a_skewed_clock),
		cmocka_unit_test(the_clock_survives_a_jump_either_way),
		cmocka_unit_test(counting_leaves_ice_lake_whole),
		cmocka_unit_test(only_writable_host_memory_bypasses_the_cache),
		cmocka_unit_test(oa_counters_say_why_they_are_unavailable),
		cmocka_unit_test(the_node_and_the_perf_stream_take_no_standard_descriptor),
		cmocka_unit_test(one_context_holds_both_devices),
		cmocka_unit_test(a_forked_child_can_use_the_gpu_afresh),
		cmocka_unit_test(the_cpu_alone_loads_none_of_the_gpus_libraries),
	};

	return run_cl_tests(tests, argc, argv);
}
