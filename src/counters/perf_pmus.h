/* The performance monitoring units of the process's CPUs: on a hybrid one, one for each kind of core. */
#pragma once

#include <stdint.h>

enum { PERF_MAX_PMUS = 4 };

struct perf_pmus {
	unsigned count;
	struct perf_pmu {
		uint32_t type; /* 0 for the first, which the kernel picks if an event names none. */
		int cpu;       /* One that has it, or -1 if that is not known. */
	} of[PERF_MAX_PMUS];
};

/* There is always the first, even where no event opens on it. */
struct perf_pmus perf_find_pmus(void);
