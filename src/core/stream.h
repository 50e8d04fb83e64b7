/*
 * A stream runs a queue's ready commands one after another, a batch at a time. A queue has one stream, or
 * several if it runs commands side by side.
 */
#pragma once

#include "batch/batch.h"
#include "core/command.h"
#include "core/tracing.h"

enum { BATCH_MAX_COMMANDS = 128 };

/* What the device writes for one command. */
struct record {
	uint64_t start_ticks, end_ticks;
};

/* Device-visible. The Nth command of the submission owns the Nth record until it retires. */
struct records {
	_Atomic uint64_t sequence; /* Of the last command that the device finished. */
	struct record of[BATCH_MAX_COMMANDS];
};

/* The commands that run together. As a rule they make one batch. */
struct submission {
	unsigned taken, emitted, retired; /* Each counts from the first command. */
	uint64_t sequence;                /* Of the command before the first. */
	uint64_t submit_ns;               /* 0 until a command with stamps is submitted. */
	uint64_t last_stamp_ns;
	struct command *commands[BATCH_MAX_COMMANDS];
};

struct stream {
	struct queue *queue;
	void *engine;             /* The driver's own. */
	struct stream *next_idle; /* Under the queue's lock. */
	char gap_after_links[CACHE_LINE_BYTES];

	/* The rest belongs to the thread in stream_run(). */
	struct list collected; /* Commands that it has taken from the queue, and not yet submitted. */
	struct batch batch;
	struct records *records;
	uint64_t records_address; /* As the device sees it. */
	struct submission submission;
	struct stream_trace trace;
};

/*
 * For drivers, in answer to schedule(): runs ready commands until there are none, or until `goal`, which
 * may be NULL, needs no more of them. The queue may be gone when this returns.
 */
void stream_run(struct stream *stream, struct event *goal);

/* For drivers, inside execute(): completes the commands that the sequence number has passed. */
void stream_retire(struct stream *stream);
