/*
 * Work that the CPU device can spread over its threads: so many units, in any order. A launch's
 * encoding starts with a job.
 */
#pragma once

#include "abi/launch.h"

#include <stdbool.h>
#include <stddef.h>

/* What a thread lends to the job that it works on. */
struct cpu_worker {
	void *scratch; /* The job's scratch_bytes, aligned to KERNEL_ALIGNMENT. */
	uint64_t counts[KERNEL_COUNTS];
};

struct cpu_job {
	/* Runs the units from first up to end. It finds and leaves the default floating-point modes. */
	void (*run)(const struct cpu_job *job, struct cpu_worker *worker, uint64_t first, uint64_t end);
	uint64_t units;
	uint64_t grain; /* Parts start at multiples of this. 0 means 1. */
	/* If these cannot be had, the command fails with CL_OUT_OF_RESOURCES. */
	uint64_t scratch_bytes, stack_bytes;
};

struct counts;
struct cpu_device;

/* A thread that runs jobs. What it needs is looked up once, and not between each command's timestamps. */
struct runner {
	struct cpu_device *device;
	struct thread_state *thread;
	size_t stack_bytes;  /* That a job may take. */
	uint64_t float_mode; /* The thread's own. */
};

/* A pair. Between them the thread has the default floating-point environment. */
struct runner runner_begin(struct cpu_device *device);
void runner_end(const struct runner *runner);

/*
 * Runs the job on the calling thread and on whichever of the device's join in. Each adds to the counts,
 * unless those are NULL. False if it could not start.
 */
bool job_run(const struct runner *runner, const struct cpu_job *job, struct counts *counts);
