/* The integer functions. */
#include "type.h"

/* WIDE has twice the bits of T, and the same signedness. */
#define WIDE_char short
#define WIDE_uchar ushort
#define WIDE_short int
#define WIDE_ushort uint
#define WIDE_int long
#define WIDE_uint ulong
#define WIDE JOIN(WIDE_, T)

/* Clang's builtins widen a narrow scalar to int first, so these go straight to LLVM's. */
#define INTRINSIC(name) __asm__("llvm." name ".i" QUOTE(BITS))
#if T_IS_SIGNED_INTEGER
T saturating_add(T, T) INTRINSIC("sadd.sat");
T saturating_subtract(T, T) INTRINSIC("ssub.sat");
#else
T saturating_add(T, T) INTRINSIC("uadd.sat");
T saturating_subtract(T, T) INTRINSIC("usub.sat");
#endif

BUILTIN T max(T x, T y)
{
	return x < y ? y : x;
}

BUILTIN T min(T x, T y)
{
	return y < x ? y : x;
}

BUILTIN T clamp(T x, T low, T high)
{
	return min(max(x, low), high);
}

BUILTIN U abs_diff(T x, T y)
{
	return (U)max(x, y) - (U)min(x, y);
}

BUILTIN U abs(T x)
{
	return x < 0 ? -(U)x : (U)x;
}

BUILTIN T add_sat(T x, T y)
{
	return saturating_add(x, y);
}

BUILTIN T sub_sat(T x, T y)
{
	return saturating_subtract(x, y);
}

BUILTIN T hadd(T x, T y)
{
	return (x & y) + ((x ^ y) >> 1);
}

BUILTIN T rhadd(T x, T y)
{
	return (x | y) - ((x ^ y) >> 1);
}

BUILTIN T clz(T x)
{
	return __builtin_clzg((U)x, BITS);
}

BUILTIN T ctz(T x)
{
	return __builtin_ctzg((U)x, BITS);
}

BUILTIN T popcount(T x)
{
	return __builtin_popcountg((U)x);
}

BUILTIN T rotate(T x, T count)
{
	return JOIN(__builtin_rotateleft, BITS)(x, count);
}

#if BITS < 64

BUILTIN T mul_hi(T x, T y)
{
	return (WIDE)x * (WIDE)y >> BITS;
}

BUILTIN T mad_sat(T x, T y, T z)
{
	WIDE exact = (WIDE)x * (WIDE)y + z;
	exact = AT_LEAST(exact, T_MIN);
	return AT_MOST(exact, T_MAX);
}

BUILTIN WIDE upsample(T high, U low)
{
	return (ulong)high << BITS | low;
}

#else

/* From products of 32 bits, which vector units have. */
BUILTIN T mul_hi(T x, T y)
{
	ulong x_low = (uint)x, x_high = (ulong)x >> 32;
	ulong y_low = (uint)y, y_high = (ulong)y >> 32;
	ulong first = x_high * y_low + (x_low * y_low >> 32);
	ulong second = x_low * y_high + (uint)first;
	ulong high = x_high * y_high + (first >> 32) + (second >> 32);
	return high - (x < 0 ? y : 0) - (y < 0 ? x : 0);
}

BUILTIN T mad_sat(T x, T y, T z)
{
	ulong low = (ulong)x * (ulong)y + (ulong)z;
	T high = mul_hi(x, y) + (low < (ulong)z) - (z < 0);
	bool fits = high == ((T)low < 0 ? (T)-1 : 0);
	return fits ? low : high < 0 ? T_MIN : T_MAX;
}

#endif

BUILTIN T mad_hi(T x, T y, T z)
{
	return (U)mul_hi(x, y) + (U)z;
}

#if BITS == 32

/* Beyond 24 bits the result is ours to define, and a full multiplication is the cheapest. */
BUILTIN T mul24(T x, T y)
{
	return (U)x * (U)y;
}

BUILTIN T mad24(T x, T y, T z)
{
	return (U)mul24(x, y) + (U)z;
}

#endif
