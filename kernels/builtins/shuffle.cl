/* shuffle and shuffle2, from m elements to n. */
#include "type.h"

#define SHUFFLE(m, n)                                                                           \
	BUILTIN VECTOR(n) shuffle(VECTOR(m) x, JOIN(U, n) mask)                                 \
	{                                                                                       \
		VECTOR(n) result = 0;                                                           \
		_Pragma("unroll") for (int i = 0; i < n; i++) result[i] = x[mask[i] & (m - 1)]; \
		return result;                                                                  \
	}                                                                                       \
	BUILTIN VECTOR(n) shuffle2(VECTOR(m) x, VECTOR(m) y, JOIN(U, n) mask)                   \
	{                                                                                       \
		return (mask & (U)m) != (U)0 ? shuffle(y, mask) : shuffle(x, mask);             \
	}
#define SHUFFLES_FROM(m) SHUFFLE(m, 2) SHUFFLE(m, 4) SHUFFLE(m, 8) SHUFFLE(m, 16)

SHUFFLES_FROM(2)
SHUFFLES_FROM(4)
SHUFFLES_FROM(8)
SHUFFLES_FROM(16)
