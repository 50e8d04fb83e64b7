/* The directory from inside, and listing, choosing and reading counters through the extension. */
#include "counting.h"

#include "counters/directory.h"

#include <string.h>

static const struct counter_spec apples[] = { { 7, "red", "", "count", 0 }, { 0, "green", "", "count", 0 } };
static const struct counter_spec pears[] = { { 7, "ripe", "", "count", 0 } };
static const struct counter_provider apple_provider = { "apples", apples,
	                                                .counter_count = ARRAY_SIZE(apples) };
static const struct counter_provider pear_provider = { "pears", pears, .counter_count = ARRAY_SIZE(pears) };

TEST(ids_map_both_ways_and_unknown_ones_do_not)
{
	assert_true(directory_register(&apple_provider));
	assert_true(directory_register(&pear_provider));
	const struct counter *red = counter_from_local_id(&apple_provider, 7);
	const struct counter *ripe = counter_from_local_id(&pear_provider, 7);
	assert_true(red && ripe && red->id != ripe->id);
	assert_ptr_equal(counter_from_id(red->id), red);
	assert_ptr_equal(counter_from_id(ripe->id)->provider, &pear_provider);
	assert_int_equal(counter_from_id(ripe->id)->spec.local_id, 7);
	assert_ptr_equal(counter_from_name(&pear_provider, "ripe"), ripe);

	assert_true(directory_register(&apple_provider));
	assert_null(counter_from_id(ripe->id + 1));
	assert_null(counter_from_id(0));
	assert_null(counter_from_local_id(&pear_provider, 0));
	assert_null(counter_from_name(&pear_provider, "red"));
}

static size_t list_counters(cl_device_id device, cl_counter_chronocl ids[DIRECTORY_MAX_COUNTERS])
{
	size_t size = 0;
	assert_cl(EXTENSION(clGetDeviceCountersInfoCHRONOCL)(
		device, CL_DEVICE_COUNTERS_LIST_CHRONOCL, DIRECTORY_MAX_COUNTERS * sizeof *ids, ids, &size));
	return size / sizeof *ids;
}

TEST(every_listed_counter_is_described_and_can_be_chosen_unless_it_says_why_not)
{
	char text[4096];
	assert_cl(clGetDeviceInfo(test_device(), CL_DEVICE_EXTENSIONS, sizeof text, text, NULL));
	assert_non_null(strstr(text, CL_CHRONOCL_COUNTERS_EXTENSION_NAME));

	cl_counter_chronocl ids[DIRECTORY_MAX_COUNTERS];
	size_t count = list_counters(test_device(), ids);
	assert_true(count >= 20);
	cl_command_queue queue = make_queue(0);
	for (size_t i = 0; i < count; i++) {
		for (cl_uint name = CL_COUNTER_PROVIDER_CHRONOCL; name >= CL_COUNTER_NAME_CHRONOCL; name--) {
			counter_text(ids[i], name, text);
			assert_true(text[0]);
		}
		assert_int_equal(find_counter(text), ids[i]);
		counter_text(ids[i], CL_COUNTER_REASON_CHRONOCL, text);
		assert_int_equal(is_available(ids[i]), !text[0]);
		assert_cl_status(EXTENSION(clSetQueueCountersCHRONOCL)(queue, 1, &ids[i], CL_FALSE),
		                 text[0] ? CL_INVALID_OPERATION : CL_SUCCESS);
	}
	assert_cl(clReleaseCommandQueue(queue));
}

TEST(sub_devices_list_what_the_root_does)
{
	struct family family = make_family();
	cl_counter_chronocl root[DIRECTORY_MAX_COUNTERS], part[DIRECTORY_MAX_COUNTERS];
	size_t count = list_counters(family.devices[ROOT], root);
	assert_int_equal(list_counters(family.devices[SECOND], part), count);
	assert_memory_equal(root, part, count * sizeof *root);
	release_family(&family);
}

TEST(raw_numbers_and_libpfm_names_are_found_but_not_listed)
{
	cl_counter_chronocl ids[DIRECTORY_MAX_COUNTERS];
	size_t listed = list_counters(test_device(), ids);
	const char *names[] = { "r01c2", "0xC0", "perf::PERF_COUNT_SW_PAGE_FAULTS_MIN" };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char text[TEXT_BYTES];
		counter_text(find_counter(names[i]), CL_COUNTER_NAME_CHRONOCL, text);
		assert_string_equal(text, names[i]);
		assert_int_equal(find_counter(names[i]), find_counter(text));
	}
	assert_int_equal(list_counters(test_device(), ids), listed);
}

TEST(unknown_names_and_ids_are_refused)
{
	static char long_name[100000];
	memset(long_name, 'x', sizeof long_name - 1);
	const char *names[] = { "",     "r",       "r12x", "r11112222333344445", "flop", "cs,faults",
		                "%s%n", long_name, NULL };
	cl_counter_chronocl counter = 0;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_cl_status(EXTENSION(clFindCounterCHRONOCL)(test_device(), names[i], &counter),
		                 CL_INVALID_VALUE);
	assert_int_equal(counter, 0);
	assert_cl_status(EXTENSION(clFindCounterCHRONOCL)(NULL, "flops", &counter), CL_INVALID_DEVICE);

	clGetCounterInfoCHRONOCL_fn get_info = EXTENSION(clGetCounterInfoCHRONOCL);
	char text[TEXT_BYTES];
	cl_counter_chronocl flops = find_counter("flops");
	assert_cl_status(get_info(test_device(), 0, CL_COUNTER_NAME_CHRONOCL, TEXT_BYTES, text, NULL),
	                 CL_INVALID_VALUE);
	assert_cl_status(get_info(test_device(), 999, CL_COUNTER_NAME_CHRONOCL, TEXT_BYTES, text, NULL),
	                 CL_INVALID_VALUE);
	assert_cl_status(get_info(test_device(), flops, 0, TEXT_BYTES, text, NULL), CL_INVALID_VALUE);
	assert_cl_status(get_info(test_device(), flops, CL_COUNTER_NAME_CHRONOCL, 2, text, NULL),
	                 CL_INVALID_VALUE);
}

