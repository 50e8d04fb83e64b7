/*
 * Random kernels must give the same result in SIMD lanes as one work-item at a time, on every instruction
 * set that this machine can run. SEEDS="FIRST COUNT" in the environment runs other seeds.
 */
#include "random_kernel.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct trial {
	char *source;
	size_t global[2], local[2], offset[2];
	cl_uint n;
};

enum { RESULT_WORDS = RANDOM_MAX_ITEMS * RANDOM_OUTPUTS + RANDOM_SUMS };

static struct trial make_trial(struct rng *rng)
{
	static const size_t shapes[][2] = { { 64, 1 },  { 32, 1 }, { 16, 4 }, { 8, 8 }, { 7, 1 },
		                            { 13, 3 },  { 50, 2 }, { 4, 4 },  { 1, 2 }, { 96, 2 },
		                            { 200, 1 }, { 33, 4 }, { 8, 16 }, { 3, 20 } };
	struct trial trial = { .source = random_kernel(rng, rng_below(rng, 3)), .n = 1 + rng_below(rng, 25) };
	assert_non_null(trial.source);
	memcpy(trial.local, shapes[rng_below(rng, ARRAY_SIZE(shapes))], sizeof trial.local);
	trial.global[1] = trial.local[1] * (1 + rng_below(rng, 2));
	size_t most_groups = RANDOM_MAX_ITEMS / trial.global[1] / trial.local[0];
	trial.global[0] = trial.local[0] * (1 + rng_below(rng, most_groups));
	if (!rng_below(rng, 4))
		trial.global[0] -= rng_below(rng, trial.local[0]);
	static const size_t offsets[] = { 0, 0, 0, 0, 0, 3, 0x7fffffc0, 0xffffffe1 };
	trial.offset[0] = offsets[rng_below(rng, ARRAY_SIZE(offsets))];
	return trial;
}

static void run_trial(const struct trial *trial, cl_mem in, const char *width, cl_uint *result)
{
	setenv("CHRONOCL_CPU_WIDTH", width, true);
	cl_kernel kernel = build_kernel(trial->source, "k", "-cl-std=CL3.0 -w");
	size_t out_bytes = (RESULT_WORDS - RANDOM_SUMS) * sizeof(cl_uint);
	cl_mem out = make_buffer(out_bytes, NULL), sums = make_buffer(RANDOM_SUMS * sizeof(cl_uint), NULL);
	set_arg(kernel, 0, out);
	set_arg(kernel, 1, in);
	set_arg(kernel, 2, sums);
	set_arg(kernel, 3, trial->n);
	assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, 2, trial->offset, trial->global, trial->local,
	                                 0, NULL, NULL));
	read_buffer(sums, RANDOM_SUMS * sizeof(cl_uint), result);
	read_buffer(out, out_bytes, result + RANDOM_SUMS);
	assert_cl(clReleaseMemObject(out));
	assert_cl(clReleaseMemObject(sums));
	assert_cl(clReleaseKernel(kernel));
}

static void check_seeds(const char *target, unsigned first, unsigned count)
{
	static const char *const widths[] = { "0", "0", "0", "4", "8", "16", "32" };
	static cl_uint input[RANDOM_INPUTS], expected[RESULT_WORDS], actual[RESULT_WORDS];
	rng_fill(&(struct rng){ 1 }, input, sizeof input);
	cl_mem in = make_buffer(sizeof input, input);
	char *seeds = getenv("SEEDS");
	if (seeds) {
		first = strtoul(seeds, &seeds, 10);
		count = strtoul(seeds, NULL, 10);
	}
	setenv("CHRONOCL_CPU_TARGET", target, true);
	for (unsigned seed = first; seed < first + count; seed++) {
		struct rng rng = { seed };
		struct trial trial = make_trial(&rng);
		const char *width = widths[rng_below(&rng, ARRAY_SIZE(widths))];
		if (seeds)
			fprintf(stderr, "seed %u: %zux%zu from %zu in groups of %zux%zu, n = %u\n%s", seed,
			        trial.global[0], trial.global[1], trial.offset[0], trial.local[0],
			        trial.local[1], trial.n, count == 1 ? trial.source : "");
		run_trial(&trial, in, "1", expected);
		run_trial(&trial, in, width, actual);
		for (size_t i = 0; i < RESULT_WORDS; i++)
			if (actual[i] != expected[i])
				fail_msg("seed %u, width %s, %zux%zu in groups of %zux%zu: word %zu is %#x, "
				         "not %#x",
				         seed, width, trial.global[0], trial.global[1], trial.local[0],
				         trial.local[1], i, actual[i], expected[i]);
		free(trial.source);
	}
	assert_cl(clReleaseMemObject(in));
}

TEST(matches_width_1_on_this_processor)
{
	check_seeds("", 0, 48);
}

TEST(matches_width_1_with_sse42)
{
	if (!__builtin_cpu_supports("sse4.2"))
		skip_because("this processor has no SSE4.2");
	check_seeds("sse4.2", 1000, 12);
}

TEST(matches_width_1_with_avx2)
{
	if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
		skip_because("this processor has no AVX2");
	check_seeds("avx2", 2000, 12);
}

TEST(matches_width_1_with_avx512)
{
	if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw") ||
	    !__builtin_cpu_supports("avx512dq"))
		skip_because("this processor has no AVX-512");
	check_seeds("avx512", 3000, 12);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(matches_width_1_on_this_processor),
		cmocka_unit_test(matches_width_1_with_sse42),
		cmocka_unit_test(matches_width_1_with_avx2),
		cmocka_unit_test(matches_width_1_with_avx512),
	};
	return run_cl_tests(tests, argc, argv);
}
