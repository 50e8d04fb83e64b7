/*
 * What the driver itself arranges for kernels. Intel's compiler is slow, so most tests share one program.
 * Those called any_* run on each generation.
 */
#include "counting.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char source[] =
	"typedef struct { char c; long l; short s[3]; } record;\n"
	"constant int squares[] = { 0, 1, 4, 9, 16, 25, 36, 49 };\n"
	"kernel void ids(global uint *out) {\n"
	"  size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);\n"
	"  size_t z = get_global_id(2) - get_global_offset(2);\n"
	"  out[(z * get_global_size(1) + y) * get_global_size(0) + x] =\n"
	"    get_local_id(0) | get_local_id(1) << 4 | get_local_id(2) << 8 | get_group_id(1) << 12 |\n"
	"    get_num_groups(2) << 16 | get_work_dim() << 20 | get_global_id(2) << 24; }\n"
	"kernel void values(global long *out, char c, record r, int3 v, global int *absent) {\n"
	"  out[0] = c; out[1] = r.c + r.l + r.s[2]; out[2] = v.z; out[3] = !absent;\n"
	"  out[4] = squares[c & 7]; out[5] = sizeof(TEXT) + get_global_offset(-c); }\n"
	"kernel void shared(global int *out, local int *a, local int *b) {\n"
	"  local int own[3]; int i = get_local_id(0), last = get_local_size(0) - 1;\n"
	"  if (i < 3) own[i] = 1000000 * i;\n"
	"  a[i] = i; b[i] = 1000 * i; barrier(CLK_LOCAL_MEM_FENCE);\n"
	"  out[i] = a[last - i] + b[last - i] + own[i % 3]; }\n"
	"#define PRIVATE(name, words) kernel void name(global int *out, int n) { int own[words];\\\n"
	"  for (int i = 0; i < n; i++) own[i * (words / 8)] = out[get_global_id(0)] + i;\\\n"
	"  out[get_global_id(0)] = own[(n - 1) * (words / 8)]; }\n"
	"PRIVATE(small_array, 400) PRIVATE(large_array, 3000) PRIVATE(huge_array, 20000)\n"
	"kernel void print(int n) {\n"
	"  printf(\"%d %hhd %lu %s %.2f|\", n, (char)-n, 1ul << 40, \"text\", n / 4.0f);\n"
	"  printf(\"%v2hld %v4hhx %v2hlf %v2ld %c%%\\n\", (int2)(n, -n), (uchar4)(1, 2, 3, 255),\n"
	"         (float2)(0.5f, n), (long2)(n, -1), 'x');\n"
	"  printf(\"plain\\n\"); }\n"
	"kernel void count(global int *out, int n) {\n"
	"  for (int i = 0; i < n; i++) out[get_global_id(0)] ^= out[i & 1]; }\n"
	"kernel void macros(global int *out) {\n"
	"#if __IMAGE_SUPPORT__ && defined cl_intel_subgroups && !defined cl_khr_mipmap_image\n"
	"  out[0] = 1;\n"
	"#endif\n"
	"#ifdef cl_khr_int64_base_atomics\n"
	"  out[0] += 2;\n"
	"#endif\n"
	"#ifdef cl_khr_fp64\n"
	"  out[1] = sqrt(out[2] + 2.0) / (out[2] + 3.0) * 1e9;\n"
	"#endif\n"
	"}\n";

static cl_program program;

static cl_kernel kernel_with(const char *name, cl_mem first_argument)
{
	cl_int status;

	if (!program)
		program = build_program(source, "-DTEXT=\"\\\"a, b\\\"\"");
	cl_kernel kernel = clCreateKernel(program, name, &status);
	assert_cl(status);
	if (first_argument)
		set_arg(kernel, 0, first_argument);
	return kernel;
}

static void read_and_release(cl_kernel kernel, cl_mem buffer, size_t size, void *data)
{
	read_buffer(buffer, size, data);
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseMemObject(buffer));
}

/* 105 items leave the last thread of a group partly idle. */
TEST(any_work_item_knows_its_place)
{
	const size_t offset[] = { 5, 6, 7 }, global[] = { 14, 10, 6 }, local[] = { 7, 5, 3 };
	cl_uint ids[6][10][14];
	cl_mem out = make_buffer(sizeof ids, NULL);
	cl_kernel kernel = kernel_with("ids", out);

	assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, 3, offset, global, local, 0, NULL, NULL));
	assert_cl_status(clEnqueueNDRangeKernel(test_queue(), kernel, 1, NULL, &(size_t){ (size_t)1 << 32 },
	                                        NULL, 0, NULL, NULL),
	                 CL_INVALID_GLOBAL_WORK_SIZE);
	read_and_release(kernel, out, sizeof ids, ids);
	for (unsigned z = 0; z < global[2]; z++)
		for (unsigned y = 0; y < global[1]; y++)
			for (unsigned x = 0; x < global[0]; x++)
				assert_int_equal(ids[z][y][x], x % 7 | y % 5 << 4 | z % 3 << 8 | y / 5 << 12 |
				                                       2 << 16 | 3 << 20 | (z + 7) << 24);
}

