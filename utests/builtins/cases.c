/* Runs the kernels in cases/, which check themselves and report the line of a check that fails. */
#include "abi/launch.h"
#include "support/support.h"

#include <stdio.h>
#include <string.h>

/* A group size that no vector width divides. */
enum { GROUP_SIZE = 37, GROUPS = 3, WORK_ITEMS = GROUP_SIZE * GROUPS, MEMORY_BYTES = 1 << 16 };

struct range {
	cl_uint dimensions;
	size_t global[3], local[3];
};

static const struct range one_row = { 1, { WORK_ITEMS }, { GROUP_SIZE } };

static cl_int failed_line(cl_kernel kernel, const struct range *range)
{
	cl_mem line = make_buffer(sizeof(cl_int), NULL), memory = make_buffer(MEMORY_BYTES, NULL);
	cl_mem zeros = make_buffer(WORK_ITEMS, NULL);
	set_arg(kernel, 0, line);
	set_arg(kernel, 1, zeros);
	set_arg(kernel, 2, memory);
	assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, range->dimensions, NULL, range->global,
	                                 range->local, 0, NULL, NULL));
	cl_int result;
	read_buffer(line, sizeof(result), &result);
	assert_cl(clReleaseMemObject(line));
	assert_cl(clReleaseMemObject(zeros));
	assert_cl(clReleaseMemObject(memory));
	return result;
}

static void run_cases_with(const char *file, const char *extra_options, const struct range *range)
{
	char source[128], options[sizeof TEST_SOURCE_DIR + 128];
	snprintf(options, sizeof options, "-cl-std=CL3.0 -I \"%s/cases\" %s", TEST_SOURCE_DIR, extra_options);
	snprintf(source, sizeof(source), "#define KERNEL_SUB_GROUP_SIZE %d\n#include \"%s\"",
	         KERNEL_SUB_GROUP_SIZE, file);
	cl_program program = build_program(source, options);
	cl_kernel kernels[32];
	cl_uint count;
	assert_cl(clCreateKernelsInProgram(program, ARRAY_SIZE(kernels), kernels, &count));
	assert_int_not_equal(count, 0);
	unsigned failures = 0;
	for (cl_uint i = 0; i < count; i++) {
		cl_int line = failed_line(kernels[i], range);
		if (line)
			print_error("%s/cases/%s:%d: the check failed %s\n", TEST_SOURCE_DIR, file, line,
			            extra_options);
		failures += line != 0;
		assert_cl(clReleaseKernel(kernels[i]));
	}
	assert_cl(clReleaseProgram(program));
	assert_int_equal(failures, 0);
}

static void run_cases(const char *file)
{
	run_cases_with(file, "", &one_row);
}

TEST(functions_of_values)
{
	run_cases("values.cl");
}

TEST(functions_of_memory)
{
	run_cases("memory.cl");
}

TEST(functions_of_work_groups)
{
	run_cases("groups.cl");
}

TEST(functions_of_extensions)
{
	run_cases("extensions.cl");
}

/* Sub-groups that are a part of a row, several rows, parts of rows, and larger than the group. */
TEST(functions_of_sub_groups)
{
	static const struct range whole_rows = { 2, { 64, 4 }, { 32, 2 } },
				  short_rows = { 2, { 16, 8 }, { 8, 8 } },
				  odd = { 3, { 10, 6, 6 }, { 5, 3, 3 } },
				  uneven = { 2, { 13, 11 }, { 10, 8 } }, tiny = { 2, { 2, 10 }, { 1, 5 } };
	run_cases_with("sub_groups.cl", "-DSIZE=8", &whole_rows);
	run_cases_with("sub_groups.cl", "-DSIZE=8", &odd);
	run_cases_with("sub_groups.cl", "-DSIZE=16", &uneven);
	run_cases_with("sub_groups.cl", "-DSIZE=16", &tiny);
	run_cases_with("sub_groups.cl", "-DSIZE=32", &short_rows);
	run_cases_with("sub_groups.cl", "-DSIZE=32", &one_row);
	run_cases_with("sub_groups.cl", "-DSIZE=8 -cl-opt-disable", &uneven);
	run_cases_with("sub_groups.cl", "-DSIZE=32 -cl-opt-disable", &odd);
}

