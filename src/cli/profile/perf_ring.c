#include "cli/profile/sample.h"
#include "util/file.h"
#include "util/macros.h"

#include <asm/perf_regs.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	/* No multiple of a round number, so that it does not keep step with a program's own timers. */
	PERIOD_NS = 977000,
	EVENT_SAMPLES_PER_SECOND = 1000,
	/* By default a user may lock twice this for each CPU. */
	RING_BYTES = 256 << 10,
};

struct stored_sample {
	struct perf_event_header header;
	uint64_t id, address, period;
#ifdef __aarch64__
	uint64_t abi, link;
#endif
	uint64_t stack_bytes;
	uint64_t stack[SAMPLED_STACK_BYTES / 8 + 1]; /* The word after it says how much could be read. */
};

static int open_event(pid_t thread, const struct perf_code *event)
{
	struct perf_event_attr attr = {
		.size = sizeof attr,
		.type = event ? event->type : PERF_TYPE_SOFTWARE,
		.config = event ? event->config : PERF_COUNT_SW_TASK_CLOCK,
		.config1 = event ? event->config1 : 0,
		.config2 = event ? event->config2 : 0,
		.freq = event != NULL,
		.sample_period = event ? EVENT_SAMPLES_PER_SECOND : PERIOD_NS,
		.sample_type =
			PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_STACK_USER,
		.sample_stack_user = SAMPLED_STACK_BYTES,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
#ifdef __aarch64__
	attr.sample_type |= PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user = 1 << PERF_REG_ARM64_LR;
#endif
	return syscall(SYS_perf_event_open, &attr, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static size_t mapped_bytes(void)
{
	return getpagesize() + RING_BYTES;
}

bool perf_ring_open(struct perf_ring *ring, pid_t thread, const struct perf_code *events, unsigned count)
{
	int clock = open_event(thread, NULL);
	void *page = clock < 0 ? MAP_FAILED
	                       : mmap(NULL, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, clock, 0);
	if (page == MAP_FAILED) {
		file_close(clock);
		return false;
	}
	*ring = (struct perf_ring){ .page = page, .count = 1 + count };
	for (unsigned i = 0; i < ring->count; i++) {
		int fd = ring->fds[i] = i ? open_event(thread, &events[i - 1]) : clock;
		if (fd >= 0 && (!i || !ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, clock)))
			ioctl(fd, PERF_EVENT_IOC_ID, &ring->ids[i]);
	}
	return true;
}

static void copy_out(const struct perf_ring *ring, uint64_t position, void *to, size_t bytes)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t start = position % RING_BYTES, first = min_u64(bytes, RING_BYTES - start);
	memcpy(mempcpy(to, data + start, first), data, bytes - first);
}

void perf_ring_drain(struct perf_ring *ring, sample_visitor *visit, void *context)
{
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	struct stored_sample stored;
	for (uint64_t tail = ring->page->data_tail; tail < head; tail += stored.header.size) {
		copy_out(ring, tail, &stored.header, sizeof stored.header);
		if (stored.header.type != PERF_RECORD_SAMPLE)
			continue;
		copy_out(ring, tail, &stored, min_u64(stored.header.size, sizeof stored));
		struct sample sample = {
			.address = stored.address,
#ifdef __aarch64__
			.link = stored.link,
#endif
			.stack = stored.stack,
			.stack_words = stored.stack_bytes ? stored.stack[stored.stack_bytes / 8] / 8 : 0,
			.weight = stored.period,
		};
		while (sample.event < ring->count && ring->ids[sample.event] != stored.id)
			sample.event++;
		if (sample.event < ring->count)
			visit(context, &sample);
	}
	__atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}

void perf_ring_close(struct perf_ring *ring)
{
	if (ring->page)
		munmap(ring->page, mapped_bytes());
	for (unsigned i = 0; i < ring->count; i++)
		file_close(ring->fds[i]);
	*ring = (struct perf_ring){ 0 };
}
