/* Waiting without sleep, for as long as a sleep and a wake-up would cost more. */
#pragma once

#include "util/host_time.h"
#include "util/lock.h"

#include <sched.h>
#include <stdbool.h>

enum { SPIN_LIMIT_NS = 100 * 1000, SPIN_YIELD_NS = 5 * 1000 };

/* Starts zeroed. */
struct spin {
	uint64_t start_ns, yield_ns, now_ns;
};

/* Lets a moment pass. False once it is time to sleep instead. */
static inline bool spin_on(struct spin *spin)
{
	cpu_relax();
	spin->now_ns = host_time_ns();
	if (!spin->yield_ns)
		spin->start_ns = spin->yield_ns = spin->now_ns;
	/* The thread that we wait for may need this very CPU. */
	if (spin->now_ns - spin->yield_ns >= SPIN_YIELD_NS) {
		sched_yield();
		spin->now_ns = spin->yield_ns = host_time_ns();
	}
	return spin->now_ns - spin->start_ns < SPIN_LIMIT_NS;
}
