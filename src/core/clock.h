/*
 * A device's timebase: its timestamp counter, widened to 64 bits and converted to nanoseconds. All of a
 * device's stamps are on it, whether the device wrote them or the host took them.
 */
#pragma once

#include "util/lock.h"

#include <stdbool.h>
#include <stdint.h>

/* The counter had this value at some moment between two host times. */
struct clock_sample {
	uint64_t device_ns, host_before_ns, host_after_ns;
};

/* Zeroed, it is the host's clock, whose ticks are nanoseconds. A driver sets the first three members. */
struct device_clock {
	/* Reads the counter. It may make a system call, and is seldom called. False if the device is lost. */
	bool (*read)(struct device_clock *, uint64_t *ticks);
	uint64_t frequency_hz;
	unsigned bits; /* The counter's width. */

	struct lock lock;
	struct clock_sample first, last;
	/*
	 * Added to the counter, so that time goes on evenly where it has jumped, as it may in system
	 * sleep.
	 */
	uint64_t offset_ticks, offset_before_jump;
	uint64_t latest_ns; /* No later answer is below this. */
};

/* The time now, as a rule without asking the device. It never runs backwards or ahead of the counter. */
uint64_t clock_now_ns(struct device_clock *clock);

/* Asks the device, and gives the host's time at the same moment. */
bool clock_sample(struct device_clock *clock, uint64_t *device_ns, uint64_t *host_ns);

/* Converts ticks that the device has written, as a rule after near_ns and within half a wrap of it. */
uint64_t clock_ticks_to_ns(struct device_clock *clock, uint64_t ticks, uint64_t near_ns);

/* One tick, rounded up. */
uint64_t clock_resolution_ns(const struct device_clock *clock);
