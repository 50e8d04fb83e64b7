/* The simulated part, the faults that it is asked to show, and its clocks. */
#pragma once

#include "util/macros.h"

#include <stdio.h>

struct model {
	const char *name;
	uint16_t pci_id;
	uint8_t revision, gen;
	uint8_t subslices, eus_per_subslice; /* Of its one slice. */
	uint8_t threads_per_eu, address_bits;
	/* Thread ids are sparse, so scratch space must cover more threads than the part has. */
	uint32_t thread_ids;
	uint32_t timestamp_hz;
	bool has_llc;
};

/* The upper byte of a product's PCI ids. */
enum { GEMINI_LAKE = 0x31, TIGER_LAKE = 0x9a, ROCKET_LAKE = 0x4c };

enum { TIMESTAMP_BITS = 36, NS_PER_MS = 1000000, NS_PER_S = 1000000000 };

/* A count of 0 means never. */
struct machine {
	struct model model;
	uint64_t start_ns, start_ticks;
	int64_t skew_ppm;
	uint64_t jump_after_ns; /* From the start. */
	int64_t jump_ms;
	uint64_t hang_batch, hangcheck_ns, preempt_timeout_ns;
	uint64_t pin_ns_per_mib;
	uint64_t fail_allocation;
	char fail_ioctl[32];
	uint64_t fail_ioctl_call;
	char driver_name[16];
	bool node_denied, perf_allowed;
	FILE *log;
};

extern struct machine machine;

/* Reads the CHRONOCL_SIM_* variables and restarts the clocks. Says what is wrong if it fails. */
bool machine_power_on(void);

uint64_t host_now_ns(void);
void host_sleep(uint64_t ns);
uint64_t machine_timestamp(void);
/* What the timestamp counter counts in this time. */
uint64_t machine_ticks_in(uint64_t duration_ns);

/* One line on standard error. */
void complain(const char *rule, const char *format, ...) PRINTF_LIKE(2, 3);

/* Counts one more occasion towards an injected fault, and tells whether this is the one. */
static inline bool count_down(uint64_t *remaining)
{
	if (!*remaining)
		return false;
	return !--*remaining;
}

static inline uint32_t bits(uint32_t word, unsigned high, unsigned low)
{
	return word >> low & UINT32_MAX >> (31 - high + low);
}

static inline bool bit(uint32_t word, unsigned position)
{
	return word >> position & 1;
}
