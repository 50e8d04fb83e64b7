/* A program that varies its sizes waits for few compiles, and is right whichever variant runs. */
#include "programs/host.h"
#include "util/file.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WAITS = 4, MOST_ITEMS = 1 << 14 };

struct range {
	size_t global[2], local[2];
};

struct sample {
	const char *source;
	cl_uint (*expected)(const struct range *range, size_t x, size_t y);
};

#define KERNEL                                                                                    \
	"kernel void k(global uint *out, global uint *other) { size_t x = get_global_id(0), y = " \
	"get_global_id(1);"

static cl_uint position(const struct range *range, size_t x, size_t y)
{
	(void)range;
	return x * 1000 + y;
}

static cl_uint first_of_group(const struct range *range, size_t x, size_t y)
{
	return position(range, x - x % range->local[0], y - y % range->local[1]);
}

static cl_uint sub_group_size(const struct range *range, size_t x, size_t y)
{
	size_t id = y % range->local[1] * range->local[0] + x % range->local[0];
	return min_u64(range->local[0] * range->local[1] - id / 32 * 32, 32);
}

/* Each stores at x * height + y, which makes the runtime swap the dimensions where it can. */
static const struct sample samples[] = {
	{ KERNEL "out[x * get_global_size(1) + y] = x * 1000 + y; }", position },
	{ KERNEL "local uint first; if (!get_local_linear_id()) first = x * 1000 + y;"
	         "barrier(CLK_LOCAL_MEM_FENCE); out[x * get_global_size(1) + y] = first; }",
	  first_of_group },
	{ KERNEL "out[x * get_global_size(1) + y] = sub_group_reduce_add(1); }", sub_group_size },
};

static void check_launch(cl_kernel kernel, const struct sample *sample, const struct range *range,
                         size_t bytes, bool twice)
{
	static cl_uint out[MOST_ITEMS];
	cl_mem buffer = clCreateBuffer(test_context(), 0, bytes, NULL, NULL);
	set_arg(kernel, 0, buffer);
	set_arg(kernel, 1, twice ? buffer : NULL);
	assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, 2, NULL, range->global, range->local, 0, NULL,
	                                 NULL));
	read_buffer(buffer, sizeof out, out);
	for (size_t x = 0; x < range->global[0]; x++)
		for (size_t y = 0; y < range->global[1]; y++)
			assert_int_equal(out[x * range->global[1] + y], sample->expected(range, x, y));
	assert_cl(clReleaseMemObject(buffer));
}

static void vary_sizes(const struct sample *sample, long waits)
{
	struct rng rng = { 1 };
	cl_kernel kernel = build_kernel(sample->source, "k", "-cl-std=CL3.0");
	compiler_runs();
	for (int launch = 0; launch < 100; launch++) {
		struct range range = { .local = { 1 + rng_below(&rng, 40), 1 << rng_below(&rng, 5) } };
		for (int d = 0; d < 2; d++)
			range.global[d] = range.local[d] * (1 + rng_below(&rng, 4));
		check_launch(kernel, sample, &range, MOST_ITEMS * sizeof(cl_uint) << rng_below(&rng, 8),
		             rng_below(&rng, 2));
	}
	assert_int_equal(compiler_runs(), waits);
	assert_cl(clReleaseKernel(kernel));
}

TEST(sizes_cost_four_compiles_at_most_and_none_in_the_next_run)
{
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		IN_CHILD(vary_sizes(&samples[i], MOST_WAITS));
		IN_CHILD(vary_sizes(&samples[i], 0));
	}
}

static size_t log_size(cl_kernel kernel)
{
	cl_program program;
	size_t size;
	assert_cl(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL));
	assert_cl(clGetProgramBuildInfo(program, test_device(), CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
	return size;
}

/* The last compiler is held back until many more launches have run, and its log shows when it is loaded. */
static void settle_on_one_size(void)
{
	alarm(60);
	const size_t bytes = MOST_ITEMS * sizeof(cl_uint);
	cl_kernel kernel = build_kernel(samples[1].source, "k", "-cl-std=CL3.0");
	for (size_t width = 4; width <= 32; width *= 2)
		check_launch(kernel, &samples[1], &(struct range){ { 128, 1 }, { width, 1 } }, bytes, false);
	put_compiler("until [ -e go ]; do sleep 0.01; done; echo compiled >&2\n" REAL_COMPILER);
	compiler_runs();
	const struct range last = { { 128, 1 }, { 64, 1 } };
	size_t before = log_size(kernel);
	for (int launch = 0; launch < 300; launch++)
		check_launch(kernel, &samples[1], &last, bytes, false);
	put_file("go", "");
	while (log_size(kernel) == before)
		check_launch(kernel, &samples[1], &last, bytes, false);
	assert_int_equal(compiler_runs(), 1);
	assert_cl(clReleaseKernel(kernel));
}

TEST(a_much_used_size_gets_its_own_code_without_a_wait)
{
	IN_CHILD(settle_on_one_size());
}

static void trace_six_sizes(const char *awaits)
{
	setenv("CHRONOCL_TRACE", "trace.json", true);
	setenv("CHRONOCL_CPU_AWAIT_VARIANTS", awaits, true);
	cl_kernel kernel = build_kernel(samples[1].source, "k", "-cl-std=CL3.0");
	for (size_t width = 64; width <= 384; width += 64)
		check_launch(kernel, &samples[1], &(struct range){ { width, 1 }, { width, 1 } },
		             MOST_ITEMS * sizeof(cl_uint), false);
	assert_cl(clReleaseKernel(kernel));
}

/* How many launches ran other code than the one before them. */
static int count_changes(const char *awaits)
{
	static const char key[] = "\"variant\":\"";
	IN_CHILD(trace_six_sizes(awaits));
	struct blob trace;
	assert_true(file_read_path("trace.json", &trace));
	int launches = 0, changes = 0;
	for (const char *at = trace.data, *last = NULL; (at = strstr(at, key)); last = at, launches++) {
		at += strlen(key);
		changes += last && strncmp(at, last, strcspn(at, "\"") + 1) != 0;
	}
	assert_int_equal(launches, 6);
	free(trace.data);
	assert_int_equal(unlink("trace.json"), 0);
	return changes;
}

TEST(a_trace_shows_stand_ins_and_a_variable_does_without_them)
{
	assert_int_equal(count_changes("0"), 1);
	assert_int_equal(count_changes("1"), 5);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(sizes_cost_four_compiles_at_most_and_none_in_the_next_run),
		IN_FOLDER(a_much_used_size_gets_its_own_code_without_a_wait),
		IN_FOLDER(a_trace_shows_stand_ins_and_a_variable_does_without_them),
	};
	return run_cl_tests(tests, argc, argv);
}
