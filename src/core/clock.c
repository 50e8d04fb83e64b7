#include "core/clock.h"

#include "util/host_time.h"
#include "util/macros.h"

/* How long an estimate may rest on one sample. This bounds the error that the host clock's slewing makes. */
enum { LONGEST_ESTIMATE_NS = 50 * 1000 * 1000 };

/* value * numerator / denominator, exactly, rounded down. */
static uint64_t scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
	return (unsigned __int128)value * numerator / denominator;
}

/* Widens the ticks to the 64-bit count nearest to near_ns that has the same low bits. */
static uint64_t widen_to_ns(const struct device_clock *clock, uint64_t ticks, uint64_t near_ns)
{
	unsigned spare_bits = 64 - clock->bits;
	uint64_t near = scale(near_ns, clock->frequency_hz, NS_PER_SECOND);
	int64_t distance = (int64_t)((ticks - near) << spare_bits) >> spare_bits;
	/* The count starts in the counter's first lap, so there is no lap before that. */
	if (distance < 0 && -(uint64_t)distance > near)
		return scale(ticks << spare_bits >> spare_bits, NS_PER_SECOND, clock->frequency_hz);
	return scale(near + distance, NS_PER_SECOND, clock->frequency_hz);
}

/* How far the counter may be from where it is expected, so long after the last sample, without a jump. */
static uint64_t tolerance_ns(const struct device_clock *clock, uint64_t elapsed_ns)
{
	enum { LEAST_NS = 100 * 1000, SLEW = 500, UNKNOWN_RATE = 8 };
	const struct clock_sample *first = &clock->first, *last = &clock->last;
	uint64_t widths =
		first->host_after_ns - first->host_before_ns + last->host_after_ns - last->host_before_ns;
	uint64_t span = last->host_after_ns - first->host_after_ns;
	uint64_t drift = span ? scale(elapsed_ns, widths + LEAST_NS, span) + elapsed_ns / SLEW : UINT64_MAX;
	return min_u64(drift, elapsed_ns / UNKNOWN_RATE) + widths + LEAST_NS;
}

/* At the measured rate, once that has been measured over long enough to beat the nominal one. */
static uint64_t expected_ns(const struct device_clock *clock, uint64_t elapsed_ns)
{
	uint64_t span = clock->last.host_after_ns - clock->first.host_after_ns;
	bool is_measured = tolerance_ns(clock, span) < span / 8;
	return clock->last.device_ns +
	       (is_measured ? scale(elapsed_ns, clock->last.device_ns - clock->first.device_ns, span)
	                    : elapsed_ns);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/* The host's clock tells how many laps have passed unseen, and whether the counter has jumped. */
static void place_sample(struct device_clock *clock, struct clock_sample *sample, uint64_t ticks)
{
	uint64_t elapsed = sample->host_after_ns - clock->last.host_after_ns;
	uint64_t expected = expected_ns(clock, elapsed),
		 width = sample->host_after_ns - sample->host_before_ns;
	sample->device_ns = widen_to_ns(clock, ticks + clock->offset_ticks, expected);
	if (distance(sample->device_ns, expected) <= tolerance_ns(clock, elapsed) + width)
		return;
	uint64_t resumed_ns = max_u64(expected, clock->latest_ns);
	clock->offset_before_jump = clock->offset_ticks;
	clock->offset_ticks = scale(resumed_ns, clock->frequency_hz, NS_PER_SECOND) + 1 - ticks;
	sample->device_ns = widen_to_ns(clock, ticks + clock->offset_ticks, resumed_ns);
	clock->first = *sample;
}

static bool take_sample(struct device_clock *clock)
{
	uint64_t ticks;
	struct clock_sample sample = { .host_before_ns = host_time_ns() };
	if (!clock->read(clock, &ticks))
		return false;
	sample.host_after_ns = host_time_ns();
	if (clock->first.host_after_ns) {
		place_sample(clock, &sample, ticks);
	} else {
		sample.device_ns = widen_to_ns(clock, ticks, 0);
		clock->first = sample;
	}
	clock->last = sample;
	clock->latest_ns = max_u64(clock->latest_ns, sample.device_ns);
	return true;
}

/*
 * A lower bound for the counter, so that a host stamp never passes a later one by the device. It takes the
 * last sample as late, and the counter as slow, as the samples allow.
 */
static uint64_t estimate_ns(const struct device_clock *clock, uint64_t age_ns)
{
	uint64_t device_span = clock->last.device_ns - clock->first.device_ns;
	uint64_t host_span = clock->last.host_after_ns - clock->first.host_before_ns;
	uint64_t tick = clock_resolution_ns(clock);
	uint64_t passed = device_span > tick ? scale(age_ns, device_span - tick, host_span) : 0;
	return clock->last.device_ns + (passed > tick ? passed - tick : 0);
}

uint64_t clock_now_ns(struct device_clock *clock)
{
	if (!clock->read)
		return host_time_ns();
	lock_acquire(&clock->lock);
	uint64_t age = host_time_ns() - clock->last.host_after_ns;
	/* The rate is known no further ahead than the span over which it was measured. */
	uint64_t span = clock->last.host_after_ns - clock->first.host_after_ns;
	if (age <= min_u64(span, LONGEST_ESTIMATE_NS) || !take_sample(clock))
		clock->latest_ns = max_u64(clock->latest_ns, estimate_ns(clock, age));
	uint64_t now = clock->latest_ns;
	lock_release(&clock->lock);
	return now;
}

bool clock_sample(struct device_clock *clock, uint64_t *device_ns, uint64_t *host_ns)
{
	if (!clock->read) {
		*device_ns = *host_ns = host_time_ns();
		return true;
	}
	lock_acquire(&clock->lock);
	bool sampled = take_sample(clock);
	*device_ns = clock->latest_ns;
	*host_ns = clock->last.host_before_ns + (clock->last.host_after_ns - clock->last.host_before_ns) / 2;
	lock_release(&clock->lock);
	return sampled;
}

/* Under the lock. A stamp lies between near_ns and now. If not, there has been a jump on one side of it. */
static uint64_t place_stamp(struct device_clock *clock, uint64_t ticks, uint64_t near_ns)
{
	uint64_t age = host_time_ns() - clock->last.host_after_ns;
	uint64_t ns = widen_to_ns(clock, ticks + clock->offset_ticks, near_ns);
	if (!clock->first.host_after_ns ||
	    (ns >= near_ns && ns <= expected_ns(clock, age) + tolerance_ns(clock, age)) ||
	    !take_sample(clock))
		return ns;
	const uint64_t offsets[] = { clock->offset_ticks, clock->offset_before_jump };
	uint64_t best = near_ns, least_error = UINT64_MAX;
	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		ns = widen_to_ns(clock, ticks + offsets[i], near_ns);
		uint64_t possible = max_u64(min_u64(ns, clock->latest_ns), near_ns);
		if (distance(ns, possible) < least_error) {
			least_error = distance(ns, possible);
			best = possible;
		}
	}
	return best;
}

uint64_t clock_ticks_to_ns(struct device_clock *clock, uint64_t ticks, uint64_t near_ns)
{
	if (!clock->read)
		return ticks;
	lock_acquire(&clock->lock);
	uint64_t ns = place_stamp(clock, ticks, near_ns);
	clock->latest_ns = max_u64(clock->latest_ns, ns);
	lock_release(&clock->lock);
	return ns;
}

uint64_t clock_resolution_ns(const struct device_clock *clock)
{
	return clock->read ? divide_up(NS_PER_SECOND, clock->frequency_hz) : host_time_resolution_ns();
}
