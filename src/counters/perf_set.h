/*
 * Any perf events, for one thread. The software ones form a group of their own, so that they count whatever
 * becomes of the rest. The hardware ones form a group on each PMU that has them, and their values are added.
 */
#pragma once

#include "counters/perf_group.h"
#include "counters/perf_pmus.h"

/* What to count. */
struct perf_events {
	unsigned count;
	struct perf_code codes[PERF_GROUP_MAX_EVENTS];
	struct perf_pmus pmus; /* None if all are software events. */
};

/* Starts zeroed. */
void perf_events_add(struct perf_events *events, struct perf_code code);
/* Whether the hardware events open and run together on each PMU. Sets errno: EBUSY if they only open. */
bool perf_events_fit(const struct perf_events *events);

/* Zeroed, it is closed. */
struct perf_set {
	unsigned group_count;
	struct perf_part {
		struct perf_group group;
		uint32_t members; /* A bit for each of the events that the group has. */
	} parts[PERF_MAX_PMUS + 1];
};

/* For the calling thread. Fails with errno, but keeps the groups that did open. */
bool perf_set_open(struct perf_set *set, const struct perf_events *events);
void perf_set_close(struct perf_set *set);

void perf_set_start(struct perf_set *set);
/* Gives the counts since the start. Returns a bit for each event that was counted all that time. */
uint32_t perf_set_stop(struct perf_set *set, uint64_t values[PERF_GROUP_MAX_EVENTS]);
