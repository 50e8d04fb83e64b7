#include "cpu/run_slots.h"

#include "util/host_time.h"
#include "util/macros.h"

enum {
	/* For so long a running thread may overtake the first waiter, to save context switches. */
	TIME_SLICE_NS = 1000 * 1000,
	/* Halved by each write-off in a row, so that kernels which wait for each other start soon. */
	FULL_PATIENCE_NS = 500 * 1000 * 1000,
	LEAST_PATIENCE_NS = 10 * 1000 * 1000,
};

struct waiter {
	struct list link;
	atomic_int woken;
};

void run_slots_init(struct run_slots *slots, unsigned size)
{
	*slots = (struct run_slots){ .size = size, .patience_ns = FULL_PATIENCE_NS };
	list_init(&slots->waiters);
}

unsigned run_slots_free(const struct run_slots *slots)
{
	return slots->size - slots->held[HOLDER_QUEUE] - slots->held[HOLDER_HELPER];
}

static struct run_slot take(struct run_slots *slots, enum slot_holder holder)
{
	slots->held[holder]++;
	return (struct run_slot){ holder, slots->epoch };
}

static void wake_first(struct run_slots *slots)
{
	if (list_is_empty(&slots->waiters))
		return;
	struct waiter *first = CONTAINER_OF(slots->waiters.next, struct waiter, link);
	if (!atomic_exchange(&first->woken, true))
		futex_wake(&first->woken, 1);
}

/* May return early. A limit of 0 is none. */
static void doze(struct waiter *waiter, struct lock *lock, uint64_t limit_ns)
{
	waiter->woken = false;
	lock_release(lock);
	if (limit_ns)
		futex_wait_for(&waiter->woken, false, limit_ns);
	else
		futex_wait(&waiter->woken, false);
	lock_acquire(lock);
}

static void wait_in_line(struct run_slots *slots, struct lock *lock)
{
	struct waiter waiter = { 0 };
	list_append(&slots->waiters, &waiter.link);
	slots->has_waiters = true;
	while (slots->waiters.next != &waiter.link)
		doze(&waiter, lock, 0);
	for (uint64_t since_ns = host_time_ns(); !run_slots_free(slots);) {
		uint64_t waited_ns = host_time_ns() - since_ns;
		slots->overdue = waited_ns >= TIME_SLICE_NS;
		if (waited_ns >= slots->patience_ns)
			run_slots_write_off(slots);
		else
			doze(&waiter, lock,
			     (slots->overdue ? slots->patience_ns : TIME_SLICE_NS) - waited_ns);
	}
	list_remove(&waiter.link);
	slots->overdue = false;
	slots->has_waiters = !list_is_empty(&slots->waiters);
	wake_first(slots);
}

struct run_slot run_slots_wait(struct run_slots *slots, struct lock *lock)
{
	if (!run_slots_free(slots) || slots->overdue)
		wait_in_line(slots, lock);
	return take(slots, HOLDER_QUEUE);
}

bool run_slots_admit_helper(const struct run_slots *slots)
{
	return run_slots_free(slots) && !slots->has_waiters;
}

struct run_slot run_slots_take_for_helper(struct run_slots *slots)
{
	return take(slots, HOLDER_HELPER);
}

void run_slots_release(struct run_slots *slots, struct run_slot slot)
{
	if (slot.holder == HOLDER_QUEUE)
		slots->patience_ns = FULL_PATIENCE_NS;
	if (slot.epoch != slots->epoch)
		return;
	slots->held[slot.holder]--;
	wake_first(slots);
}

void run_slots_write_off(struct run_slots *slots)
{
	slots->epoch++;
	slots->held[HOLDER_QUEUE] = slots->held[HOLDER_HELPER] = 0;
	slots->patience_ns = max_u64(slots->patience_ns / 2, LEAST_PATIENCE_NS);
}
