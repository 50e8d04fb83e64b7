#include "math_reference.h"

#include "util/macros.h"

#include <math.h>
#include <stdbool.h>

static bool is_odd(long double x)
{
	return fabsl(fmodl(x, 2)) == 1;
}

static long double sin_of_half_turns(long double x)
{
	long double rest = x - rintl(x);
	return rest == 0 ? copysignl(0, x) : sinl(M_PIl * rest) * (is_odd(rintl(x)) ? -1 : 1);
}

static long double cos_of_half_turns(long double x)
{
	long double rest = 0.5L - fabsl(x - rintl(x));
	return rest == 0 ? 0 : sin_of_half_turns(rest) * (is_odd(rintl(x)) ? -1 : 1);
}

static long double power_of_positive(long double x, long double y)
{
	bool indeterminate = (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
	return x < 0 || isunordered(x, y) || indeterminate ? NAN : powl(fabsl(x), y);
}

static long double root(long double x, int n)
{
	if (n == 0 || isnan(x) || (x < 0 && n % 2 == 0))
		return NAN;
	return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}

static long double low_quotient(long double x, long double y)
{
	if (isnan(remainderl(x, y)) || isinf(y))
		return 0;
	long double dividend = fmodl(x, 128 * y);
	return fmodl(rintl((dividend - remainderl(dividend, y)) / y), 128) + 0;
}

static long double exponent_of(long double x)
{
	return isfinite(x) && x != 0 ? logbl(x) + 1 : 0;
}

static long double by_magnitude(long double x, long double y, int sign)
{
	long double lead = (fabsl(x) - fabsl(y)) * sign;
	if (lead > 0 || lead < 0)
		return lead > 0 ? x : y;
	return sign > 0 ? fmaxl(x, y) : fminl(x, y);
}

/* The limits for half are in the last column. An error of half an ulp is a correctly rounded result. */
#define EACH_FUNCTION(X)                                                          \
	X(acos, acos(x), acosl(x), 4, 2)                                          \
	X(acosh, acosh(x), acoshl(x), 4, 2)                                       \
	X(acospi, acospi(x), acosl(x) / M_PIl, 5, 2)                              \
	X(asin, asin(x), asinl(x), 4, 2)                                          \
	X(asinh, asinh(x), asinhl(x), 4, 2)                                       \
	X(asinpi, asinpi(x), asinl(x) / M_PIl, 5, 2)                              \
	X(atan, atan(x), atanl(x), 5, 2)                                          \
	X(atan2, atan2(x, y), atan2l(x, y), 6, 2)                                 \
	X(atan2pi, atan2pi(x, y), atan2l(x, y) / M_PIl, 6, 2)                     \
	X(atanh, atanh(x), atanhl(x), 5, 2)                                       \
	X(atanpi, atanpi(x), atanl(x) / M_PIl, 5, 2)                              \
	X(cbrt, cbrt(x), cbrtl(x), 2, 2)                                          \
	X(cos, cos(x), cosl(x), 4, 2)                                             \
	X(cosh, cosh(x), coshl(x), 4, 2)                                          \
	X(cospi, cospi(x), cos_of_half_turns(x), 4, 2)                            \
	X(erf, erf(x), erfl(x), 16, 4)                                            \
	X(erfc, erfc(x), erfcl(x), 16, 4)                                         \
	X(exp, exp(x), expl(x), 3, 2)                                             \
	X(exp10, exp10(x), exp10l(x), 3, 2)                                       \
	X(exp2, exp2(x), exp2l(x), 3, 2)                                          \
	X(expm1, expm1(x), expm1l(x), 3, 2)                                       \
	X(fdim, fdim(x, y), fdiml(x, y), 0.5, 0.5)                                \
	X(fmod, fmod(x, y), fmodl(x, y), 0, 0)                                    \
	X(frexp, frexp(x, &i), frexpl(x, &n), 0, 0)                               \
	X(frexp_exponent, (frexp(x, &i), i), exponent_of(x), 0, 0)                \
	X(hypot, hypot(x, y), hypotl(x, y), 4, 2)                                 \
	X(ldexp, ldexp(x, n), ldexpl(x, n), 0.5, 0.5)                             \
	X(log, log(x), logl(x), 3, 2)                                             \
	X(log10, log10(x), log10l(x), 3, 2)                                       \
	X(log1p, log1p(x), log1pl(x), 2, 2)                                       \
	X(log2, log2(x), log2l(x), 3, 2)                                          \
	X(logb, logb(x), logbl(x), 0, 0)                                          \
	X(maxmag, maxmag(x, y) + 0, by_magnitude(x, y, 1) + 0, 0, 0)              \
	X(minmag, minmag(x, y) + 0, by_magnitude(x, y, -1) + 0, 0, 0)             \
	X(modf, modf(x, &t), modfl(x, &y), 0, 0)                                  \
	X(pow, pow(x, y), powl(x, y), 16, 4)                                      \
	X(pown, pown(x, n), powl(x, n), 16, 4)                                    \
	X(powr, powr(x, y), power_of_positive(x, y), 16, 4)                       \
	X(remainder, remainder(x, y), remainderl(x, y), 0, 0)                     \
	X(remquo_quotient, (remquo(x, y, &i), i % 128), low_quotient(x, y), 0, 0) \
	X(rint, rint(x), rintl(x), 0, 0)                                          \
	X(rootn, rootn(x, n), root(x, n), 16, 4)                                  \
	X(round, round(x), roundl(x), 0, 0)                                       \
	X(rsqrt, rsqrt(x), 1 / sqrtl(x), 2, 1)                                    \
	X(sin, sin(x), sinl(x), 4, 2)                                             \
	X(sincos_cosine, (sincos(x, &t), t), cosl(x), 4, 2)                       \
	X(sinh, sinh(x), sinhl(x), 4, 2)                                          \
	X(sinpi, sinpi(x), sin_of_half_turns(x), 4, 2)                            \
	X(sqrt, sqrt(x), sqrtl(x), 0.5, 0.5)                                      \
	X(tan, tan(x), tanl(x), 5, 2)                                             \
	X(tanh, tanh(x), tanhl(x), 5, 2)                                          \
	X(tanpi, tanpi(x), sin_of_half_turns(x) / cos_of_half_turns(x), 6, 2)     \
	X(tgamma, tgamma(x), tgammal(x), 16, 4)

#define REFERENCE(name, expression, reference, ulps, half_ulps)                  \
	static long double reference_##name(long double x, long double y, int n) \
	{                                                                        \
		(void)y;                                                         \
		(void)n;                                                         \
		return reference;                                                \
	}
EACH_FUNCTION(REFERENCE)

#define ENTRY(name, expression, reference, ulps, half_ulps) \
	{ #expression, reference_##name, ulps, half_ulps },
const struct math_function math_functions[] = { EACH_FUNCTION(ENTRY) };
const size_t math_function_count = ARRAY_SIZE(math_functions);
