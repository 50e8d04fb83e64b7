/* The functions of a sub-group that take a value of any type. An item that is not active gives any value. */
#include "exchange.h"

#define SHUFFLE(name, lane, ...)                            \
	BUILTIN T name(T x, ##__VA_ARGS__)                  \
	{                                                   \
		UNUSED uint own = get_sub_group_local_id(); \
		return from_lane(x, lane);                  \
	}
SHUFFLE(sub_group_broadcast, id, uint id)
SHUFFLE(sub_group_non_uniform_broadcast, id, uint id)
SHUFFLE(sub_group_broadcast_first, __builtin_ctz(ballot(true)))
SHUFFLE(sub_group_shuffle, id, uint id)
SHUFFLE(sub_group_shuffle_xor, own ^ mask, uint mask)
SHUFFLE(sub_group_shuffle_up, own - delta, uint delta)
SHUFFLE(sub_group_shuffle_down, own + delta, uint delta)
SHUFFLE(sub_group_clustered_rotate, (own & -size) | ((own + delta) & (size - 1)), int delta, uint size)
SHUFFLE(intel_sub_group_broadcast, id, uint id)
SHUFFLE(intel_sub_group_shuffle, id, uint id)
SHUFFLE(intel_sub_group_shuffle_xor, own ^ mask, uint mask)

BUILTIN T sub_group_rotate(T x, int delta)
{
	int size = get_max_sub_group_size(), lane = get_sub_group_local_id() + delta % size + size;
	return from_lane(x, size == (int)SUB_GROUP_SIZE ? get_sub_group_local_id() + delta
	                                                : (uint)(lane % size));
}

/* The lanes of `low`, followed by those of `high`. */
HELPER T from_either(T low, T high, uint index)
{
	uint size = get_max_sub_group_size(),
	     lane = size == SUB_GROUP_SIZE || index < size ? index : index - size;
	T from_low = from_lane(low, lane), from_high = from_lane(high, lane);
	return index < size ? from_low : from_high;
}

BUILTIN T intel_sub_group_shuffle_down(T current, T next, uint delta)
{
	return from_either(current, next, get_sub_group_local_id() + delta);
}

BUILTIN T intel_sub_group_shuffle_up(T previous, T current, uint delta)
{
	return from_either(previous, current, get_sub_group_local_id() + get_max_sub_group_size() - delta);
}

BUILTIN int sub_group_non_uniform_all_equal(T x)
{
	return ballot(x != sub_group_broadcast_first(x)) == 0;
}

#define ARITHMETIC(prefix, operation)                                  \
	BUILTIN T prefix##_reduce_##operation(T x)                     \
	{                                                              \
		return EXCHANGE(REDUCE, BY_##operation, x, 0);         \
	}                                                              \
	BUILTIN T prefix##_scan_inclusive_##operation(T x)             \
	{                                                              \
		return EXCHANGE(SCAN_INCLUSIVE, BY_##operation, x, 0); \
	}                                                              \
	BUILTIN T prefix##_scan_exclusive_##operation(T x)             \
	{                                                              \
		return EXCHANGE(SCAN_EXCLUSIVE, BY_##operation, x, 0); \
	}
#define NON_UNIFORM(operation)                                             \
	ARITHMETIC(sub_group_non_uniform, operation)                       \
	BUILTIN T sub_group_clustered_reduce_##operation(T x, uint size)   \
	{                                                                  \
		return EXCHANGE(REDUCE_CLUSTERS, BY_##operation, x, size); \
	}
#define EVERY_FORM(operation)                  \
	ARITHMETIC(sub_group, operation)       \
	ARITHMETIC(intel_sub_group, operation) \
	NON_UNIFORM(operation)
EVERY_FORM(add)
EVERY_FORM(min)
EVERY_FORM(max)
NON_UNIFORM(mul)
#if !T_IS_REAL
NON_UNIFORM(and)
NON_UNIFORM(or)
NON_UNIFORM(xor)
#endif
