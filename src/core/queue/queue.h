/*
 * A command's way through its queue:
 *
 *   blocked --(its events and barriers allow it)--> ready --(stream_run)--> batch --(retirement)--> done
 *
 * A serial queue has one stream, which runs commands in the order in which they became ready. So a command is
 * ready as soon as all that it waits for in the same queue is. concurrent.h has the rules for other queues.
 */
#pragma once

#include "core/queue/ready_list.h"
#include "core/queue/stream.h"

enum { QUEUE_PROPERTIES = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE };

/* The gaps keep what the enqueuing thread writes out of the cache lines that the running thread reads. */
struct queue {
	struct object base;
	char gap_after_counts[CACHE_LINE_BYTES];

	struct context *context;
	struct device *device;
	_Atomic cl_command_queue_properties properties;
	cl_queue_properties property_list[5];
	size_t property_count; /* With the terminator; 0 if the application gave none. */
	struct stream *streams;
	unsigned stream_count;
	struct queue_trace trace;
	/* For the commands to come, or NULL. Changes under the lock. */
	_Atomic(struct counter_set *) counters;
	atomic_int unreported_error; /* Of a command that had no event to carry it. */
	atomic_uint waiters;         /* Threads that wait while another runs the queue. */
	char gap_after_settings[CACHE_LINE_BYTES];

	struct lock lock; /* For the members up to the pool, and the commands on their lists. */
	/* A stream that is not idle has a thread, or will have, and owns a reference to the queue. */
	struct stream *idle_streams;
	unsigned seeking_streams; /* Those that are not idle, and are about to look for ready commands. */
	atomic_uint enqueued;     /* How many commands so far. It wraps, and may be read without the lock. */
	struct list blocked;      /* In a serial queue. */
	struct list unretired;    /* In a concurrent one: all its commands, oldest first. */
	struct ready_list ready;
	size_t barriers; /* That hold up the commands after them. */
	struct command_pool pool;
	void *observed; /* The observer's own. */
};

static inline bool queue_is_concurrent(const struct queue *queue)
{
	return queue->stream_count > 1;
}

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

/* Runs commands that lead to the event, one of the queue's, if the device lets the calling thread. */
void queue_work_towards(struct queue *queue, struct event *event);

/* For streams. Both need the lock. The first releases it, and sees to it that ready commands run. */
void queue_unlock_and_schedule(struct queue *queue);
void stream_set_idle(struct stream *stream);
