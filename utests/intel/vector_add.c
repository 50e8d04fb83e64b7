/* One profiled vector add on the first device. The batch that this makes is compared between drivers. */
#include "support/support.h"

enum { ITEMS = 256, GROUP = 64 };

TEST(adds)
{
	cl_kernel kernel = build_kernel("kernel void add(global int *sum, global int *a, global int *b)"
	                                "{ size_t i = get_global_id(0); sum[i] = a[i] + b[i]; }",
	                                "add", NULL);
	cl_int values[ITEMS];
	cl_event event;

	for (int i = 0; i < ITEMS; i++)
		values[i] = i;
	cl_mem buffers[] = { make_buffer(sizeof values, NULL), make_buffer(sizeof values, values),
		             make_buffer(sizeof values, values) };
	for (cl_uint i = 0; i < ARRAY_SIZE(buffers); i++)
		set_arg(kernel, i, buffers[i]);
	assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, 1, NULL, &(size_t){ ITEMS },
	                                 &(size_t){ GROUP }, 0, NULL, &event));
	assert_cl(clWaitForEvents(1, &event));
	assert_true(event_stamp(event, CL_PROFILING_COMMAND_START) <
	            event_stamp(event, CL_PROFILING_COMMAND_END));
	read_buffer(buffers[0], sizeof values, values);
	for (int i = 0; i < ITEMS; i++)
		assert_int_equal(values[i], 2 * i);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(adds) };

	return run_cl_tests(tests, argc, argv);
}
