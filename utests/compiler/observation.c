/* What a kernel, or the host beside it, can tell about how the work-items are run. */
#include "body.h"
#include "util/file.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TEST(the_reference_mode_runs_items_in_order)
{
	static const char tickets[] =
		"int first = atomic_inc(out + 256); out[i] = first + atomic_inc(out + 256);";
	assert_each_with("", tickets, "-cl-opt-disable", 16, 4 * i + 1);
	setenv("CHRONOCL_CPU_REFERENCE", "1", true);
	assert_each(tickets, 16, 4 * i + 1);
	unsetenv("CHRONOCL_CPU_REFERENCE");
}

/* Pairs of items pass the same argument. In the second pass the odd ones pass a far larger one. */
TEST(a_result_does_not_depend_on_the_lanes_beside_it)
{
	static const char *const options[] = { "-DT=double -DSTART=0x1p31 -DHUGE=1e300",
		                               "-DT=float -DSTART=0x1p18f -DHUGE=1e30f" };
	for (size_t t = 0; t < ARRAY_SIZE(options); t++)
		assert_each_with(
			"T f(T x, int which) { return which == 0 ? sin(x) : which == 1 ? cos(x) :"
			"which == 2 ? tan(x) : lgamma(x); }",
			"for (int k = 0; k < 2000; k++) { T x = START * (1 + (i / 2 * 2000 + k) / (T)7777);"
			"T alone = f(x, k % 4), beside = f(i % 2 ? HUGE : x, k % 4);"
			"out[i] += i % 2 == 0 && alone != beside; }",
			options[t], 64, 0);
}

static void check_sub_group_counts(cl_program program)
{
	enum { WIDTH = 200, HEIGHT = 64, GROUP = 96 };
	static cl_int out[HEIGHT][WIDTH];
	assert_cl(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
	cl_kernel kernel = clCreateKernel(program, "k", NULL);
	cl_mem buffer = make_buffer(sizeof out, NULL);
	set_arg(kernel, 0, buffer);
	assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, 2, NULL, (size_t[]){ WIDTH, HEIGHT },
	                                 (size_t[]){ GROUP, 1 }, 0, NULL, NULL));
	read_buffer(buffer, sizeof out, out);
	for (int y = 0; y < HEIGHT; y++)
		for (int x = 0; x < WIDTH; x++)
			assert_int_equal(out[y][x], x < 2 * GROUP ? GROUP / 32 : 1);
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseProgram(program));
}

TEST(the_last_group_of_a_row_has_its_own_sub_groups)
{
	struct blob source, binary;
	assert_true(file_read_path(TEST_SOURCE_DIR "/samples/sub_groups.cl", &source));
	assert_true(file_read_path(TEST_SOURCE_DIR "/samples/sub_groups.bin", &binary));
	check_sub_group_counts(clCreateProgramWithSource(test_context(), 1, (const char *[]){ source.data },
	                                                 &source.size, NULL));
	check_sub_group_counts(
		clCreateProgramWithBinary(test_context(), 1, (cl_device_id[]){ test_device() }, &binary.size,
	                                  (const unsigned char *[]){ binary.data }, NULL, NULL));
	free(source.data);
	free(binary.data);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_reference_mode_runs_items_in_order),
		cmocka_unit_test(a_result_does_not_depend_on_the_lanes_beside_it),
		cmocka_unit_test(the_last_group_of_a_row_has_its_own_sub_groups),
	};
	return run_cl_tests(tests, argc, argv);
}