TEST(any_kernel_without_local_ids_gets_its_arguments)
{
	const struct {
		cl_char c;
		cl_long l;
		cl_short s[3];
	} record = { 1, INT64_C(1) << 40, { 0, 0, -300 } };
	const cl_long expected[] = { -3, (INT64_C(1) << 40) - 299, 33, 1, 25, sizeof "a, b" };
	cl_long results[ARRAY_SIZE(expected)];
	cl_mem out = make_buffer(sizeof results, NULL);
	cl_kernel kernel = kernel_with("values", out);

	set_arg(kernel, 1, (cl_char)-3);
	assert_cl(clSetKernelArg(kernel, 2, sizeof record, &record));
	assert_cl(clSetKernelArg(kernel, 3, sizeof(cl_int3), &(cl_int3){ { 11, 22, 33 } }));
	set_arg(kernel, 4, (cl_mem)NULL);
	run_kernel(kernel, 1, 1);
	read_and_release(kernel, out, sizeof results, results);
	assert_memory_equal(results, expected, sizeof results);
}

TEST(any_local_variables_and_arguments_lie_apart)
{
	cl_int results[256];
	cl_mem out = make_buffer(sizeof results, NULL);
	cl_kernel kernel = kernel_with("shared", out);

	assert_cl(clSetKernelArg(kernel, 1, 40 << 10, NULL));
	assert_cl(clSetKernelArg(kernel, 2, sizeof results, NULL));
	run_kernel(kernel, 256, 256);
	read_and_release(kernel, out, sizeof results, results);
	for (int i = 0; i < 256; i++)
		assert_int_equal(results[i], (255 - i) * 1001 + i % 3 * 1000000);
}

/* The user event makes them all ready at once, so the space must grow in the middle of a batch. */
TEST(any_private_memory_grows_between_launches)
{
	static const char *const names[] = { "small_array", "large_array", "small_array", "huge_array",
		                             "large_array" };
	cl_int results[128];
	cl_mem out = make_buffer(sizeof results, NULL);
	cl_event start = make_user_event();

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		cl_kernel kernel = kernel_with(names[i], out);

		set_arg(kernel, 1, (cl_int)8);
		assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, 1, NULL, &(size_t){ 128 },
		                                 &(size_t){ 64 }, 1, &start, NULL));
		assert_cl(clReleaseKernel(kernel));
	}
	assert_cl(clSetUserEventStatus(start, CL_COMPLETE));
	read_buffer(out, sizeof results, results);
	for (size_t i = 0; i < ARRAY_SIZE(results); i++)
		assert_int_equal(results[i], 7 * ARRAY_SIZE(names));
	assert_cl(clReleaseEvent(start));
	assert_cl(clReleaseMemObject(out));
}

TEST(any_printf_reaches_standard_output)
{
	cl_kernel kernel = kernel_with("print", NULL);
	FILE *capture = tmpfile();
	int real_stdout = dup(STDOUT_FILENO);
	char text[256] = "";

	assert_non_null(capture);
	assert_true(real_stdout >= 0);
	set_arg(kernel, 0, (cl_int)5);
	fflush(stdout);
	dup2(fileno(capture), STDOUT_FILENO);
	run_kernel(kernel, 1, 1);
	dup2(real_stdout, STDOUT_FILENO);
	assert_true(pread(fileno(capture), text, sizeof text - 1, 0) > 0);
	assert_string_equal(text,
	                    "5 -5 1099511627776 text 1.25|5,-5 1,2,3,ff 0.500000,5.000000 5,-1 x%\nplain\n");
	close(real_stdout);
	fclose(capture);
	assert_cl(clReleaseKernel(kernel));
}

