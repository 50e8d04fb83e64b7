#include "support/support.h"

#include "util/file.h"
#include "util/hash.h"

#include <stdlib.h>

static const char seven_source[] = "kernel void get(global int *out) { *out = 7; }";

static cl_program make_program(const char *source)
{
	cl_int status;
	cl_program program = clCreateProgramWithSource(test_context(), 1, &source, NULL, &status);
	assert_cl(status);
	return program;
}

/* Runs the kernel named get, and releases the program. */
static cl_int result_of(cl_program program)
{
	cl_int value;
	cl_kernel kernel = clCreateKernel(program, "get", &value);
	assert_cl(value);
	assert_cl(clReleaseProgram(program));
	cl_mem out = make_buffer(sizeof value, NULL);
	set_arg(kernel, 0, out);
	run_kernel(kernel, 1, 0);
	read_buffer(out, sizeof value, &value);
	assert_cl(clReleaseMemObject(out));
	assert_cl(clReleaseKernel(kernel));
	return value;
}

static cl_program built(cl_program program)
{
	assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	return program;
}

static cl_int build_number(cl_program program, cl_program_build_info name)
{
	cl_int value;
	assert_cl(clGetProgramBuildInfo(program, test_device(), name, sizeof value, &value, NULL));
	return value;
}

