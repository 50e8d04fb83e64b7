/*
 * A CPU device's threads. They take tasks: a queue's stream to run, or a job to help with.
 *
 * Submitting and cancelling a task costs no system call while a thread is polling. A poller leaves a new
 * task alone for a moment, so what its submitter can finish at once never changes threads.
 *
 * A queue always finds a thread, a new one if all are busy. But a thread works only while it holds one of the
 * pool's run slots, and a job gets a helper only if one is free.
 */
#pragma once

#include "cpu/run_slots.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>

enum task_kind { TASK_QUEUE, TASK_JOB, TASK_KINDS };

struct task {
	enum task_kind kind;
	unsigned threads_wanted; /* How many more may take it. */
	/* Optional. Runs under the pool's lock as a thread takes the task; the result goes to work(). */
	unsigned (*admit)(struct task *);
	void (*work)(struct task *, unsigned place);

	/* The pool's own. */
	struct list link;
	uint64_t ticket;
	atomic_bool open;
	bool cancelled;
};

/* The threads stay on those CPUs. Returns NULL if out of memory. */
struct pool *pool_create(unsigned size, const cpu_set_t *cpus);
/* No task is open. The threads exit, and the last frees the pool. Any thread may call this. */
void pool_close(struct pool *pool);
void pool_after_fork(struct pool *pool);

/* Starts the first thread. After this no task goes unanswered, even if no other thread can be started. */
bool pool_start(struct pool *pool);

void pool_submit(struct pool *pool, struct task *task);
/* False if all the threads that it wanted have come. Either way nobody takes it from now on. */
bool pool_cancel(struct pool *pool, struct task *task);
/* For a helper that leaves early, so that another may come. False if the task has been cancelled. */
bool pool_reopen(struct pool *pool, struct task *task);

/* For the thread that runs a queue. The first waits its turn. */
struct run_slot pool_acquire_slot(struct pool *pool);
void pool_release_slot(struct pool *pool, struct run_slot slot);
const struct run_slots *pool_slots(const struct pool *pool);
