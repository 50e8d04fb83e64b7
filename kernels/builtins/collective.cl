/*
 * Broadcasts, reductions and scans. A work-group runs on one thread, so each item leaves its value in a slot,
 * and the first does the arithmetic for all, in vectors.
 *
 * Before the first barrier of a function and after its last, an item touches only its own slot, so no barrier
 * has to protect the results of the function before.
 */
#include "type.h"
#include "work_group.h"

#if T_IS_REAL
#define T_MIN ((T) - INFINITY)
#define T_MAX ((T)INFINITY)
#endif

#define BLOCK VECTOR(8)

enum operation { ADD, MIN, MAX };
enum collective { REDUCE, SCAN_INCLUSIVE, SCAN_EXCLUSIVE };

HELPER T identity(enum operation operation)
{
	return operation == ADD ? 0 : operation == MIN ? T_MAX : T_MIN;
}

HELPER BLOCK combine(enum operation operation, BLOCK a, BLOCK b)
{
	switch (operation) {
	case MIN: return __builtin_elementwise_min(a, b);
	case MAX: return __builtin_elementwise_max(a, b);
#if T_IS_REAL
	case ADD: return a + b;
#else
	case ADD:
		return __builtin_astype(__builtin_astype(a, JOIN(U, 8)) + __builtin_astype(b, JOIN(U, 8)),
		                        BLOCK);
#endif
	}
}

/* Each size of type has slots of its own, by local linear id. */
HELPER local T *all_slots(void)
{
	return (local T *)__chronocl_group_scratch() + MAX_GROUP_SIZE;
}

/*
 * Before the slots lies a result for each sub-group, and then the work-group's. Only between barriers is one
 * written.
 */
HELPER local T *sub_group_result(void)
{
	return (local T *)((local ulong *)__chronocl_group_scratch() +
	                   (uint)get_local_linear_id() / SUB_GROUP_SIZE);
}

HELPER local T *work_group_result(void)
{
	return (local T *)((local ulong *)__chronocl_group_scratch() + MAX_GROUP_SIZE / SUB_GROUP_SIZE);
}

HELPER T reduce_blocks(enum operation operation, local BLOCK *blocks, uint count)
{
	BLOCK total = blocks[0];
#pragma nounroll
	for (uint i = 1; i < count; i++)
		total = combine(operation, total, blocks[i]);
	total = combine(operation, total.s01230123, total.s45674567);
	total = combine(operation, total.s01014545, total.s23236767);
	return combine(operation, total, total.s10325476).s0;
}

HELPER void scan_blocks(enum collective collective, enum operation operation, local BLOCK *blocks, uint count)
{
	BLOCK none = identity(operation), carried = none;
#pragma nounroll
	for (uint i = 0; i < count; i++) {
		BLOCK x = blocks[i];
		x = combine(operation, __builtin_shufflevector(x, none, 8, 0, 1, 2, 8, 4, 5, 6), x);
		x = combine(operation, __builtin_shufflevector(x, none, 8, 8, 0, 1, 8, 8, 4, 5), x);
		x = combine(operation, __builtin_shufflevector(x, none, 8, 8, 8, 8, 3, 3, 3, 3), x);
		BLOCK through = combine(operation, carried, x);
		blocks[i] = collective == SCAN_INCLUSIVE
		                    ? through
		                    : __builtin_shufflevector(through, carried, 8, 0, 1, 2, 3, 4, 5, 6);
		carried = combine(operation, carried, x.s77777777);
	}
}

/* The slots start a block, and those that fill up their last block belong to no item. */
HELPER void combine_slots(enum collective collective, enum operation operation, local T *slots, uint count,
                          local T *result)
{
#pragma nounroll
	for (; count % 8; count++)
		slots[count] = identity(operation);
	if (collective == REDUCE)
		*result = reduce_blocks(operation, (local BLOCK *)slots, count / 8);
	else
		scan_blocks(collective, operation, (local BLOCK *)slots, count / 8);
}

#define ACROSS(group, name, collective, barrier, id_in_group, size)     \
	BUILTIN T group##_##name(T x)                                   \
	{                                                               \
		local T *own = all_slots() + get_local_linear_id();     \
		*own = x;                                               \
		barrier(CLK_LOCAL_MEM_FENCE);                           \
		if (id_in_group() == 0)                                 \
			name##_slots(own, size(), group##_result());    \
		barrier(CLK_LOCAL_MEM_FENCE);                           \
		return collective == REDUCE ? *group##_result() : *own; \
	}
#define COLLECTIVE(name, collective, operation)                                             \
	BUILTIN OUT_OF_LANES void name##_slots(local T *slots, uint count, local T *result) \
	{                                                                                   \
		combine_slots(collective, operation, slots, count, result);                 \
	}                                                                                   \
	ACROSS(work_group, name, collective, barrier, get_local_linear_id, group_size)      \
	ACROSS(sub_group, name, collective, sub_group_barrier, get_sub_group_local_id, get_sub_group_size)
#define COLLECTIVES(name, operation)                                 \
	COLLECTIVE(reduce_##name, REDUCE, operation)                 \
	COLLECTIVE(scan_inclusive_##name, SCAN_INCLUSIVE, operation) \
	COLLECTIVE(scan_exclusive_##name, SCAN_EXCLUSIVE, operation)
COLLECTIVES(add, ADD)
COLLECTIVES(min, MIN)
COLLECTIVES(max, MAX)

BUILTIN T sub_group_broadcast(T value, uint id)
{
	uint own = get_local_linear_id();
	all_slots()[own] = value;
	sub_group_barrier(CLK_LOCAL_MEM_FENCE);
	T result = all_slots()[own / SUB_GROUP_SIZE * SUB_GROUP_SIZE + id % SUB_GROUP_SIZE];
	sub_group_barrier(CLK_LOCAL_MEM_FENCE);
	return result;
}

BUILTIN T work_group_broadcast(T value, size_t linear_id)
{
	barrier(CLK_LOCAL_MEM_FENCE);
	if (get_local_linear_id() == linear_id)
		*work_group_result() = value;
	barrier(CLK_LOCAL_MEM_FENCE);
	return *work_group_result();
}

BUILTIN T work_group_broadcast(T value, size_t x, size_t y)
{
	return work_group_broadcast(value, y * get_local_size(0) + x);
}

BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z)
{
	return work_group_broadcast(value, x, z * get_local_size(1) + y);
}
