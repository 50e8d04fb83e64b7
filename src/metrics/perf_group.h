/*
 * perf events that count one thread, together or not at all. A group holds hardware slots only between
 * start and stop, so the groups of different queues do not crowd each other out.
 */
#pragma once

#include "metrics/perf_names.h"

enum { PERF_GROUP_MAX_EVENTS = 32 };

struct perf_reading {
	uint64_t count, enabled_ns, running_ns;
	uint64_t values[PERF_GROUP_MAX_EVENTS];
};

/* Zeroed, it is closed. */
struct perf_group {
	unsigned count;
	bool needs_slots;
	int fds[PERF_GROUP_MAX_EVENTS];
	bool started;
	struct perf_reading first;
};

/* Whether the event takes a slot of the performance monitoring unit. */
bool perf_code_is_hardware(const struct perf_code *code);
const char *perf_code_unit(const struct perf_code *code);

/* For the calling thread. Fails with errno, and then nothing is open. */
bool perf_group_open(struct perf_group *group, const struct perf_code *codes, unsigned count);
void perf_group_close(struct perf_group *group);

void perf_group_start(struct perf_group *group);
/* Gives the counts since the start. False if the kernel did not keep the group running all that time. */
bool perf_group_stop(struct perf_group *group, uint64_t values[PERF_GROUP_MAX_EVENTS]);
