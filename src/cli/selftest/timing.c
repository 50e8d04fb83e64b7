/* Checks of timestamps and counters. */
#include "cli/counters.h"
#include "cli/output.h"
#include "cli/selftest/check.h"
#include "util/host_time.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { LONG_KERNEL_NS = 50 * 1000 * 1000, SHORT_COMMANDS = 200 };

struct clocks {
	cl_ulong device_ns, host_ns;
};

static struct clocks read_clocks(struct trial *trial)
{
	struct clocks now = { 0 };

	clGetDeviceAndHostTimer(trial->device, &now.device_ns, &now.host_ns);
	return now;
}

static bool check_stamp_order(struct trial *trial)
{
	cl_event events[SHORT_COMMANDS] = { 0 };
	uint64_t before = read_clocks(trial).device_ns, last_end = before, shortest = UINT64_MAX;
	size_t count = 0, disordered = 0;

	while (count < SHORT_COMMANDS && launch(trial, GROUP, 1, &events[count]))
		count++;
	bool ran = count == SHORT_COMMANDS && worked(trial, clWaitForEvents(count, events));
	for (size_t i = 0; i < count; i++) {
		uint64_t queued = event_stamp(events[i], CL_PROFILING_COMMAND_QUEUED);
		uint64_t submit = event_stamp(events[i], CL_PROFILING_COMMAND_SUBMIT);
		uint64_t start = event_stamp(events[i], CL_PROFILING_COMMAND_START);
		uint64_t end = event_stamp(events[i], CL_PROFILING_COMMAND_END);

		disordered += before > queued || queued > submit || submit > start || last_end > start ||
		              start >= end;
		shortest = min_u64(shortest, end - start);
		last_end = end;
		clReleaseEvent(events[i]);
	}
	disordered += last_end > read_clocks(trial).device_ns;
	return ran && conclude(trial, !disordered, "%zu of %zu out of order; the shortest took %s",
	                       disordered, count, duration_text((double)shortest).text);
}

/* The best of a few tries, since being descheduled between the two clocks' readings spoils one. */
static bool check_clock_rate(struct trial *trial)
{
	enum { TRIES = 5, MOST_PPM = 2000 };
	double ppm = INFINITY;

	for (int i = 0; i < TRIES && !(fabs(ppm) < MOST_PPM); i++) {
		struct clocks first = read_clocks(trial);

		usleep(200 * 1000);
		struct clocks last = read_clocks(trial);
		ppm = ((double)(last.device_ns - first.device_ns) / (double)(last.host_ns - first.host_ns) -
		       1) *
		      1e6;
	}
	return conclude(trial, fabs(ppm) < MOST_PPM, "%+.0f ppm against the host", ppm);
}

static bool check_duration(struct trial *trial)
{
	enum { TRIES = 5 };
	const double least_share = 0.9, most_share = 1.005;
	uint64_t duration_ns = 0;
	double share = 0;
	cl_uint rounds;

	if (!find_rounds(trial, LONG_KERNEL_NS, &rounds))
		return false;
	for (int tries = 0; tries < TRIES && share < least_share; tries++) {
		uint64_t began_ns = host_time_ns();
		cl_event event;

		if (!launch(trial, GROUP, rounds, &event))
			return false;
		cl_int error = clWaitForEvents(1, &event);
		uint64_t wall_ns = host_time_ns() - began_ns;
		duration_ns = event_duration_ns(event);
		clReleaseEvent(event);
		if (!worked(trial, error))
			return false;
		share = (double)duration_ns / (double)wall_ns;
	}
	return conclude(trial, share >= least_share && share <= most_share, "%s, %.1f%% of the wall time",
	                duration_text((double)duration_ns).text, 100 * share);
}

/* The values come in the order of the names. */
static bool count(struct trial *trial, const char *names, cl_uint rounds, cl_counter_value_chronocl *values)
{
	struct counter_choice choice = { 0 };
	cl_event event;

	if (!choose_counters(&choice, trial->device, names) ||
	    !set_queue_counters(trial->queue, trial->device, &choice))
		return conclude(trial, false, "cannot choose %s", names);
	if (!launch(trial, ITEMS, rounds, &event))
		return false;
	bool counted =
		worked(trial, clWaitForEvents(1, &event)) &&
		(read_event_counters(event, values) == choice.count || conclude(trial, false, "no values"));
	clReleaseEvent(event);
	return counted;
}

static bool check_item_counter(struct trial *trial)
{
	cl_counter_value_chronocl items[MAX_CHOSEN_COUNTERS + 1] = { 0 };

	return count(trial, "gpu-work-items", 1, items) &&
	       conclude(trial, items->value == ITEMS, "%" PRIu64 " of %d work-items", items->value, ITEMS);
}

/* Activity grows with the work, exceeds the stalls of a kernel that only computes, and fits in the time. */
static bool check_eu_counters(struct trial *trial)
{
	enum { ACTIVE, STALL, CLOCKS, ROUNDS = 2000 };
	cl_counter_value_chronocl once[MAX_CHOSEN_COUNTERS + 1] = { 0 },
							     twice[MAX_CHOSEN_COUNTERS + 1] = { 0 };
	const char *names = "eu-active,eu-stall,gpu-clocks";

	if (!available_counter(trial->device, "eu-active"))
		return skip(trial, "'chronocl counters' says why they are unavailable");
	if (!count(trial, names, ROUNDS, once) || !count(trial, names, 2 * ROUNDS, twice))
		return false;
	double most = (double)twice[CLOCKS].value *
	              (double)device_number(trial->device, CL_DEVICE_MAX_COMPUTE_UNITS);
	double active = (double)twice[ACTIVE].value / most, stalled = (double)twice[STALL].value / most;
	double growth = (double)twice[ACTIVE].value / (double)once[ACTIVE].value;
	return conclude(trial, fabs(growth - 2) < 0.4 && stalled < active && active + stalled < 1.02,
	                "%.2g%% active, %.2g%% stalled; %.2f times as active for twice the work",
	                100 * active, 100 * stalled, growth);
}

const struct check timing_checks[] = {
	{ "stamp_order", SPIN, .run = check_stamp_order },
	{ "clock_rate", .run = check_clock_rate },
	{ "duration", SPIN, .run = check_duration },
	{ "item_counter", SPIN, .run = check_item_counter, .is_for_gpus = true },
	{ "eu_counters", SPIN, .run = check_eu_counters, .is_for_gpus = true },
	{ 0 },
};
