/*
 * A device has one slot for each compute unit, and a thread works on a command only while it holds one. So
 * a command waits for a CPU here, before its START, and not in the kernel's run queue after it.
 *
 * Kernels may wait for each other or for the host, and look just like long ones. So if a wait for a slot
 * stalls, the present holders are written off: they run on, but no longer count.
 *
 * Every function but the inline ones needs the lock that the owner keeps for the slots.
 */
#pragma once

#include "util/list.h"
#include "util/lock.h"

enum slot_holder { HOLDER_QUEUE, HOLDER_HELPER, HOLDER_KINDS };

struct run_slots {
	unsigned size, held[HOLDER_KINDS];
	struct list waiters;
	uint64_t patience_ns;
	/* Also read without the lock. */
	atomic_uint epoch; /* Counts the write-offs. */
	atomic_bool has_waiters;
	atomic_bool overdue; /* The first waiter is to have the next free slot. */
};

struct run_slot {
	enum slot_holder holder;
	unsigned epoch;
};

void run_slots_init(struct run_slots *slots, unsigned size);

unsigned run_slots_free(const struct run_slots *slots);

/* For a queue. It releases the lock while it waits. */
struct run_slot run_slots_wait(struct run_slots *slots, struct lock *lock);

/* Queues come before helpers. The second needs the first to be true. */
bool run_slots_admit_helper(const struct run_slots *slots);
struct run_slot run_slots_take_for_helper(struct run_slots *slots);

void run_slots_release(struct run_slots *slots, struct run_slot slot);
void run_slots_write_off(struct run_slots *slots);

/* Whether the holder should release the slot at its next chance. */
static inline bool run_slot_is_due(const struct run_slots *slots, struct run_slot slot)
{
	return atomic_load_explicit(&slots->overdue, memory_order_relaxed) ||
	       atomic_load_explicit(&slots->epoch, memory_order_relaxed) != slot.epoch;
}

static inline bool run_slots_have_waiters(const struct run_slots *slots)
{
	return atomic_load_explicit(&slots->has_waiters, memory_order_relaxed);
}
