/* OpenCL 3.1 with its OpenCL C, and C++ for OpenCL. */
#include "abi/extensions.h"
#include "support/support.h"

static cl_int result_of(cl_kernel kernel)
{
	cl_int result;
	cl_mem out = make_buffer(sizeof result, NULL);
	set_arg(kernel, 0, out);
	run_kernel(kernel, 1, 1);
	read_buffer(out, sizeof result, &result);
	assert_cl(clReleaseMemObject(out));
	return result;
}

TEST(opencl_c_3_1_has_its_macros_and_builtins)
{
	cl_version version;
	assert_cl(clGetDeviceInfo(test_device(), CL_DEVICE_NUMERIC_VERSION, sizeof version, &version, NULL));
	if (version < CL_MAKE_VERSION(3, 1, 0))
		skip_because("llvm-spirv is not installed");
	cl_kernel kernel = build_kernel(
		"#if __OPENCL_C_VERSION__ == CL_VERSION_3_1 && defined(__opencl_c_subgroups)\n"
		"kernel void k(global int *out, local int *none)\n"
		"{ *out = sub_group_shuffle(__OPENCL_VERSION__, 0) + bit_reverse(INT_MIN); }\n#endif",
		"k", "-cl-std=CL3.1");
	assert_cl(clSetKernelArg(kernel, 1, 0, NULL));
	assert_int_equal(result_of(kernel), 311);
	assert_cl(clReleaseKernel(kernel));
}

TEST(the_loaders_table_suggests_the_size_that_a_launch_gets)
{
	cl_kernel kernel =
		build_kernel("kernel void k(global int *out) { *out = get_local_size(0); }", "k", NULL);
	cl_mem out = make_buffer(sizeof(cl_int), NULL);
	set_arg(kernel, 0, out);
	void **slots = *(void ***)kernel +
	               offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void *);
	__typeof__(clGetKernelSuggestedLocalWorkSize) *suggest = slots[1];
	size_t global = 6000, local;
	assert_cl(suggest(test_queue(), kernel, 1, NULL, &global, &local));
	assert_cl_status(suggest(test_queue(), kernel, 1, NULL, NULL, &local), CL_INVALID_GLOBAL_WORK_SIZE);
	assert_cl_status(suggest(test_queue(), kernel, 1, NULL, &global, NULL), CL_INVALID_VALUE);
	assert_cl_status(((cl_int(*)(void))slots[2])(), CL_INVALID_OPERATION);
	cl_int seen;
	run_kernel(kernel, global, 0);
	read_buffer(out, sizeof seen, &seen);
	assert_int_equal(seen, local);
	assert_cl(clReleaseMemObject(out) || clReleaseKernel(kernel));
}

TEST(constructors_run_in_order_and_once)
{
	static const char source[] = "template <int digit> struct Step {\n"
				     "	Step(global int *sum) { *sum = *sum * 10 + digit; }\n"
				     "	~Step() {}\n"
				     "};\n"
				     "global int sum = 1;\n"
				     "global Step<2> first(&sum);\n"
				     "global Step<3> second(&sum);\n"
				     "kernel void k(global int *out) { auto next = [](int x) { return max(x, "
				     "0) + 1; }; *out = sum = next(sum); }";
	static const char *const standards[] = { "-cl-std=CLC++", "-cl-std=CLC++2021" };
	for (size_t i = 0; i < ARRAY_SIZE(standards); i++) {
		cl_program program = build_program(source, standards[i]);
		char names[16];
		assert_cl(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
		assert_string_equal(names, "k");
		cl_kernel kernel = clCreateKernel(program, "k", NULL);
		assert_int_equal(result_of(kernel), 124);
		assert_int_equal(result_of(kernel), 125);
		assert_cl(clReleaseKernel(kernel) || clReleaseProgram(program));
	}
}

TEST(a_kernel_is_found_by_its_symbol)
{
#define SYMBOL "_ZTSZZ4blurRN4sycl3_V15queueEENKUlRNS0_7handlerEE_clES4_E4rows"
	cl_kernel kernel =
		build_kernel("kernel void " SYMBOL "(global int *out) { *out = 7; }", SYMBOL, NULL);
	char name[sizeof SYMBOL];
	assert_cl(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
	assert_string_equal(name, SYMBOL);
	assert_int_equal(result_of(kernel), 7);
	assert_cl(clReleaseKernel(kernel));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(opencl_c_3_1_has_its_macros_and_builtins),
		cmocka_unit_test(the_loaders_table_suggests_the_size_that_a_launch_gets),
		cmocka_unit_test(constructors_run_in_order_and_once),
		cmocka_unit_test(a_kernel_is_found_by_its_symbol),
	};
	return run_cl_tests(tests, argc, argv);
}
