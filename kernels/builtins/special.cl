/* The error and gamma functions. */
#include "math.h"
#include "real.h"

#include "coefficients.h"

#if BITS == 32

BUILTIN float erf(float x)
{
	float size = confine(fabs(x), 0, 4);
	return copysign(expm1(-size * POLYNOMIAL(size, ERF_COEFFICIENTS)), x);
}

BUILTIN float erfc(float x)
{
	float size = confine(fabs(x), 0, 10.5f);
	float q = size / (size + 2);
	float factor = mad(q, POLYNOMIAL(q, ERFC_COEFFICIENTS), 1) / mad(size, 2, 1);
	float square = size * size;
	float lost_in_square = fma(size, size, -square);
	float result = exp(-square) * mad(factor, -lost_in_square, factor);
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
