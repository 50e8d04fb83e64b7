#include "command_buffers.h"

#include "fixtures.h"

#include <stdlib.h>

enum { ITEMS = 64 };

static cl_command_buffer_khr make_command_buffer(cl_command_queue queue, cl_command_buffer_flags_khr flags)
{
	cl_int error;
	cl_command_buffer_khr commands = KHR(clCreateCommandBufferKHR)(
		1, &queue, (cl_properties[]){ CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0 }, &error);
	assert_cl(error);
	return commands;
}

/* The order of its launches shows in the result. */
static cl_kernel make_step(cl_mem data)
{
	cl_kernel kernel = build_kernel("kernel void k(global uint *x, uint n)"
	                                "{ x[get_global_id(0)] = x[get_global_id(0)] * 3 + n; }",
	                                "k", NULL);
	set_arg(kernel, 0, data);
	return kernel;
}

static cl_mutable_command_khr record_launch(cl_command_buffer_khr commands, cl_kernel kernel, size_t items)
{
	cl_mutable_command_khr handle;
	assert_cl(KHR(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &items, NULL, 0, NULL,
	                                         NULL, &handle));
	return handle;
}

static cl_event replay(cl_command_buffer_khr commands, cl_event after)
{
	cl_event event;
	assert_cl(KHR(clEnqueueCommandBufferKHR)(0, NULL, commands, after != NULL, after ? &after : NULL,
	                                         &event));
	return event;
}

static void replay_and_wait(cl_command_buffer_khr commands)
{
	cl_event event = replay(commands, NULL);
	assert_cl(clWaitForEvents(1, &event) || clReleaseEvent(event));
}

static cl_event part_of(cl_event whole, cl_uint sync_point)
{
	cl_event part;
	assert_cl(CHRONOCL(clGetRecordedCommandEventCHRONOCL)(whole, sync_point, &part));
	return part;
}

static cl_uint word_at(cl_mem data, size_t index)
{
	cl_uint words[ITEMS];
	read_buffer(data, sizeof words, words);
	return words[index];
}

static cl_int update(cl_command_buffer_khr commands, const struct mutable_dispatch_config *first,
                     const struct mutable_dispatch_config *second)
{
	return KHR(clUpdateMutableCommandsKHR)(commands, second ? 2 : 1,
	                                       (cl_uint[2]){ UPDATE_TYPE_MUTABLE_DISPATCH },
	                                       (const void *[]){ first, second });
}

#define SET_N(handle, n)                                                                    \
	&(struct mutable_dispatch_config)                                                   \
	{                                                                                   \
		.command = (handle), .arg_count = 1, .args = &(cl_mutable_dispatch_arg_khr) \
		{                                                                           \
			1, sizeof(cl_uint), &(cl_uint)                                      \
			{                                                                   \
				n                                                           \
			}                                                                   \
		}                                                                           \
	}

/* Longer than a batch, between ordinary commands, and after everything that it names has been released. */
TEST(a_replay_runs_what_was_recorded_in_its_order)
{
	enum { STEPS = 140 };
	cl_mem data = make_buffer(ITEMS * sizeof(cl_uint), NULL), spare = make_buffer(sizeof(cl_uint), NULL);
	cl_kernel kernel = make_step(data);
	cl_command_buffer_khr commands = make_command_buffer(test_queue(), 0);
	assert_cl(RECORD(clCommandFillBufferKHR, commands, spare, &(cl_uint){ 7 }, 4, 0, 4));
	assert_cl(RECORD(clCommandCopyBufferKHR, commands, spare, data, 0, 4, 4));
	for (cl_uint n = 0; n < STEPS; n++) {
		set_arg(kernel, 1, n);
		record_launch(commands, kernel, ITEMS);
	}
	record_launch(commands, kernel, 0);
	assert_cl(KHR(clFinalizeCommandBufferKHR)(commands) || clReleaseKernel(kernel) ||
	          clReleaseMemObject(spare));
	assert_int_equal(word_at(data, 1), 0);

	cl_event start = make_user_event(), store = enqueue_store(test_queue(), data, 5, start);
	cl_event first = replay(commands, NULL), second = replay(commands, NULL);
	assert_cl(KHR(clReleaseCommandBufferKHR)(commands) || clSetUserEventStatus(start, CL_COMPLETE));
	cl_uint twice = 5, once = 7;
	for (cl_uint n = 0; n < 2 * STEPS; n++)
		twice = twice * 3 + n % STEPS;
	for (cl_uint n = 0; n < STEPS; n++)
		once = once * 3 + n;
	assert_int_equal(word_at(data, 0), twice);
	assert_int_equal(word_at(data, 1), once);
	RELEASE_EVENTS(start, store, first, second);
	assert_cl(clReleaseMemObject(data));
}

