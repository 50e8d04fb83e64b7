/* The exact counters against counts worked out here, at every vector width. */
#include "counting.h"

#include <stdlib.h>

#define ALL_EXACT                                                                                \
	"work-items,work-groups,barriers,global-load-bytes,global-store-bytes,local-load-bytes," \
	"local-store-bytes,atomics,flops,simd-active-lanes,simd-issued-lanes"

enum { BUFFER_ITEMS = 1 << 17 };

static const char source[] =
	"kernel void triad(global float *out, global const float *a, global const float *b) {\n"
	"    size_t i = get_global_id(0);\n"
	"    out[i] = a[i] + 3.0f * b[i];\n"
	"}\n"
	"kernel void ragged(global float *out, global const float *a, global const float *b) {\n"
	"    int i = get_global_id(0);\n"
	"    float sum = 0;\n"
	"    for (int k = 0; k < i % 7; k++)\n"
	"        sum = fma(sum, a[k], b[i]);\n"
	"    if (i % 3 == 0)\n"
	"        out[i] = sum;\n"
	"}\n"
	"kernel void tree(global int *out, global const int *a, global const int *b) {\n"
	"    local int sums[64];\n"
	"    int id = get_local_id(0);\n"
	"    sums[id] = a[get_global_id(0)];\n"
	"    for (int stride = 32; stride; stride /= 2) {\n"
	"        barrier(CLK_LOCAL_MEM_FENCE);\n"
	"        if (id < stride)\n"
	"            sums[id] += sums[id + stride];\n"
	"    }\n"
	"    if (id == 0)\n"
	"        out[get_group_id(0)] = sums[0];\n"
	"}\n"
	"kernel void vectors(global double2 *out, global const float4 *a, global int *b) {\n"
	"    size_t i = get_global_id(0);\n"
	"    float4 squares = a[i] * a[i + 1];\n"
	"    out[i] = convert_double2(squares.lo) - convert_double2(squares.hi);\n"
	"    if (i & 1)\n"
	"        atomic_inc(b);\n"
	"}\n";

struct expected {
	cl_ulong barriers, global_loads, global_stores, local_loads, local_stores, atomics, flops;
};

struct rig {
	cl_command_queue queue;
	cl_program program;
	cl_mem buffers[3];
};

static struct rig make_rig(const char *width)
{
	setenv("CHRONOCL_CPU_WIDTH", width, true);
	struct rig rig = { .queue = make_queue(0), .program = build_program(source, NULL) };
	for (size_t i = 0; i < ARRAY_SIZE(rig.buffers); i++)
		rig.buffers[i] = make_buffer(BUFFER_ITEMS * sizeof(cl_float), NULL);
	assert_cl(choose_counters(rig.queue, ALL_EXACT, false));
	return rig;
}

static void release_rig(struct rig *rig)
{
	for (size_t i = 0; i < ARRAY_SIZE(rig->buffers); i++)
		assert_cl(clReleaseMemObject(rig->buffers[i]));
	assert_cl(clReleaseProgram(rig->program));
	assert_cl(clReleaseCommandQueue(rig->queue));
}

static cl_event launch(const struct rig *rig, const char *name, size_t items, size_t group_size)
{
	cl_int status;
	cl_kernel kernel = clCreateKernel(rig->program, name, &status);
	assert_cl(status);
	for (cl_uint i = 0; i < ARRAY_SIZE(rig->buffers); i++)
		set_arg(kernel, i, rig->buffers[i]);
	cl_event event = enqueue_kernel(rig->queue, kernel, items, group_size);
	assert_cl(clReleaseKernel(kernel));
	return event;
}

