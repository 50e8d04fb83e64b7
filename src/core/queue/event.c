#include "core/queue/event.h"

#include "core/observer.h"
#include "core/queue/counters.h"
#include "core/queue/prerequisite.h"
#include "core/queue/queue.h"
#include "util/slab.h"
#include "util/spin.h"

#include <limits.h>
#include <stdlib.h>

_Static_assert(sizeof(struct event) <= SLAB_BLOCK_BYTES, "events are what the slab is for");

struct event_callback {
	struct callback base;
	struct event_callback *next;
	struct event *event; /* With a reference, once the callback is due. */
	cl_int status;       /* That it waits for; once due, that it reports. */
	event_notify_fn *notify;
	void *user_data;
};

static void tell_watchers(struct event_watcher *watcher, cl_int status)
{
	for (struct event_watcher *next; watcher; watcher = next) {
		next = watcher->next;
		watcher->finished(watcher, status);
	}
}

/* Nothing can complete a user event that is gone, so what waits for it fails rather than hangs. */
static void user_event_destroy(struct object *object)
{
	struct event *event = (struct event *)object;
	tell_watchers(event->watchers, CL_INVALID_EVENT);
	for (struct event_callback *callback = event->callbacks, *next; callback; callback = next) {
		next = callback->next;
		free(callback);
	}
	object_unref(&event->context->base);
}

struct event *event_create_user(struct context *context)
{
	struct event *event = object_create(sizeof *event, OBJECT_EVENT, user_event_destroy);
	if (!event)
		return NULL;
	object_ref(&context->base);
	event->context = context;
	event->type = CL_COMMAND_USER;
	atomic_init(&event->status, CL_SUBMITTED);
	return event;
}

static void event_destroy(struct object *object)
{
	struct event *event = (struct event *)object;
	if (event->counts)
		counts_destroy(event->counts);
	object_unref(&event->queue->base);
}

static struct event *start_event(struct event *event, struct queue *queue, cl_command_type type)
{
	if (!event)
		return NULL;
	object_ref(&queue->base);
	event->context = queue->context;
	event->queue = queue;
	event->type = type;
	atomic_init(&event->status, CL_QUEUED);
	return event;
}

struct event *event_create(struct queue *queue, cl_command_type type)
{
	return start_event(object_create(sizeof(struct event), OBJECT_EVENT, event_destroy), queue, type);
}

static void replay_event_destroy(struct object *object)
{
	struct replay_event *event = (struct replay_event *)object;
	for (size_t i = 0; i < event->part_count && event->parts[i]; i++)
		object_unref(&event->parts[i]->base);
	event_destroy(object);
}

struct event *event_create_replay(struct queue *queue, size_t part_count)
{
	struct replay_event *event = object_create(sizeof *event + part_count * sizeof *event->parts,
	                                           OBJECT_EVENT, replay_event_destroy);
	if (event)
		event->part_count = part_count;
	return start_event((struct event *)event, queue, CL_COMMAND_COMMAND_BUFFER_KHR);
}

/* For a status that the application is about to learn. */
static cl_int show_status(struct event *event, cl_int status)
{
	if (is_observed() && status_is_final(status))
		observer->event_seen(event);
	return status;
}

static void run_callback(struct callback *base)
{
	struct event_callback *callback = (struct event_callback *)base;
	callback->notify((cl_event)callback->event, show_status(callback->event, callback->status),
	                 callback->user_data);
	object_unref(&callback->event->base);
	free(callback);
}

static void make_due(struct event_callback *callback, struct event *event, cl_int status)
{
	object_ref(&event->base);
	callback->event = event;
	if (status < 0)
		callback->status = status;
}

/* Returns those that wait for this status or an earlier one, oldest first. */
static struct event_callback *take_due_callbacks(struct event *event, cl_int status)
{
	struct event_callback *due = NULL;
	for (struct event_callback **link = &event->callbacks; *link;) {
		struct event_callback *callback = *link;
		if (callback->status < status) {
			link = &callback->next;
			continue;
		}
		*link = callback->next;
		callback->next = due;
		due = callback;
		make_due(callback, event, status);
	}
	return due;
}

static void store_status(struct event *event, cl_int status)
{
	host_tsan_release(&event->status);
	atomic_store_explicit(&event->status, status, memory_order_release);
}