TEST(each_recorded_command_has_stamps_of_its_own_in_each_replay)
{
	const cl_command_type types[] = { CL_COMMAND_FILL_BUFFER, CL_COMMAND_BARRIER,
		                          CL_COMMAND_NDRANGE_KERNEL };
	cl_mem data = make_buffer(ITEMS * sizeof(cl_uint), NULL);
	cl_kernel kernel = make_step(data);
	set_arg(kernel, 1, 1u);
	cl_command_buffer_khr commands = make_command_buffer(test_queue(), 0);
	cl_sync_point_khr barrier;
	assert_cl(RECORD(clCommandFillBufferKHR, commands, data, &(cl_uint){ 7 }, 4, 0, 4));
	assert_cl(KHR(clCommandBarrierWithWaitListKHR)(commands, NULL, NULL, 0, NULL, &barrier, NULL));
	assert_int_equal(barrier, 1);
	record_launch(commands, kernel, ITEMS);
	assert_cl(KHR(clFinalizeCommandBufferKHR)(commands));
	cl_event runs[] = { replay(commands, NULL), replay(commands, NULL) }, part;
	assert_cl(clWaitForEvents(2, runs));
	cl_ulong last_end = 0;
	for (size_t run = 0; run < ARRAY_SIZE(runs); run++) {
		for (cl_uint i = 0; i < ARRAY_SIZE(types); i++) {
			part = part_of(runs[run], i);
			cl_ulong start = event_stamp(part, CL_PROFILING_COMMAND_START);
			assert_int_equal(query(cl_uint, clGetEventInfo, part, CL_EVENT_COMMAND_TYPE),
			                 types[i]);
			assert_true(start >= last_end);
			assert_true(i || start == event_stamp(runs[run], CL_PROFILING_COMMAND_START));
			last_end = event_stamp(part, CL_PROFILING_COMMAND_END);
			assert_true(last_end > start ||
			            (last_end == start && types[i] != CL_COMMAND_NDRANGE_KERNEL));
			RELEASE_EVENTS(part);
		}
		assert_int_equal(event_stamp(runs[run], CL_PROFILING_COMMAND_END), last_end);
	}
	assert_cl_status(CHRONOCL(clGetRecordedCommandEventCHRONOCL)(runs[0], 3, &part), CL_INVALID_VALUE);
	part = part_of(runs[1], 2);
	release_events(runs, 2);
	assert_int_equal(event_stamp(part, CL_PROFILING_COMMAND_END), last_end);
	assert_cl_status(CHRONOCL(clGetRecordedCommandEventCHRONOCL)(part, 0, &part), CL_INVALID_EVENT);
	RELEASE_EVENTS(part);
	assert_cl(KHR(clReleaseCommandBufferKHR)(commands) || clReleaseKernel(kernel) ||
	          clReleaseMemObject(data));
}

static cl_ulong only_count(cl_event event)
{
	cl_counter_value_chronocl count;
	assert_cl(CHRONOCL(clGetEventCountersCHRONOCL)(event, NULL, 1, &count, NULL));
	return count.value;
}

