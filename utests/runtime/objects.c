/* The platform, devices, contexts and queues, and what all handles have in common. */
#include "fixtures.h"

#include <CL/cl_icd.h>
#include <string.h>

TEST(dispatch_table_has_no_empty_slot)
{
	void *const *slots = *(void *const *const *)test_platform();
	for (size_t i = 0; i < sizeof(cl_icd_dispatch) / sizeof *slots; i++)
		if (!slots[i])
			fail_msg("slot %zu is empty", i);
}

TEST(absent_features_say_so)
{
	assert_refused(clCreatePipe(test_context(), 0, 4, 4, NULL, &error), CL_INVALID_OPERATION);
	assert_refused(clCreateFromGLBuffer(test_context(), 0, 1, &error), CL_INVALID_OPERATION);
	assert_refused(clCreateFromGLTexture(test_context(), 0, 1, 0, 1, &error), CL_INVALID_OPERATION);
	assert_cl_status(clSetDefaultDeviceCommandQueue(test_context(), test_device(), test_queue()),
	                 CL_INVALID_OPERATION);
	assert_false(query(cl_bool, clGetDeviceInfo, test_device(), CL_DEVICE_PIPE_SUPPORT));
	assert_null(clGetExtensionFunctionAddressForPlatform(test_platform(), "clNoSuchThingKHR"));
}

TEST(every_device_query_has_an_answer)
{
	const cl_device_info ranges[][2] = {
		{ CL_DEVICE_TYPE, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS },
		{ CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT },
		{ CL_DEVICE_OPENCL_C_FEATURES, CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED },
	};
	size_t size;
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		for (cl_device_info name = ranges[i][0]; name <= ranges[i][1]; name++)
			if (clGetDeviceInfo(test_device(), name, 0, NULL, &size))
				fail_msg("query %#x is refused", name);
	assert_cl_status(clGetDeviceInfo(test_device(), 0x7777, 0, NULL, &size), CL_INVALID_VALUE);
}

TEST(query_with_too_little_room_writes_nothing)
{
	char name[16] = "untouched";
	assert_cl_status(clGetPlatformInfo(test_platform(), CL_PLATFORM_NAME, 8, name, NULL),
	                 CL_INVALID_VALUE);
	assert_string_equal(name, "untouched");
	assert_cl(clGetPlatformInfo(test_platform(), CL_PLATFORM_NAME, 9, name, NULL));
	assert_string_equal(name, "ChronoCL");
}

TEST(devices_are_found_by_type)
{
	cl_device_id device;
	cl_uint count;
	assert_cl(clGetDeviceIDs(test_platform(), CL_DEVICE_TYPE_DEFAULT, 1, &device, &count));
	assert_ptr_equal(device, test_device());
	assert_int_equal(count, 1);
	assert_cl_status(clGetDeviceIDs(test_platform(), CL_DEVICE_TYPE_CUSTOM, 1, &device, NULL),
	                 CL_DEVICE_NOT_FOUND);
	assert_cl(clGetDeviceIDs(test_platform(), (cl_device_type)-1, 1, &device, NULL));
	assert_ptr_equal(device, test_device());
	assert_cl_status(clGetDeviceIDs(test_platform(), 0, 1, &device, NULL), CL_INVALID_DEVICE_TYPE);
	assert_cl_status(clGetDeviceIDs(test_platform(), 1 << 9, 1, &device, NULL), CL_INVALID_DEVICE_TYPE);
	assert_cl_status(clGetDeviceIDs(test_platform(), CL_DEVICE_TYPE_ALL, 0, &device, NULL),
	                 CL_INVALID_VALUE);
}

TEST(context_keeps_its_properties_and_drops_repeated_devices)
{
	cl_context_properties properties[] = { CL_CONTEXT_PLATFORM, (cl_context_properties)test_platform(), 0,
		                               0, 0 },
			      kept[3];
	cl_device_id twice[] = { test_device(), test_device() };
	cl_context context = clCreateContext(properties, 2, twice, NULL, NULL, NULL);
	assert_int_equal(query(cl_uint, clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES), 1);
	assert_cl(clGetContextInfo(context, CL_CONTEXT_PROPERTIES, sizeof kept, kept, NULL));
	assert_memory_equal(kept, properties, sizeof kept);
	assert_cl(clReleaseContext(context));

	memcpy(properties + 2, properties, 2 * sizeof *properties);
	assert_refused(clCreateContext(properties, 1, twice, NULL, NULL, &error), CL_INVALID_PROPERTY);
	assert_refused(clCreateContext(NULL, 1, twice, NULL, kept, &error), CL_INVALID_VALUE);
}

TEST(queue_properties_are_checked_and_kept)
{
	cl_queue_properties list[] = { CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0 }, kept[3];
	cl_command_queue queue =
		clCreateCommandQueueWithProperties(test_context(), test_device(), list, NULL);
	assert_cl(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof kept, kept, NULL));
	assert_memory_equal(kept, list, sizeof kept);
	cl_command_queue_properties old;
	assert_cl(clSetCommandQueueProperty(queue, CL_QUEUE_PROFILING_ENABLE, CL_FALSE, &old));
	assert_int_equal(old, CL_QUEUE_PROFILING_ENABLE);
	assert_int_equal(query(cl_ulong, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES), 0);
	assert_cl(clReleaseCommandQueue(queue));

	list[1] = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
	assert_refused(clCreateCommandQueueWithProperties(test_context(), test_device(), list, &error),
	               CL_INVALID_QUEUE_PROPERTIES);
	assert_refused(clCreateCommandQueue(test_context(), test_device(), 1 << 20, &error),
	               CL_INVALID_VALUE);
}

