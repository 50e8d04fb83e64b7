/* Math functions of half, computed in float. */
#include "math.h"

#define UNARY(name)                          \
	BUILTIN half name(half x)            \
	{                                    \
		return (half)name((float)x); \
	}
#define BINARY(name)                                   \
	BUILTIN half name(half x, half y)              \
	{                                              \
		return (half)name((float)x, (float)y); \
	}
#define FUNCTION_OF_INT(name)                   \
	BUILTIN half name(half x, int n)        \
	{                                       \
		return (half)name((float)x, n); \
	}

EACH_UNARY_FUNCTION(UNARY)
EACH_BINARY_FUNCTION(BINARY)
EACH_FUNCTION_OF_INT(FUNCTION_OF_INT)

BUILTIN half lgamma_r(half x, int *sign)
{
	return (half)lgamma_r((float)x, sign);
}

BUILTIN half remquo(half x, half y, int *quotient)
{
	return (half)remquo((float)x, (float)y, quotient);
}

BUILTIN half sincos(half x, half *cos_x)
{
	*cos_x = cos(x);
	return sin(x);
}