TEST(other_sizes_of_sub_group_are_refused)
{
	const char *source = "__attribute__((intel_reqd_sub_group_size(64))) kernel void wide(void) {}";
	cl_program program = clCreateProgramWithSource(test_context(), 1, &source, NULL, NULL);
	assert_cl_status(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
	char log[1024];
	assert_cl(clGetProgramBuildInfo(program, test_device(), CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
	assert_non_null(strstr(log, "intel_reqd_sub_group_size(64)"));
	assert_cl(clReleaseProgram(program));
}

TEST(image_blocks_are_raw_bytes_and_keep_within_the_image)
{
	enum { WIDTH = 6, HEIGHT = 3, LANES = 8, ROWS = 4 };
	cl_kernel kernel = build_kernel(
		"__attribute__((intel_reqd_sub_group_size(8)))\n"
		"kernel void copy(read_only image2d_t from, write_only image2d_t to, global uint4 *read) {\n"
		"  uint4 words = read[get_global_id(0)] = intel_sub_group_block_read4(from, (int2)(-4, 0));\n"
		"  intel_sub_group_block_write4(to, (int2)(0, -1), words);\n"
		"}",
		"copy", NULL);
	cl_uint texels[HEIGHT][WIDTH], written[HEIGHT][WIDTH], read[LANES][ROWS];
	rng_fill(&(struct rng){ 1 }, texels, sizeof texels);
	const cl_image_format format = { CL_BGRA, CL_UNORM_INT8 };
	const cl_image_desc shape = { CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT };
	cl_mem objects[] = {
		clCreateImage(test_context(), CL_MEM_COPY_HOST_PTR, &format, &shape, texels, NULL),
		clCreateImage(test_context(), 0, &format, &shape, NULL, NULL), make_buffer(sizeof read, NULL)
	};
	for (unsigned i = 0; i < ARRAY_SIZE(objects); i++)
		set_arg(kernel, i, objects[i]);
	run_kernel(kernel, LANES, LANES);
	read_buffer(objects[2], sizeof read, read);
	assert_cl(clEnqueueReadImage(test_queue(), objects[1], CL_TRUE, (size_t[3]){ 0 },
	                             (size_t[]){ WIDTH, HEIGHT, 1 }, 0, 0, written, 0, NULL, NULL));
	for (unsigned lane = 0; lane < LANES; lane++)
		for (unsigned row = 0; row < ROWS; row++)
			assert_int_equal(
				read[lane][row],
				texels[min_u64(row, HEIGHT - 1)][min_u64(max_u64(lane, 1), WIDTH) - 1]);
	for (unsigned y = 0; y < HEIGHT; y++)
		for (unsigned x = 0; x < WIDTH; x++)
			assert_int_equal(written[y][x], read[x][y + 1]);
	for (unsigned i = 0; i < ARRAY_SIZE(objects); i++)
		assert_cl(clReleaseMemObject(objects[i]));
	assert_cl(clReleaseKernel(kernel));
}

TEST(the_clock_is_that_of_the_events)
{
	cl_kernel kernel = build_kernel("kernel void stamp(global ulong *out) {\n"
	                                "  out[0] = clock_read_device();\n"
	                                "  out[1] = as_ulong(clock_read_hilo_sub_group());\n"
	                                "}",
	                                "stamp", "-cl-std=CL3.0");
	cl_ulong stamps[2];
	cl_mem out = make_buffer(sizeof stamps, NULL);
	cl_event event;
	set_arg(kernel, 0, out);
	assert_cl(
		clEnqueueNDRangeKernel(test_queue(), kernel, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL, &event));
	read_buffer(out, sizeof stamps, stamps);
	assert_in_range(stamps[0], event_stamp(event, CL_PROFILING_COMMAND_START), stamps[1]);
	assert_in_range(stamps[1], stamps[0], event_stamp(event, CL_PROFILING_COMMAND_END));
	assert_cl(clReleaseEvent(event));
	assert_cl(clReleaseMemObject(out));
	assert_cl(clReleaseKernel(kernel));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(functions_of_values),
		cmocka_unit_test(functions_of_memory),
		cmocka_unit_test(functions_of_work_groups),
		cmocka_unit_test(functions_of_extensions),
		cmocka_unit_test(functions_of_sub_groups),
		cmocka_unit_test(other_sizes_of_sub_group_are_refused),
		cmocka_unit_test(image_blocks_are_raw_bytes_and_keep_within_the_image),
		cmocka_unit_test(the_clock_is_that_of_the_events),
	};
	return run_cl_tests(tests, argc, argv);
}
