/* Conversions to the integer type T. */
#include "convert.h"

/* The limits are compared in the source's type, which keeps vectors narrow. */
#define SATURATE_INTEGER(From)                                                   \
	HELPER BUILTIN T saturate(From x)                                        \
	{                                                                        \
		if (IS_SIGNED(From) && (T_MIN == 0 || sizeof(T) < sizeof(From))) \
			x = AT_LEAST(x, (From)T_MIN);                            \
		if ((ulong)T_MAX < (ulong)LARGEST(From))                         \
			x = AT_MOST(x, (From)T_MAX);                             \
		return (T)x;                                                     \
	}
EACH_INTEGER(SATURATE_INTEGER)

/* Unless T is the narrower type, T_MAX rounds up to a number that T cannot hold. */
#define SATURATE_REAL(From)                                                                      \
	HELPER BUILTIN T saturate(From x)                                                        \
	{                                                                                        \
		From raised = AT_LEAST(x, (From)T_MIN);                                          \
		From lowered = AT_MOST(raised, (From)T_MAX);                                     \
		bool too_large = sizeof(T) >= sizeof(From) && raised >= (From)T_MAX;             \
		T result = too_large ? T_MAX : (T)(sizeof(T) < sizeof(From) ? lowered : raised); \
		return IS_SIGNED(T) && x != x ? 0 : result;                                      \
	}
SATURATE_REAL(float)
SATURATE_REAL(double)

#define CONVERSION(From, mode, rounded)       \
	BUILTIN T CONVERT(mode)(From x)       \
	{                                     \
		return (T)(rounded);          \
	}                                     \
	BUILTIN T CONVERT(_sat##mode)(From x) \
	{                                     \
		return saturate(rounded);     \
	}

#define FROM_INTEGER(From)        \
	CONVERSION(From, , x)     \
	CONVERSION(From, _rte, x) \
	CONVERSION(From, _rtn, x) \
	CONVERSION(From, _rtp, x) \
	CONVERSION(From, _rtz, x)
EACH_INTEGER(FROM_INTEGER)

#define FROM_REAL(From, Through)                                        \
	CONVERSION(From, , (Through)x)                                  \
	CONVERSION(From, _rte, __builtin_elementwise_rint((Through)x))  \
	CONVERSION(From, _rtn, __builtin_elementwise_floor((Through)x)) \
	CONVERSION(From, _rtp, __builtin_elementwise_ceil((Through)x))  \
	CONVERSION(From, _rtz, (Through)x)
FROM_REAL(half, float)
FROM_REAL(float, float)
FROM_REAL(double, double)
