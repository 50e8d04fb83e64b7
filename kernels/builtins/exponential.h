/* The steps that the exponentials, the logarithms and pow share. */
#pragma once

#include "real.h"

#include "coefficients.h"

/* Beyond this power of two, in either direction, every result has overflowed or is zero. */
#define EXPONENT_LIMIT ((T)(BIAS + FRACTION_BITS + 2))

/* The normal number 2^n, given n + ROUNDER + BIAS. */
HELPER T power_from_rounded(T rounded_exponent)
{
	return from_bits(bits_of(rounded_exponent) << FRACTION_BITS);
}

/* Rounds an exponent, and leaves it in the lowest bits with the bias of both factors of scale(). */
#define EXPONENT_ROUNDER (ROUNDER + 2 * BIAS)

/* x 2^n, given n + EXPONENT_ROUNDER. Two factors reach results that are subnormal or nearly overflow. */
HELPER T scale(T x, T rounded_exponent)
{
	U first = bits_of(rounded_exponent) >> 1 << FRACTION_BITS;
	U second = (bits_of(rounded_exponent) << FRACTION_BITS) - first;
	return x * from_bits(first) * from_bits(second);
}

/* For |x| <= ln 2 / 2. */
HELPER T exp_near_zero(T x)
{
	return mad(x, mad(x, POLYNOMIAL(x, EXP_COEFFICIENTS), 1), 1);
}

/* For |x| <= 1/2. */
HELPER T exp2_near_zero(T x)
{
	return mad(x, POLYNOMIAL(x, EXP2_COEFFICIENTS), 1);
}

/* The number 2^exponent (1 + fraction), with 1 + fraction between sqrt(1/2) and sqrt(2). */
struct log_argument {
	T exponent, fraction;
};

/* Where the logarithm is not finite, the exponent is that logarithm, and so is any sum that includes it. */
HELPER struct log_argument split_for_log(T x)
{
	T offset = FIRST_WITHOUT_FRACTION + BIAS;
	if (RARELY(!is_positive_normal(x))) {
		T not_subnormal = x == 0 ? INF : x == INF ? -INF : NOT_A_NUMBER;
		offset = x > 0 && x < INF ? offset + FRACTION_BITS : not_subnormal;
		x *= FIRST_WITHOUT_FRACTION;
	}
	U lowest = bits_of((T)M_SQRT1_2);
	U shifted = bits_of(x) + (bits_of(1) - lowest);
	return (struct log_argument){
		.exponent = from_bits(shifted >> FRACTION_BITS | bits_of(FIRST_WITHOUT_FRACTION)) - offset,
		.fraction = from_bits((shifted & FRACTION_MASK) + lowest) - 1,
	};
}

/* log(1 + f) - f. With s = f / (2 + f), the logarithm is 2 atanh(s), and 2s is f - sf. */
HELPER T log_tail(T f)
{
	T s = f / (2 + f);
	T square = s * s;
	return s * mad(square, POLYNOMIAL(square, LOG_COEFFICIENTS), -f);
}
