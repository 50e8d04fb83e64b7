/* The protocol is that of struct perf_event_mmap_page in <linux/perf_event.h>. */
#include "counters/perf_page.h"

#include <linux/perf_event.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

void perf_page_unmap(struct perf_event_mmap_page *page)
{
	if (page)
		munmap(page, getpagesize());
}

#ifdef __x86_64__

/* Without the time, a reading could not tell whether the event has been running all along. */
static bool is_readable(const volatile struct perf_event_mmap_page *page)
{
	return page->cap_user_rdpmc && page->cap_user_time;
}

struct perf_event_mmap_page *perf_page_map(int fd)
{
	struct perf_event_mmap_page *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		return NULL;
	if (is_readable(page))
		return page;
	perf_page_unmap(page);
	return NULL;
}

static uint64_t ns_since_update(const volatile struct perf_event_mmap_page *page)
{
	uint64_t ticks = __builtin_ia32_rdtsc(), multiplier = page->time_mult;
	unsigned shift = page->time_shift;
	uint64_t fraction = ticks & ((UINT64_C(1) << shift) - 1);
	return page->time_offset + (ticks >> shift) * multiplier + (fraction * multiplier >> shift);
}

/* A register is narrower than 64 bits, and counts up from a negative start. */
static int64_t read_register(uint32_t index, unsigned width)
{
	uint32_t low, high;
	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index));
	return (int64_t)(((uint64_t)high << 32 | low) << (64 - width)) >> (64 - width);
}

/* The kernel changes the page only while this thread is interrupted, and then changes the lock too. */
bool perf_page_read(const volatile struct perf_event_mmap_page *page, struct perf_sample *sample)
{
	uint32_t sequence;
	do {
		sequence = page->lock;
		atomic_signal_fence(memory_order_seq_cst);
		uint32_t index = page->index;
		if (!index || !is_readable(page))
			return false;
		uint64_t elapsed_ns = ns_since_update(page);
		sample->enabled_ns = page->time_enabled + elapsed_ns;
		sample->running_ns = page->time_running + elapsed_ns;
		sample->value = page->offset + read_register(index - 1, page->pmc_width);
		atomic_signal_fence(memory_order_seq_cst);
	} while (page->lock != sequence);
	return true;
}

#else

struct perf_event_mmap_page *perf_page_map(int fd)
{
	(void)fd;
	return NULL;
}

bool perf_page_read(const volatile struct perf_event_mmap_page *page, struct perf_sample *sample)
{
	(void)page, (void)sample;
	return false;
}

#endif
