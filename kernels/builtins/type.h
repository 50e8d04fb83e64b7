/* Describes T, the scalar type that a generic file is being compiled for. */
#pragma once

#include "base.h"

#define BITS_char 8
#define BITS_uchar 8
#define BITS_short 16
#define BITS_ushort 16
#define BITS_half 16
#define BITS_int 32
#define BITS_uint 32
#define BITS_float 32
#define BITS_long 64
#define BITS_ulong 64
#define BITS_double 64
#define BITS JOIN(BITS_, T)

/* For #if, where a name that is not defined counts as 0. */
#define SIGNED_char 1
#define SIGNED_short 1
#define SIGNED_int 1
#define SIGNED_long 1
#define REAL_half 1
#define REAL_float 1
#define REAL_double 1
#define T_IS_SIGNED_INTEGER JOIN(SIGNED_, T)
#define T_IS_REAL JOIN(REAL_, T)

/* S and U are the signed and the unsigned integer of T's size. */
#if BITS == 8
#define S char
#elif BITS == 16
#define S short
#elif BITS == 32
#define S int
#else
#define S long
#endif
#define U JOIN(u, S)

#define VECTOR(n) JOIN(T, n)
#define SIGN_BIT ((U)((U)1 << (BITS - 1)))

#if T_IS_SIGNED_INTEGER
#define T_MIN ((T)SIGN_BIT)
#define T_MAX ((T)(SIGN_BIT - 1))
#elif !T_IS_REAL
#define T_MIN ((T)0)
#define T_MAX ((T) - 1)
#endif

HELPER U bits_of(T x)
{
	return __builtin_astype(x, U);
}

HELPER T from_bits(U bits)
{
	return __builtin_astype(bits, T);
}