TEST(any_macro_agrees_with_the_device)
{
	cl_device_fp_config doubles;
	char extensions[2048];
	cl_int results[3];
	cl_mem out = make_buffer(sizeof results, NULL);
	cl_kernel kernel = kernel_with("macros", out);

	assert_cl(clGetDeviceInfo(test_device(), CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL));
	run_kernel(kernel, 1, 1);
	read_and_release(kernel, out, sizeof results, results);
	assert_cl(clGetDeviceInfo(test_device(), CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
	assert_int_equal(results[0], strstr(extensions, "cl_khr_int64_base_atomics") ? 3 : 1);
	assert_int_equal(results[1], doubles ? 471404520 : 0);
}

/* Such a buffer bypasses the L3, which takes new base addresses in the middle of a batch. */
TEST(any_host_memory_may_be_unaligned)
{
	static _Alignas(4096) cl_uchar memory[3 * 4096];
	const size_t start = 4093, size = 5000;
	cl_int status;
	cl_mem own = make_buffer(size, NULL);
	cl_mem wrapped = clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR, size, memory + start, &status);

	assert_cl(status);
	assert_cl(clEnqueueFillBuffer(test_queue(), own, "ab", 2, 0, size, 0, NULL, NULL));
	assert_cl(clEnqueueCopyBuffer(test_queue(), own, wrapped, 0, 0, size, 0, NULL, NULL));
	assert_cl(clEnqueueFillBuffer(test_queue(), own, "c", 1, 0, size, 0, NULL, NULL));
	assert_cl(clFinish(test_queue()));
	for (size_t i = 0; i < sizeof memory; i++)
		assert_int_equal(memory[i], i - start < size ? "ab"[(i - start) % 2] : 0);
	assert_cl(clReleaseMemObject(own));
	assert_cl(clReleaseMemObject(wrapped));
}

static cl_event counted_launch(cl_command_queue queue, cl_kernel kernel, size_t groups, cl_int rounds)
{
	set_arg(kernel, 1, rounds);
	return enqueue_kernel(queue, kernel, groups * 64, 64);
}

TEST(any_counters_cover_one_command_each)
{
	cl_command_queue queue = make_queue(0);
	cl_mem out = make_buffer(4096, NULL);
	cl_kernel kernel = kernel_with("count", out);
	unsigned descriptors = open_descriptors();
	size_t simd;

	assert_cl(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
	                                   sizeof simd, &simd, NULL));
	assert_cl(choose_counters(queue, "gpu-threads,gpu-work-items,gpu-context-ticks,eu-active,eu-stall",
	                          true));
	cl_event events[] = { counted_launch(queue, kernel, 1, 100), counted_launch(queue, kernel, 3, 100),
		              enqueue_marker(queue) };
	assert_int_equal(counted(events[0], "gpu-threads"), 64 / simd);
	assert_int_equal(counted(events[1], "gpu-threads"), 3 * 64 / simd);
	assert_int_equal(counted(events[2], "gpu-threads"), 0);
	assert_int_equal(counted(events[1], "gpu-work-items"), 3 * 64);
	/* The model's 40-bit counters wrap during the first launch. */
	assert_in_range(counted(events[0], "eu-stall"), 100, counted(events[0], "eu-active") / 3);
	assert_int_equal(counted(events[1], "eu-active"), 3 * counted(events[0], "eu-active"));
	assert_in_range(counted(events[1], "gpu-context-ticks"), 1, counted(events[1], "gpu-clocks"));
	assert_cl(choose_counters(queue, "", false));
	assert_int_equal(open_descriptors(), descriptors);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		assert_cl(clReleaseEvent(events[i]));
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseMemObject(out));
	assert_cl(clReleaseCommandQueue(queue));
}

TEST(any_oa_counter_says_whose_work_it_counts)
{
	cl_counter_flags_chronocl flags;
	char name[128];

	assert_cl(clGetDeviceInfo(test_device(), CL_DEVICE_NAME, sizeof name, name, NULL));
	assert_cl(EXTENSION(clGetCounterInfoCHRONOCL)(test_device(), find_counter("eu-active"),
	                                              CL_COUNTER_FLAGS_CHRONOCL, sizeof flags, &flags, NULL));
	assert_int_equal(flags, strstr(name, "Gen12") ? 0 : CL_COUNTER_SYSTEM_WIDE_CHRONOCL);
}

