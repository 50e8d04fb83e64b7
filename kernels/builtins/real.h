/* The format of the floating-point type T, and tools for the math functions. */
#pragma once

#include "primitives.h"

#if BITS == 16
#define FRACTION_BITS 10
#define BIAS 15
#elif BITS == 32
#define FRACTION_BITS 23
#define BIAS 127
#define FLOAT_OR_DOUBLE(for_float, for_double) for_float
#else
#define FRACTION_BITS 52
#define BIAS 1023
#define FLOAT_OR_DOUBLE(for_float, for_double) for_double
#endif

#define FRACTION_MASK (((U)1 << FRACTION_BITS) - 1)
#define INF ((T)INFINITY)
#define NOT_A_NUMBER ((T)NAN)
#define SMALLEST_NORMAL from_bits(FRACTION_MASK + 1)
/* From here on, every number is an integer. */
#define FIRST_WITHOUT_FRACTION ((T)(FRACTION_MASK + 1))
/* Adding this to a small number rounds it to an integer, which then stands in the sum's lowest bits. */
#define ROUNDER ((T)1.5 * FIRST_WITHOUT_FRACTION)

/* Functions of the host. chronocl-cc calls SLEEF's on whole vectors, and libm's for each lane. */
#define HOST_FUNCTION(symbol) __asm__(symbol) __attribute__((const))
#define LIBM(name) HOST_FUNCTION(#name FLOAT_OR_DOUBLE("f", ""))
#define SLEEF(name, accuracy) HOST_FUNCTION("Sleef_" #name FLOAT_OR_DOUBLE("f", "") "_" #accuracy)

#define POLYNOMIAL(x, ...) polynomial(x, (const T[]){ __VA_ARGS__ }, sizeof((T[]){ __VA_ARGS__ }) / sizeof(T))

HELPER T horner(T x, const T *coefficients, int count, int stride)
{
	T sum = coefficients[(count - 1) * stride];
#pragma unroll
	for (int i = count - 2; i >= 0; i--)
		sum = mad(sum, x, coefficients[i * stride]);
	return sum;
}

/* A long polynomial waits for its own results, so its even and odd terms are summed side by side. */
HELPER T polynomial(T x, const T *coefficients, int count)
{
	if (count < 8)
		return horner(x, coefficients, count, 1);
	T odd = horner(x * x, coefficients + 1, count / 2, 2);
	T even = horner(x * x, coefficients + 2, (count - 1) / 2, 2);
	return mad(mad(even, x, odd), x, coefficients[0]);
}

/* For exponents of normal numbers. */
HELPER T power_of_two(int exponent)
{
	return from_bits((U)(exponent + BIAS) << FRACTION_BITS);
}

HELPER bool is_negative(T x)
{
	return (S)bits_of(x) < 0;
}

HELPER bool is_positive_normal(T x)
{
	return (U)(bits_of(x) - bits_of(SMALLEST_NORMAL)) < bits_of(INF) - bits_of(SMALLEST_NORMAL);
}

HELPER bool is_odd_integer(T x)
{
	T halved = x / 2;
	return fabs(halved - trunc(halved)) == (T)0.5;
}

/* x, negated if `sign` is negative. */
HELPER T times_sign(T x, T sign)
{
	return from_bits(bits_of(x) ^ (bits_of(sign) & SIGN_BIT));
}

/* Unlike clamp(), lets a NaN through. */
HELPER T confine(T x, T low, T high)
{
	x = x < low ? low : x;
	return x > high ? high : x;
}

/* Whether no square overflowed, and none that matters underflowed. */
HELPER bool is_safe_sum_of_squares(T sum)
{
	return sum >= SMALLEST_NORMAL * FIRST_WITHOUT_FRACTION && sum < INF;
}

/* A power of two that makes an unsafe sum of squares safe, when the numbers are multiplied by it first. */
HELPER T factor_for_squares(T sum)
{
	return sum < 1 ? power_of_two(BIAS * 3 / 4) : power_of_two(-BIAS * 3 / 4);
}
