#include "cpu/counters.h"

#include "batch/packets.h"
#include "cpu/device.h"

static const struct cpu_provider *provider_of(const struct counter_group *group)
{
	return (const struct cpu_provider *)group->provider;
}

void cpu_take_snapshot(struct counts *counts, enum snapshot when, struct first_snapshot *first)
{
	const struct counter_set *set = counts->set;
	for (const struct counter_group *group = set->groups; group < set->groups + set->group_count; group++)
		if (provider_of(group)->snapshot)
			provider_of(group)->snapshot(group, counts, when, first);
}

/* An application's thread may be on a CPU that the device does not have, and then stands in for its last. */
static unsigned current_part(const struct cpu_device *device, const struct counts *counts)
{
	int cpu = sched_getcpu();
	return cpu >= 0 && CPU_ISSET(cpu, &device->cpus) ? (unsigned)cpu : counts->part_count - 1;
}

void counted_share_enter(struct counted_share *share, const struct cpu_device *device)
{
	const struct counter_set *set = share->counts->set;
	share->part = current_part(device, share->counts);
	for (unsigned i = 0; i < set->group_count; i++)
		if (provider_of(&set->groups[i])->enter)
			share->tokens[i] = provider_of(&set->groups[i])->enter(&set->groups[i], share);
}

void counted_share_leave(const struct counted_share *share)
{
	const struct counter_set *set = share->counts->set;
	for (unsigned i = set->group_count; i--;)
		if (provider_of(&set->groups[i])->leave)
			provider_of(&set->groups[i])->leave(&set->groups[i], share, share->tokens[i]);
}

static void emit_snapshot(struct submission *submission, struct command *command, enum snapshot when)
{
	emit_cpu_snapshot(&submission->batch, &(struct cpu_snapshot){ .address = (uintptr_t)command->counts,
	                                                              .is_last = when == SNAPSHOT_AFTER });
}

static bool has_part(const struct device *device, unsigned part)
{
	return CPU_ISSET(part, &((const struct cpu_device *)device)->cpus);
}

static unsigned part_count(const struct device *device)
{
	unsigned count = CPU_SETSIZE;
	while (count > 1 && !has_part(device, count - 1))
		count--;
	return count;
}

const struct counter_ops cpu_counter_ops = {
	.providers = {
		&perf_provider.base,
		&exact_provider.base,
		&energy_provider.base,
	},
	.cycle_counter = "cycles",
	.emit_snapshot = emit_snapshot,
	.part_count = part_count,
	.has_part = has_part,
};
