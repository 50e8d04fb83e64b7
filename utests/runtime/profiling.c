#include "fixtures.h"

#include <unistd.h>

enum { BYTES = 4096, SIDE = 16, STAMPS = 5 };

static struct {
	cl_mem a, b;
	cl_kernel kernel;
	char host[BYTES];
	void *mapped;
} work;

static const cl_command_type types[] = {
	CL_COMMAND_NDRANGE_KERNEL,   CL_COMMAND_TASK,
	CL_COMMAND_READ_BUFFER,      CL_COMMAND_WRITE_BUFFER,
	CL_COMMAND_COPY_BUFFER,      CL_COMMAND_FILL_BUFFER,
	CL_COMMAND_READ_BUFFER_RECT, CL_COMMAND_WRITE_BUFFER_RECT,
	CL_COMMAND_COPY_BUFFER_RECT, CL_COMMAND_MAP_BUFFER,
	CL_COMMAND_UNMAP_MEM_OBJECT, CL_COMMAND_MIGRATE_MEM_OBJECTS,
	CL_COMMAND_MARKER,           CL_COMMAND_BARRIER,
};

static cl_int enqueue(cl_command_type type, cl_uint waits, const cl_event *list, cl_event *event)
{
	if (!work.kernel) {
		work.a = make_buffer(BYTES, NULL);
		work.b = make_buffer(BYTES, NULL);
		work.kernel = build_kernel("kernel void tick(global int *p) { p[get_global_id(0)]++; }",
		                           "tick", NULL);
		set_arg(work.kernel, 0, work.a);
	}
	cl_command_queue queue = test_queue();
	const size_t zero[3] = { 0 }, region[3] = { SIDE, SIDE, 1 };
	cl_int error;
	switch (type) {
	case CL_COMMAND_NDRANGE_KERNEL:
		return clEnqueueNDRangeKernel(queue, work.kernel, 1, NULL, region, NULL, waits, list, event);
	case CL_COMMAND_TASK: return clEnqueueTask(queue, work.kernel, waits, list, event);
	case CL_COMMAND_READ_BUFFER:
		return clEnqueueReadBuffer(queue, work.a, CL_FALSE, 0, BYTES, work.host, waits, list, event);
	case CL_COMMAND_WRITE_BUFFER:
		return clEnqueueWriteBuffer(queue, work.a, CL_FALSE, 0, BYTES, work.host, waits, list, event);
	case CL_COMMAND_COPY_BUFFER:
		return clEnqueueCopyBuffer(queue, work.a, work.b, 0, 0, BYTES, waits, list, event);
	case CL_COMMAND_FILL_BUFFER:
		return clEnqueueFillBuffer(queue, work.a, zero, 4, 0, BYTES, waits, list, event);
	case CL_COMMAND_READ_BUFFER_RECT:
		return clEnqueueReadBufferRect(queue, work.a, CL_FALSE, zero, zero, region, 0, 0, 0, 0,
		                               work.host, waits, list, event);
	case CL_COMMAND_WRITE_BUFFER_RECT:
		return clEnqueueWriteBufferRect(queue, work.a, CL_FALSE, zero, zero, region, 0, 0, 0, 0,
		                                work.host, waits, list, event);
	case CL_COMMAND_COPY_BUFFER_RECT:
		return clEnqueueCopyBufferRect(queue, work.a, work.b, zero, zero, region, 0, 0, 0, 0, waits,
		                               list, event);
	case CL_COMMAND_MAP_BUFFER:
		work.mapped = clEnqueueMapBuffer(queue, work.b, CL_FALSE, CL_MAP_READ, 0, BYTES, waits, list,
		                                 event, &error);
		return error;
	case CL_COMMAND_UNMAP_MEM_OBJECT:
		return clEnqueueUnmapMemObject(queue, work.b, work.mapped, waits, list, event);
	case CL_COMMAND_MIGRATE_MEM_OBJECTS:
		return clEnqueueMigrateMemObjects(queue, 1, &work.a, 0, waits, list, event);
	case CL_COMMAND_MARKER: return clEnqueueMarkerWithWaitList(queue, waits, list, event);
	default: return clEnqueueBarrierWithWaitList(queue, waits, list, event);
	}
}

static cl_ulong device_now(void)
{
	cl_ulong on_device, on_host;
	assert_cl(clGetDeviceAndHostTimer(test_device(), &on_device, &on_host));
	return on_device;
}

static cl_int ask_for_end(cl_event event)
{
	cl_ulong end;
	return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
}

