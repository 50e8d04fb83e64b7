/*
 * Broadcasts, reductions and scans.
 *
 * Slots have one size for every type. Before the first barrier of a function, a work-item writes only its
 * own slot, so no barrier has to protect the results of the function before.
 */
#include "type.h"
#include "work_group.h"

#if T_IS_REAL
#define T_MIN ((T) - INFINITY)
#define T_MAX ((T)INFINITY)
#endif

struct scratch {
	ulong result;
	ulong slots[];
};

enum operation { ADD, MIN, MAX };
enum collective { REDUCE, SCAN_INCLUSIVE, SCAN_EXCLUSIVE };

HELPER T identity(enum operation operation)
{
	return operation == ADD ? 0 : operation == MIN ? T_MAX : T_MIN;
}

HELPER T combine(enum operation operation, T a, T b)
{
	switch (operation) {
	case MIN: return __builtin_elementwise_min(a, b);
	case MAX: return __builtin_elementwise_max(a, b);
#if T_IS_REAL
	case ADD: return a + b;
#else
	case ADD: return (U)a + (U)b;
#endif
	}
}

/* A work-group runs on one thread, so one work-item does the arithmetic for all. */
HELPER T across_work_group(enum collective collective, enum operation operation, T x)
{
	local struct scratch *scratch = __chronocl_group_scratch();
	size_t id = get_local_linear_id();
	scratch->slots[id] = bits_of(x);
	barrier(CLK_LOCAL_MEM_FENCE);
	if (id == 0) {
		T total = identity(operation);
#pragma nounroll
		for (size_t i = 0; i < group_size(); i++) {
			T before = total;
			total = combine(operation, total, from_bits(scratch->slots[i]));
			if (collective != REDUCE)
				scratch->slots[i] = bits_of(collective == SCAN_INCLUSIVE ? total : before);
		}
		scratch->result = bits_of(total);
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	return from_bits(collective == REDUCE ? scratch->result : scratch->slots[id]);
}

/* The value of the work-item `distance` places back in the sub-group, or `otherwise` if there is none. */
HELPER T from_behind(T value, int distance, T otherwise)
{
	local struct scratch *scratch = __chronocl_group_scratch();
	size_t id = get_local_linear_id();
	scratch->slots[id] = bits_of(value);
	sub_group_barrier(CLK_LOCAL_MEM_FENCE);
	T result = (int)get_sub_group_local_id() >= distance ? from_bits(scratch->slots[id - distance])
	                                                     : otherwise;
	sub_group_barrier(CLK_LOCAL_MEM_FENCE);
	return result;
}

BUILTIN T sub_group_broadcast(T value, uint id)
{
	return from_behind(value, get_sub_group_local_id() - id % SUB_GROUP_SIZE, value);
}

/* In doubling steps, which keep all lanes busy. */
HELPER T across_sub_group(enum collective collective, enum operation operation, T x)
{
#pragma nounroll
	for (int distance = 1; distance < SUB_GROUP_SIZE; distance *= 2)
		x = combine(operation, from_behind(x, distance, identity(operation)), x);
	switch (collective) {
	case REDUCE: return sub_group_broadcast(x, get_sub_group_size() - 1);
	case SCAN_INCLUSIVE: return x;
	case SCAN_EXCLUSIVE: return from_behind(x, 1, identity(operation));
	}
}

#define COLLECTIVE(name, collective, operation)                     \
	BUILTIN T work_group_##name(T x)                            \
	{                                                           \
		return across_work_group(collective, operation, x); \
	}                                                           \
	BUILTIN T sub_group_##name(T x)                             \
	{                                                           \
		return across_sub_group(collective, operation, x);  \
	}
#define COLLECTIVES(name, operation)                                 \
	COLLECTIVE(reduce_##name, REDUCE, operation)                 \
	COLLECTIVE(scan_inclusive_##name, SCAN_INCLUSIVE, operation) \
	COLLECTIVE(scan_exclusive_##name, SCAN_EXCLUSIVE, operation)
COLLECTIVES(add, ADD)
COLLECTIVES(min, MIN)
COLLECTIVES(max, MAX)

BUILTIN T work_group_broadcast(T value, size_t linear_id)
{
	local struct scratch *scratch = __chronocl_group_scratch();
	barrier(CLK_LOCAL_MEM_FENCE);
	if (get_local_linear_id() == linear_id)
		scratch->result = bits_of(value);
	barrier(CLK_LOCAL_MEM_FENCE);
	return from_bits(scratch->result);
}

BUILTIN T work_group_broadcast(T value, size_t x, size_t y)
{
	return work_group_broadcast(value, y * get_local_size(0) + x);
}

BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z)
{
	return work_group_broadcast(value, x, z * get_local_size(1) + y);
}
