/*
 * A CPU device's threads. They take offers: a queue to run, or a job to help with.
 *
 * Making and withdrawing an offer costs no system call while a thread is polling. A poller leaves a new
 * offer alone for a moment, so what its maker can finish at once never changes threads.
 *
 * A queue always finds a thread, a new one if all are busy. But a thread works only while it holds one of the
 * pool's run slots, and a job gets a helper only if one is free.
 */
#pragma once

#include "cpu/run_slots.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>

enum offer_kind { OFFER_QUEUE, OFFER_JOB, OFFER_KINDS };

struct offer {
	enum offer_kind kind;
	unsigned seats; /* How many threads may take it. */
	/* Optional. Runs under the pool's lock as a thread takes the offer; the result goes to work(). */
	unsigned (*admit)(struct offer *);
	void (*work)(struct offer *, unsigned seat);

	/* The pool's own. */
	struct list link;
	uint64_t ticket;
	atomic_bool open;
	bool withdrawn;
};

/* The threads stay on those CPUs. Returns NULL if out of memory. */
struct pool *pool_create(unsigned size, const cpu_set_t *cpus);
/* No offer is open. The threads exit, and the last frees the pool. Any thread may call this. */
void pool_close(struct pool *pool);
void pool_after_fork(struct pool *pool);

/* Starts the first thread. After this no offer goes unanswered, even if no other thread can be started. */
bool pool_start(struct pool *pool);

void pool_offer(struct pool *pool, struct offer *offer);
/* False if its seats were all taken. Either way nobody takes it from now on. */
bool pool_withdraw(struct pool *pool, struct offer *offer);
/* For a helper that leaves early, so that another may come. False if the offer has been withdrawn. */
bool pool_reopen(struct pool *pool, struct offer *offer);

/* For the thread that runs a queue. The first waits its turn. */
struct run_slot pool_acquire_slot(struct pool *pool);
void pool_release_slot(struct pool *pool, struct run_slot slot);
const struct run_slots *pool_slots(const struct pool *pool);
