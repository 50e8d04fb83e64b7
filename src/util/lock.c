#include "util/lock.h"

#include "util/host_time.h"

#include <errno.h>
#include <linux/futex.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SPINS_BEFORE_SLEEP = 200 };

static void futex(atomic_int *word, int operation, int value, const struct timespec *limit)
{
	int saved = errno;
	syscall(SYS_futex, word, operation, value, limit, NULL, 0);
	errno = saved;
}

void futex_wait(atomic_int *word, int expected)
{
	futex(word, FUTEX_WAIT_PRIVATE, expected, NULL);
}

void futex_wait_for(atomic_int *word, int expected, uint64_t limit_ns)
{
	const struct timespec limit = { (time_t)(limit_ns / NS_PER_SECOND),
		                        (long)(limit_ns % NS_PER_SECOND) };
	futex(word, FUTEX_WAIT_PRIVATE, expected, &limit);
}

void futex_wake(atomic_int *word, int count)
{
	futex(word, FUTEX_WAKE_PRIVATE, count, NULL);
}

void lock_acquire_contended(struct lock *lock)
{
	for (int spin = 0; spin < SPINS_BEFORE_SLEEP; spin++) {
		cpu_relax();
		int state = atomic_load_explicit(&lock->state, memory_order_relaxed);
		if (state == LOCK_FREE && atomic_compare_exchange_strong(&lock->state, &state, LOCK_HELD))
			return;
	}
	while (atomic_exchange(&lock->state, LOCK_WANTED) != LOCK_FREE)
		futex_wait(&lock->state, LOCK_WANTED);
}
