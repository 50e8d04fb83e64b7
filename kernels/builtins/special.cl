/* The error and gamma functions. */
#include "exponential.h"

BUILTIN T erfc(T x)
{
	T size = fabs(x) > ERFC_LIMIT ? ERFC_LIMIT : fabs(x);
	T t = 3 / (size + 3);
	T factor = t * POLYNOMIAL(t - 0.5f, ERFC_COEFFICIENTS);
	/* exp(-size^2), with the multiples of ln 2 taken out before the square is rounded. */
	T rounded = mad(size * size, (T)-M_LOG2E, EXPONENT_ROUNDER);
	T n = rounded - EXPONENT_ROUNDER;
	T rest = mad(n, -LN2_LOW, fma(-size, size, n * -LN2_HIGH));
	T result = scale(exp_near_zero(rest) * factor, rounded);
	return x == 0 ? 1 : x < 0 ? 2 - result : result;
}

BUILTIN T erf(T x)
{
	if (fabs(x) < 1)
		return x * POLYNOMIAL(x * x, ERF_COEFFICIENTS);
	/* Beyond 6 the result is 1 in either precision, and erfc need not take the time to underflow. */
	return copysign(1 - erfc(fabs(x) > 6 ? 6 : fabs(x)), x);
}

/* SLEEF's tgamma is wrong near the ends of its range, and libm's lgamma writes a global variable. */
T libm_tgamma(T) LIBM(tgamma);
T sleef_lgamma(T) SLEEF(lgamma, u10);

BUILTIN T tgamma(T x)
{
	return libm_tgamma(x);
}

BUILTIN T lgamma(T x)
{
	return sleef_lgamma(x);
}

BUILTIN T lgamma_r(T x, int *sign)
{
	bool pole = x <= 0 && x == floor(x);
	*sign = pole ? 0 : x < 0 && is_odd_integer(floor(x)) ? -1 : 1;
	return lgamma(x);
}
