/* Remainders. All of them are exact. */
#include "real.h"

T libm_fmod(T, T) LIBM(fmod);

BUILTIN T fmod(T x, T y)
{
	T dividend = fabs(x), divisor = fabs(y);
	T quotient = trunc(dividend / divisor);
	T rest = fma(-quotient, divisor, dividend);
	/* The division may have rounded up to the next integer. */
	T result = copysign(rest < 0 ? rest + divisor : rest, x);
	if (RARELY(!(quotient < FIRST_WITHOUT_FRACTION) || divisor == INF))
		result = libm_fmod(x, y);
	return result;
}

/* The specification asks for this many of the quotient's lowest values. */
enum { QUOTIENT_RANGE = 128 };

BUILTIN T remquo(T x, T y, int *quotient)
{
	T divisor = fabs(y);
	T dividend = fmod(fabs(x), QUOTIENT_RANGE * divisor);
	T rest = fmod(dividend, divisor);
	T times = rint((dividend - rest) / divisor);
	int count = (int)AT_LEAST(times, 0);

	bool round_up = rest > divisor - rest || (rest == divisor - rest && (count & 1));
	count = (count + round_up) & (QUOTIENT_RANGE - 1);
	*quotient = is_negative(x) != is_negative(y) ? -count : count;
	return times_sign(round_up ? rest - divisor : rest, x);
}

BUILTIN T remainder(T x, T y)
{
	int quotient;
	return remquo(x, y, &quotient);
}
