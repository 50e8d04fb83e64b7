/* The exact counters that see cost, against counts worked out here, at every width and for every target. */
#include "counting.h"

#include <stdio.h>
#include <stdlib.h>

#define COSTS "integer-ops,weighted-ops,cache-lines,wasted-ops,image-load-bytes,image-store-bytes"

enum { ITEMS = 1000, WARP = 32, WORDS = 1 << 16, LINE_WORDS = 16 };

struct counts {
	cl_ulong integer_ops, weighted_ops, lines, wasted_ops;
};

static struct counts count_body(const char *body, size_t group_size)
{
	char source[1024];
	snprintf(source, sizeof source, "kernel void k(global float *p) { uint i = get_global_id(0); %s }",
	         body);
	cl_command_queue queue = make_queue(0);
	cl_mem buffer = make_buffer(WORDS * sizeof(cl_float), NULL);
	cl_kernel kernel = build_kernel(source, "k", NULL);
	set_arg(kernel, 0, buffer);
	assert_cl(choose_counters(queue, COSTS, false));
	cl_event event = enqueue_kernel(queue, kernel, ITEMS, group_size);
	struct counts counts = { counted(event, "integer-ops"), counted(event, "weighted-ops"),
		                 counted(event, "cache-lines"), counted(event, "wasted-ops") };
	assert_cl(clReleaseEvent(event) || clReleaseKernel(kernel) || clReleaseMemObject(buffer) ||
	          clReleaseCommandQueue(queue));
	return counts;
}

/* Nothing about how the kernel runs may show. */
static struct counts count_every_way(const char *body)
{
	static const struct {
		const char *width, *target;
		size_t group_size;
	} ways[] = { { "1", BASELINE_TARGET, 1 }, { "8", "", 40 }, { "64", BASELINE_TARGET, 250 } };
	struct counts first = count_body(body, 0);
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		setenv("CHRONOCL_CPU_WIDTH", ways[i].width, true);
		setenv("CHRONOCL_CPU_TARGET", ways[i].target, true);
		struct counts counts = count_body(body, ways[i].group_size);
		assert_memory_equal(&counts, &first, sizeof counts);
	}
	unsetenv("CHRONOCL_CPU_WIDTH");
	unsetenv("CHRONOCL_CPU_TARGET");
	return first;
}

#define assert_lines(condition, index)                                                                       \
	do {                                                                                                 \
		cl_ulong expected = 0;                                                                       \
		for (cl_uint start = 0; start < ITEMS; start += WARP) {                                      \
			bool seen[WORDS / LINE_WORDS] = { false };                                           \
			for (cl_uint i = start; i < start + WARP && i < ITEMS; i++)                          \
				if ((condition) && !seen[(index) / LINE_WORDS]) {                            \
					seen[(index) / LINE_WORDS] = true;                                   \
					expected++;                                                          \
				}                                                                            \
		}                                                                                            \
		assert_int_equal(count_every_way("if (" #condition ") p[" #index "] = 1;").lines, expected); \
	} while (0)

TEST(each_access_counts_the_lines_of_each_warp)
{
	assert_lines(true, i);
	assert_lines(true, i * 3 + 5);
	assert_lines(true, 2000 - i);
	assert_lines(true, i * 40);
	assert_lines(true, i / 100);
	assert_lines(true, i * 2654435761u >> 24);
	assert_lines(true, i * 2654435761u >> 16);
	assert_lines(i % 5 == 0, i);
	assert_lines(i % 64 > 50, 7);
}

TEST(operations_have_their_weights)
{
	static const struct {
		const char *value;
		cl_ulong integer_ops, weight;
	} cases[] = {
		{ "p[i] * 3 + 1", 0, 2 },
		{ "1 / p[i]", 0, 8 },
		{ "pow(p[i], p[i])", 0, 40 },
		{ "native_exp(p[i])", 0, 4 },
		{ "exp((double)p[i])", 0, 2 + 2 * 20 + 1 },
		{ "as_float(i / 8 ^ i % 7)", 3, 1 + 1 + 4 },
		{ "as_float(popcount(9 / (i | 1)))", 3, 1 + 20 + 1 },
	};
	for (size_t c = 0; c < ARRAY_SIZE(cases); c++) {
		char body[128];
		snprintf(body, sizeof body, "p[i] = %s;", cases[c].value);
		struct counts counts = count_body(body, 0);
		assert_int_equal(counts.integer_ops, cases[c].integer_ops * ITEMS);
		assert_int_equal(counts.weighted_ops, cases[c].weight * ITEMS);
		assert_int_equal(counts.wasted_ops, 0);
	}
}

TEST(items_waste_what_their_warp_does_without_them)
{
	assert_int_equal(count_every_way("if (i & 1) p[i] = 1 / p[i];").wasted_ops, ITEMS / 2 * 8);
	assert_int_equal(count_every_way("if (i & 32) p[i] = 1 / p[i];").wasted_ops, 0);
	/* A trip is a division, a step and a comparison. Each warp makes 3, and its items 1.5 on average. */
	struct counts counts = count_every_way("for (uint k = 0; k < (i & 3); k++) p[i] = 1 / p[i];");
	assert_int_equal(counts.wasted_ops, ITEMS * 3 / 2 * (8 + 1 + 2));
}

TEST(items_that_cannot_run_in_lockstep_have_no_figures_for_warps)
{
	struct counts counts = count_body("while (atomic_xchg((global int *)p + i, 1)) {}", 0);
	assert_int_equal(counts.lines, CL_COUNTER_NO_VALUE_CHRONOCL);
	assert_int_equal(counts.wasted_ops, CL_COUNTER_NO_VALUE_CHRONOCL);
	assert_in_range(counts.weighted_ops, ITEMS, 4 * ITEMS);
}

static cl_mem make_row(cl_channel_order order, cl_channel_type type)
{
	cl_image_desc row = { .image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = ITEMS };
	cl_mem image = clCreateImage(test_context(), 0, &(cl_image_format){ order, type }, &row, NULL, NULL);
	assert_non_null(image);
	return image;
}

TEST(images_count_their_pixels)
{
	cl_kernel kernel =
		build_kernel("kernel void k(read_only image1d_t in, write_only image1d_t out) {"
	                     "int i = get_global_id(0); write_imagef(out, i, read_imagef(in, i)); }",
	                     "k", NULL);
	cl_mem in = make_row(CL_RGBA, CL_FLOAT), out = make_row(CL_R, CL_UNORM_INT16);
	cl_command_queue queue = make_queue(0);
	set_arg(kernel, 0, in);
	set_arg(kernel, 1, out);
	assert_cl(choose_counters(queue, COSTS, false));
	cl_event event = enqueue_kernel(queue, kernel, ITEMS, 0);
	assert_int_equal(counted(event, "image-load-bytes"), 16 * ITEMS);
	assert_int_equal(counted(event, "image-store-bytes"), 2 * ITEMS);
	assert_int_equal(counted(event, "cache-lines"), divide_up(16 * ITEMS, 64) + divide_up(2 * ITEMS, 64));
	assert_cl(clReleaseEvent(event) || clReleaseKernel(kernel) || clReleaseMemObject(in) ||
	          clReleaseMemObject(out) || clReleaseCommandQueue(queue));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_access_counts_the_lines_of_each_warp),
		cmocka_unit_test(operations_have_their_weights),
		cmocka_unit_test(items_waste_what_their_warp_does_without_them),
		cmocka_unit_test(items_that_cannot_run_in_lockstep_have_no_figures_for_warps),
		cmocka_unit_test(images_count_their_pixels),
	};
	return run_cl_tests(tests, argc, argv);
}
