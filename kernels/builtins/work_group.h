/* The work-group, as chronocl-cc presents it. One thread runs all of a group's work-items. */
#pragma once

#include "abi/exchange.h"
#include "abi/sizes.h"
#include "base.h"

struct event;

BUILTIN size_t get_enqueued_local_size(uint dimension) __attribute__((const));
BUILTIN size_t get_local_linear_id(void) __attribute__((const));
BUILTIN size_t get_local_size(uint dimension) __attribute__((const));
BUILTIN cl_mem_fence_flags get_fence(void *) __attribute__((const));
BUILTIN void barrier(cl_mem_fence_flags);
BUILTIN void sub_group_barrier(cl_mem_fence_flags);

BUILTIN uint get_sub_group_id(void) __attribute__((const));
BUILTIN uint get_sub_group_local_id(void) __attribute__((const));
BUILTIN uint get_sub_group_size(void);
BUILTIN uint get_max_sub_group_size(void);
BUILTIN uint get_num_sub_groups(void);

/* Of a full sub-group. */
BUILTIN uint __chronocl_sub_group_width(void) __attribute__((const));
#define SUB_GROUP_SIZE __chronocl_sub_group_width()

/* The first three arguments must be constants. */
#define DECLARE_EXCHANGE(Type)                                                                            \
	BUILTIN Type __chronocl_exchange(int kind, int combiner, Type identity, Type value, uint operand) \
		__attribute__((nomerge));
DECLARE_EXCHANGE(uint)

HELPER uint ballot(bool vote)
{
	return __chronocl_exchange(EXCHANGE_BALLOT, 0, 0u, (uint)vote, 0);
}

/* Has 16 bytes for each sub-group of the largest group. */
local void *__chronocl_group_scratch(void);

HELPER size_t group_size(void)
{
	return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

/*
 * Items pass values to other sub-groups by slots. After a barrier the first sub-group is the first to go on,
 * so it can make results of the slots before any other reads a result, or writes a slot again. One barrier is
 * therefore enough, as long as the items of a sub-group meet before they write.
 */
HELPER local ulong *slot_of(uint sub_group)
{
	return (local ulong *)__chronocl_group_scratch() + 2 * sub_group;
}

HELPER local ulong *result_of(uint sub_group)
{
	return slot_of(sub_group) + 1;
}
