#include "layer/profile/stamps.h"

#include "util/macros.h"

#include <stdlib.h>

enum {
	/* A clock may run fast or slow by one part in this many. */
	MOST_DRIFT = 8,
	/* Drivers estimate some stamps from the host's clock, so two of them may disagree by this much. */
	SLACK_NS = 200 * 1000,
	JUMP_NS = 50 * 1000,
	/* Over a shorter time, a driver that stamps late would pass for one that drifts. */
	SHORTEST_BASE_NS = 50 * 1000 * 1000,
};
/* Drift changes with temperature, and with the host's own corrections. */
#define LONGEST_BASE_NS UINT64_C(10000000000)

const char *stamps_fault(const struct device_stamps *stamps, const struct host_bounds *bounds,
                         uint64_t resolution_ns)
{
	if (!stamps->queued || !stamps->start || !stamps->end)
		return "zero";
	uint64_t life_ns = bounds->seen_finished_ns - bounds->call_start_ns,
		 slack_ns = SLACK_NS + resolution_ns;
	uint64_t longest_ns = life_ns + life_ns / MOST_DRIFT + slack_ns;
	if (stamps->end < stamps->start)
		return stamps->start - stamps->end > longest_ns ? "wrapped" : "reversed";
	if (stamps->start < stamps->queued && stamps->queued - stamps->start > slack_ns)
		return stamps->queued - stamps->start > longest_ns ? "other-clock" : "reversed";
	return stamps->end - min_u64(stamps->queued, stamps->start) > longest_ns ? "other-clock" : NULL;
}

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
	return min_u64(max_u64(value, least), most);
}

static uint64_t to_host(const struct clock_fit *fit, uint64_t device_ns)
{
	int64_t elapsed = (int64_t)(device_ns - fit->device_ns);
	return fit->host_ns + elapsed + (int64_t)((double)elapsed * fit->drift);
}

static void set_base(struct clock_fit *fit, uint64_t queued, const struct host_bounds *bounds)
{
	fit->base_device_ns = queued;
	fit->base = *bounds;
}

static void measure_drift(struct clock_fit *fit, uint64_t queued, const struct host_bounds *bounds,
                          uint64_t resolution_ns)
{
	int64_t span = (int64_t)(queued - fit->base_device_ns);
	if (span < SHORTEST_BASE_NS)
		return;
	int64_t shortest = (int64_t)(bounds->call_start_ns - fit->base.call_end_ns - resolution_ns),
		longest = (int64_t)(bounds->call_end_ns - fit->base.call_start_ns + resolution_ns);
	double least = (double)shortest / (double)span - 1, most = (double)longest / (double)span - 1;
	double drift = fit->drift < least ? least : fit->drift > most ? most : fit->drift;
	if (drift * MOST_DRIFT > -1 && drift * MOST_DRIFT < 1)
		fit->drift = drift;
	if ((uint64_t)span > LONGEST_BASE_NS)
		set_base(fit, queued, bounds);
}

static uint64_t width(const struct host_bounds *bounds)
{
	return bounds->call_end_ns - bounds->call_start_ns;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

static void follow(struct clock_fit *fit, uint64_t queued, const struct host_bounds *bounds,
                   uint64_t resolution_ns)
{
	uint64_t expected_ns = to_host(fit, queued),
		 host_ns = clamp(expected_ns, bounds->call_start_ns, bounds->call_end_ns);
	uint64_t error_ns = distance(host_ns, expected_ns),
		 explained_ns = JUMP_NS + resolution_ns + distance(host_ns, fit->host_ns) / MOST_DRIFT;
	if (!fit->host_ns || error_ns > explained_ns) {
		/* With nothing else to go by: a driver stamps early in the call. */
		if (!fit->host_ns || error_ns > explained_ns + width(bounds))
			host_ns = bounds->call_start_ns;
		set_base(fit, queued, bounds);
	} else if (queued - fit->base_device_ns < SHORTEST_BASE_NS && width(bounds) < width(&fit->base) / 2) {
		/* A call that blocked or compiled tells little. */
		set_base(fit, queued, bounds);
	} else {
		measure_drift(fit, queued, bounds, resolution_ns);
	}
	fit->device_ns = queued;
	fit->host_ns = host_ns;
}

struct device_stamps stamps_place(struct clock_fit *fit, const struct device_stamps *stamps,
                                  const struct host_bounds *bounds, uint64_t resolution_ns)
{
	follow(fit, stamps->queued, bounds, resolution_ns);
	/* A command that would end too late moves, and shrinks only if it is longer than its whole life. */
	uint64_t start_ns = to_host(fit, stamps->start), last_ns = bounds->seen_finished_ns;
	uint64_t duration_ns = min_u64(to_host(fit, stamps->end) - start_ns, last_ns - bounds->call_start_ns);
	struct device_stamps placed = { .start = clamp(start_ns, bounds->call_start_ns,
		                                       last_ns - duration_ns) };
	placed.end = placed.start + duration_ns;
	placed.queued = min_u64(fit->host_ns, placed.start);
	placed.submit = clamp(to_host(fit, stamps->submit), placed.queued, placed.start);
	return placed;
}