TEST(a_replay_has_the_counters_that_its_queue_has_then)
{
	if (!test_device_is_cpu())
		skip_because("the exact counters are the CPU's");
	cl_command_queue queue = make_queue(0);
	cl_mem data = make_buffer(ITEMS * sizeof(cl_uint), NULL);
	cl_kernel kernel = make_step(data);
	set_arg(kernel, 1, 1u);
	cl_command_buffer_khr commands = make_command_buffer(queue, 0);
	record_launch(commands, kernel, ITEMS);
	record_launch(commands, kernel, 8);
	assert_cl(KHR(clFinalizeCommandBufferKHR)(commands));
	cl_event plain = replay(commands, NULL), part;
	cl_counter_chronocl stored;
	assert_cl(CHRONOCL(clFindCounterCHRONOCL)(test_device(), "global-store-bytes", &stored));
	assert_cl(CHRONOCL(clSetQueueCountersCHRONOCL)(queue, 1, &stored, CL_FALSE));
	cl_event counted = replay(commands, NULL);
	assert_cl(clFinish(queue));
	assert_cl_status(CHRONOCL(clGetRecordedCommandEventCHRONOCL)(plain, 0, &part),
	                 CL_PROFILING_INFO_NOT_AVAILABLE);
	cl_event first = part_of(counted, 0), second = part_of(counted, 1);
	assert_int_equal(only_count(first), ITEMS * sizeof(cl_uint));
	assert_int_equal(only_count(second), 8 * sizeof(cl_uint));
	assert_int_equal(only_count(counted), (ITEMS + 8) * sizeof(cl_uint));
	RELEASE_EVENTS(plain, counted, first, second);
	assert_cl(KHR(clReleaseCommandBufferKHR)(commands) || clReleaseKernel(kernel) ||
	          clReleaseMemObject(data) || clReleaseCommandQueue(queue));
}

