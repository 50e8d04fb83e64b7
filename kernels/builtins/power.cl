/* Powers and roots. */
#include "exponential.h"
#include "math.h"

/* A number with twice the precision: the low part is what rounding took from the high one. */
struct sum {
	T high, low;
};

/* For |a| >= |b|. */
HELPER struct sum exact_sum(T a, T b)
{
	return (struct sum){ a + b, b - ((a + b) - a) };
}

HELPER struct sum exact_product(T a, T b)
{
	return (struct sum){ a * b, fma(a, b, -(a * b)) };
}

/* With more bits than T has, because pow multiplies the error by up to the largest exponent. */
HELPER struct sum precise_log2(T x)
{
	struct log_argument split = split_for_log(x);
	T f = split.fraction;
	T inverse = 1 / (2 + f);
	T s = f * inverse;
	T s_low = inverse * fma(-s, f, mad(s, -2, f));
	struct sum square = exact_product(s, s);

	T high = fma(s, TWO_LOG2_E_HIGH, split.exponent);
	T low = fma(s, TWO_LOG2_E_HIGH, split.exponent - high);
	low = mad(s_low, mad(square.high, TWO_LOG2_E_HIGH, TWO_LOG2_E_HIGH), low);
	T series = square.high * POLYNOMIAL(square.high, POW_LOG2_COEFFICIENTS);
#if BITS == 64
	/* The exponents of double are so large that the cubic term needs a low part too. */
	struct sum cube = exact_product(square.high, s);
	struct sum cubic = exact_product(cube.high, CUBIC_LOG2_HIGH);
	struct sum leading = exact_sum(high, cubic.high);
	high = leading.high;
	low += leading.low + mad(mad(square.low, s, cube.low), CUBIC_LOG2_HIGH, cubic.low);
	series = square.high * (series + CUBIC_LOG2_LOW);
#endif
	return exact_sum(high, mad(s, series + TWO_LOG2_E_LOW, low));
}

/* For finite x > 0 and finite y. */
HELPER T ordinary_pow(T x, T y)
{
	struct sum logarithm = precise_log2(x);
	T exponent = y * logarithm.high;
	T rounded = confine(exponent, -EXPONENT_LIMIT, EXPONENT_LIMIT) + EXPONENT_ROUNDER;
	T rest = mad(y, logarithm.low, fma(y, logarithm.high, EXPONENT_ROUNDER - rounded));
	return scale(exp2_near_zero(fabs(exponent) < EXPONENT_LIMIT ? rest : 0), rounded);
}

HELPER T general_pow(T x, T y)
{
	T size = fabs(x);
	T result = ordinary_pow(size, y);
	if (RARELY(!is_positive_normal(x) || !(fabs(y) < INF))) {
		bool extreme = size == 0 || size == INF || fabs(y) == INF;
		T extreme_result = (size > 1) == (y > 0) ? INF : 0;
		result = extreme ? extreme_result : result;
		result = size == 1 ? 1 : result;
		result = is_odd_integer(y) ? copysign(result, x) : result;
		bool complex = x < 0 && size < INF && y != trunc(y);
		result = complex || __builtin_isunordered(x, y) ? NOT_A_NUMBER : result;
		result = x == 1 || y == 0 ? 1 : result;
	}
	return result;
}

BUILTIN T pow(T x, T y)
{
	/* Programs often square this way, and then y is a constant. */
	if (y == 2)
		return x * x;
	return general_pow(x, y);
}

BUILTIN T powr(T x, T y)
{
	T result = pow(fabs(x), y);
	bool indeterminate = (y == 0 && (x == 0 || x == INF)) || (x == 1 && fabs(y) == INF);
	return indeterminate || !(x >= 0) || y != y ? NOT_A_NUMBER : result;
}

BUILTIN T pown(T x, int n)
{
	uint bits = n < 0 ? -(uint)n : n;
	/* The error grows with n. In double, any n stays within the limit for a float. */
	if (BITS == 64 && bits > 6)
		return general_pow(x, (T)n);
	double product = 1, square = n < 0 ? 1 / (double)x : x;
	for (; bits; bits >>= 1) {
		product *= bits & 1 ? square : 1;
		square *= square;
	}
	return (T)product;
}

BUILTIN T rootn(T x, int n)
{
	/* Whole multiples of n leave the exponent first, so that exp2 gets a small, precise argument. */
	struct log_argument split = split_for_log(fabs(x));
	T whole = trunc(split.exponent / (T)n);
	T rest = (mad(whole, -(T)n, split.exponent) + log2(1 + split.fraction)) / (T)n;
	T result = scale(exp2(rest), whole + EXPONENT_ROUNDER);

	T extreme_result = (x == 0) == (n < 0) ? INF : 0;
	result = x == 0 || fabs(x) == INF ? extreme_result : result;
	bool odd = n & 1;
	return n == 0 || (x < 0 && !odd) ? NOT_A_NUMBER : odd ? copysign(result, x) : result;
}

/* Halley's step triples the number of good bits. */
HELPER T improve_cbrt(T root, T x)
{
	T missing = mad(-root * root, root, x);
	return mad(root, missing / mad(missing, -2, 3 * x), root);
}

BUILTIN T cbrt(T x)
{
	struct log_argument split = split_for_log(fabs(x));
	T rounded = mad(split.exponent, (T)(1 / 3.0), ROUNDER + BIAS);
	T rest = mad(rounded - (ROUNDER + BIAS), -3, split.exponent);
	T reduced = (1 + split.fraction) * power_from_rounded(rest + (ROUNDER + BIAS));

	T root = improve_cbrt(POLYNOMIAL(reduced, CBRT_COEFFICIENTS), reduced);
	if (BITS == 64)
		root = improve_cbrt(root, reduced);
	T result = copysign(root * power_from_rounded(rounded), x);
	return fabs(split.exponent) < INF ? result : x;
}

BUILTIN T rsqrt(T x)
{
#if BITS == 32
	float estimate = __chronocl_rsqrt_estimate(x);
	float error = mad(-x * estimate, estimate, 1);
	float result = mad(estimate * error, mad(error, 0.375f, 0.5f), estimate);
	if (RARELY(!is_positive_normal(x)))
		result = 1 / sqrt(x);
	return result;
#else
	return 1 / sqrt(x);
#endif
}

BUILTIN T hypot(T x, T y)
{
	T sum = mad(x, x, y * y);
	T result = sqrt(sum);
	if (RARELY(!is_safe_sum_of_squares(sum))) {
		T factor = factor_for_squares(sum);
		x *= factor;
		y *= factor;
		result = fabs(x) == INF || fabs(y) == INF ? INF : sqrt(mad(x, x, y * y)) / factor;
	}
	return result;
}
