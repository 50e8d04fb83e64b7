/* The error and gamma functions. */
#include "exponential.h"
#include "math.h"

#if BITS == 32

BUILTIN float erf(float x)
{
	float size = fabs(x) > 4 ? 4 : fabs(x);
	return copysign(expm1(-size * POLYNOMIAL(size, ERF_COEFFICIENTS)), x);
}

BUILTIN float erfc(float x)
{
	float size = fabs(x) > 10.5f ? 10.5f : fabs(x);
	float t = 3 / (size + 3), q = 1 - t;
	float factor = mad(t * q, POLYNOMIAL(q, ERFC_COEFFICIENTS), t);
	/* exp(-size^2), with the multiples of ln 2 taken out before the square is rounded. */
	float rounded = mad(size * size, -M_LOG2E_F, EXPONENT_ROUNDER);
	float n = rounded - EXPONENT_ROUNDER;
	float rest = mad(n, -LN2_LOW, fma(-size, size, n * -LN2_HIGH));
	float result = scale(exp_near_zero(rest) * factor, rounded);
	return x < 0 ? 2 - result : result;
}

#else

double sleef_erf(double) SLEEF(erf, u10);
double sleef_erfc(double) SLEEF(erfc, u15);

BUILTIN double erf(double x)
{
	return sleef_erf(x);
}

BUILTIN double erfc(double x)
{
	return sleef_erfc(x);
}

#endif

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
