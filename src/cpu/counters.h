/* The CPU device's counters. Its parts are the CPUs, by their numbers. */
#pragma once

#include "core/queue/counters.h"
#include "counters/rapl.h"
#include "cpu/job.h"

/* What a command's first snapshot leaves for its second. */
struct first_snapshot {
	struct rapl_reading energy;
};

/* One thread's share of a counted command. */
struct counted_share {
	struct counts *counts;
	struct cpu_worker *worker;
	unsigned part;
	void *tokens[SET_MAX_PROVIDERS]; /* From each group's enter(). */
};

/* Every function is optional. An out-of-order queue's commands share a group, and may overlap. */
struct cpu_provider {
	struct counter_provider base;
	/* For what is read once for the whole command. */
	void (*snapshot)(const struct counter_group *, struct counts *, enum snapshot,
	                 struct first_snapshot *);
	/* A pair, for what each thread counts. They run on that thread, around its share. */
	void *(*enter)(const struct counter_group *, const struct counted_share *);
	void (*leave)(const struct counter_group *, const struct counted_share *, void *token);
};

extern const struct cpu_provider perf_provider, exact_provider, energy_provider;
extern const struct counter_ops cpu_counter_ops;

/* What a CPU_SNAPSHOT packet does. */
void cpu_take_snapshot(struct counts *counts, enum snapshot when, struct first_snapshot *first);

/* The caller has set counts and worker. */
void counted_share_enter(struct counted_share *share, const struct cpu_device *device);
void counted_share_leave(const struct counted_share *share);
