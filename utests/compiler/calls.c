/* Functions that are really called, in lanes and under a mask. */
#include "body.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALLED "__attribute__((noinline)) "

/* In lanes, one item at a time, and in the reference mode. */
#define assert_calls(functions, body, expected)                                     \
	do {                                                                        \
		force_lanes(true);                                                  \
		assert_each_with(functions, body, "", 64, expected);                \
		force_lanes(false);                                                 \
		assert_each_with(functions, body, "", 2, expected);                 \
		assert_each_with(functions, body, "-cl-opt-disable", 64, expected); \
	} while (0)

TEST(idle_lanes_do_nothing_in_a_called_function)
{
	assert_calls(CALLED "void set(global int *p, long at, int x) { p[at] = 100 / x; }",
	             "if (i % 3) set(out, i % 3 ? i : 1L << 40, i % 3);", i % 3 ? 100 / (i % 3) : 0);
	assert_calls(CALLED "int steps(uint n) { int k = 0; for (; n > 1; n /= 2) k++; return k; }" CALLED
	                    "bool is_odd(int n) { return steps(n) & 1; }",
	             "for (int k = 0; k < i % 4; k++) if (is_odd(2 << k)) out[i] += 5;", (i % 4 + 1) / 2 * 5);
}

TEST(a_parameter_may_differ_in_shape_from_call_to_call)
{
	assert_calls(CALLED "int twice(int x, bool negate) { return negate ? -2 * x : 2 * x; }",
	             "out[i] = twice(3, false) + twice(i, i & 1) + twice(-i * i, true);",
	             6 + (i & 1 ? -2 * i : 2 * i) + 2 * i * i);
}

TEST(a_called_function_has_its_own_variables_and_the_items_ids)
{
	assert_calls("typedef struct { int a[5]; float4 v; } S;" CALLED
	             "S changed(S s, int at) { s.a[at] += get_global_id(0); s.v += 1; return s; }",
	             "S s = { { 1, 2, 3, 4, 5 }, 2 }, t = changed(s, i % 5); out[i] = t.a[i % 5] * s.a[i % "
	             "5] + t.v.z;",
	             (i % 5 + 1 + i) * (i % 5 + 1) + 3);
	assert_calls("global int bias = 7;" CALLED "void add(int *p) { *p += bias + (to_local(p) != NULL); }",
	             "local int t[64]; int own = 1, l = get_local_id(0); t[l] = 2;"
	             "add(&own); add(t + l); add(out + i); out[i] += own * t[l];",
	             7 + 8 * 10);
}

TEST(a_function_with_a_barrier_may_be_noinline)
{
	assert_calls(CALLED "void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }" CALLED
	                    "int swap(local int *t, int x) { t[get_local_id(0)] = x; wait(); return "
	                    "t[get_local_id(0) ^ 1]; }",
	             "local int t[64]; out[i] = swap(t, i);", i ^ 1);
}

static char *call_tree(const char *leaf)
{
	char *text;
	size_t size;
	FILE *source = open_memstream(&text, &size);
	assert_non_null(source);
	fprintf(source, "uint f0(uint x, uint depth) { %s return x * 3 + 1; }", leaf);
	for (int f = 1; f <= 40; f++)
		fprintf(source,
		        "uint f%d(uint x, uint depth) { x = f%d(x, depth); return depth < %d ? x : f%d(x, "
		        "depth); }",
		        f, f - 1, f, f - 1);
	assert_false(fclose(source));
	return text;
}

/* Inlined in full it would have 2^40 leaves. A barrier leaves no choice, so that kernel is refused. */
TEST(a_tree_of_calls_is_not_multiplied_out)
{
	char *tree = call_tree("");
	assert_each_with(tree, "out[i] = f40(i, i % 2);", "", 64, i % 2 ? 9 * i + 4 : 3 * i + 1);
	free(tree);

	tree = call_tree("barrier(CLK_LOCAL_MEM_FENCE);");
	const char *parts[] = { tree, "kernel void k(global uint *p) { *p = f40(*p, 0); }" };
	cl_program program = clCreateProgramWithSource(test_context(), 2, parts, NULL, NULL);
	assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	cl_kernel kernel = clCreateKernel(program, "k", NULL);
	assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
	assert_cl_status(clEnqueueTask(test_queue(), kernel, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
	char log[1024];
	assert_cl(clGetProgramBuildInfo(program, test_device(), CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
	assert_non_null(strstr(log, "reach a barrier are always inlined"));
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseProgram(program));
	free(tree);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(idle_lanes_do_nothing_in_a_called_function),
		cmocka_unit_test(a_parameter_may_differ_in_shape_from_call_to_call),
		cmocka_unit_test(a_called_function_has_its_own_variables_and_the_items_ids),
		cmocka_unit_test(a_function_with_a_barrier_may_be_noinline),
		cmocka_unit_test(a_tree_of_calls_is_not_multiplied_out),
	};
	return run_cl_tests(tests, argc, argv);
}
