/* Reading a hardware event without a system call: through its mapped page and the rdpmc instruction. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct perf_event_mmap_page;

struct perf_sample {
	uint64_t value, enabled_ns, running_ns;
};

/* NULL where the processor or the kernel does not allow such reading. */
struct perf_event_mmap_page *perf_page_map(int fd);
/* Accepts NULL. */
void perf_page_unmap(struct perf_event_mmap_page *page);

/* Only for the thread that the event counts. False if the event is not on this CPU's PMU just now. */
bool perf_page_read(const volatile struct perf_event_mmap_page *page, struct perf_sample *sample);
