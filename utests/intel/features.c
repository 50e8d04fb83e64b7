/*
 * The language features and kinds of memory that go beyond OpenCL 1.2. Those called any_* run on each
 * model.
 */
#include "programs/device_number.h"
#include "util/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ITEMS = 40, GROUP = 16 };

static const char source[] =
	"#define KERNEL(name) kernel void name(global int *out)\n"
	"#define ID get_global_id(0)\n"
	"constant int table[] = { 10, 11, 12, 13, 14, 15, 16, 17 };\n"
	"constant int *constant rows[] = { table, table + 2, table + 4, table + 6 };\n"
	"KERNEL(rows_of_constants) { out[ID] = rows[ID % 4][1]; }\n"
	"global int zeroed[64], seeded[2] = { 5, 7 }, *global second = seeded + 1;\n"
	"KERNEL(variables) { out[ID] = zeroed[ID] + *second; zeroed[ID] += ID; }\n"
	"int twice(int *p) { return 2 * *p + 100 * !!to_local(p); }\n"
	"KERNEL(generic_pointers) { local int shared[GROUP]; int own = 3; shared[get_local_id(0)] = 2;\n"
	"  out[ID] = 1; int *p = ID % 3 ? ID % 3 == 1 ? shared + get_local_id(0) : (int *)&own : out + ID;\n"
	"  out[ID] = twice(p); }\n"
	"#define SIZED(n) __attribute__((intel_reqd_sub_group_size(n))) KERNEL(sub_groups_of_##n) {\\\n"
	"  out[ID] = 100 * sub_group_reduce_add(1) + intel_sub_group_shuffle_xor((int)ID, 1); }\n"
	"SIZED(8) SIZED(16) SIZED(32)\n"
	"__attribute__((intel_reqd_sub_group_size(8))) KERNEL(blocks) {\n"
	"  global uint *block = (global uint *)out + ID / 8 * 8; out[ID] = ID;\n"
	"  sub_group_barrier(CLK_GLOBAL_MEM_FENCE);\n"
	"  intel_sub_group_block_write(block,\n"
	"    sub_group_scan_inclusive_add(intel_sub_group_block_read(block))); }\n"
	"kernel void edges(global int *out) {\n"
	"  out[get_global_linear_id()] = get_local_size(0) | get_local_size(1) << 4 |\n"
	"    get_local_size(2) << 8 |\n"
	"    get_enqueued_local_size(1) << 12 | get_group_id(2) << 16 | work_group_reduce_add(1) << 20; }\n"
	"struct node { global struct node *next; int value; };\n"
	"kernel void walk(global struct node *node) { for (; node; node = node->next) node->value *= 2; }\n"
	"kernel void ends(global int *a, global int *b, ulong last) {\n"
	"  a[last] = b[0] + 10; b[last] = a[0] + 20; }\n"
	"kernel void copy(global int *out, global const int *in) { out[ID] = in[ID]; }\n";

static cl_program program;

static cl_kernel kernel_named(const char *name)
{
	cl_int status;

	if (!program)
		program = build_program(source, "-cl-std=CL3.0 -DGROUP=16");
	cl_kernel kernel = clCreateKernel(program, name, &status);
	assert_cl(status);
	return kernel;
}

/* Releases the kernel. The last group is smaller. */
static const cl_int *results_of(cl_kernel kernel, size_t group)
{
	static cl_int results[ITEMS];
	cl_mem out = make_buffer(sizeof results, NULL);

	assert_non_null(kernel);
	set_arg(kernel, 0, out);
	run_kernel(kernel, ITEMS, group);
	read_buffer(out, sizeof results, results);
	assert_cl(clReleaseMemObject(out));
	assert_cl(clReleaseKernel(kernel));
	return results;
}

#define assert_each(kernel, group, expected)                       \
	do {                                                       \
		const cl_int *results = results_of(kernel, group); \
		for (int i = 0; i < ITEMS; i++)                    \
			assert_int_equal(results[i], (expected));  \
	} while (0)

TEST(any_pointer_in_constant_data_keeps_its_offset)
{
	assert_each(kernel_named("rows_of_constants"), GROUP, 11 + i % 4 * 2);
}

TEST(any_program_variable_starts_as_declared_and_lasts)
{
	assert_each(kernel_named("variables"), GROUP, 7);
	assert_each(kernel_named("variables"), GROUP, 7 + i);
}

TEST(any_generic_pointer_leads_into_its_space)
{
	assert_each(kernel_named("generic_pointers"), GROUP, ((int[]){ 2, 104, 6 })[i % 3]);
}

