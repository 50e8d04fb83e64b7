/* The integer builtins of every type, against arithmetic in 128 bits. */
#include "numbers.h"

typedef __int128 wide;
typedef unsigned __int128 unsigned_wide;

static wide saturate(const struct type *type, wide x)
{
	wide low = (wide)smallest_of(type), high = (wide)largest_of(type);
	if (x < low)
		return low;
	return x > high ? high : x;
}

static uint64_t own_bits(const struct type *type, wide x)
{
	return (uint64_t)x & UINT64_MAX >> (64 - type->bits);
}

static wide high_product(const struct type *type, wide x, wide y)
{
	return (wide)((unsigned_wide)x * (unsigned_wide)y >> type->bits);
}

static wide saturated_mad(const struct type *type, wide x, wide y, wide z)
{
	wide product;
	if (__builtin_mul_overflow(x, y, &product) || __builtin_add_overflow(product, z, &product))
		return (wide)largest_of(type);
	return saturate(type, product);
}

static wide rotated(const struct type *type, wide x, wide y)
{
	unsigned_wide shifted = (unsigned_wide)own_bits(type, x) << (y & (type->bits - 1));
	return (wide)(shifted | shifted >> type->bits);
}

#define EACH_FUNCTION(X)                                                                        \
	X(abs, abs(x), x < 0 ? -x : x)                                                          \
	X(abs_diff, abs_diff(x, y), x < y ? y - x : x - y)                                      \
	X(add_sat, add_sat(x, y), saturate(type, x + y))                                        \
	X(clz, clz(x), x ? __builtin_clzll(own_bits(type, x)) - (64 - type->bits) : type->bits) \
	X(ctz, ctz(x), x ? __builtin_ctzll(own_bits(type, x)) : type->bits)                     \
	X(hadd, hadd(x, y), (x + y) >> 1)                                                       \
	X(mad_hi, mad_hi(x, y, z), high_product(type, x, y) + z)                                \
	X(mad_sat, mad_sat(x, y, z), saturated_mad(type, x, y, z))                              \
	X(max, max(x, y), x > y ? x : y)                                                        \
	X(min, min(x, y), x < y ? x : y)                                                        \
	X(mul_hi, mul_hi(x, y), high_product(type, x, y))                                       \
	X(popcount, popcount(x), __builtin_popcountll(own_bits(type, x)))                       \
	X(rhadd, rhadd(x, y), (x + y + 1) >> 1)                                                 \
	X(rotate, rotate(x, y), rotated(type, x, y))                                            \
	X(sub_sat, sub_sat(x, y), saturate(type, x - y))

#define REFERENCE(name, expression, reference)                                        \
	static wide reference_##name(const struct type *type, wide x, wide y, wide z) \
	{                                                                             \
		(void)type, (void)y, (void)z;                                         \
		return reference;                                                     \
	}
EACH_FUNCTION(REFERENCE)

#define ENTRY(name, expression, reference) { #expression, reference_##name },
static const struct function {
	const char *expression;
	wide (*reference)(const struct type *, wide x, wide y, wide z);
} functions[] = { EACH_FUNCTION(ENTRY) };

enum { SAMPLES = 2048, FUNCTIONS = ARRAY_SIZE(functions) };

static cl_kernel build_evaluator(const struct type *type)
{
	struct source source;
	source_open(&source, type);
	fputs("kernel void evaluate(global Carrier *in, global ulong *out) {\n"
	      "	size_t id = get_global_id(0);\n"
	      "	T x = in[3 * id], y = in[3 * id + 1], z = in[3 * id + 2];\n",
	      source.file);
	for (int i = 0; i < FUNCTIONS; i++)
		fprintf(source.file, "out[%d + id] = %s;\n", i * SAMPLES, functions[i].expression);
	fputs("}\n", source.file);
	return source_build(&source);
}

static void check_result(const struct type *type, const struct function *function, const uint64_t input[3],
                         uint64_t result)
{
	long double x = from_carrier(type, input[0]), y = from_carrier(type, input[1]),
		    z = from_carrier(type, input[2]);
	uint64_t expected = own_bits(type, function->reference(type, (wide)x, (wide)y, (wide)z));
	if (own_bits(type, result) != expected)
		fail_msg("%s %s with x = %.0Lf, y = %.0Lf, z = %.0Lf is %#lx, not %#lx", type->name,
		         function->expression, x, y, z, own_bits(type, result), expected);
}

TEST(integer_functions_are_exact)
{
	static uint64_t inputs[SAMPLES][3], outputs[FUNCTIONS][SAMPLES];
	struct rng rng = { 3 };
	for (const struct type *type = types; type < types + INTEGER_TYPES; type++) {
		for (int i = 0; i < 3 * SAMPLES; i++)
			inputs[i / 3][i % 3] = to_carrier(type, random_integer(type, &rng));
		cl_kernel kernel = build_evaluator(type);
		evaluate(kernel, SAMPLES, inputs, sizeof(inputs), outputs, sizeof(outputs));
		assert_cl(clReleaseKernel(kernel));
		for (int function = 0; function < FUNCTIONS; function++)
			for (int i = 0; i < SAMPLES; i++)
				check_result(type, &functions[function], inputs[i], outputs[function][i]);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(integer_functions_are_exact) };
	return run_cl_tests(tests, argc, argv);
}
