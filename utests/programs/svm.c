#include "support/support.h"

struct node {
	struct node *next;
	cl_int value;
};

static const cl_svm_mem_flags fine = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;

TEST(a_kernel_follows_pointers_through_every_kind_of_memory)
{
	cl_kernel kernel = build_kernel("struct node { global struct node *next; int value; };"
	                                "kernel void k(global struct node *node)"
	                                "{ for (; node; node = node->next) node->value *= 2; }",
	                                "k", "-cl-std=CL3.0");
	struct node *coarse = clSVMAlloc(test_context(), 0, 2 * sizeof *coarse, 0);
	struct node *shared = clSVMAlloc(test_context(), fine, sizeof *shared, 0), on_stack = { NULL, 3 };
	assert_true(coarse && shared);
	*shared = (struct node){ &on_stack, 2 };
	struct node first = { shared, 1 };
	assert_cl(clEnqueueSVMMemcpy(test_queue(), CL_TRUE, coarse + 1, &first, sizeof first, 0, NULL, NULL));
	assert_cl(clSetKernelArgSVMPointer(kernel, 0, coarse + 1));
	assert_cl(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *), &shared));
	run_kernel(kernel, 1, 1);
	assert_cl(clEnqueueSVMMap(test_queue(), CL_TRUE, CL_MAP_READ, coarse, 2 * sizeof *coarse, 0, NULL,
	                          NULL));
	assert_int_equal(coarse[1].value * 100 + shared->value * 10 + on_stack.value, 246);
	assert_cl(clEnqueueSVMUnmap(test_queue(), coarse, 0, NULL, NULL));
	assert_cl(clEnqueueSVMFree(test_queue(), 2, (void *[]){ coarse, shared }, NULL, NULL, 0, NULL, NULL));
	assert_cl(clReleaseKernel(kernel));
}

TEST(a_pointer_argument_may_be_indexed_backwards)
{
	enum { ITEMS = 64 };
	cl_kernel kernel = build_kernel(
		"kernel void k(global int *at, int step) { int i = get_global_id(0); at[i * step] += i; }",
		"k", NULL);
	cl_int *block = clSVMAlloc(test_context(), fine, ITEMS * sizeof *block, 0);
	assert_cl(clEnqueueSVMMemFill(test_queue(), block, "", 1, ITEMS * sizeof *block, 0, NULL, NULL));
	for (cl_int step = -1; step <= 1; step += 2) {
		assert_cl(clSetKernelArgSVMPointer(kernel, 0, step > 0 ? block : block + ITEMS - 1));
		set_arg(kernel, 1, step);
		run_kernel(kernel, ITEMS, 0);
	}
	for (int i = 0; i < ITEMS; i++)
		assert_int_equal(block[i], ITEMS - 1);
	clSVMFree(test_context(), block);
	assert_cl(clReleaseKernel(kernel));
}

TEST(allocations_are_aligned_or_refused)
{
	for (cl_uint alignment = 1; alignment <= 1 << 16; alignment *= 16) {
		void *block = clSVMAlloc(test_context(), 0, 3, alignment);
		assert_true(block && (uintptr_t)block % alignment == 0);
		clSVMFree(test_context(), block);
	}
	assert_null(clSVMAlloc(test_context(), 0, 0, 0));
	assert_null(clSVMAlloc(test_context(), 0, SIZE_MAX, 0));
	assert_null(clSVMAlloc(test_context(), 0, 8, 3));
	assert_null(clSVMAlloc(test_context(), CL_MEM_SVM_ATOMICS, 8, 0));
	assert_null(clSVMAlloc(test_context(), CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, 0));
}

TEST(commands_stay_inside_their_allocation)
{
	cl_command_queue queue = test_queue();
	char *block = clSVMAlloc(test_context(), fine, 8, 0);
	clSVMFree(test_context(), block + 1);
	assert_cl(clEnqueueSVMMemFill(queue, block, "ab", 2, 8, 0, NULL, NULL));
	assert_cl_status(clEnqueueSVMMemFill(queue, block + 2, "xy", 2, 8, 0, NULL, NULL), CL_INVALID_VALUE);
	assert_cl_status(clEnqueueSVMMemFill(queue, block + 1, "xy", 2, 2, 0, NULL, NULL), CL_INVALID_VALUE);
	assert_cl_status(clEnqueueSVMMemcpy(queue, CL_TRUE, block, block + 3, 4, 0, NULL, NULL),
	                 CL_MEM_COPY_OVERLAP);
	assert_cl(clEnqueueSVMMemcpy(queue, CL_TRUE, block, block + 3, 3, 0, NULL, NULL));
	assert_memory_equal(block, "babbabab", 8);
	clSVMFree(test_context(), block);
}

static void free_and_count(cl_command_queue queue, cl_uint count, void *pointers[], void *freed)
{
	(void)queue;
	for (cl_uint i = 0; i < count; i++)
		clSVMFree(test_context(), pointers[i]);
	*(cl_uint *)freed += count;
}

TEST(a_buffer_can_lie_in_an_allocation_that_a_callback_frees)
{
	char *block = clSVMAlloc(test_context(), 0, 256, 0);
	cl_mem buffer = clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR, 128, block + 128, NULL);
	cl_bool uses_svm = CL_FALSE;
	assert_cl(clGetMemObjectInfo(buffer, CL_MEM_USES_SVM_POINTER, sizeof uses_svm, &uses_svm, NULL));
	assert_true(uses_svm);
	assert_cl(clReleaseMemObject(buffer));
	cl_uint freed = 0;
	assert_cl(clEnqueueSVMFree(test_queue(), 1, (void *[]){ block }, free_and_count, &freed, 0, NULL,
	                           NULL));
	assert_cl(clFinish(test_queue()));
	assert_int_equal(freed, 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_kernel_follows_pointers_through_every_kind_of_memory),
		cmocka_unit_test(a_pointer_argument_may_be_indexed_backwards),
		cmocka_unit_test(allocations_are_aligned_or_refused),
		cmocka_unit_test(commands_stay_inside_their_allocation),
		cmocka_unit_test(a_buffer_can_lie_in_an_allocation_that_a_callback_frees),
	};
	return run_cl_tests(tests, argc, argv);
}
