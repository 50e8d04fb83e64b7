/* Runs the kernels in cases/, which check themselves and report the line of a check that fails. */
#include "abi/launch.h"
#include "support/support.h"

#include <stdio.h>

/* A group size that no vector width divides. */
enum { GROUP_SIZE = 37, GROUPS = 3, WORK_ITEMS = GROUP_SIZE * GROUPS, MEMORY_BYTES = 1 << 16 };

static cl_int failed_line(cl_kernel kernel)
{
	cl_mem line = make_buffer(sizeof(cl_int), NULL), memory = make_buffer(MEMORY_BYTES, NULL);
	cl_mem zeros = make_buffer(WORK_ITEMS, NULL);
	set_arg(kernel, 0, line);
	set_arg(kernel, 1, zeros);
	set_arg(kernel, 2, memory);
	run_kernel(kernel, WORK_ITEMS, GROUP_SIZE);
	cl_int result;
	read_buffer(line, sizeof(result), &result);
	assert_cl(clReleaseMemObject(line));
	assert_cl(clReleaseMemObject(zeros));
	assert_cl(clReleaseMemObject(memory));
	return result;
}

static void run_cases(const char *file)
{
	char source[128];
	snprintf(source, sizeof(source), "#define KERNEL_SUB_GROUP_SIZE %d\n#include \"%s\"",
	         KERNEL_SUB_GROUP_SIZE, file);
	cl_program program = build_program(source, "-cl-std=CL3.0 -I \"" TEST_SOURCE_DIR "/cases\"");
	cl_kernel kernels[32];
	cl_uint count;
	assert_cl(clCreateKernelsInProgram(program, ARRAY_SIZE(kernels), kernels, &count));
	assert_int_not_equal(count, 0);
	unsigned failures = 0;
	for (cl_uint i = 0; i < count; i++) {
		cl_int line = failed_line(kernels[i]);
		if (line)
			print_error("%s/cases/%s:%d: the check failed\n", TEST_SOURCE_DIR, file, line);
		failures += line != 0;
		assert_cl(clReleaseKernel(kernels[i]));
	}
	assert_cl(clReleaseProgram(program));
	assert_int_equal(failures, 0);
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

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(functions_of_values),
		cmocka_unit_test(functions_of_memory),
		cmocka_unit_test(functions_of_work_groups),
	};
	return run_cl_tests(tests, argc, argv);
}
