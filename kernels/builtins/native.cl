/*
 * The native_ and half_ functions. Programs tuned on GPUs count on about 20 good bits from the native ones,
 * so these save on subnormal numbers and on huge arguments, and little on precision.
 */
#include "exponential.h"
#include "math.h"

#define SAME_AS(name, other)        \
	BUILTIN float name(float x) \
	{                           \
		return other(x);    \
	}

BUILTIN float native_exp2(float x)
{
	/* At the limits, the power of two below is zero and infinity. */
	x = confine(x, -BIAS, BIAS + 1);
	float whole = floor(x), rest = x - whole;
	float power = power_from_rounded(whole + (ROUNDER + BIAS));
	return mad(rest, POLYNOMIAL(rest, NATIVE_EXP2_COEFFICIENTS), 1) * power;
}

BUILTIN float native_exp(float x)
{
	return native_exp2(x * M_LOG2E_F);
}

BUILTIN float native_exp10(float x)
{
	return native_exp2(x * (float)(M_LN10 / M_LN2));
}

BUILTIN float native_powr(float x, float y)
{
	return native_exp2(y == 0 ? 0 : y * log2(x));
}

/* How far x is from the nearest whole turn, in turns. */
HELPER float part_of_turn(float x)
{
	float turns = x * (float)(0.5 * M_1_PI);
	return turns - rint(turns);
}

/* For up to a quarter of a turn. */
HELPER float sine_of_turns(float turns)
{
	return turns * POLYNOMIAL(turns * turns, NATIVE_SIN_COEFFICIENTS);
}

BUILTIN float native_sin(float x)
{
	float turns = part_of_turn(x);
	float mirrored = 0.5f - fabs(turns);
	return times_sign(sine_of_turns(AT_MOST(fabs(turns), mirrored)), turns);
}

BUILTIN float native_cos(float x)
{
	return sine_of_turns(0.25f - fabs(part_of_turn(x)));
}

BUILTIN float native_rsqrt(float x)
{
	float estimate = __chronocl_rsqrt_estimate(x);
	float error = mad(-x * estimate, estimate, 1);
	float refined = mad(0.5f * estimate, error, estimate);
	/* An estimate of zero or infinity is final. */
	return fabs(error) < 1 ? refined : estimate;
}

BUILTIN float native_recip(float x)
{
	return 1 / x;
}

BUILTIN float native_divide(float x, float y)
{
	return x / y;
}

BUILTIN float half_divide(float x, float y)
{
	return x / y;
}

BUILTIN float half_powr(float x, float y)
{
	return powr(x, y);
}

SAME_AS(native_log, log)
SAME_AS(native_log10, log10)
SAME_AS(native_log2, log2)
SAME_AS(native_sqrt, sqrt)
SAME_AS(native_tan, tan)

SAME_AS(half_cos, cos)
SAME_AS(half_exp, native_exp)
SAME_AS(half_exp10, native_exp10)
SAME_AS(half_exp2, native_exp2)
SAME_AS(half_log, log)
SAME_AS(half_log10, log10)
SAME_AS(half_log2, log2)
SAME_AS(half_recip, native_recip)
SAME_AS(half_rsqrt, native_rsqrt)
SAME_AS(half_sin, sin)
SAME_AS(half_sqrt, sqrt)
SAME_AS(half_tan, tan)