static void assert_build_fails(const char *text, const char *expected)
{
	cl_program bad = clCreateProgramWithSource(test_context(), 1, &text, NULL, NULL);
	char log[2048];

	assert_cl_status(clBuildProgram(bad, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
	assert_cl(clGetProgramBuildInfo(bad, test_device(), CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
	if (!strstr(log, expected) || strstr(log, "Command was"))
		fail_msg("the log is:\n%s", log);
	assert_cl(clReleaseProgram(bad));
}

TEST(errors_have_the_users_line_numbers)
{
	assert_build_fails("\nkernel void k(void) { oops; }", "source.cl:2:23: error");
}

TEST(an_undefined_function_fails_the_build)
{
	assert_build_fails("int absent(int); kernel void k(global int *p) { *p = absent(*p); }",
	                   "undefined symbol 'absent'");
}

/* The descriptions pass through SPIR-V and LLVM bitcode on their way. */
TEST(linking_logs_nothing_and_keeps_argument_info)
{
	static const struct {
		const char *type;
		cl_kernel_arg_address_qualifier address;
		cl_kernel_arg_type_qualifier qualifiers;
	} expected[] = {
		{ "uint*", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_TYPE_VOLATILE },
		{ "float4*", CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST },
		{ "int*", CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_TYPE_RESTRICT },
		{ "struct pair", CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_TYPE_NONE },
	};
	const char *text = "struct pair { int x, y; };\n"
			   "kernel void k(global volatile unsigned *a, constant float4 *b,\n"
			   "              local int *restrict c, const struct pair d) {}";
	cl_program object = clCreateProgramWithSource(test_context(), 1, &text, NULL, NULL);
	char answer[256];
	cl_int status;

	assert_cl(clCompileProgram(object, 0, NULL, "-cl-kernel-arg-info", 0, NULL, NULL, NULL, NULL));
	cl_program linked = clLinkProgram(test_context(), 0, NULL, NULL, 1, &object, NULL, NULL, &status);
	assert_cl(status);
	assert_cl(clGetProgramBuildInfo(linked, test_device(), CL_PROGRAM_BUILD_LOG, sizeof answer, answer,
	                                NULL));
	assert_string_equal(answer, "");
	cl_kernel kernel = clCreateKernel(linked, "k", NULL);
	for (cl_uint i = 0; i < ARRAY_SIZE(expected); i++) {
		cl_kernel_arg_address_qualifier address;
		cl_kernel_arg_type_qualifier qualifiers;

		assert_cl(
			clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_NAME, sizeof answer, answer, NULL));
		assert_cl(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof address,
		                             &address, NULL));
		assert_cl(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
		                             &qualifiers, NULL));
		assert_string_equal(answer, expected[i].type);
		assert_int_equal(address, expected[i].address);
		assert_int_equal(qualifiers, expected[i].qualifiers);
	}
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseProgram(linked));
	assert_cl(clReleaseProgram(object));
}

TEST(a_program_may_be_old_and_have_no_kernel)
{
	cl_program empty =
		build_program("typedef char is_1_1[__OPENCL_C_VERSION__ == 110 ? 1 : -1];", "-cl-std=CL1.1");
	size_t count = 1;

	assert_cl(clGetProgramInfo(empty, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL));
	assert_int_equal(count, 0);
	assert_cl(clReleaseProgram(empty));
}

/* Made on Skylake from: kernel void seven(global int *out) { *out = 7; } */
TEST(a_binary_from_the_first_release_loads)
{
	static unsigned char bytes[16 << 10];
	FILE *file = fopen(TEST_SOURCE_DIR "/samples/version1-skl.bin", "rb");
	cl_device_id device = test_device();
	cl_int status, result;

	assert_non_null(file);
	size_t size = fread(bytes, 1, sizeof bytes, file);
	fclose(file);
	cl_program stored = clCreateProgramWithBinary(test_context(), 1, &device, &size,
	                                              (const unsigned char *[]){ bytes }, NULL, &status);
	assert_cl(status);
	assert_cl(clBuildProgram(stored, 0, NULL, NULL, NULL, NULL));
	cl_kernel kernel = clCreateKernel(stored, "seven", NULL);
	cl_mem out = make_buffer(sizeof result, NULL);
	set_arg(kernel, 0, out);
	run_kernel(kernel, 1, 1);
	read_and_release(kernel, out, sizeof result, &result);
	assert_int_equal(result, 7);
	assert_cl(clReleaseProgram(stored));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_work_item_knows_its_place),
		cmocka_unit_test(any_kernel_without_local_ids_gets_its_arguments),
		cmocka_unit_test(any_local_variables_and_arguments_lie_apart),
		cmocka_unit_test(any_private_memory_grows_between_launches),
		cmocka_unit_test(any_printf_reaches_standard_output),
		cmocka_unit_test(any_macro_agrees_with_the_device),
		cmocka_unit_test(any_host_memory_may_be_unaligned),
		cmocka_unit_test(any_counters_cover_one_command_each),
		cmocka_unit_test(any_oa_counter_says_whose_work_it_counts),
		cmocka_unit_test(errors_have_the_users_line_numbers),
		cmocka_unit_test(an_undefined_function_fails_the_build),
		cmocka_unit_test(linking_logs_nothing_and_keeps_argument_info),
		cmocka_unit_test(a_program_may_be_old_and_have_no_kernel),
		cmocka_unit_test(a_binary_from_the_first_release_loads),
	};
	int status = run_cl_tests(tests, argc, argv);

	clReleaseProgram(program);
	return status;
}
