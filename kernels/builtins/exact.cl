/* Math functions that take numbers apart, put them together or choose between them. */
#include "real.h"

HELPER bool has_exponent(T x)
{
	return x != 0 && fabs(x) < INF;
}

BUILTIN T frexp(T x, int *exponent)
{
	bool subnormal = fabs(x) < SMALLEST_NORMAL;
	U bits = bits_of(x * (subnormal ? FIRST_WITHOUT_FRACTION : 1));
	int biased = (bits & ~SIGN_BIT) >> FRACTION_BITS;
	int unbiased = biased - (subnormal ? BIAS - 1 + FRACTION_BITS : BIAS - 1);
	T fraction = from_bits((bits & (SIGN_BIT | FRACTION_MASK)) | bits_of(0.5f));
	*exponent = has_exponent(x) ? unbiased : 0;
	return has_exponent(x) ? fraction : x;
}

BUILTIN int ilogb(T x)
{
	int exponent;
	frexp(x, &exponent);
	int special = x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : INT_MAX;
	return has_exponent(x) ? exponent - 1 : special;
}

BUILTIN T logb(T x)
{
	T exponent = (T)ilogb(x);
	T special = x == 0 ? -INF : fabs(x);
	return has_exponent(x) ? exponent : special;
}

HELPER int within(int n, int limit)
{
	return n < -limit ? -limit : n > limit ? limit : n;
}

BUILTIN T ldexp(T x, int n)
{
	if (RARELY(n <= -BIAS || n > BIAS)) {
		/* In two steps, of which only the second can round. */
		int exponent;
		x = frexp(x, &exponent);
		exponent = within(exponent + within(n, 4 * BIAS), BIAS + FRACTION_BITS + 1);
		x *= power_of_two(exponent / 2);
		n = exponent - exponent / 2;
	}
	return x * power_of_two(n);
}

BUILTIN T modf(T x, T *whole)
{
	T fraction = x - trunc(x);
	*whole = trunc(x);
	return copysign(fabs(x) == INF ? 0 : fraction, x);
}

BUILTIN T fract(T x, T *whole)
{
	T below_one = from_bits(bits_of(1) - 1);
	T fraction = x - floor(x);
	fraction = fraction > below_one ? below_one : fraction;
	*whole = floor(x);
	return x == 0 || fabs(x) == INF ? copysign((T)0, x) : fraction;
}

BUILTIN T nextafter(T x, T y)
{
	T neighbour = from_bits(bits_of(x) + ((x < y) == (x > 0) ? 1 : -1));
	T result = x == 0 ? copysign(from_bits(1), y) : neighbour;
	return __builtin_isunordered(x, y) ? NOT_A_NUMBER : x == y ? y : result;
}

BUILTIN T nan(U code)
{
	U quiet = (U)1 << (FRACTION_BITS - 1);
	return from_bits(bits_of(INF) | quiet | (code & FRACTION_MASK));
}

BUILTIN T fdim(T x, T y)
{
	return x <= y ? 0 : x - y;
}

BUILTIN T maxmag(T x, T y)
{
	T tie = fmax(x, y);
	return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : tie;
}

BUILTIN T minmag(T x, T y)
{
	T tie = fmin(x, y);
	return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : tie;
}
