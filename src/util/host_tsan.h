/*
 * A host that is built with ThreadSanitizer sees this library's calls of memcpy, malloc and free, but not its
 * atomics, and would report races. So each atomic that passes memory to another thread is announced: release
 * before the write, and acquire after the read. In any other host that costs a branch.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's own names. */
void __tsan_acquire(void *address) __attribute__((weak, visibility("default")));
void __tsan_release(void *address) __attribute__((weak, visibility("default")));
/* NOLINTEND(bugprone-reserved-identifier) */

/* Where the library itself is instrumented, announcements could only hide its faults. */
#ifdef __SANITIZE_THREAD__
enum { TELLS_HOST_TSAN = false };
#else
enum { TELLS_HOST_TSAN = true };
#endif

static inline void host_tsan_acquire(const volatile void *atomic)
{
	if (TELLS_HOST_TSAN && __builtin_expect(!!__tsan_acquire, false))
		__tsan_acquire((void *)atomic);
}

static inline void host_tsan_release(const volatile void *atomic)
{
	if (TELLS_HOST_TSAN && __builtin_expect(!!__tsan_release, false))
		__tsan_release((void *)atomic);
}

/* Drops one reference. True if it was the last, and then the caller may destroy the object. */
static inline bool refs_drop(atomic_uint *refs)
{
	host_tsan_release(refs);
	if (atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel) != 1)
		return false;
	host_tsan_acquire(refs);
	return true;
}
