/* Powers and roots. */
#include "exponential.h"
#include "math.h"

#if BITS == 32

/* A number with twice the precision: the low part is what rounding took from the high one. */
struct sum {
	float high, low;
};

/* To 2^-28, because pow multiplies the error by up to the largest exponent. */
HELPER struct sum precise_log2(float x)
{
	struct log_argument split = split_for_log(x);
	float f = split.fraction;
	float inverse = 1 / (2 + f);
	float s = f * inverse;
	float s_low = inverse * fma(-s, f, mad(s, -2, f));
	float square = s * s;

	float high = fma(s, TWO_LOG2_E_HIGH, split.exponent);
	float low = fma(s, TWO_LOG2_E_HIGH, split.exponent - high);
	low = mad(s_low, mad(square, TWO_LOG2_E_HIGH, TWO_LOG2_E_HIGH), low);
	low = mad(s, mad(square, POLYNOMIAL(square, POW_LOG2_COEFFICIENTS), TWO_LOG2_E_LOW), low);
	float total = high + low;
	return (struct sum){ total, low - (total - high) };
}

/* For finite x > 0 and finite y. */
HELPER float ordinary_pow(float x, float y)
{
	struct sum logarithm = precise_log2(x);
	float exponent = y * logarithm.high;
	float rounded = confine(exponent, -EXPONENT_LIMIT, EXPONENT_LIMIT) + EXPONENT_ROUNDER;
	float rest = mad(y, logarithm.low, fma(y, logarithm.high, EXPONENT_ROUNDER - rounded));
	return scale(exp2_near_zero(fabs(exponent) < EXPONENT_LIMIT ? rest : 0), rounded);
}

HELPER float general_pow(float x, float y)
{
	float size = fabs(x);
	float result = ordinary_pow(size, y);
	if (RARELY(!is_positive_normal(x) || !(fabs(y) < INF))) {
		bool extreme = size == 0 || size == INF || fabs(y) == INF;
		float extreme_result = (size > 1) == (y > 0) ? INF : 0;
		result = extreme ? extreme_result : result;
		result = size == 1 ? 1 : result;
		result = is_odd_integer(y) ? copysign(result, x) : result;
		bool complex = x < 0 && size < INF && y != trunc(y);
		result = complex || __builtin_isunordered(x, y) ? NAN : result;
		result = x == 1 || y == 0 ? 1 : result;
	}
	return result;
}

/* In double, even 2^31 roundings stay within 4 ulp of a float. */
BUILTIN float pown(float x, int n)
{
	double product = 1, square = x;
	for (uint bits = n < 0 ? -(uint)n : n; bits; bits >>= 1) {
		product *= bits & 1 ? square : 1;
		square *= square;
	}
	return (float)(n < 0 ? 1 / product : product);
}

BUILTIN float rsqrt(float x)
{
	float estimate = __chronocl_rsqrt_estimate(x);
	float error = mad(-x * estimate, estimate, 1);
	float result = mad(estimate * error, mad(error, 0.375f, 0.5f), estimate);
	if (RARELY(!is_positive_normal(x)))
		result = 1 / sqrt(x);
	return result;
}

#else

double sleef_pow(double, double) SLEEF(pow, u10);
double libm_pow(double, double) LIBM(pow);

HELPER double general_pow(double x, double y)
{
	double result = sleef_pow(x, y);
	/* SLEEF overflows a little too soon. */
	if (RARELY(fabs(result) == INF))
		result = libm_pow(x, y);
	return result;
}

BUILTIN double pown(double x, int n)
{
	return pow(x, (double)n);
}

BUILTIN double rsqrt(double x)
{
	return 1 / sqrt(x);
}

#endif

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

T sleef_cbrt(T) SLEEF(cbrt, u10);

BUILTIN T cbrt(T x)
{
	return sleef_cbrt(x);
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
