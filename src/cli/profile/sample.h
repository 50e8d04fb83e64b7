/* Two ways to see, from another process, where a thread is. Neither runs any code in that process. */
#pragma once

#include "counters/perf_names.h"

#include <stddef.h>
#include <sys/types.h>

/* Enough to reach the kernel's own frame from inside a math function. */
enum { SAMPLED_STACK_BYTES = 4096, MOST_SAMPLED_EVENTS = 8 };

struct sample {
	uint64_t address;
	uint64_t link;         /* On AArch64, the last return address, which may not be on the stack yet. */
	const uint64_t *stack; /* From its top. */
	size_t stack_words;
	unsigned event;  /* 0 for time, or 1 more than an index into the events. */
	uint64_t weight; /* How many of that event it stands for. */
};

typedef void sample_visitor(void *context, const struct sample *sample);

/* perf_ring.c. Zeroed, it is closed. */
struct perf_ring {
	struct perf_event_mmap_page *page;
	unsigned count;
	int fds[1 + MOST_SAMPLED_EVENTS];
	uint64_t ids[1 + MOST_SAMPLED_EVENTS]; /* 0 for an event that cannot be sampled. */
};

/* Fails, with errno, if time cannot be sampled. */
bool perf_ring_open(struct perf_ring *ring, pid_t thread, const struct perf_code *events, unsigned count);
void perf_ring_drain(struct perf_ring *ring, sample_visitor *visit, void *context);
void perf_ring_close(struct perf_ring *ring);

/*
 * stop_sample.c: stops the thread for a moment, as a debugger would. The caller is one of its ancestors.
 * Fails, with errno, if it may not.
 */
bool sample_by_stopping(pid_t thread, sample_visitor *visit, void *context);
