/* Counters that the compiler builds into a kernel, which adds them up in its thread's struct cpu_worker. */
#include "cpu/counters.h"

#include <string.h>

#define AS_SPEC(id, name, unit, is_exact, description) \
	{ KERNEL_COUNT_##id, name, description, unit, (is_exact) ? CL_COUNTER_EXACT_CHRONOCL : 0 },
static const struct counter_spec counters[KERNEL_COUNTS] = { KERNEL_COUNT_LIST(AS_SPEC) };

static enum counting counting_for(uint32_t local_id)
{
	return count_needs_warps(local_id) ? COUNTING_WARPS : COUNTING_ITEMS;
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