TEST(any_sub_group_size_can_be_required)
{
	for (int size = 8; size <= 32; size *= 2) {
		char name[32];
		size_t answer;

		snprintf(name, sizeof name, "sub_groups_of_%d", size);
		cl_kernel kernel = kernel_named(name);
		assert_cl(clGetKernelSubGroupInfo(kernel, NULL, 0x410a /* ..._COMPILE_SUB_GROUP_SIZE_INTEL */,
		                                  0, NULL, sizeof answer, &answer, NULL));
		assert_int_equal(answer, size);
		assert_each(kernel, 32, 100 * (i < 32 ? size : 8) + (i ^ 1));
	}
}

TEST(any_sub_group_moves_blocks)
{
	assert_each(kernel_named("blocks"), GROUP, (i % 8 + 1) * (i + i / 8 * 8) / 2);
}

TEST(any_range_may_end_in_smaller_groups_in_every_dimension)
{
	const size_t global[] = { 7, 5, 3 }, local[] = { 4, 3, 2 };
	cl_int results[3][5][7];
	cl_kernel kernel = kernel_named("edges");
	cl_mem out = make_buffer(sizeof results, NULL);

	set_arg(kernel, 0, out);
	assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, 3, NULL, global, local, 0, NULL, NULL));
	read_buffer(out, sizeof results, results);
	for (int i = 0; i < 3 * 5 * 7; i++) {
		int x = i % 7, y = i / 7 % 5, z = i / 35;
		int width = x < 4 ? 4 : 3, height = y < 3 ? 3 : 2, depth = z < 2 ? 2 : 1;

		assert_int_equal(results[z][y][x], width | height << 4 | depth << 8 | 3 << 12 | z / 2 << 16 |
		                                           width * height * depth << 20);
	}
	assert_cl(clReleaseMemObject(out));
	assert_cl(clReleaseKernel(kernel));
}

/* Unoptimised, the call is a real one. Its stacks have a size that libdrm rounds up. */
TEST(any_function_that_is_really_called_has_its_stack_and_barrier)
{
	static const char text[] =
		"__attribute__((noinline)) int mirrored(local int *shared, int value) {\n"
		"  shared[get_local_id(0)] = value; barrier(CLK_LOCAL_MEM_FENCE);\n"
		"  return shared[get_local_size(0) - 1 - get_local_id(0)]; }\n"
		"#define K(name) kernel void name(global int *out) { local int shared[16];\\\n"
		"  out[get_global_id(0)] = mirrored(shared, get_global_id(0)); }\n"
		"K(k) K(another) K(a_third)";

	assert_each(build_kernel(text, "k", "-cl-std=CL3.0 -cl-opt-disable"), GROUP, i ^ (i < 32 ? 15 : 7));
}

TEST(any_kernel_follows_pointers_between_svm_allocations)
{
	struct node {
		struct node *next;
		cl_int value;
	} *first = clSVMAlloc(test_context(), 0, 2 * sizeof *first, 0);
	struct node *second = clSVMAlloc(test_context(), 0, sizeof *second, 0), seen[2];

	if (!device_number(CL_DEVICE_SVM_CAPABILITIES)) {
		assert_null(first);
		return;
	}
	cl_kernel kernel = kernel_named("walk");
	const struct node nodes[] = { { second, 1 }, { NULL, 2 } };
	assert_cl(clEnqueueSVMMemcpy(test_queue(), CL_FALSE, first + 1, nodes, sizeof *nodes, 0, NULL, NULL));
	assert_cl(
		clEnqueueSVMMemcpy(test_queue(), CL_FALSE, second, nodes + 1, sizeof *nodes, 0, NULL, NULL));
	assert_cl(clSetKernelArgSVMPointer(kernel, 0, first + 1));
	assert_cl(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *), &second));
	run_kernel(kernel, 1, 1);
	assert_cl(clEnqueueSVMMemcpy(test_queue(), CL_FALSE, seen, first + 1, sizeof *seen, 0, NULL, NULL));
	assert_cl(clEnqueueSVMMemcpy(test_queue(), CL_TRUE, seen + 1, second, sizeof *seen, 0, NULL, NULL));
	assert_int_equal(10 * seen[0].value + seen[1].value, 24);
	assert_null(clSVMAlloc(test_context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, 8, 0));
	clSVMFree(test_context(), first);
	clSVMFree(test_context(), second);
	assert_cl(clReleaseKernel(kernel));
}

