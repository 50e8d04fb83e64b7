/*
 * A mutex of four bytes that starts zeroed and needs no destructor, so every object can have one and a
 * forked child can reset it. It spins briefly before it sleeps.
 */
#pragma once

#include "util/host_tsan.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE_BYTES = 64 };
enum lock_state { LOCK_FREE, LOCK_HELD, LOCK_WANTED };

struct lock {
	atomic_int state;
};

/* Sleeps if *word is still `expected`. May return early. */
void futex_wait(atomic_int *word, int expected);
void futex_wait_for(atomic_int *word, int expected, uint64_t limit_ns);
void futex_wake(atomic_int *word, int count);

void lock_acquire_contended(struct lock *lock);

static inline void cpu_relax(void)
{
#if defined(__x86_64__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("yield");
#endif
}

/* Starts to fetch memory that another CPU wrote last, and that this one is about to write. */
static inline void prefetch_for_writing(const void *start, size_t bytes)
{
	uintptr_t line = (uintptr_t)start & -(uintptr_t)CACHE_LINE_BYTES;
	for (; line < (uintptr_t)start + bytes; line += CACHE_LINE_BYTES) {
#if defined(__x86_64__)
		/* The builtin gives only a read prefetch for the baseline processor. */
		__asm__ volatile("prefetchw (%0)" : : "r"(line));
#else
		__builtin_prefetch((const void *)line, 1);
#endif
	}
}

static inline void lock_acquire(struct lock *lock)
{
	int expected = LOCK_FREE;
	if (!atomic_compare_exchange_strong(&lock->state, &expected, LOCK_HELD))
		lock_acquire_contended(lock);
	host_tsan_acquire(lock);
}

static inline void lock_release(struct lock *lock)
{
	host_tsan_release(lock);
	if (atomic_exchange(&lock->state, LOCK_FREE) == LOCK_WANTED)
		futex_wake(&lock->state, 1);
}