TEST(an_update_changes_later_replays_only_and_does_all_or_nothing)
{
	cl_mem data = make_buffer(ITEMS * sizeof(cl_uint), NULL);
	cl_kernel kernel = make_step(data);
	cl_command_buffer_khr commands = make_command_buffer(
		test_queue(), CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
	cl_mutable_command_khr launch = record_launch(commands, kernel, 4);
	assert_cl_status(update(commands, SET_N(launch, 1), NULL), CL_INVALID_OPERATION);
	assert_cl(KHR(clFinalizeCommandBufferKHR)(commands));
	assert_int_equal(
		query(cl_uint, KHR(clGetCommandBufferInfoKHR), commands, CL_COMMAND_BUFFER_STATE_KHR),
		COMMAND_BUFFER_STATE_FINALIZED);
	assert_cl_status(KHR(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL),
	                 CL_INVALID_OPERATION);

	assert_cl(update(commands, SET_N(launch, 9), SET_N(launch, 1)));
	cl_event start = make_user_event(), pending = replay(commands, start);
	struct mutable_dispatch_config moved = { .command = launch, .global_offset = &(size_t){ 2 } };
	assert_cl(update(commands, SET_N(launch, 10), &moved));
	struct mutable_dispatch_config uneven = { .command = launch, .local_size = &(size_t){ 3 } };
	assert_cl_status(update(commands, SET_N(launch, 99), &uneven), CL_INVALID_WORK_GROUP_SIZE);
	assert_cl(clSetUserEventStatus(start, CL_COMPLETE));
	replay_and_wait(commands);
	const cl_uint expected[] = { 1, 1, 13, 13, 10, 10, 0 };
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		assert_int_equal(word_at(data, i), expected[i]);
	RELEASE_EVENTS(start, pending);
	assert_cl(KHR(clReleaseCommandBufferKHR)(commands) || clReleaseKernel(kernel) ||
	          clReleaseMemObject(data));
}

static void CL_CALLBACK note_end(cl_mem mem, void *ended)
{
	(void)mem;
	*(atomic_int *)ended = true;
}

TEST(a_buffer_that_an_update_replaces_is_let_go)
{
	static atomic_int ended;
	cl_mem old = make_buffer(ITEMS * sizeof(cl_uint), NULL),
	       data = make_buffer(ITEMS * sizeof(cl_uint), NULL);
	cl_kernel kernel = make_step(old);
	set_arg(kernel, 1, 4u);
	cl_command_buffer_khr commands = make_command_buffer(test_queue(), CL_COMMAND_BUFFER_MUTABLE_KHR);
	struct mutable_dispatch_config config = { .command = record_launch(commands, kernel, ITEMS),
		                                  .arg_count = 1,
		                                  .args = &(cl_mutable_dispatch_arg_khr){ 0, sizeof(cl_mem),
		                                                                          &data } };
	assert_cl(KHR(clFinalizeCommandBufferKHR)(commands));
	assert_cl(clSetMemObjectDestructorCallback(old, note_end, &ended) || clReleaseMemObject(old));
	replay_and_wait(commands);
	assert_false(ended);
	assert_cl(update(commands, &config, NULL));
	await_value(&ended, true);
	replay_and_wait(commands);
	assert_int_equal(word_at(data, ITEMS - 1), 4);
	assert_cl(KHR(clReleaseCommandBufferKHR)(commands) || clReleaseKernel(kernel) ||
	          clReleaseMemObject(data));
}

TEST(an_empty_buffer_is_a_marker_and_a_failed_event_skips_a_replay)
{
	cl_mem data = make_buffer(ITEMS * sizeof(cl_uint), NULL);
	cl_command_buffer_khr empty = make_command_buffer(test_queue(), 0),
			      commands = make_command_buffer(test_queue(), 0);
	assert_cl(RECORD(clCommandFillBufferKHR, commands, data, &(cl_uint){ 7 }, 4, 0, 4));
	assert_cl(KHR(clFinalizeCommandBufferKHR)(empty) || KHR(clFinalizeCommandBufferKHR)(commands));
	cl_event start = make_user_event(), skipped = replay(commands, start), marker = replay(empty, NULL);
	assert_cl(clSetUserEventStatus(start, -1) || clWaitForEvents(1, &marker));
	assert_int_equal(event_status(skipped), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	assert_true(event_stamp(marker, CL_PROFILING_COMMAND_QUEUED) <=
	            event_stamp(marker, CL_PROFILING_COMMAND_START));
	assert_int_equal(word_at(data, 0), 0);
	RELEASE_EVENTS(start, skipped, marker);
	assert_cl(KHR(clReleaseCommandBufferKHR)(empty) || KHR(clReleaseCommandBufferKHR)(commands) ||
	          clReleaseMemObject(data));
}

TEST(a_recorded_command_that_fails_ends_its_replay)
{
	if (!test_device_is_cpu() ||
	    query(cl_uint, clGetDeviceInfo, test_device(), CL_DEVICE_MAX_COMPUTE_UNITS) < 2)
		skip_because("it takes a compiler that fails in the background");
	cl_mem data = make_buffer(ITEMS * sizeof(cl_uint), NULL);
	cl_command_buffer_khr commands = make_command_buffer(test_queue(), 0);
	setenv("CHRONOCL_CPU_DISABLE", "no-such-step", 1);
	cl_kernel kernel = build_kernel("kernel void a() {} kernel void b() {}", "a", NULL);
	assert_cl(RECORD(clCommandFillBufferKHR, commands, data, &(cl_uint){ 7 }, 4, 0, 4));
	record_launch(commands, kernel, 1);
	assert_cl(RECORD(clCommandFillBufferKHR, commands, data, &(cl_uint){ 8 }, 4, 0, 4));
	assert_cl(KHR(clFinalizeCommandBufferKHR)(commands));
	unsetenv("CHRONOCL_CPU_DISABLE");
	cl_event failed = replay(commands, NULL);
	assert_cl_status(clWaitForEvents(1, &failed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	assert_int_equal(event_status(failed), CL_OUT_OF_RESOURCES);
	assert_int_equal(word_at(data, 0), 7);
	RELEASE_EVENTS(failed);
	assert_cl(KHR(clReleaseCommandBufferKHR)(commands) || clReleaseKernel(kernel) ||
	          clReleaseMemObject(data));
}

TEST(images_and_shared_memory_can_be_recorded)
{
	if (!test_device_is_cpu())
		skip_because("the GPU has neither");
	const cl_image_format format = { CL_R, CL_UNSIGNED_INT32 };
	const cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 4 };
	cl_mem data = make_buffer(ITEMS * sizeof(cl_uint), (cl_uint[ITEMS]){ 1, 2, 3, 4 }), images[2];
	for (int i = 0; i < 2; i++)
		images[i] = clCreateImage(test_context(), 0, &format, &desc, NULL, NULL);
	cl_uint *shared = clSVMAlloc(test_context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof *shared, 0);
	const size_t start[3] = { 0 }, second[3] = { 1 }, one[] = { 1, 1, 1 }, all[] = { 4, 1, 1 };
	cl_command_buffer_khr commands = make_command_buffer(test_queue(), 0);
	assert_cl(RECORD(clCommandCopyBufferToImageKHR, commands, data, images[0], 0, start, all));
	assert_cl(RECORD(clCommandFillImageKHR, commands, images[0], ((cl_uint[4]){ 9 }), second, one));
	assert_cl(RECORD(clCommandCopyImageKHR, commands, images[0], images[1], start, start, all));
	assert_cl(RECORD(clCommandCopyImageToBufferKHR, commands, images[1], data, start, all, 16));
	assert_cl(RECORD(clCommandCopyBufferRectKHR, commands, data, data, ((size_t[3]){ 20 }),
	                 ((size_t[3]){ 32 }), ((size_t[]){ 8, 1, 1 }), 0, 0, 0, 0));
	assert_cl(RECORD(clCommandSVMMemFillKHR, commands, shared, &(cl_uint){ 6 }, 4, 4));
	assert_cl(RECORD(clCommandSVMMemcpyKHR, commands, shared + 1, shared, 4));
	assert_cl(KHR(clFinalizeCommandBufferKHR)(commands));
	replay_and_wait(commands);
	const cl_uint expected[] = { 1, 2, 3, 4, 1, 9, 3, 4, 9, 3, 0 };
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		assert_int_equal(word_at(data, i), expected[i]);
	assert_int_equal(shared[1], 6);
	assert_cl(KHR(clReleaseCommandBufferKHR)(commands) || clReleaseMemObject(data) ||
	          clReleaseMemObject(images[0]) || clReleaseMemObject(images[1]));
	clSVMFree(test_context(), shared);
}

TEST(bad_calls_are_refused_and_record_nothing)
{
	cl_command_queue queue = test_queue();
	assert_refused(KHR(clCreateCommandBufferKHR)(2, &queue, NULL, &error), CL_INVALID_VALUE);
	assert_refused(KHR(clCreateCommandBufferKHR)(1, &queue, (cl_properties[]){ 1, 0, 0 }, &error),
	               CL_INVALID_VALUE);
	cl_mem data = make_buffer(ITEMS * sizeof(cl_uint), NULL);
	cl_kernel kernel = make_step(data);
	cl_command_buffer_khr commands = make_command_buffer(queue, 0);
	__typeof__(clCommandBarrierWithWaitListKHR) *barrier = KHR(clCommandBarrierWithWaitListKHR);
	cl_sync_point_khr point = 0;
	assert_cl_status(barrier(NULL, NULL, NULL, 0, NULL, NULL, NULL), CL_INVALID_COMMAND_BUFFER_KHR);
	assert_cl_status(barrier(commands, queue, NULL, 0, NULL, NULL, NULL), CL_INVALID_COMMAND_QUEUE);
	assert_cl_status(barrier(commands, NULL, NULL, 1, &point, NULL, NULL),
	                 CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
	assert_cl_status(RECORD(clCommandCopyBufferKHR, commands, data, data, 0, 4, 8), CL_MEM_COPY_OVERLAP);
	assert_cl_status(RECORD(clCommandNDRangeKernelKHR, commands, kernel, 1, NULL, &(size_t){ 1 }, NULL),
	                 CL_INVALID_KERNEL_ARGS);
	assert_cl_status(KHR(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL),
	                 CL_INVALID_OPERATION);
	assert_cl(barrier(commands, NULL, NULL, 0, NULL, &point, NULL));
	assert_int_equal(point, 0);
	assert_cl(KHR(clFinalizeCommandBufferKHR)(commands));
	assert_cl_status(KHR(clFinalizeCommandBufferKHR)(commands), CL_INVALID_OPERATION);
	assert_cl_status(barrier(commands, NULL, NULL, 0, NULL, NULL, NULL), CL_INVALID_OPERATION);
	assert_cl(KHR(clReleaseCommandBufferKHR)(commands) || clReleaseKernel(kernel) ||
	          clReleaseMemObject(data));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_replay_runs_what_was_recorded_in_its_order),
		cmocka_unit_test(each_recorded_command_has_stamps_of_its_own_in_each_replay),
		cmocka_unit_test(a_replay_has_the_counters_that_its_queue_has_then),
		cmocka_unit_test(an_update_changes_later_replays_only_and_does_all_or_nothing),
		cmocka_unit_test(a_buffer_that_an_update_replaces_is_let_go),
		cmocka_unit_test(an_empty_buffer_is_a_marker_and_a_failed_event_skips_a_replay),
		cmocka_unit_test(a_recorded_command_that_fails_ends_its_replay),
		cmocka_unit_test(images_and_shared_memory_can_be_recorded),
		cmocka_unit_test(bad_calls_are_refused_and_record_nothing),
	};
	return run_cl_tests(tests, argc, argv);
}
