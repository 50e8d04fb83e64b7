/* Every math builtin stays within its error limit, on edge cases and on seeded random arguments. */
#include "math_reference.h"
#include "numbers.h"

#include <limits.h>
#include <math.h>

enum { SAMPLES = 1 << 14 };

/* Arguments and results of every type travel as doubles. */
struct sample {
	double x, y;
	cl_long n;
};

static long double error_in_ulps(const struct type *type, double result, long double exact)
{
	if (isnan(result) || isnan(exact))
		return isnan(result) && isnan(exact) ? 0 : INFINITY;
	if (exact == 0 && result == 0)
		return !signbit(exact) == !signbit(result) ? 0 : INFINITY;
	if (isinf(result) && result == round_to(type, exact, rintl))
		return 0;
	if (isinf(result) && fabsl(exact) <= largest_of(type))
		return INFINITY;
	long double value = isinf(result) ? copysignl(ldexpl(2, type->max_exponent), result) : result;
	return isinf(exact) ? INFINITY : fabsl(value - exact) / ulp_at(type, exact);
}

static double nearest(const struct type *type, long double x)
{
	return (double)round_to(type, x, rintl);
}

/* Uniform in the exponent, over all of the range, near 1, or near where the exponentials overflow. */
static double random_number(const struct type *type, struct rng *rng)
{
	int top = type->max_exponent + 1, bottom = -type->max_exponent - type->precision;
	long double unit = 2 * rng_unit(rng) - 1, x;
	switch (rng_below(rng, 6)) {
	case 0: x = ldexpl(unit, bottom + (int)rng_below(rng, top - bottom + 1)); break;
	case 1: x = ldexpl(unit, (int)rng_below(rng, 48) - 12); break;
	case 2: x = 1 + ldexpl(unit, -(int)rng_below(rng, type->precision)); break;
	case 3: x = unit * bottom; break;
	case 4: x = rintl(unit * 400) * (rng_below(rng, 2) ? 0.5L : M_PI_2l); break;
	default: x = unit * 4;
	}
	return nearest(type, x * (1 + ldexpl(rng_unit(rng), -type->precision)));
}

static void make_samples(const struct type *type, struct sample *samples)
{
	long double normal = ldexpl(2, -type->max_exponent);
	long double largest = largest_of(type), smallest = ulp_at(type, 0);
	const long double edges[] = { 0,
		                      smallest,
		                      normal - smallest,
		                      normal,
		                      0.25,
		                      0.5,
		                      1,
		                      1.5,
		                      2,
		                      3,
		                      127,
		                      largest,
		                      logl(largest),
		                      logl(largest) + M_LN2l,
		                      logl(smallest),
		                      INFINITY,
		                      NAN };
	const int integers[] = { 0, 1, -1, 2, -2, 3, -3, 127, -150, 1024, -1075, INT_MAX, INT_MIN };
	const size_t signed_edges = 2 * ARRAY_SIZE(edges);

	struct rng rng = { 1 };
	for (size_t i = 0; i < SAMPLES; i++) {
		size_t x = i % signed_edges, y = i / signed_edges;
		if (y < signed_edges)
			samples[i] = (struct sample){ nearest(type, edges[x / 2] * (x % 2 ? -1 : 1)),
				                      nearest(type, edges[y / 2] * (y % 2 ? -1 : 1)),
				                      integers[y % ARRAY_SIZE(integers)] };
		else
			samples[i] = (struct sample){ random_number(type, &rng), random_number(type, &rng),
				                      (int32_t)rng_next(&rng) >> (16 + rng_below(&rng, 16)) };
	}
}

/* One kernel holds all the functions, since compiling takes longer than running. */
static cl_kernel build_evaluator(const struct type *type)
{
	struct source source;
	source_open(&source, type);
	fputs("struct sample { double x, y; long n; };\n"
	      "kernel void evaluate(global struct sample *samples, global double *results, int function) {\n"
	      "	size_t id = get_global_id(0);\n"
	      "	T x = samples[id].x, y = samples[id].y, t, result = 0;\n"
	      "	int n = samples[id].n, i;\n"
	      "	switch (function) {\n",
	      source.file);
	for (size_t i = 0; i < math_function_count; i++)
		fprintf(source.file, "case %zu: result = %s; break;\n", i, math_functions[i].expression);
	fputs("}\nresults[id] = result;\n}\n", source.file);
	return source_build(&source);
}

static bool within_limit(const struct type *type, const struct math_function *function,
                         const struct sample *samples, const double *results)
{
	/* The reference has an error too, far below this. */
	double limit = (type == &types[TYPE_HALF] ? function->half_ulps : function->ulps) + 0x1p-9;
	for (size_t i = 0; i < SAMPLES; i++) {
		struct sample at = samples[i];
		long double exact = function->reference(at.x, at.y, (int)at.n);
		long double error = error_in_ulps(type, results[i], exact);
		if (error > limit) {
			print_error("%s %s with x = %a, y = %a, n = %d is %a, not %La: %.2Lf ulp\n",
			            type->name, function->expression, at.x, at.y, (int)at.n, results[i],
			            exact, error);
			return false;
		}
	}
	return true;
}

static void check_functions(const struct type *type)
{
	static struct sample samples[SAMPLES];
	static double results[SAMPLES];
	make_samples(type, samples);
	cl_kernel kernel = build_evaluator(type);
	unsigned failures = 0;
	for (size_t i = 0; i < math_function_count; i++) {
		set_arg(kernel, 2, (cl_int)i);
		evaluate(kernel, SAMPLES, samples, sizeof(samples), results, sizeof(results));
		failures += !within_limit(type, &math_functions[i], samples, results);
	}
	assert_cl(clReleaseKernel(kernel));
	assert_int_equal(failures, 0);
}

TEST(half_functions_are_within_their_limits)
{
	check_functions(&types[TYPE_HALF]);
}

TEST(float_functions_are_within_their_limits)
{
	check_functions(&types[TYPE_FLOAT]);
}

TEST(double_functions_are_within_their_limits)
{
	check_functions(&types[TYPE_DOUBLE]);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(half_functions_are_within_their_limits),
		cmocka_unit_test(float_functions_are_within_their_limits),
		cmocka_unit_test(double_functions_are_within_their_limits),
	};
	return run_cl_tests(tests, argc, argv);
}
