/* The error and gamma functions. */
#include "exponential.h"
#include "math.h"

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

#if BITS == 32

/* Stirling's series, which has 30 good bits from 4.5 on, at z + 4. Double has room for every step. */
BUILTIN float tgamma(float x)
{
	bool reflects = x < 0.5f;
	double z = reflects ? 1 - (double)x : x;
	z = z > 100 ? 100 : z;
	double w = z + 4, inverse = 1 / w, square = inverse * inverse;
	double series = inverse * (1 / 12.0 - square * (1 / 360.0 - square * (1 / 1260.0 - square / 1680)));
	double half_log_two_pi = 0.9189385332046728;
	double shifted = exp((w - 0.5) * log(w) - w + half_log_two_pi + series);
	double shift = z * (z + 1) * (z + 2) * (z + 3);
	float result = (float)(shifted / shift);
	if (reflects)
		result = x < 0 && x == floor(x) ? NAN : (float)(M_PI * shift / (sinpi((double)x) * shifted));
	return result;
}

#else

/* SLEEF's is wrong near the ends of its range. */
T libm_tgamma(T) LIBM(tgamma);

BUILTIN T tgamma(T x)
{
	return libm_tgamma(x);
}

#endif

/* libm's writes a global variable. */
T sleef_lgamma(T) SLEEF(lgamma, u10);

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
