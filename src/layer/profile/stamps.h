/*
 * Judges a driver's stamps, and puts the good ones on the host's timeline.
 *
 * A driver's own pair of clock readings is optional, and often on other clocks than its stamps. But each
 * command ties the two clocks together by itself: its QUEUED stamp was taken during the enqueue call, and its
 * END stamp before the layer saw it finished.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct device_stamps {
	uint64_t queued, submit, start, end;
};

/* On the host's clock. */
struct host_bounds {
	uint64_t call_start_ns, call_end_ns, seen_finished_ns;
};

/* NULL if the stamps can be believed; otherwise "zero", "reversed", "wrapped" or "other-clock". */
const char *stamps_fault(const struct device_stamps *stamps, const struct host_bounds *bounds,
                         uint64_t resolution_ns);

/*
 * A line from device time to host time, which moves only as far as some command proves it wrong. Starts
 * zeroed.
 */
struct clock_fit {
	uint64_t device_ns, host_ns; /* A point on the line. */
	double drift;                /* The slope, less 1. */
	uint64_t base_device_ns;     /* An earlier QUEUED stamp, from which the slope is measured. */
	struct host_bounds base;
};

/* Turns stamps without a fault into host times that are in order and within the bounds. */
struct device_stamps stamps_place(struct clock_fit *fit, const struct device_stamps *stamps,
                                  const struct host_bounds *bounds, uint64_t resolution_ns);
