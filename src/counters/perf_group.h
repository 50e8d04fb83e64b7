/*
 * perf events that count one thread, together or not at all. A group holds hardware slots only between
 * start and stop, so the groups of different queues do not crowd each other out.
 */
#pragma once

#include "counters/perf_names.h"
#include "counters/perf_page.h"

enum { PERF_GROUP_MAX_EVENTS = 32 };

struct perf_reading {
	uint64_t count, enabled_ns, running_ns;
	uint64_t values[PERF_GROUP_MAX_EVENTS];
};

/* Zeroed, it is closed. */
struct perf_group {
	unsigned count;
	bool needs_slots, is_on;
	int fds[PERF_GROUP_MAX_EVENTS];
	struct perf_event_mmap_page *pages[PERF_GROUP_MAX_EVENTS]; /* NULL where rdpmc cannot be used. */
	bool started;
	struct perf_reading first;
};

/* Whether the event takes a slot of the performance monitoring unit. */
bool perf_code_is_hardware(const struct perf_code *code);
/* Whether it is a hardware event that each PMU has its own code for. */
bool perf_code_is_generic(const struct perf_code *code);
/* Whether it counts inside the kernel, which takes more rights. */
bool perf_code_counts_kernel(const struct perf_code *code);
const char *perf_code_unit(const struct perf_code *code);

/* For the calling thread. A generic event goes to that PMU. A failure sets errno and changes nothing. */
bool perf_group_add(struct perf_group *group, const struct perf_code *code, uint32_t pmu_type);
void perf_group_close(struct perf_group *group);

/* These three need a group with at least one event. */
void perf_group_start(struct perf_group *group);
/* Gives the counts and the times since the start. False if they cannot be read. */
bool perf_group_stop(struct perf_group *group, struct perf_reading *change);
/* Whether it runs now, on this CPU. */
bool perf_group_runs(struct perf_group *group);
