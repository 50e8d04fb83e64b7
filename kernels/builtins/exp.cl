/* Exponentials and hyperbolic functions. */
#include "exponential.h"

/* The number n ln 2 + rest, with |rest| <= ln 2 / 2. */
struct exp_argument {
	T rounded_exponent; /* n + EXPONENT_ROUNDER */
	T rest;
};

HELPER struct exp_argument split_for_exp(T x)
{
	T rounded = mad(x, (T)M_LOG2E, EXPONENT_ROUNDER);
	T n = rounded - EXPONENT_ROUNDER;
	return (struct exp_argument){ rounded, mad(n, -LN2_LOW, mad(n, -LN2_HIGH, x)) };
}

HELPER struct exp_argument split_confined(T x)
{
	const T limit = EXPONENT_LIMIT * (T)M_LN2;
	return split_for_exp(confine(x, -limit, limit));
}

BUILTIN T exp(T x)
{
	struct exp_argument split = split_confined(x);
	return scale(exp_near_zero(split.rest), split.rounded_exponent);
}

BUILTIN T exp2(T x)
{
	x = confine(x, -EXPONENT_LIMIT, EXPONENT_LIMIT);
	T rounded = x + EXPONENT_ROUNDER;
	return scale(exp2_near_zero(x - (rounded - EXPONENT_ROUNDER)), rounded);
}

BUILTIN T exp10(T x)
{
	const T limit = EXPONENT_LIMIT * LOG10_2_HIGH;
	x = confine(x, -limit, limit);
	T rounded = mad(x, (T)(M_LN10 / M_LN2), EXPONENT_ROUNDER);
	T n = rounded - EXPONENT_ROUNDER;
	T rest = mad(n, -LOG10_2_LOW, mad(n, -LOG10_2_HIGH, x));
	return scale(exp_near_zero(rest * (T)M_LN10), rounded);
}

/* Half of exp(x) - 1, so that the power of two stays finite for as long as the result does. */
HELPER T halved_expm1(T x)
{
	struct exp_argument split = split_for_exp(x);
	T rest = mad(split.rest * split.rest, POLYNOMIAL(split.rest, EXP_COEFFICIENTS), split.rest);
	T power = power_from_rounded(split.rounded_exponent - (BIAS + 1));
	return mad(power, rest, power - 0.5f);
}

/* Below this, expm1 and tanh are x itself, which halving could round. */
#define NEGLIGIBLE (0.25f / FIRST_WITHOUT_FRACTION)
/* Above this, 1 is lost beside exp(x). */
#define DOMINANT ((FRACTION_BITS + 3) * (T)M_LN2)

BUILTIN T expm1(T x)
{
	T result = 2 * halved_expm1(confine(x, -DOMINANT, (BIAS + 1.25f) * (T)M_LN2));
	return fabs(x) < NEGLIGIBLE ? x : result;
}

BUILTIN T tanh(T x)
{
	T doubled = 2 * fabs(x);
	T halved = halved_expm1(doubled > DOMINANT ? DOMINANT : doubled);
	T result = copysign(halved / (halved + 1), x);
	return doubled < NEGLIGIBLE ? x : result;
}

HELPER T halved_exp(T x)
{
	struct exp_argument split = split_confined(x);
	return scale(exp_near_zero(split.rest), split.rounded_exponent - 1);
}

BUILTIN T cosh(T x)
{
	T halved = halved_exp(fabs(x));
	return halved + 0.25f / halved;
}

BUILTIN T sinh(T x)
{
	T size = fabs(x);
	T halved = halved_exp(size);
	T large = halved - 0.25f / halved;
	T small = mad(size * (x * x), POLYNOMIAL(x * x, SINH_COEFFICIENTS), size);
	return copysign(size < 1 ? small : large, x);
}
