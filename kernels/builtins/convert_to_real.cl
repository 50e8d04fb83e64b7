/* Conversions to the floating-point type T. A directed one rounds to nearest, then steps back if it must. */
#include "convert.h"
#include "real.h"

/* The nearest T to some number, and how its magnitude compares with that number's. */
struct nearest {
	T value;
	bool too_large, too_small;
};

#define NEAREST_TO_REAL(From, Exact)                                                               \
	HELPER BUILTIN struct nearest nearest(From x)                                              \
	{                                                                                          \
		Exact wanted = __builtin_elementwise_abs((Exact)x);                                \
		Exact got = (Exact)fabs((T)x);                                                     \
		bool narrows = sizeof(T) < sizeof(From);                                           \
		return (struct nearest){ (T)x, narrows && got > wanted, narrows && got < wanted }; \
	}
NEAREST_TO_REAL(half, float)
NEAREST_TO_REAL(float, float)
NEAREST_TO_REAL(double, double)

/* The largest integers round up to a number that their own type cannot hold. */
#define NEAREST_TO_INTEGER(From)                                                                \
	HELPER BUILTIN struct nearest nearest(From x)                                           \
	{                                                                                       \
		T value = (T)x;                                                                 \
		if (8 * sizeof(From) <= FRACTION_BITS)                                          \
			return (struct nearest){ value, false, false };                         \
		bool beyond = fabs(value) == INF || value >= (T)LARGEST(From);                  \
		From back = beyond ? x : (From)value;                                           \
		bool too_large = x < 0 ? back < x : back > x;                                   \
		return (struct nearest){ value, beyond || too_large, !too_large && back != x }; \
	}
EACH_INTEGER(NEAREST_TO_INTEGER)

HELPER T toward_zero(struct nearest x)
{
	return from_bits(bits_of(x.value) - x.too_large);
}

HELPER T toward_infinity(struct nearest x, bool negative)
{
	T away_from_zero = from_bits(bits_of(x.value) + x.too_small);
	return is_negative(x.value) == negative ? away_from_zero : toward_zero(x);
}

#define CONVERSION(From, mode, result)  \
	BUILTIN T CONVERT(mode)(From x) \
	{                               \
		return result;          \
	}
#define FROM(From)                                                 \
	CONVERSION(From, , (T)x)                                   \
	CONVERSION(From, _rte, (T)x)                               \
	CONVERSION(From, _rtn, toward_infinity(nearest(x), true))  \
	CONVERSION(From, _rtp, toward_infinity(nearest(x), false)) \
	CONVERSION(From, _rtz, toward_zero(nearest(x)))
EACH_INTEGER(FROM)
FROM(half)
FROM(float)
FROM(double)