static bool log_has(cl_program program, const char *text)
{
	char log[4096];
	assert_cl(clGetProgramBuildInfo(program, test_device(), CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
	return strstr(log, text);
}

TEST(source_may_come_in_pieces_with_a_bom_and_crlf)
{
	const char *pieces[] = { "\xef\xbb\xbf#define A \\\r\n 4\r\nIGNORED",
		                 "kernel void get(global int *out)", "{ *out = F(A, 2); } // no newline" };
	const size_t lengths[] = { strlen(pieces[0]) - strlen("IGNORED"), strlen(pieces[1]) + 1, 0 };
	cl_program program = clCreateProgramWithSource(test_context(), 3, pieces, lengths, NULL);
	assert_cl(clBuildProgram(program, 0, NULL, "-D F(a, b)=(a * b)", NULL, NULL));
	assert_int_equal(result_of(program), 8);
}

static void count_call(cl_program program, void *calls)
{
	assert_int_not_equal(build_number(program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_IN_PROGRESS);
	++*(int *)calls;
}

TEST(a_failed_build_explains_itself_and_can_be_repeated)
{
	cl_program program = make_program("kernel void get(global int *out)\n{\n*out = VALUE;\n}");
	int calls = 0;
	assert_cl_status(clBuildProgram(program, 0, NULL, "-O9", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
	assert_true(log_has(program, "'-O9'"));
	assert_cl_status(clBuildProgram(program, 0, NULL, NULL, count_call, &calls),
	                 CL_BUILD_PROGRAM_FAILURE);
	assert_int_equal(build_number(program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
	assert_true(log_has(program, ":3:"));
	cl_int status;
	assert_null(clCreateKernel(program, "get", &status));
	assert_cl_status(status, CL_INVALID_PROGRAM_EXECUTABLE);
	assert_cl(clBuildProgram(program, 0, NULL, "-DVALUE=3", count_call, &calls));
	assert_int_equal(calls, 2);
	assert_int_equal(result_of(program), 3);
}

TEST(a_pending_launch_outlives_a_rebuild)
{
	cl_program program = build_program("kernel void get(global int *out) { *out = VALUE; }", "-DVALUE=1");
	cl_kernel kernel = clCreateKernel(program, "get", NULL);
	cl_mem out = make_buffer(sizeof(cl_int), NULL);
	cl_event user_event = make_user_event();
	set_arg(kernel, 0, out);
	assert_cl(clEnqueueTask(test_queue(), kernel, 1, &user_event, NULL));
	assert_cl_status(clBuildProgram(program, 0, NULL, "-DVALUE=2", NULL, NULL), CL_INVALID_OPERATION);
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clBuildProgram(program, 0, NULL, "-DVALUE=2", NULL, NULL));
	assert_cl(clSetUserEventStatus(user_event, CL_COMPLETE));
	cl_int value;
	read_buffer(out, sizeof value, &value);
	assert_int_equal(value, 1);
	assert_int_equal(result_of(program), 2);
	assert_cl(clReleaseEvent(user_event));
	assert_cl(clReleaseMemObject(out));
}

/* Releases the program. */
static struct blob binary_of(cl_program program)
{
	struct blob binary;
	assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary.size, &binary.size, NULL));
	binary.data = malloc(binary.size);
	assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.data, &binary.data, NULL));
	assert_cl(clReleaseProgram(program));
	return binary;
}

static cl_program load_binary(struct span binary, cl_int expected)
{
	cl_int status, own_status;
	cl_program program =
		clCreateProgramWithBinary(test_context(), 1, (cl_device_id[]){ test_device() }, &binary.size,
	                                  (const unsigned char *[]){ binary.data }, &own_status, &status);
	assert_cl_status(status, expected);
	assert_cl_status(own_status, expected);
	return program;
}

static cl_program through_binary(cl_program program)
{
	struct blob binary = binary_of(program);
	program = load_binary(blob_span(binary), CL_SUCCESS);
	free(binary.data);
	return program;
}

TEST(binaries_of_every_version_load)
{
	if (!test_device_is_cpu())
		skip_because("the sample is for the CPU device");
	const char *const paths[] = { TEST_SOURCE_DIR "/samples/version1.bin",
		                      TEST_SOURCE_DIR "/samples/module2.bin" };
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct blob binary;
		assert_true(file_read_path(paths[i], &binary));
		assert_int_equal(result_of(built(load_binary(blob_span(binary), CL_SUCCESS))), 42);
		free(binary.data);
	}
}

TEST(a_binary_from_a_later_llvm_is_refused_by_name)
{
	if (!test_device_is_cpu())
		skip_because("the sample is for the CPU device");
	struct blob binary;
	assert_true(file_read_path(TEST_SOURCE_DIR "/samples/llvm22.bin", &binary));
	cl_program program = load_binary(blob_span(binary), CL_SUCCESS);
	free(binary.data);
	if (CHRONOCL_LLVM_RELEASE >= 22) {
		assert_int_equal(result_of(built(program)), 42);
		return;
	}
	assert_cl_status(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
	assert_true(log_has(program, "made with LLVM 22"));
	assert_cl(clReleaseProgram(program));
}

TEST(truncated_altered_and_foreign_binaries_are_refused)
{
	struct blob binary = binary_of(build_program(seven_source, NULL));
	char *bytes = binary.data;
	for (size_t at = 1; at < binary.size; at++) {
		load_binary((struct span){ bytes, at }, CL_INVALID_BINARY);
		bytes[at] ^= 1;
		load_binary(blob_span(binary), CL_INVALID_BINARY);
		bytes[at] ^= 1;
	}
	load_binary(span_of_text("\177ELF and the rest of another runtime's binary"), CL_INVALID_BINARY);
	assert_int_equal(result_of(load_binary(blob_span(binary), CL_SUCCESS)), 7);

	enum { TARGET_OFFSET = 16 };
	bytes[TARGET_OFFSET]++;
	uint64_t checksum = hash64(bytes, binary.size - sizeof checksum);
	memcpy(bytes + binary.size - sizeof checksum, &checksum, sizeof checksum);
	load_binary(blob_span(binary), CL_INVALID_BINARY);
	free(bytes);
}

static cl_program compiled(const char *source)
{
	cl_program program = make_program(source),
		   header = make_program("int twice(int);\n#define BASE 20\n");
	assert_cl(clCompileProgram(program, 0, NULL, NULL, 1, &header, (const char *[]){ "lib/twice.h" },
	                           NULL, NULL));
	assert_int_equal(build_number(program, CL_PROGRAM_BINARY_TYPE),
	                 CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
	assert_cl(clReleaseProgram(header));
	return program;
}

/* Releases the inputs. */
static cl_program linked(const char *options, cl_uint count, const cl_program *inputs, cl_int expected)
{
	cl_int status;
	cl_program program =
		clLinkProgram(test_context(), 0, NULL, options, count, inputs, NULL, NULL, &status);
	assert_cl_status(status, expected);
	while (count)
		assert_cl(clReleaseProgram(inputs[--count]));
	return program;
}

static const char caller_source[] =
	"#include \"lib/twice.h\"\nkernel void get(global int *out) { *out = twice(BASE); }";

TEST(objects_and_libraries_link_after_a_trip_through_binaries)
{
	cl_program object = compiled("int twice(int x) { return 2 * x; }");
	cl_program library = through_binary(linked("-create-library", 1, &object, CL_SUCCESS));
	assert_int_equal(build_number(library, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_LIBRARY);
	cl_program inputs[] = { through_binary(compiled(caller_source)), library };
	assert_int_equal(result_of(linked(NULL, 2, inputs, CL_SUCCESS)), 40);
	assert_int_equal(result_of(built(through_binary(compiled(seven_source)))), 7);
}

TEST(a_failed_link_leaves_its_log)
{
	cl_program failed =
		linked(NULL, 1, (cl_program[]){ compiled(caller_source) }, CL_LINK_PROGRAM_FAILURE);
	assert_true(log_has(failed, "twice"));
	assert_cl(clReleaseProgram(failed));
	assert_null(linked(NULL, 1, (cl_program[]){ make_program(seven_source) }, CL_INVALID_OPERATION));
}

TEST(each_program_has_its_own_variables)
{
	const char *source = "int count = 10; global int *global at = &count;"
			     "kernel void get(global int *out) { *out = ++*at; }";
	cl_program first = build_program(source, "-cl-std=CL3.0"),
		   second = build_program(source, "-cl-std=CL3.0");
	assert_cl(clRetainProgram(first));
	assert_int_equal(result_of(first), 11);
	assert_int_equal(result_of(second), 11);
	assert_int_equal(result_of(first), 12);
}

#define OP(opcode, ...) (ARRAY_SIZE(((uint32_t[]){ 0, __VA_ARGS__ })) << 16 | (opcode)), __VA_ARGS__
#define BARE_OP(opcode) (1 << 16 | (opcode))

static cl_program make_spirv_program(void)
{
	enum { GET = 1, VOID, INT, POINTER, SIGNATURE, CONSTANT, OUT, START, BOUND };
	/* clang-format off */
	const uint32_t words[] = {
		0x07230203, 0x10000, 0, BOUND, 0,
		OP(17, 4), OP(17, 6),             /* Capabilities: Addresses, Kernel */
		OP(14, 2, 2),                     /* MemoryModel Physical64 OpenCL */
		OP(15, 6, GET, 0x746567),         /* EntryPoint Kernel "get" */
		OP(71, CONSTANT, 1, 9),           /* Decorate SpecId 9 */
		OP(19, VOID),
		OP(21, INT, 32, 0),
		OP(32, POINTER, 5, INT),          /* TypePointer CrossWorkgroup */
		OP(33, SIGNATURE, VOID, POINTER),
		OP(50, INT, CONSTANT, 5),         /* SpecConstant */
		OP(54, VOID, GET, 0, SIGNATURE),  /* Function */
		OP(55, POINTER, OUT),             /* FunctionParameter */
		OP(248, START),                   /* Label */
		OP(62, OUT, CONSTANT),            /* Store */
		BARE_OP(253), BARE_OP(56),        /* Return, FunctionEnd */
	};
	/* clang-format on */
	cl_int status;
	assert_null(clCreateProgramWithIL(test_context(), words, sizeof words - 3 * sizeof *words, &status));
	if (status == CL_INVALID_OPERATION)
		skip_because("llvm-spirv-15 is not installed");
	assert_cl_status(status, CL_INVALID_VALUE);
	return clCreateProgramWithIL(test_context(), words, sizeof words, NULL);
}

TEST(spirv_builds_with_its_constants)
{
	assert_int_equal(result_of(built(make_spirv_program())), 5);
	cl_program program = make_spirv_program();
	const cl_int value = -6;
	assert_cl_status(clSetProgramSpecializationConstant(program, 8, sizeof value, &value),
	                 CL_INVALID_SPEC_ID);
	assert_cl_status(clSetProgramSpecializationConstant(program, 9, 2, &value), CL_INVALID_VALUE);
	assert_cl(clSetProgramSpecializationConstant(program, 9, sizeof value, &value));
	assert_int_equal(result_of(built(program)), value);
}

TEST(a_linked_executable_counts_as_built)
{
	cl_program program =
		linked("-cl-no-signed-zeroes", 1, (cl_program[]){ compiled(seven_source) }, CL_SUCCESS);
	int calls = 0;
	assert_cl(clBuildProgram(program, 0, NULL, NULL, count_call, &calls));
	assert_int_equal(calls, 1);
	assert_int_equal(result_of(program), 7);
	program = linked("-create-library", 1, (cl_program[]){ compiled(seven_source) }, CL_SUCCESS);
	assert_cl_status(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
	assert_cl(clReleaseProgram(program));
}

TEST(a_binary_has_no_attributes_and_obeys_the_option_for_uniform_groups)
{
	const char *source = "__attribute__((work_group_size_hint(4, 1, 1))) kernel void k(void) {}";
	cl_program program =
		through_binary(build_program(source, test_device_is_cpu() ? "-cl-std=CL3.0" : NULL));
	assert_cl(clBuildProgram(program, 0, NULL, "-cl-uniform-work-group-size", NULL, NULL));
	cl_kernel kernel = clCreateKernel(program, "k", NULL);
	char attributes[64];
	assert_cl(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof attributes, attributes, NULL));
	assert_string_equal(attributes, "");
	assert_cl_status(clEnqueueNDRangeKernel(test_queue(), kernel, 1, NULL, &(size_t){ 5 }, &(size_t){ 2 },
	                                        0, NULL, NULL),
	                 CL_INVALID_WORK_GROUP_SIZE);
	assert_cl(clReleaseKernel(kernel) || clReleaseProgram(program));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(source_may_come_in_pieces_with_a_bom_and_crlf),
		cmocka_unit_test(a_failed_build_explains_itself_and_can_be_repeated),
		cmocka_unit_test(a_pending_launch_outlives_a_rebuild),
		cmocka_unit_test(binaries_of_every_version_load),
		cmocka_unit_test(a_binary_from_a_later_llvm_is_refused_by_name),
		cmocka_unit_test(truncated_altered_and_foreign_binaries_are_refused),
		cmocka_unit_test(objects_and_libraries_link_after_a_trip_through_binaries),
		cmocka_unit_test(a_failed_link_leaves_its_log),
		cmocka_unit_test(each_program_has_its_own_variables),
		cmocka_unit_test(spirv_builds_with_its_constants),
		cmocka_unit_test(a_linked_executable_counts_as_built),
		cmocka_unit_test(a_binary_has_no_attributes_and_obeys_the_option_for_uniform_groups),
	};
	return run_cl_tests(tests, argc, argv);
}
