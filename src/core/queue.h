/*
 * A command's way through its queue:
 *
 *   blocked --(its events and barriers are done)--> ready --(queue_run)--> batch --(queue_retire)--> done
 *
 * Ready commands run one after another, in the order in which they became ready. queue.c has the first
 * half of the way, and queue_run.c the second.
 */
#pragma once

#include "batch/batch.h"
#include "core/command.h"
#include "core/tracing.h"

enum {
	BATCH_MAX_COMMANDS = 128,
	QUEUE_PROPERTIES = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE,
};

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

/* The gaps keep what the enqueuing thread writes out of the cache lines that the running thread reads. */
struct queue {
	struct object base;
	char gap_after_counts[CACHE_LINE_BYTES];

	struct context *context;
	struct device *device;
	_Atomic cl_command_queue_properties properties;
	cl_queue_properties property_list[5];
	size_t property_count; /* With the terminator; 0 if the application gave none. */
	void *engine;          /* The driver's own. */
	/* For the commands to come, or NULL. Changes under the lock. */
	_Atomic(struct counter_set *) counters;
	atomic_int unreported_error; /* Of a command that had no event to carry it. */
	atomic_uint waiters;         /* Threads that wait while another runs the queue. */
	char gap_after_settings[CACHE_LINE_BYTES];

	struct lock lock; /* For the members up to the pool, and the commands on their lists. */
	bool scheduled;   /* A thread is in queue_run(), or will be. That thread owns a reference. */
	bool has_grown;   /* By an enqueue call, since the ready commands were last collected. */
	struct list blocked, ready;
	size_t blocked_barriers, ready_count;
	struct command *recently_ready[PREFETCH_DISTANCE];
	struct command_pool pool;
	char gap_after_pool[CACHE_LINE_BYTES];

	/* The rest belongs to the thread in queue_run(). */
	struct list collected; /* Ready commands, ahead of those on the ready list. */
	struct batch batch;
	struct records *records;
	uint64_t records_address; /* As the device sees it. */
	struct submission submission;
	struct queue_trace trace;
};

static inline struct queue *queue_from_handle(cl_command_queue handle)
{
	return object_from_handle(handle, OBJECT_QUEUE);
}

cl_int queue_create(struct context *context, struct device *device, cl_command_queue_properties properties,
                    struct queue **result);

/* Takes the command, unless it fails for lack of memory. The events are valid. */
cl_int queue_add(struct queue *queue, struct command *command, const cl_event *wait_list, cl_uint wait_count);

/* Reports, once, that a command without an event has failed. */
cl_int queue_take_error(struct queue *queue);

/* Waits for every command enqueued so far. */
cl_int queue_finish(struct queue *queue);

/*
 * For drivers, in answer to schedule(): runs ready commands until there are none, or until `goal`, which
 * may be NULL, has finished. The queue may be gone when this returns.
 */
void queue_run(struct queue *queue, struct event *goal);

/* For drivers, inside execute(): completes the commands that the sequence number has passed. */
void queue_retire(struct queue *queue);
