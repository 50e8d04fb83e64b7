/* The broadcasts, reductions and scans of a work-group. Each sub-group does its part in registers. */
#include "exchange.h"

HELPER T combine(enum combiner combiner, T a, T b)
{
	if (combiner == COMBINE_MIN || combiner == COMBINE_UNSIGNED_MIN)
		return __builtin_elementwise_min(a, b);
	if (combiner != COMBINE_ADD)
		return __builtin_elementwise_max(a, b);
#if T_IS_REAL
	return a + b;
#else
	return from_bits(bits_of(a) + bits_of(b));
#endif
}

/* From each sub-group's total: that of the whole group, or else that of the sub-groups before it. */
HELPER T combine_totals(enum combiner combiner, T identity, T own_total, bool of_all)
{
	uint own = get_sub_group_id();
	*(local T *)slot_of(own) = own_total;
	barrier(CLK_LOCAL_MEM_FENCE);
	if (own == 0) {
		T total = identity;
		for (uint i = 0, count = get_num_sub_groups(); i < count; i++) {
			if (!of_all)
				*(local T *)result_of(i) = total;
			total = combine(combiner, total, *(local T *)slot_of(i));
		}
		if (of_all)
			*(local T *)result_of(0) = total;
	}
	return *(local T *)result_of(of_all ? 0 : own);
}

HELPER T continue_scan(enum combiner combiner, T identity, T own_total, T within)
{
	return combine(combiner, combine_totals(combiner, identity, own_total, false), within);
}

#define COLLECTIVES(operation)                                                                               \
	BUILTIN T work_group_reduce_##operation(T x)                                                         \
	{                                                                                                    \
		return combine_totals(BY_##operation, EXCHANGE(REDUCE, BY_##operation, x, 0), true);         \
	}                                                                                                    \
	BUILTIN T work_group_scan_inclusive_##operation(T x)                                                 \
	{                                                                                                    \
		T within = EXCHANGE(SCAN_INCLUSIVE, BY_##operation, x, 0);                                   \
		return continue_scan(BY_##operation, from_lane(within, get_sub_group_size() - 1), within);   \
	}                                                                                                    \
	BUILTIN T work_group_scan_exclusive_##operation(T x)                                                 \
	{                                                                                                    \
		T total = EXCHANGE(REDUCE, BY_##operation, x, 0);                                            \
		return continue_scan(BY_##operation, total, EXCHANGE(SCAN_EXCLUSIVE, BY_##operation, x, 0)); \
	}
COLLECTIVES(add)
COLLECTIVES(min)
COLLECTIVES(max)

BUILTIN T work_group_broadcast(T value, size_t linear_id)
{
	T candidate = from_lane(value, linear_id);
	uint own = get_sub_group_id();
	if (own == (uint)linear_id / SUB_GROUP_SIZE)
		*(local T *)slot_of(0) = candidate;
	barrier(CLK_LOCAL_MEM_FENCE);
	if (own == 0)
		*(local T *)result_of(0) = *(local T *)slot_of(0);
	return *(local T *)result_of(0);
}

BUILTIN T work_group_broadcast(T value, size_t x, size_t y)
{
	return work_group_broadcast(value, y * get_local_size(0) + x);
}

BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z)
{
	return work_group_broadcast(value, x, z * get_local_size(1) + y);
}
