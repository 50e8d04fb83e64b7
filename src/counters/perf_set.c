#include "counters/perf_set.h"

#include "counters/directory.h"
#include "util/macros.h"
#include "util/thread.h"

#include <errno.h>

enum { SOFTWARE = -1 };

void perf_events_add(struct perf_events *events, struct perf_code code)
{
	events->codes[events->count++] = code;
	if (perf_code_is_hardware(&code) && !events->pmus.count)
		events->pmus = perf_find_pmus();
}

/* An event that is not generic has one PMU: the one that it names, or else the first. */
static bool belongs_on(const struct perf_events *events, const struct perf_code *code, int pmu)
{
	if (!perf_code_is_hardware(code) || pmu == SOFTWARE)
		return !perf_code_is_hardware(code) && pmu == SOFTWARE;
	int home = (int)events->pmus.count - 1;
	while (home && events->pmus.of[home].type != code->type)
		home--;
	return perf_code_is_generic(code) || pmu == home;
}

/* Tells an event that this kind of core lacks from one that does not fit, after it failed to open. */
static bool is_absent(const struct perf_code *code, uint32_t pmu_type)
{
	int error = errno;
	struct perf_group alone = { 0 };
	bool absent = !is_shortage(error) && !perf_group_add(&alone, code, pmu_type) && !is_shortage(errno);
	perf_group_close(&alone);
	errno = error;
	return absent;
}

/* Fails with errno, and then the part is closed. It may succeed with no members. */
static bool open_part(struct perf_part *part, const struct perf_events *events, int pmu)
{
	uint32_t type = pmu == SOFTWARE ? 0 : events->pmus.of[pmu].type;
	*part = (struct perf_part){ 0 };
	for (unsigned i = 0; i < events->count; i++) {
		const struct perf_code *code = &events->codes[i];
		if (!belongs_on(events, code, pmu))
			continue;
		if (perf_group_add(&part->group, code, type)) {
			part->members |= UINT32_C(1) << i;
		} else if (pmu == SOFTWARE || !is_absent(code, type)) {
			perf_group_close(&part->group);
			part->members = 0;
			return false;
		}
	}
	return true;
}

static bool has_all(uint32_t members, const struct perf_events *events)
{
	return (unsigned)__builtin_popcount(members) == events->count;
}

struct trial {
	const struct perf_events *events;
	int error;
};

static void try_each_pmu(void *argument)
{
	struct trial *trial = argument;
	const struct perf_events *events = trial->events;
	trial->error = 0;
	for (int pmu = 0; pmu < (int)events->pmus.count && !trial->error; pmu++) {
		bool is_hybrid = events->pmus.count > 1;
		if (is_hybrid && !thread_move_to(events->pmus.of[pmu].cpu))
			continue;
		struct perf_part part;
		if (!open_part(&part, events, pmu))
			trial->error = errno;
		else if (part.members && !perf_group_runs(&part.group))
			trial->error = EBUSY;
		perf_group_close(&part.group);
	}
}

/* The kernel opens a group that would fit an empty PMU, whatever a watchdog or another profiler holds. */
bool perf_events_fit(const struct perf_events *events)
{
	struct trial trial = { events, ENOMEM };
	if (events->pmus.count > 1)
		thread_run_with_stack(0, try_each_pmu, &trial);
	else
		try_each_pmu(&trial);
	errno = trial.error;
	return !trial.error;
}

/* The software group comes last, so that it does not count the starting and stopping of the others. */
bool perf_set_open(struct perf_set *set, const struct perf_events *events)
{
	uint32_t members = 0;
	int error = 0, absence = ENOENT;
	set->group_count = 0;
	for (int i = 0; i <= (int)events->pmus.count; i++) {
		struct perf_part *part = &set->parts[set->group_count];
		errno = 0;
		if (!open_part(part, events, i < (int)events->pmus.count ? i : SOFTWARE))
			error = errno;
		else if (errno)
			absence = errno;
		members |= part->members;
		set->group_count += part->members != 0;
	}
	errno = error ? error : absence;
	return !error && has_all(members, events);
}

void perf_set_close(struct perf_set *set)
{
	while (set->group_count)
		perf_group_close(&set->parts[--set->group_count].group);
}

void perf_set_start(struct perf_set *set)
{
	for (unsigned i = 0; i < set->group_count; i++)
		perf_group_start(&set->parts[i].group);
}

/*
 * A thread is on one PMU at a time. The groups' intervals nest, so an event has missed nothing if the times
 * that its groups ran add up to the shortest interval.
 */
uint32_t perf_set_stop(struct perf_set *set, uint64_t values[PERF_GROUP_MAX_EVENTS])
{
	struct perf_reading changes[ARRAY_SIZE(set->parts)];
	uint32_t members = 0, lost = 0;
	for (unsigned i = set->group_count; i--;) {
		members |= set->parts[i].members;
		if (!perf_group_stop(&set->parts[i].group, &changes[i]))
			lost |= set->parts[i].members;
	}
	for (unsigned event = 0; event < PERF_GROUP_MAX_EVENTS && members >> event; event++) {
		uint32_t bit = UINT32_C(1) << event;
		uint64_t running_ns = 0, shortest_ns = UINT64_MAX;
		values[event] = 0;
		for (unsigned i = 0; !(lost & bit) && i < set->group_count; i++) {
			if (!(set->parts[i].members & bit))
				continue;
			values[event] +=
				changes[i].values[__builtin_popcount(set->parts[i].members & (bit - 1))];
			running_ns += changes[i].running_ns;
			shortest_ns = min_u64(shortest_ns, changes[i].enabled_ns);
		}
		if (!running_ns || running_ns < shortest_ns)
			lost |= bit;
	}
	return members & ~lost;
}
