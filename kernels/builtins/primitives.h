/* The builtins that are one instruction. primitives.cl exports them; other files get their own copies. */
#pragma once

#include "type.h"

#ifndef PRIMITIVE
#define PRIMITIVE HELPER BUILTIN
#endif

#define UNARY_PRIMITIVE(name, operation)                     \
	PRIMITIVE T name(T x)                                \
	{                                                    \
		return __builtin_elementwise_##operation(x); \
	}
#define BINARY_PRIMITIVE(name, operation)                       \
	PRIMITIVE T name(T x, T y)                              \
	{                                                       \
		return __builtin_elementwise_##operation(x, y); \
	}

UNARY_PRIMITIVE(ceil, ceil)
UNARY_PRIMITIVE(fabs, abs)
UNARY_PRIMITIVE(floor, floor)
UNARY_PRIMITIVE(rint, rint)
UNARY_PRIMITIVE(round, round)
UNARY_PRIMITIVE(sqrt, sqrt)
UNARY_PRIMITIVE(trunc, trunc)
BINARY_PRIMITIVE(copysign, copysign)
BINARY_PRIMITIVE(fmax, max)
BINARY_PRIMITIVE(fmin, min)

PRIMITIVE T fma(T a, T b, T c)
{
#if BITS == 16
	/* A float would be rounded twice. */
	return (T)((double)a * (double)b + (double)c);
#else
	return __builtin_elementwise_fma(a, b, c);
#endif
}

/* Fused where the processor can. */
PRIMITIVE T mad(T a, T b, T c)
{
#pragma OPENCL FP_CONTRACT ON
	return a * b + c;
}