/* Releases the event. */
static void assert_has_only(cl_event event, const char *name)
{
	cl_counter_value_chronocl value;
	cl_uint count = 0;
	assert_cl(clWaitForEvents(1, &event));
	assert_cl_status(EXTENSION(clGetEventCountersCHRONOCL)(event, NULL, 1, &value, &count),
	                 name ? CL_SUCCESS : CL_PROFILING_INFO_NOT_AVAILABLE);
	assert_int_equal(count, name != NULL);
	if (name)
		assert_int_equal(value.counter, find_counter(name));
	assert_cl(clReleaseEvent(event));
}

TEST(a_refused_choice_leaves_the_queue_as_it_was)
{
	clSetQueueCountersCHRONOCL_fn set_counters = EXTENSION(clSetQueueCountersCHRONOCL);
	cl_command_queue queue = make_queue(0);
	assert_cl(choose_counters(queue, "flops", false));
	cl_counter_chronocl partly_unknown[] = { find_counter("atomics"), 999 };
	assert_cl_status(set_counters(queue, 2, partly_unknown, CL_FALSE), CL_INVALID_VALUE);
	assert_cl_status(set_counters(queue, 1, NULL, CL_FALSE), CL_INVALID_VALUE);
	assert_cl_status(set_counters(NULL, 0, NULL, CL_FALSE), CL_INVALID_COMMAND_QUEUE);
	assert_cl_status(choose_counters(queue, "atomics,barriers,atomics", false), CL_INVALID_VALUE);
	if (!is_available(find_counter("cycles")))
		assert_cl_status(choose_counters(queue, "atomics", true), CL_INVALID_OPERATION);
	assert_has_only(enqueue_marker(queue), "flops");
	assert_cl(clReleaseCommandQueue(queue));
}

TEST(a_command_keeps_the_counters_that_it_was_enqueued_with)
{
	cl_command_queue queue = make_queue(0);
	cl_event user_event = make_user_event();
	assert_cl(clEnqueueBarrierWithWaitList(queue, 1, &user_event, NULL));
	const char *names[] = { NULL, "flops", "atomics", NULL };
	cl_event events[ARRAY_SIZE(names)];
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		assert_cl(choose_counters(queue, names[i] ? names[i] : "", false));
		events[i] = enqueue_marker(queue);
	}
	assert_cl_status(EXTENSION(clGetEventCountersCHRONOCL)(events[1], NULL, 0, NULL, NULL),
	                 CL_PROFILING_INFO_NOT_AVAILABLE);
	assert_cl(clReleaseCommandQueue(queue));
	assert_cl(clSetUserEventStatus(user_event, CL_COMPLETE));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_has_only(events[i], names[i]);
	assert_has_only(user_event, NULL);
}

TEST(values_come_in_the_chosen_order_and_need_room)
{
	require_counter("page-faults");
	clGetEventCountersCHRONOCL_fn get_values = EXTENSION(clGetEventCountersCHRONOCL);
	cl_command_queue queue = make_queue(0);
	assert_cl(choose_counters(queue, "flops,page-faults,atomics", false));
	cl_event event = enqueue_marker(queue);
	assert_cl(clFinish(queue));

	cl_counter_value_chronocl values[3];
	cl_uint count = 0;
	assert_cl(get_values(event, NULL, 0, NULL, &count));
	assert_int_equal(count, 3);
	assert_cl_status(get_values(event, NULL, 2, values, NULL), CL_INVALID_VALUE);
	assert_cl_status(get_values(event, (cl_device_id)queue, 3, values, NULL), CL_INVALID_DEVICE);
	assert_cl_status(get_values(NULL, NULL, 3, values, NULL), CL_INVALID_EVENT);
	assert_cl(get_values(event, test_device(), 3, values, NULL));
	assert_int_equal(values[0].counter, find_counter("flops"));
	assert_int_equal(values[1].counter, find_counter("page-faults"));
	assert_int_equal(values[2].counter, find_counter("atomics"));
	assert_cl(clReleaseEvent(event));
	assert_cl(clReleaseCommandQueue(queue));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ids_map_both_ways_and_unknown_ones_do_not),
		cmocka_unit_test(every_listed_counter_is_described_and_can_be_chosen_unless_it_says_why_not),
		cmocka_unit_test(sub_devices_list_what_the_root_does),
		cmocka_unit_test(raw_numbers_and_libpfm_names_are_found_but_not_listed),
		cmocka_unit_test(unknown_names_and_ids_are_refused),
		cmocka_unit_test(a_refused_choice_leaves_the_queue_as_it_was),
		cmocka_unit_test(a_command_keeps_the_counters_that_it_was_enqueued_with),
		cmocka_unit_test(values_come_in_the_chosen_order_and_need_room),
	};
	return run_cl_tests(tests, argc, argv);
}
