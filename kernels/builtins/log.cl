/* Logarithms and inverse hyperbolic functions. */
#include "exponential.h"

HELPER T sum_log(struct log_argument split, T tail)
{
	return mad(split.exponent, LN2_HIGH, split.fraction + mad(split.exponent, LN2_LOW, tail));
}

BUILTIN T log(T x)
{
	struct log_argument split = split_for_log(x);
	return sum_log(split, log_tail(split.fraction));
}

BUILTIN T log2(T x)
{
	struct log_argument split = split_for_log(x);
	return mad(split.fraction + log_tail(split.fraction), (T)M_LOG2E, split.exponent);
}

BUILTIN T log10(T x)
{
	struct log_argument split = split_for_log(x);
	T small = mad(split.fraction, LOG10_E_LOW, log_tail(split.fraction) * (T)M_LOG10E);
	small = mad(split.exponent, LOG10_2_LOW, small);
	return mad(split.exponent, LOG10_2_HIGH, mad(split.fraction, LOG10_E_HIGH, small));
}

BUILTIN T log1p(T x)
{
	T sum = 1 + x;
	struct log_argument split = split_for_log(sum);
	T lost_in_sum = (x - (sum - 1)) / sum;
	T result = sum_log(split, log_tail(split.fraction) + (lost_in_sum == lost_in_sum ? lost_in_sum : 0));
	return x == 0 ? x : result;
}

/* log(1 + near), unless x is so large that 1 + near is 2x and may have overflowed. */
HELPER T log1p_or_log_doubled(T near, T x)
{
	bool large = x > FIRST_WITHOUT_FRACTION;
	return log1p(large ? x : near) + (large ? (T)M_LN2 : 0);
}

BUILTIN T asinh(T x)
{
	T size = fabs(x);
	return copysign(log1p_or_log_doubled(size + x * x / (1 + sqrt(mad(x, x, 1))), size), x);
}

BUILTIN T acosh(T x)
{
	T excess = x < 1 ? NOT_A_NUMBER : x - 1;
	return log1p_or_log_doubled(excess + sqrt(mad(excess, excess, 2 * excess)), x);
}

BUILTIN T atanh(T x)
{
	T size = fabs(x);
	return copysign(0.5f * log1p(2 * size / (1 - size)), x);
}
