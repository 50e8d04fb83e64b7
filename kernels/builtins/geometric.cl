/* The geometric functions. */
#include "real.h"

#define EACH_GEOMETRIC_VECTOR(X) X(2) X(3) X(4)

BUILTIN T dot(T a, T b)
{
	return a * b;
}

BUILTIN T length(T x)
{
	return fabs(x);
}

BUILTIN T normalize(T x)
{
	return x == 0 || x != x ? x : copysign((T)1, x);
}

#if BITS == 16

#define WIDEN(v, n) __builtin_convertvector(v, float##n)
#define IN_FLOAT(n)                                                              \
	BUILTIN float dot(float##n, float##n);                                   \
	BUILTIN float length(float##n);                                          \
	BUILTIN float##n normalize(float##n);                                    \
	BUILTIN half dot(half##n a, half##n b)                                   \
	{                                                                        \
		return (half)dot(WIDEN(a, n), WIDEN(b, n));                      \
	}                                                                        \
	BUILTIN half length(half##n v)                                           \
	{                                                                        \
		return (half)length(WIDEN(v, n));                                \
	}                                                                        \
	BUILTIN half##n normalize(half##n v)                                     \
	{                                                                        \
		return __builtin_convertvector(normalize(WIDEN(v, n)), half##n); \
	}
EACH_GEOMETRIC_VECTOR(IN_FLOAT)

#else

BUILTIN T dot(VECTOR(2) a, VECTOR(2) b)
{
	return mad(a.y, b.y, a.x * b.x);
}

BUILTIN T dot(VECTOR(3) a, VECTOR(3) b)
{
	return mad(a.z, b.z, dot(a.xy, b.xy));
}

BUILTIN T dot(VECTOR(4) a, VECTOR(4) b)
{
	return mad(a.w, b.w, dot(a.xyz, b.xyz));
}

#define LENGTH(n)                                           \
	BUILTIN T length(VECTOR(n) v)                       \
	{                                                   \
		T sum = dot(v, v), unit = 1;                \
		if (RARELY(!is_safe_sum_of_squares(sum))) { \
			T factor = factor_for_squares(sum); \
			sum = dot(v * factor, v * factor);  \
			unit = 1 / factor;                  \
		}                                           \
		return sqrt(sum) * unit;                    \
	}
EACH_GEOMETRIC_VECTOR(LENGTH)

/*
 * Infinite components count as 1 and the others beside them as 0. A vector of zeros stays as it is.
 * A long vector is scaled down last, so that its small components survive.
 */
#define NORMALIZE(n)                                                                              \
	HELPER BUILTIN VECTOR(n) normalize_extreme(VECTOR(n) v, T factor)                         \
	{                                                                                         \
		VECTOR(n) scaled = v * factor;                                                    \
		T sum = dot(scaled, scaled);                                                      \
		if (sum == INF) {                                                                 \
			VECTOR(n) signs = v == INF ? 1 : v == -INF ? -1 : 0 * v;                  \
			return signs / sqrt(dot(signs, signs));                                   \
		}                                                                                 \
		return sum == 0 ? v : (factor < 1 ? v : scaled) / sqrt(sum) * AT_MOST(factor, 1); \
	}                                                                                         \
	BUILTIN VECTOR(n) normalize(VECTOR(n) v)                                                  \
	{                                                                                         \
		T sum = dot(v, v);                                                                \
		VECTOR(n) result = v * (1 / sqrt(sum));                                           \
		if (RARELY(!is_safe_sum_of_squares(sum)))                                         \
			result = normalize_extreme(v, factor_for_squares(sum));                   \
		return result;                                                                    \
	}
EACH_GEOMETRIC_VECTOR(NORMALIZE)

#endif

#define DISTANCE(n)                                  \
	BUILTIN T distance(VECTOR(n) a, VECTOR(n) b) \
	{                                            \
		return length(a - b);                \
	}
DISTANCE()
EACH_GEOMETRIC_VECTOR(DISTANCE)

/* Not fused, so that parallel vectors give zero. */
BUILTIN VECTOR(3) cross(VECTOR(3) a, VECTOR(3) b)
{
	return a.yzx * b.zxy - a.zxy * b.yzx;
}

BUILTIN VECTOR(4) cross(VECTOR(4) a, VECTOR(4) b)
{
	return (VECTOR(4))(cross(a.xyz, b.xyz), 0);
}

#if BITS == 32

BUILTIN float native_rsqrt(float);

#define FAST(n)                                                    \
	BUILTIN float fast_length(float##n v)                      \
	{                                                          \
		return sqrt(dot(v, v));                            \
	}                                                          \
	BUILTIN float fast_distance(float##n a, float##n b)        \
	{                                                          \
		return fast_length(a - b);                         \
	}                                                          \
	BUILTIN float##n fast_normalize(float##n v)                \
	{                                                          \
		float sum = dot(v, v), factor = native_rsqrt(sum); \
		return v * (sum < FLT_MIN ? 1 : factor);           \
	}
FAST()
EACH_GEOMETRIC_VECTOR(FAST)

#endif