static void check(const struct rig *rig, const char *name, size_t items, size_t group_size,
                  struct expected expected)
{
	cl_event event = launch(rig, name, items, group_size);
	assert_int_equal(counted(event, "work-items"), items);
	if (group_size)
		assert_int_equal(counted(event, "work-groups"), items / group_size);
	assert_int_equal(counted(event, "barriers"), expected.barriers);
	assert_int_equal(counted(event, "global-load-bytes"), expected.global_loads);
	assert_int_equal(counted(event, "global-store-bytes"), expected.global_stores);
	assert_int_equal(counted(event, "local-load-bytes"), expected.local_loads);
	assert_int_equal(counted(event, "local-store-bytes"), expected.local_stores);
	assert_int_equal(counted(event, "atomics"), expected.atomics);
	assert_int_equal(counted(event, "flops"), expected.flops);
	assert_in_range(counted(event, "simd-active-lanes"), items, counted(event, "simd-issued-lanes"));
	assert_cl(clReleaseEvent(event));
}

static void check_triad(const struct rig *rig)
{
	const size_t n = 100003;
	check(rig, "triad", n, 0,
	      (struct expected){ .global_loads = 8 * n, .global_stores = 4 * n, .flops = 2 * n });
}

/* b[i] does not change in the loop, and counts each time all the same. */
static void check_ragged(const struct rig *rig)
{
	const size_t items = 50 * 37;
	struct expected expected = { 0 };
	for (size_t i = 0; i < items; i++) {
		expected.global_loads += 8 * (i % 7);
		expected.flops += 2 * (i % 7);
		expected.global_stores += i % 3 ? 0 : 4;
	}
	check(rig, "ragged", items, 37, expected);
}

static void check_tree(const struct rig *rig)
{
	const size_t groups = 21, items = 64 * groups, additions = 63 * groups;
	check(rig, "tree", items, 64,
	      (struct expected){ .barriers = 6 * items,
	                         .global_loads = 4 * items,
	                         .global_stores = 4 * groups,
	                         .local_loads = 8 * additions + 4 * groups,
	                         .local_stores = 4 * items + 4 * additions });
}

static void check_vectors(const struct rig *rig)
{
	const size_t n = 1000;
	check(rig, "vectors", n, 20,
	      (struct expected){
		      .global_loads = 32 * n, .global_stores = 16 * n, .atomics = n / 2, .flops = 6 * n });
}

static void counts_follow_the_source(void **width)
{
	struct rig rig = make_rig(*width);
	check_triad(&rig);
	check_ragged(&rig);
	check_tree(&rig);
	check_vectors(&rig);
	release_rig(&rig);
}

static double lane_use(const char *width, const char *name)
{
	struct rig rig = make_rig(width);
	cl_event event = launch(&rig, name, 64 * 21, 64);
	double use =
		(double)counted(event, "simd-active-lanes") / (double)counted(event, "simd-issued-lanes");
	assert_cl(clReleaseEvent(event));
	release_rig(&rig);
	return use;
}

TEST(only_divergence_leaves_lanes_idle)
{
	assert_true(lane_use("1", "ragged") == 1);
	assert_true(lane_use("8", "triad") == 1);
	double use = lane_use("8", "ragged");
	assert_true(use > 0.3 && use < 0.9);
}

TEST(queues_that_are_busy_together_keep_their_counts_apart)
{
	struct rig rigs[] = { make_rig("0"), make_rig("0") };
	cl_event events[40];
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = launch(&rigs[i % 2], "triad", 3200 * (i + 1), 64);
	for (size_t i = ARRAY_SIZE(events); i--;) {
		assert_int_equal(counted(events[i], "flops"), 6400 * (i + 1));
		assert_cl(clReleaseEvent(events[i]));
	}
	release_rig(&rigs[0]);
	release_rig(&rigs[1]);
}

#define AT_WIDTH(width) \
	{ "counts_follow_the_source at width " width, counts_follow_the_source, .initial_state = (width) }

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		AT_WIDTH("0"), /* The compiler's own choice. */
		AT_WIDTH("1"),
		AT_WIDTH("2"),
		AT_WIDTH("4"),
		AT_WIDTH("8"),
		AT_WIDTH("16"),
		AT_WIDTH("32"),
		AT_WIDTH("64"),
		cmocka_unit_test(only_divergence_leaves_lanes_idle),
		cmocka_unit_test(queues_that_are_busy_together_keep_their_counts_apart),
	};
	return run_cl_tests(tests, argc, argv);
}
