/* Exchanges of a T between the items of a sub-group. */
#pragma once

#include "type.h"
#include "work_group.h"

DECLARE_EXCHANGE(T)

/* For each operation, how it combines two values and the value that changes nothing. */
#define BY_add COMBINE_ADD, (T)0
#define BY_mul COMBINE_MUL, (T)1
#define BY_and COMBINE_AND, (T) - 1
#define BY_or COMBINE_OR, (T)0
#define BY_xor COMBINE_XOR, (T)0
#if T_IS_REAL
#define BY_min COMBINE_MIN, (T)INFINITY
#define BY_max COMBINE_MAX, (T) - INFINITY
#elif T_IS_SIGNED_INTEGER
#define BY_min COMBINE_MIN, T_MAX
#define BY_max COMBINE_MAX, T_MIN
#else
#define BY_min COMBINE_UNSIGNED_MIN, T_MAX
#define BY_max COMBINE_UNSIGNED_MAX, T_MIN
#endif

#define EXCHANGE(kind, by, x, operand) __chronocl_exchange(EXCHANGE_##kind, by, x, operand)

HELPER T from_lane(T x, uint lane)
{
	return EXCHANGE(SHUFFLE, BY_add, x, lane);
}