TEST(handle_of_another_kind_is_refused)
{
	void *context = test_context();
	assert_cl_status(clFinish(context), CL_INVALID_COMMAND_QUEUE);
	assert_cl_status(clReleaseMemObject(context), CL_INVALID_MEM_OBJECT);
	assert_cl_status(clRetainEvent(context), CL_INVALID_EVENT);
	assert_cl_status(clRetainDevice(context), CL_INVALID_DEVICE);
	assert_cl_status(clEnqueueMarkerWithWaitList(test_queue(), 1, (cl_event *)&context, NULL),
	                 CL_INVALID_EVENT_WAIT_LIST);
}

TEST(release_too_many_is_refused)
{
	cl_mem buffer = make_buffer(4, NULL);
	cl_event user_event = make_user_event(), store = enqueue_store(test_queue(), buffer, 1, user_event);
	assert_cl(clReleaseMemObject(buffer));
	assert_cl_status(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
	assert_cl(clSetUserEventStatus(user_event, CL_COMPLETE));
	assert_cl(clWaitForEvents(1, &store));
	RELEASE_EVENTS(user_event, store);
	assert_cl_status(clReleaseEvent(user_event), CL_INVALID_EVENT);
}

TEST(objects_of_two_contexts_do_not_mix)
{
	struct session other;
	assert_true(session_open(&other));
	cl_event own = make_user_event(), foreign = clCreateUserEvent(other.context, NULL);
	assert_cl_status(clEnqueueMigrateMemObjects(test_queue(), 1, &other.buffer, 0, 0, NULL, NULL),
	                 CL_INVALID_CONTEXT);
	assert_cl_status(clEnqueueMarkerWithWaitList(test_queue(), 1, &foreign, NULL), CL_INVALID_CONTEXT);
	assert_cl_status(clWaitForEvents(2, (cl_event[]){ own, foreign }), CL_INVALID_CONTEXT);
	RELEASE_EVENTS(own, foreign);
	assert_cl(clReleaseMemObject(other.buffer) || clReleaseCommandQueue(other.queue) ||
	          clReleaseContext(other.context));
}

static void CL_CALLBACK note_context_end(cl_context context, void *ended)
{
	(void)context;
	atomic_store((atomic_int *)ended, true);
}

/* The context ends only when nothing holds it, so its destructor shows that nothing leaked. */
TEST(objects_may_be_released_in_any_order_with_work_in_flight)
{
	for (int order = 0; order < 4 * 4 * 4 * 4; order++) {
		int steps[] = { order & 3, order >> 2 & 3, order >> 4 & 3, order >> 6 };
		if ((1 << steps[0] | 1 << steps[1] | 1 << steps[2] | 1 << steps[3]) != 0xf)
			continue;
		struct session session;
		atomic_int ended = false;
		cl_int result = 0;
		cl_event done;
		assert_true(session_open(&session));
		assert_cl(clSetContextDestructorCallback(session.context, note_context_end, &ended));
		cl_event user_event = clCreateUserEvent(session.context, NULL);
		cl_event store = enqueue_store(session.queue, session.buffer, order, user_event);
		assert_cl(clEnqueueReadBuffer(session.queue, session.buffer, CL_FALSE, 0, sizeof result,
		                              &result, 0, NULL, &done));
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
			switch (steps[i]) {
			case 0: assert_cl(clReleaseContext(session.context)); break;
			case 1: assert_cl(clReleaseCommandQueue(session.queue)); break;
			case 2: assert_cl(clReleaseMemObject(session.buffer)); break;
			default: assert_cl(clSetUserEventStatus(user_event, CL_COMPLETE)); break;
			}
		}
		RELEASE_EVENTS(user_event, store);
		assert_cl(clWaitForEvents(1, &done));
		assert_int_equal(result, order);
		assert_false(ended);
		RELEASE_EVENTS(done);
		await_value(&ended, true);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(dispatch_table_has_no_empty_slot),
		cmocka_unit_test(absent_features_say_so),
		cmocka_unit_test(every_device_query_has_an_answer),
		cmocka_unit_test(query_with_too_little_room_writes_nothing),
		cmocka_unit_test(devices_are_found_by_type),
		cmocka_unit_test(context_keeps_its_properties_and_drops_repeated_devices),
		cmocka_unit_test(queue_properties_are_checked_and_kept),
		cmocka_unit_test(handle_of_another_kind_is_refused),
		cmocka_unit_test(release_too_many_is_refused),
		cmocka_unit_test(objects_of_two_contexts_do_not_mix),
		cmocka_unit_test(objects_may_be_released_in_any_order_with_work_in_flight),
	};
	return run_cl_tests(tests, argc, argv);
}
