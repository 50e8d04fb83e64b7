/* The common functions. */
#include "real.h"

/* Half is computed in float and rounded once. */
#if BITS == 16
typedef float precise;
#else
typedef T precise;
#endif

BUILTIN T clamp(T x, T low, T high)
{
	/* As fmin(fmax(x, low), high), given that the limits are in order and so are numbers. */
	T raised = AT_LEAST(x, low);
	return AT_MOST(raised, high);
}

BUILTIN T degrees(T radians)
{
	return (T)(radians * (precise)(180 / M_PI));
}

BUILTIN T radians(T degrees)
{
	return (T)(degrees * (precise)(M_PI / 180));
}

BUILTIN T max(T x, T y)
{
	return x < y ? y : x;
}

BUILTIN T min(T x, T y)
{
	return y < x ? y : x;
}

BUILTIN T mix(T x, T y, T share)
{
#pragma OPENCL FP_CONTRACT ON
	return (T)(x + ((precise)y - x) * share);
}

BUILTIN T step(T edge, T x)
{
	return x < edge ? 0 : 1;
}

BUILTIN T smoothstep(T low, T high, T x)
{
#pragma OPENCL FP_CONTRACT ON
	precise t = ((precise)x - low) / ((precise)high - low);
	t = AT_LEAST(t, 0);
	t = AT_MOST(t, 1);
	return (T)(t * t * (3 - 2 * t));
}

BUILTIN T sign(T x)
{
	return x != x ? 0 : copysign((T)(x == 0 ? 0 : 1), x);
}
