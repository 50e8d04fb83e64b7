/* The relational functions of floating-point numbers. */
#include "real.h"

#define TEST(name, condition)     \
	BUILTIN int name(T x)     \
	{                         \
		return condition; \
	}
#define COMPARISON(name, condition) \
	BUILTIN int name(T x, T y)  \
	{                           \
		return condition;   \
	}

TEST(isfinite, fabs(x) < INF)
TEST(isinf, fabs(x) == INF)
TEST(isnan, x != x)
TEST(isnormal, is_positive_normal(fabs(x)))
TEST(signbit, is_negative(x))

COMPARISON(isequal, x == y)
COMPARISON(isgreater, x > y)
COMPARISON(isgreaterequal, x >= y)
COMPARISON(isless, x < y)
COMPARISON(islessequal, x <= y)
COMPARISON(islessgreater, __builtin_islessgreater(x, y))
COMPARISON(isnotequal, x != y)
COMPARISON(isordered, !__builtin_isunordered(x, y))
COMPARISON(isunordered, __builtin_isunordered(x, y))
