/* The work-group, as chronocl-cc presents it. One thread runs all of a group's work-items. */
#pragma once

#include "abi/sizes.h"
#include "base.h"

enum { SUB_GROUP_SIZE = KERNEL_SUB_GROUP_SIZE, MAX_GROUP_SIZE = KERNEL_MAX_GROUP_SIZE };

struct event;

BUILTIN size_t get_enqueued_local_size(uint dimension) __attribute__((const));
BUILTIN size_t get_local_linear_id(void) __attribute__((const));
BUILTIN size_t get_local_size(uint dimension) __attribute__((const));
BUILTIN cl_mem_fence_flags get_fence(void *) __attribute__((const));
BUILTIN void barrier(cl_mem_fence_flags);
BUILTIN void sub_group_barrier(cl_mem_fence_flags);

BUILTIN uint get_sub_group_local_id(void);
BUILTIN uint get_sub_group_size(void);

/* Has 16 bytes for each work-item of the largest group. */
local void *__chronocl_group_scratch(void);

HELPER size_t group_size(void)
{
	return get_local_size(0) * get_local_size(1) * get_local_size(2);
}
