/* Fences, the votes of a work-group, and the shape of sub-groups. */
#include "work_group.h"

/* Only other threads can tell whether a fence is there, and a sequential one costs the most. */
BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope)
{
	if (flags == CLK_LOCAL_MEM_FENCE || order == memory_order_relaxed)
		return;
	if (order == memory_order_seq_cst &&
	    (scope == memory_scope_device || scope == memory_scope_all_devices))
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
	else
		__atomic_thread_fence(__ATOMIC_ACQ_REL);
}

#define OLD_FENCE(name, order)                                                 \
	BUILTIN void name(cl_mem_fence_flags flags)                            \
	{                                                                      \
		atomic_work_item_fence(flags, order, memory_scope_work_group); \
	}
OLD_FENCE(mem_fence, memory_order_acq_rel)
OLD_FENCE(read_mem_fence, memory_order_acquire)
OLD_FENCE(write_mem_fence, memory_order_release)

/* Each work-item has made its share of the copies by the time it gets here. */
BUILTIN void wait_group_events(UNUSED int count, UNUSED struct event **events)
{
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

BUILTIN int work_group_reduce_max(int);

BUILTIN int work_group_any(int predicate)
{
	return work_group_reduce_max(predicate != 0);
}

BUILTIN int work_group_all(int predicate)
{
	return !work_group_any(!predicate);
}

HELPER uint enqueued_group_size(void)
{
	return get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
}

HELPER uint sub_groups_in(uint work_items)
{
	return (work_items + SUB_GROUP_SIZE - 1) / SUB_GROUP_SIZE;
}

HELPER uint first_sub_group_of(uint work_items)
{
	return AT_MOST(work_items, SUB_GROUP_SIZE);
}

#define QUERY(name, value)      \
	BUILTIN uint name(void) \
	{                       \
		return value;   \
	}
QUERY(get_num_sub_groups, sub_groups_in(group_size()))
QUERY(get_enqueued_num_sub_groups, sub_groups_in(enqueued_group_size()))
/* The first test folds away in a group of known size. */
QUERY(get_sub_group_size, group_size() % SUB_GROUP_SIZE == 0
                                  ? SUB_GROUP_SIZE
                                  : first_sub_group_of(group_size() - get_sub_group_id() * SUB_GROUP_SIZE))
QUERY(get_max_sub_group_size, first_sub_group_of(enqueued_group_size()))
