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
	{ KERNEL_COUNT_ACTIVE_LANES, "simd-active-lanes", "SIMD lanes that did work, over all instructions",
	  "count", 0 },
	{ KERNEL_COUNT_ISSUED_LANES, "simd-issued-lanes",
	  "SIMD lanes, working or idle, over all instructions", "count", 0 },
};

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
	.base = { "exact", counters, ARRAY_SIZE(counters), .instruments_kernels = true },
	.enter = enter,
	.leave = leave,
};
