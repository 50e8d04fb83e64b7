/*
 * A stream runs a queue's ready commands one after another. It keeps as many batches in flight as its device
 * takes, so the device has the next one when it ends the last. A queue has one stream, or several if it runs
 * commands side by side.
 */
#pragma once

#include "core/queue/submission.h"
#include "core/queue/tracing.h"

enum { STREAM_MAX_SUBMISSIONS = 4 };

struct stream {
	struct queue *queue;
	void *engine;             /* The driver's own. */
	struct stream *next_idle; /* Under the queue's lock. */
	char gap_after_links[CACHE_LINE_BYTES];

	/* The rest belongs to the thread in stream_run(). */
	struct list collected; /* Commands that it has taken from the queue, and not yet submitted. */
	/*
	 * The device sets these two. The ring has a submission more than may be in flight, so a batch may
	 * read the records of the one before it. It starts again from its first whenever it is empty, so with
	 * one in flight that is the only one.
	 */
	unsigned most_in_flight;
	struct submission *ring[STREAM_MAX_SUBMISSIONS];
	unsigned oldest, in_flight;
	bool must_drain; /* The next command cannot be submitted behind others. */
	struct stream_trace trace;
};

/* Counted from the oldest in flight. At stream->in_flight is the one that is being filled. */
static inline struct submission *stream_submission(const struct stream *stream, unsigned index)
{
	unsigned place = stream->oldest + index;
	return stream->ring[place > stream->most_in_flight ? place - stream->most_in_flight - 1 : place];
}

/*
 * For drivers, in answer to schedule(): runs ready commands until there are none, or until `goal`, which
 * may be NULL, needs no more of them. The queue may be gone when this returns.
 */
void stream_run(struct stream *stream, struct event *goal);

/* For a thread that has reclaimed a serial queue's stream: runs the commands that are ready now, and no more.
 */
void stream_run_ready(struct stream *stream);