/* The simulator pins nothing, so only the pages at the ends are ever touched. */
TEST(any_kernel_reaches_the_far_ends_of_5_gib)
{
	const size_t size = (size_t)5 << 29, last = size - sizeof(cl_int);

	if (device_number(CL_DEVICE_MAX_MEM_ALLOC_SIZE) < size)
		skip_because("the machine has under 10 GiB");
	cl_mem buffers[] = { clCreateBuffer(test_context(), 0, size, NULL, NULL),
		             clCreateBuffer(test_context(), 0, size, NULL, NULL) };
	cl_kernel kernel = kernel_named("ends");
	for (cl_int i = 0; i < 2; i++) {
		assert_cl(clEnqueueFillBuffer(test_queue(), buffers[i], &(cl_int){ i + 1 }, sizeof i, last,
		                              sizeof i, 0, NULL, NULL));
		assert_cl(clEnqueueCopyBuffer(test_queue(), buffers[i], buffers[i], last, 0, sizeof i, 0,
		                              NULL, NULL));
		set_arg(kernel, i, buffers[i]);
	}
	set_arg(kernel, 2, (cl_ulong)(last / sizeof(cl_int)));
	run_kernel(kernel, 1, 1);
	for (cl_int i = 0, value; i < 2; i++) {
		assert_cl(clEnqueueReadBuffer(test_queue(), buffers[i], CL_TRUE, last, sizeof value, &value,
		                              0, NULL, NULL));
		assert_int_equal(value, i ? 21 : 12);
		assert_cl(clReleaseMemObject(buffers[i]));
	}
	assert_cl(clReleaseKernel(kernel));
}

TEST(host_memory_may_be_read_only)
{
	enum { PAGE = 4096 };
	cl_int *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), status;

	for (int i = 0; i < ITEMS; i++)
		page[i] = i * i;
	assert_int_equal(mprotect(page, PAGE, PROT_READ), 0);
	cl_mem in =
		clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, PAGE, page, &status);
	assert_cl(status);
	cl_kernel kernel = kernel_named("copy");
	set_arg(kernel, 1, in);
	assert_each(kernel, GROUP, i * i);
	assert_ptr_equal(
		clEnqueueMapBuffer(test_queue(), in, CL_TRUE, CL_MAP_READ, 8, 8, 0, NULL, NULL, NULL),
		page + 2);
	assert_cl(clEnqueueUnmapMemObject(test_queue(), in, page + 2, 0, NULL, NULL));
	assert_cl(clFinish(test_queue()));
	assert_cl(clReleaseMemObject(in));
	munmap(page, PAGE);
}

/* See samples/newer.cl. */
TEST(any_code_from_a_newer_compiler_runs)
{
	const char *model = getenv("CHRONOCL_SIM_DEVICE");
	char path[sizeof TEST_SOURCE_DIR + 32];
	cl_device_id device = test_device();
	struct blob binary;
	cl_int status;

	snprintf(path, sizeof path, TEST_SOURCE_DIR "/samples/newer-%s.bin", model ? model : "skl");
	if (!file_read_path(path, &binary))
		skip_because("there is no sample for this model");
	cl_program stored =
		clCreateProgramWithBinary(test_context(), 1, &device, &binary.size,
	                                  (const unsigned char *[]){ binary.data }, NULL, &status);
	free(binary.data);
	assert_cl(status);
	assert_cl(clBuildProgram(stored, 0, NULL, NULL, NULL, NULL));
	assert_each(clCreateKernel(stored, "data", NULL), GROUP, 101 + i % 4);
	assert_each(clCreateKernel(stored, "data", NULL), GROUP, 101 + i % 4 + i);
	cl_kernel calls = clCreateKernel(stored, "calls", NULL);
	set_arg(calls, 0, (cl_mem)NULL);
	assert_cl_status(clEnqueueNDRangeKernel(test_queue(), calls, 1, NULL, &(size_t){ ITEMS },
	                                        &(size_t){ GROUP }, 0, NULL, NULL),
	                 CL_INVALID_WORK_GROUP_SIZE);
	assert_each(calls, 8, 800 + i);
	assert_cl(clReleaseProgram(stored));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_pointer_in_constant_data_keeps_its_offset),
		cmocka_unit_test(any_program_variable_starts_as_declared_and_lasts),
		cmocka_unit_test(any_generic_pointer_leads_into_its_space),
		cmocka_unit_test(any_sub_group_size_can_be_required),
		cmocka_unit_test(any_sub_group_moves_blocks),
		cmocka_unit_test(any_range_may_end_in_smaller_groups_in_every_dimension),
		cmocka_unit_test(any_function_that_is_really_called_has_its_stack_and_barrier),
		cmocka_unit_test(any_kernel_follows_pointers_between_svm_allocations),
		cmocka_unit_test(any_kernel_reaches_the_far_ends_of_5_gib),
		cmocka_unit_test(host_memory_may_be_read_only),
		cmocka_unit_test(any_code_from_a_newer_compiler_runs),
	};
	int status = run_cl_tests(tests, argc, argv);

	clReleaseProgram(program);
	return status;
}