TEST(every_command_has_five_stamps_and_waiting_is_not_running)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		cl_event user_event = make_user_event(), event;
		cl_ulong before = device_now();
		assert_cl(enqueue(types[i], 1, &user_event, &event));
		cl_ulong enqueued = device_now();
		usleep(1000);
		assert_cl_status(ask_for_end(event), CL_PROFILING_INFO_NOT_AVAILABLE);
		cl_ulong opened = device_now();
		assert_cl(clSetUserEventStatus(user_event, CL_COMPLETE) || clWaitForEvents(1, &event));
		cl_ulong after = device_now(), earlier = opened;

		assert_int_equal(query(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE),
		                 types[i]);
		assert_in_range(event_stamp(event, CL_PROFILING_COMMAND_QUEUED), before, enqueued);
		for (int stamp = 1; stamp < STAMPS; stamp++) {
			assert_in_range(event_stamp(event, CL_PROFILING_COMMAND_QUEUED + stamp), earlier,
			                after);
			earlier = event_stamp(event, CL_PROFILING_COMMAND_QUEUED + stamp);
		}
		RELEASE_EVENTS(user_event, event);
	}
}

TEST(commands_of_an_in_order_queue_never_overlap)
{
	/* Behind a user event they fill several whole batches. */
	cl_event events[25 * ARRAY_SIZE(types)], user_event = make_user_event();
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		assert_cl(enqueue(types[i % ARRAY_SIZE(types)], i == 0, i == 0 ? &user_event : NULL,
		                  &events[i]));
	assert_cl(clSetUserEventStatus(user_event, CL_COMPLETE) || clFinish(test_queue()));
	for (size_t i = 1; i < ARRAY_SIZE(events); i++)
		assert_in_range(event_stamp(events[i], CL_PROFILING_COMMAND_START),
		                event_stamp(events[i - 1], CL_PROFILING_COMMAND_END),
		                event_stamp(events[i], CL_PROFILING_COMMAND_END));
	release_events(events, ARRAY_SIZE(events));
	RELEASE_EVENTS(user_event);
}

TEST(events_that_were_not_measured_have_no_stamps)
{
	cl_command_queue plain = make_queue(0);
	cl_event user = make_user_event(), failed, unprofiled;
	assert_cl(enqueue(CL_COMMAND_MARKER, 1, &user, &failed));
	assert_cl(clEnqueueMarker(plain, &unprofiled));
	assert_cl(clSetUserEventStatus(user, -1) || clFinish(plain) || clFinish(test_queue()));
	assert_cl_status(ask_for_end(user), CL_PROFILING_INFO_NOT_AVAILABLE);
	assert_cl_status(ask_for_end(failed), CL_PROFILING_INFO_NOT_AVAILABLE);
	assert_cl_status(ask_for_end(unprofiled), CL_PROFILING_INFO_NOT_AVAILABLE);
	RELEASE_EVENTS(user, failed, unprofiled);
	assert_cl(clReleaseCommandQueue(plain));
}

TEST(stamps_outlive_their_queue_and_their_record)
{
	cl_command_queue queue = make_queue(CL_QUEUE_PROFILING_ENABLE);
	cl_event first, second;
	assert_cl(clEnqueueMarker(queue, &first) || clFinish(queue));
	cl_ulong end = event_stamp(first, CL_PROFILING_COMMAND_END);
	assert_cl(clEnqueueMarker(queue, &second) || clFinish(queue) || clReleaseCommandQueue(queue));
	assert_int_equal(event_stamp(first, CL_PROFILING_COMMAND_END), end);
	assert_cl_status(clGetEventProfilingInfo(first, CL_PROFILING_COMMAND_END, 4, &end, NULL),
	                 CL_INVALID_VALUE);
	assert_cl_status(clGetEventProfilingInfo(first, 0x1290, 8, &end, NULL), CL_INVALID_VALUE);
	RELEASE_EVENTS(first, second);
}

TEST(host_timer_is_the_one_that_comes_with_the_device_timer)
{
	cl_ulong before, on_device, on_host, after;
	assert_cl(clGetHostTimer(test_device(), &before));
	assert_cl(clGetDeviceAndHostTimer(test_device(), &on_device, &on_host));
	assert_cl(clGetHostTimer(test_device(), &after));
	assert_in_range(on_host, before, after);
	assert_in_range(query(size_t, clGetDeviceInfo, test_device(), CL_DEVICE_PROFILING_TIMER_RESOLUTION),
	                1, 10000000);
	assert_cl_status(clGetHostTimer(test_device(), NULL), CL_INVALID_VALUE);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_command_has_five_stamps_and_waiting_is_not_running),
		cmocka_unit_test(commands_of_an_in_order_queue_never_overlap),
		cmocka_unit_test(events_that_were_not_measured_have_no_stamps),
		cmocka_unit_test(stamps_outlive_their_queue_and_their_record),
		cmocka_unit_test(host_timer_is_the_one_that_comes_with_the_device_timer),
	};
	return run_cl_tests(tests, argc, argv);
}
