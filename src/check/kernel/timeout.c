/*
 * Ends a launch that is past its time, and names the loop that does not end. The loops within that one still
 * start and end, so of those that go on making trips it is the one that makes the fewest.
 */
#include "check/check.h"
#include "check/kernel/kernel.h"
#include "util/host_time.h"

enum { TRIPS_BETWEEN_LOOKS = 1 << 14, SAMPLED_TRIPS = 1 << 20 };

static void report_timeout(struct check_thread *thread)
{
	struct checked_launch *launch = thread->launch;
	const struct sampled_loop *endless = NULL;
	for (const struct sampled_loop *loop = thread->loops; loop < thread->loops + SAMPLED_LOOPS; loop++)
		if (loop->trips &&
		    (!endless || endless->trips < 2 || (loop->trips >= 2 && loop->trips < endless->trips)))
			endless = loop;
	char message[MESSAGE_BYTES];
	snprintf(message, sizeof message, "the launch has not ended after %g s, and is made to fail",
	         (double)check_timeout_ns() / NS_PER_SECOND);
	struct finding finding = begin_finding(launch, FINDING_TIMEOUT, message, OBJECT_NOWHERE);
	if (endless)
		describe_side(launch, finding.sides, "loop still being run", endless->place, endless->item);
	report_finding(&finding);
	launch->is_abandoned = true;
}

/* True for the one thread that is to report. */
static bool finds_overdue(struct checked_launch *launch)
{
	return launch->deadline_ns && host_time_ns() > launch->deadline_ns &&
	       !atomic_exchange(&launch->is_overdue, true);
}

static void sample_loop(const struct chunk *chunk)
{
	struct sampled_loop *loop = chunk->thread->loops, *end = loop + SAMPLED_LOOPS;
	while (loop < end && loop->trips &&
	       (loop->place.site != chunk->place.site || loop->place.context != chunk->place.context))
		loop++;
	if (loop < end && !loop->trips++) {
		loop->place = chunk->place;
		loop->item = item_in_lane(chunk, __builtin_ctzll(chunk->lanes));
	}
}

void on_loop(const struct chunk *chunk)
{
	struct check_thread *thread = chunk->thread;
	if (!thread->samples_left && finds_overdue(thread->launch))
		thread->samples_left = SAMPLED_TRIPS;
	if (thread->samples_left) {
		sample_loop(chunk);
		if (!--thread->samples_left)
			report_timeout(thread);
	}
	if (thread->launch->is_abandoned)
		_longjmp(thread->escape, 1);
	thread->state->trips_left = thread->samples_left ? 0 : TRIPS_BETWEEN_LOOKS;
}

bool has_time_left(struct check_thread *thread)
{
	if (thread->samples_left || finds_overdue(thread->launch)) {
		thread->samples_left = 0;
		report_timeout(thread);
	}
	return !thread->launch->is_abandoned;
}
