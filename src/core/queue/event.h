#pragma once

#include "core/context.h"
#include "util/lock.h"

struct queue;

/* In the order of the CL_PROFILING_COMMAND_* queries. COMPLETE is END, as no kernel has children. */
enum stamp { STAMP_QUEUED, STAMP_SUBMIT, STAMP_START, STAMP_END, STAMPS };

/* Something to do once, when an event finishes. */
struct event_watcher {
	struct event_watcher *next;
	void (*finished)(struct event_watcher *, cl_int status); /* May free the watcher. */
};

struct event {
	struct object base;
	struct context *context;
	struct queue *queue; /* NULL for a user event. */
	cl_command_type type;
	atomic_int status;
	struct lock lock; /* For the final status, and the next three. */
	bool has_sleepers;
	struct event_watcher *watchers;
	struct event_callback *callbacks;
	/* Under the queue's lock: its command is in line to run, so later ones there need not watch it. */
	atomic_bool in_line;
	atomic_bool has_callbacks; /* Or once had. */
	bool profiled;
	/* Those of its command, in a concurrent queue. */
	bool follows_all;
	uint32_t number;
	struct counts *counts;      /* Set as it completes, if its command had counters. */
	uint64_t stamps_ns[STAMPS]; /* Valid once it is complete. */
};

/* The event of a CL_COMMAND_COMMAND_BUFFER_KHR. */
struct replay_event {
	struct event base;
	size_t part_count;
	struct event *parts[]; /* By sync point. Each is NULL until its command is submitted. */
};

static inline struct event *event_from_handle(cl_event handle)
{
	return object_from_handle(handle, OBJECT_EVENT);
}

static inline cl_int event_status(struct event *event)
{
	cl_int status = atomic_load_explicit(&event->status, memory_order_acquire);
	host_tsan_acquire(&event->status);
	return status;
}

static inline bool status_is_final(cl_int status)
{
	return status <= CL_COMPLETE;
}

/* These return NULL if out of memory. */
struct event *event_create(struct queue *queue, cl_command_type type);
struct event *event_create_replay(struct queue *queue, size_t part_count);
struct event *event_create_user(struct context *context);

/* Moves the status on, and tells whoever waits for that. False if the event had finished already. */
bool event_advance(struct event *event, cl_int status);

/* The status, for an application that may ask until it changes. It does not block. */
cl_int event_poll(struct event *event);

/* Returns the status. If that is final, the watcher was not added. */
cl_int event_watch(struct event *event, struct event_watcher *watcher);

typedef void CL_CALLBACK event_notify_fn(cl_event event, cl_int status, void *user_data);
cl_int event_add_callback(struct event *event, cl_int status, event_notify_fn *notify, void *user_data);

/* Returns the final status. The calling thread works for the event's queue where the device lets it. */
cl_int event_wait(struct event *event);
