/* The CPU device's counters. Its parts are the CPUs, by their numbers. */
#pragma once

#include "core/counters.h"
#include "cpu/job.h"

/* One thread's share of a counted command. */
struct counted_share {
	struct counts *counts;
	struct cpu_worker *worker;
	unsigned part;
	void *tokens[SET_MAX_PROVIDERS]; /* From each group's enter(). */
};

/* Every function is optional. A queue's commands run one at a time, so a group sees one command at a time. */
struct cpu_provider {
	struct counter_provider base;
	/* For what is read once for the whole command. */
	void (*snapshot)(const struct counter_group *, struct counts *, enum snapshot);
	/* A pair, for what each thread counts. They run on that thread, around its share. */
	void *(*enter)(const struct counter_group *, const struct counted_share *);
	void (*leave)(const struct counter_group *, const struct counted_share *, void *token);
};

extern const struct cpu_provider perf_provider, exact_provider, energy_provider;
extern const struct counter_ops cpu_counter_ops;

/* What a CPU_SNAPSHOT packet does. */
void cpu_take_snapshot(struct counts *counts, enum snapshot when);

/* The caller has set counts and worker. */
void counted_share_enter(struct counted_share *share, const struct cpu_device *device);
void counted_share_leave(const struct counted_share *share);
