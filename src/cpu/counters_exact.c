/* Counters that the compiler builds into a kernel, which adds them up in its thread's struct cpu_worker. */
#include "cpu/counters.h"

#include <string.h>

#define EXACT CL_COUNTER_EXACT_CHRONOCL

static const struct counter_spec counters[KERNEL_COUNTS] = {
	{ KERNEL_COUNT_WORK_ITEMS, "work-items", "Work-items that ran", "count", EXACT },
	{ KERNEL_COUNT_WORK_GROUPS, "work-groups", "Work-groups that ran", "count", EXACT },
	{ KERNEL_COUNT_BARRIERS, "barriers", "Barriers reached, by each work-item", "count", EXACT },
	{ KERNEL_COUNT_GLOBAL_LOAD_BYTES, "global-load-bytes", "Loads from global memory", "bytes", EXACT },
	{ KERNEL_COUNT_GLOBAL_STORE_BYTES, "global-store-bytes", "Stores to global memory", "bytes", EXACT },
	{ KERNEL_COUNT_LOCAL_LOAD_BYTES, "local-load-bytes", "Loads from local memory", "bytes", EXACT },
	{ KERNEL_COUNT_LOCAL_STORE_BYTES, "local-store-bytes", "Stores to local memory", "bytes", EXACT },
	{ KERNEL_COUNT_ATOMICS, "atomics", "Atomic operations", "count", EXACT },
	{ KERNEL_COUNT_FLOPS, "flops", "Floating-point operations; a fused multiply-add is 2", "count",
	  EXACT },
	{ KERNEL_COUNT_IMAGE_LOAD_BYTES, "image-load-bytes", "Pixels read from images", "bytes", EXACT },
	{ KERNEL_COUNT_IMAGE_STORE_BYTES, "image-store-bytes", "Pixels written to images", "bytes", EXACT },
	{ KERNEL_COUNT_INTEGER_OPS, "integer-ops", "Integer operations", "count", EXACT },
	{ KERNEL_COUNT_WEIGHTED_OPS, "weighted-ops", "All operations by their cost; an addition is 1",
	  "count", EXACT },
	{ KERNEL_COUNT_CACHE_LINES, "cache-lines", "64-byte lines in each access by 32 neighbouring items",
	  "count", EXACT },
	{ KERNEL_COUNT_WASTED_OPS, "wasted-ops",
	  "Weighted operations that items sit out while their neighbours work", "count", EXACT },
	{ KERNEL_COUNT_ACTIVE_LANES, "simd-active-lanes", "SIMD lanes that did work, over all instructions",
	  "count", 0 },
	{ KERNEL_COUNT_ISSUED_LANES, "simd-issued-lanes",
	  "SIMD lanes, working or idle, over all instructions", "count", 0 },
};

static enum counting counting_for(uint32_t local_id)
{
	return local_id == KERNEL_COUNT_CACHE_LINES || local_id == KERNEL_COUNT_WASTED_OPS ? COUNTING_WARPS
	                                                                                   : COUNTING_ITEMS;
}

static void *enter(const struct counter_group *group, const struct counted_share *share)
{
	(void)group;
	return memset(share->worker->counts, 0, sizeof share->worker->counts);
}

static void leave(const struct counter_group *group, const struct counted_share *share, void *token)
{
	const uint64_t *sums = token;
	for (unsigned i = 0; i < group->count; i++)
		counts_add(share->counts, group, i, share->part, sums[group->local_ids[i]]);
}

const struct cpu_provider exact_provider = {
	.base = { "exact", counters, ARRAY_SIZE(counters), .counting = counting_for },
	.enter = enter,
	.leave = leave,
};