bool event_advance(struct event *event, cl_int status)
{
	/*
	 * Only one thread moves a command on. A callback that is being added just now waits for the next
	 * step.
	 */
	if (!status_is_final(status) && !atomic_load_explicit(&event->has_callbacks, memory_order_relaxed)) {
		store_status(event, status);
		return true;
	}
	lock_acquire(&event->lock);
	if (status_is_final(event_status(event))) {
		lock_release(&event->lock);
		return false;
	}
	struct event_callback *due = take_due_callbacks(event, status);
	struct event_watcher *watchers = NULL;
	bool wakes = false, is_user_event = !event->queue;
	if (status_is_final(status)) {
		watchers = event->watchers;
		event->watchers = NULL;
		wakes = event->has_sleepers;
	}
	store_status(event, status);
	lock_release(&event->lock);

	if (wakes)
		futex_wake(&event->status, INT_MAX);
	tell_watchers(watchers, status);
	for (struct event_callback *next; due; due = next) {
		next = due->next;
		(is_user_event ? callback_run_or_post : callback_post)(&due->base);
	}
	return true;
}

cl_int event_watch(struct event *event, struct event_watcher *watcher)
{
	lock_acquire(&event->lock);
	cl_int status = event_status(event);
	if (!status_is_final(status)) {
		watcher->next = event->watchers;
		event->watchers = watcher;
	}
	lock_release(&event->lock);
	return status;
}

/* The calling thread is about to rely on the event, by a sleep, a callback or a poll. */
static void conclude_prerequisites(struct event *event, bool may_wait)
{
	if (event_status(event) == CL_QUEUED)
		prerequisites_conclude_own(may_wait);
}

cl_int event_poll(struct event *event)
{
	conclude_prerequisites(event, false);
	return show_status(event, event_status(event));
}

cl_int event_add_callback(struct event *event, cl_int status, event_notify_fn *notify, void *user_data)
{
	conclude_prerequisites(event, true);
	if (!callback_thread_start())
		return api_error(CL_OUT_OF_RESOURCES, "the thread for callbacks cannot be started");
	struct event_callback *callback = malloc(sizeof *callback);
	if (!callback)
		return out_of_memory();
	*callback = (struct event_callback){
		.base.run = run_callback, .status = status, .notify = notify, .user_data = user_data
	};
	atomic_store(&event->has_callbacks, true);
	lock_acquire(&event->lock);
	cl_int current = event_status(event);
	if (current > status) {
		callback->next = event->callbacks;
		event->callbacks = callback;
	}
	lock_release(&event->lock);
	if (current <= status) {
		make_due(callback, event, current);
		callback_run_or_post(&callback->base);
	}
	return CL_SUCCESS;
}

static void work_towards(struct event *event)
{
	/*
	 * Whatever is in line ahead of the event has to run first anyway, so doing that here delays
	 * nothing.
	 */
	if (atomic_load_explicit(&event->in_line, memory_order_relaxed))
		queue_work_towards(event->queue, event);
}

static cl_int sleep_until_final(struct event *event)
{
	conclude_prerequisites(event, true);
	lock_acquire(&event->lock);
	event->has_sleepers = true;
	lock_release(&event->lock);
	cl_int status;
	while (!status_is_final(status = event_status(event)))
		futex_wait(&event->status, status);
	return status;
}

static cl_int spin_until_final(struct event *event)
{
	for (struct spin spin = { 0 }; !status_is_final(event_status(event)) && spin_on(&spin);)
		work_towards(event);
	return event_status(event);
}

static cl_int wait_until_final(struct event *event)
{
	struct queue *queue = event->queue;
	if (status_is_final(event_status(event)))
		return event_status(event);
	/* Only once: a stream that is taken back and scheduled again must wait for a thread anew. */
	if (queue && queue_is_concurrent(queue))
		queue_work_towards(queue, event);
	else
		work_towards(event);
	cl_int status = event_status(event);
	if (status_is_final(status))
		return status;
	if (!queue || !queue->device->ops->reclaim)
		return sleep_until_final(event);
	atomic_fetch_add(&queue->waiters, 1);
	if (!status_is_final(status = spin_until_final(event)))
		status = sleep_until_final(event);
	atomic_fetch_sub(&queue->waiters, 1);
	return status;
}

cl_int event_wait(struct event *event)
{
	return show_status(event, wait_until_final(event));
}
