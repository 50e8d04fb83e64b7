/* Lanes divide integers in floating point. The results must be those of the host's divider. */
#include "support/support.h"

#include <stdio.h>

enum { ITEMS = 1024, DIVISORS = 96 };

struct type {
	const char *name;
	unsigned bits;
	bool is_signed;
};

static uint64_t cut_to(struct type type, uint64_t value)
{
	unsigned spare = 64 - type.bits;
	return type.is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) : value << spare >> spare;
}

/* Of any length and sign, and often beside a power of two. */
static uint64_t random_number(struct rng *rng, unsigned most_bits)
{
	uint64_t limit = UINT64_MAX >> (63 - rng_below(rng, most_bits));
	return rng_below(rng, 3) ? rng_next(rng) & limit : limit - rng_below(rng, 3);
}

/* Quotients that are whole, or nearly so, are the ones that rounding can spoil. */
static uint64_t dividend_for(struct rng *rng, struct type type, uint64_t divisor, unsigned most_bits)
{
	uint64_t value = rng_below(rng, 2) ? random_number(rng, most_bits) : UINT64_MAX >> (64 - most_bits);
	if (rng_below(rng, 4) && value >= divisor)
		value -= value % divisor + rng_below(rng, 2);
	return cut_to(type, value);
}

static void expect_division(struct type type, uint64_t a, uint64_t b, const uint64_t seen[2])
{
	uint64_t quotient = !type.is_signed   ? a / b
	                    : b == UINT64_MAX ? -a
	                                      : (uint64_t)((int64_t)a / (int64_t)b);
	if (seen[0] != cut_to(type, quotient) || seen[1] != cut_to(type, a - quotient * b))
		fail_msg("as %s, %#lx / %#lx gave %#lx, remainder %#lx", type.name, a, b, seen[0], seen[1]);
}

static void check_type(struct type type)
{
	char options[32];
	snprintf(options, sizeof options, "-DT=%s", type.name);
	cl_kernel kernel = build_kernel(
		"kernel void k(global long4 *out, global const long *in, long shared) {"
		"size_t i = get_global_id(0); T a = in[i], b = shared, own = in[get_global_size(0) + i];"
		"out[i] = (long4)((T)(a / b), (T)(a % b), (T)(a / own), (T)(a % own)); }",
		"k", options);
	static uint64_t in[2][ITEMS], out[ITEMS][4];
	struct rng rng = { type.bits + type.is_signed };
	for (unsigned round = 0; round < DIVISORS; round++) {
		/* Long numbers take one path if all of a chunk's are short enough, and another if not. */
		unsigned most_bits = type.bits < 64 || round % 4 == 0 ? type.bits : 49 + round % 4;
		uint64_t shared =
			cut_to(type, round < 8 ? (uint64_t)round - 4 : random_number(&rng, most_bits));
		shared += !shared;
		for (int i = 0; i < ITEMS; i++) {
			in[1][i] = cut_to(type, random_number(&rng, most_bits));
			in[1][i] += !in[1][i];
			in[0][i] = dividend_for(&rng, type, i % 2 ? shared : in[1][i], most_bits);
		}
		cl_mem input = make_buffer(sizeof in, in), output = make_buffer(sizeof out, NULL);
		set_arg(kernel, 0, output);
		set_arg(kernel, 1, input);
		set_arg(kernel, 2, shared);
		run_kernel(kernel, ITEMS, 0);
		read_buffer(output, sizeof out, out);
		for (int i = 0; i < ITEMS; i++) {
			expect_division(type, in[0][i], shared, out[i]);
			expect_division(type, in[0][i], in[1][i], out[i] + 2);
		}
		assert_cl(clReleaseMemObject(input));
		assert_cl(clReleaseMemObject(output));
	}
	assert_cl(clReleaseKernel(kernel));
}

TEST(quotients_and_remainders_are_exact)
{
	static const struct type types[] = {
		{ "short", 16, true }, { "ushort", 16, false }, { "int", 32, true },
		{ "uint", 32, false }, { "long", 64, true },    { "ulong", 64, false },
	};
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		check_type(types[i]);
}

/* Every dividend that takes the short way, for divisors at both ends and beside powers of two. */
TEST(small_numbers_divide_by_constants)
{
	enum { DIVIDENDS = 1 << 15 };
	static const unsigned divisors[] = { 3, 7, 21, 127, 129, 641, 16383, 16385, 32767 };
	static cl_uint out[DIVIDENDS][2];
	for (size_t d = 0; d < ARRAY_SIZE(divisors); d++) {
		char options[32];
		snprintf(options, sizeof options, "-DD=%u", divisors[d]);
		cl_kernel kernel =
			build_kernel("kernel void k(global uint2 *out) { size_t i = get_global_id(0);"
		                     "out[i] = (uint2)((i & 32767) / D, ((int)i & 32767) % D); }",
		                     "k", options);
		cl_mem output = make_buffer(sizeof out, NULL);
		set_arg(kernel, 0, output);
		run_kernel(kernel, DIVIDENDS, 64);
		read_buffer(output, sizeof out, out);
		for (unsigned i = 0; i < DIVIDENDS; i++) {
			assert_int_equal(out[i][0], i / divisors[d]);
			assert_int_equal(out[i][1], i % divisors[d]);
		}
		assert_cl(clReleaseMemObject(output) || clReleaseKernel(kernel));
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(quotients_and_remainders_are_exact),
		cmocka_unit_test(small_numbers_divide_by_constants),
	};
	return run_cl_tests(tests, argc, argv);
}
