/* A queue and its streams, and when its commands become ready. */
#include "core/queue/queue.h"

#include "core/observer.h"
#include "core/queue/concurrent.h"
#include "core/queue/counters.h"
#include "core/queue/launch.h"

#include <stdlib.h>

struct wait {
	struct event_watcher watcher;
	struct wait_set *set;
};

/* Under the queue's lock. It outlives its command if one event fails before the others finish. */
struct wait_set {
	struct queue *queue; /* With a reference, which keeps a queue with blocked commands alive. */
	struct command *command;
	cl_uint unfinished;
	struct wait waits[];
};

static void destroy_streams(struct queue *queue)
{
	for (unsigned i = 0; i < queue->stream_count; i++)
		queue->device->ops->stream_fini(&queue->streams[i]);
	free(queue->streams);
}

static cl_int create_streams(struct queue *queue)
{
	const struct device *device = queue->device;
	bool concurrent =
		queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE && device->ops->most_streams;
	unsigned count = concurrent ? device->ops->most_streams(device) : 1;
	if (!(queue->streams = calloc(count, sizeof *queue->streams)))
		return out_of_memory();
	for (; queue->stream_count < count; queue->stream_count++) {
		struct stream *stream = &queue->streams[queue->stream_count];
		stream->queue = queue;
		stream->next_idle = queue->stream_count + 1 < count ? stream + 1 : NULL;
		list_init(&stream->collected);
		cl_int error = device->ops->stream_init(stream);
		if (error) {
			destroy_streams(queue);
			return error;
		}
	}
	queue->idle_streams = queue->streams;
	return CL_SUCCESS;
}

static void queue_destroy(struct object *object)
{
	struct queue *queue = (struct queue *)object;
	destroy_streams(queue);
	counter_set_unref(queue->counters);
	command_pool_fini(&queue->pool);
	object_unref(&queue->device->base);
	object_unref(&queue->context->base);
}

cl_int queue_create(struct context *context, struct device *device, cl_command_queue_properties properties,
                    struct queue **result)
{
	struct queue *queue = object_create(sizeof *queue, OBJECT_QUEUE, NULL);
	if (!queue)
		return out_of_memory();
	queue->context = context;
	queue->device = device;
	atomic_init(&queue->properties, properties);
	list_init(&queue->blocked);
	list_init(&queue->ready.commands);
	list_init(&queue->unretired);
	cl_int error = create_streams(queue);
	if (error) {
		object_unref(&queue->base);
		return error;
	}
	object_ref(&context->base);
	object_ref(&device->base);
	queue->base.destroy = queue_destroy;
	if (trace_enabled())
		trace_queue_created(queue);
	*result = queue;
	return CL_SUCCESS;
}

static bool may_proceed(const struct queue *queue, const struct command *command)
{
	return !command->waits && !command->behind_barrier &&
	       (!command->follows_all || queue->blocked.next == &command->link);
}

static void make_ready(struct queue *queue, struct command *command)
{
	list_remove(&command->link);
	ready_list_append_chained(&queue->ready, command);
	queue->barriers -= command->is_barrier;
	if (command->event && !command->error)
		atomic_store_explicit(&command->event->in_line, true, memory_order_relaxed);
}

/*
 * Makes the command ready if it may proceed, and then those that only it held up: the ones behind it as
 * a barrier, or the new head of the list. So all the calls together take linear time.
 */
static void unblock_from(struct queue *queue, struct list *link)
{
	bool past_barrier = false;
	for (struct list *next; link != &queue->blocked; link = next) {
		struct command *command = CONTAINER_OF(link, struct command, link);
		next = link->next;
		if (past_barrier)
			command->behind_barrier = false;
		bool proceeds = may_proceed(queue, command);
		if (proceeds)
			make_ready(queue, command);
		if (command->is_barrier)
			past_barrier = proceeds;
		if (!past_barrier && next != queue->blocked.next)
			return;
	}
}

/* One stream at a time. Each calls this in turn once it has taken its commands. */
void queue_unlock_and_schedule(struct queue *queue)
{
	struct stream *stream = queue->seeking_streams < queue->ready.count ? queue->idle_streams : NULL;
	if (stream) {
		queue->idle_streams = stream->next_idle;
		queue->seeking_streams++;
		object_ref(&queue->base);
	}
	lock_release(&queue->lock);
	if (stream)
		queue->device->ops->schedule(stream);
}

void stream_set_idle(struct stream *stream)
{
	struct queue *queue = stream->queue;
	queue->seeking_streams--;
	stream->next_idle = queue->idle_streams;
	queue->idle_streams = stream;
}

void queue_work_towards(struct queue *queue, struct event *event)
{
	bool (*reclaim)(struct stream *) = queue->device->ops->reclaim;
	for (unsigned i = 0; reclaim && i < queue->stream_count; i++) {
		if (reclaim(&queue->streams[i])) {
			stream_run(&queue->streams[i], event);
			return;
		}
	}
}

static void wait_finished(struct event_watcher *watcher, cl_int status)
{
	struct wait_set *set = CONTAINER_OF(watcher, struct wait, watcher)->set;
	struct queue *queue = set->queue;
	lock_acquire(&queue->lock);
	struct command *command = set->command;
	bool is_last = !--set->unfinished;
	if (command && (is_last || status < 0)) {
		if (status < 0)
			command->error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
		command->waits = NULL;
		set->command = NULL;
		if (queue_is_concurrent(queue))
			concurrent_unblock(queue, command);
		else
			unblock_from(queue, &command->link);
	}
	queue_unlock_and_schedule(queue);
	if (is_last) {
		free(set);
		object_unref(&queue->base);
	}
}

/* Under the queue's lock, which keeps wait_finished() out until the set is whole. Takes the set. */
static void watch_events(struct queue *queue, struct command *command, struct wait_set *set,
                         const cl_event *wait_list, cl_uint wait_count)
{
	*set = (struct wait_set){ .queue = queue };
	struct event *prerequisite = command_prerequisite(command);
	for (size_t i = 0; i < (size_t)wait_count + !!prerequisite && !command->error; i++) {
		struct event *event = i < wait_count ? (struct event *)wait_list[i] : prerequisite;
		if (event->queue == queue && atomic_load(&event->in_line) && event_status(event) >= 0)
			continue;
		struct wait *wait = &set->waits[set->unfinished];
		*wait = (struct wait){ .watcher.finished = wait_finished, .set = set };
		cl_int status = event_watch(event, &wait->watcher);
		if (status < 0)
			command->error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
		set->unfinished += !status_is_final(status);
	}
	if (!set->unfinished) {
		free(set);
		return;
	}
	object_ref(&queue->base);
	if (!command->error) {
		set->command = command;
		command->waits = set;
	}
}

cl_int queue_add(struct queue *queue, struct command *command, const cl_event *wait_list, cl_uint wait_count)
{
	struct wait_set *set = NULL;
	size_t count = (size_t)wait_count + !!command_prerequisite(command);
	if (count && !(set = malloc(sizeof *set + count * sizeof *set->waits)))
		return out_of_memory();
	if (!(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
		command->follows_all = command->is_barrier = true;
	lock_acquire(&queue->lock);
	if (is_observed())
		observer->command_queued(queue, command, wait_list, wait_count);
	if (set)
		watch_events(queue, command, set, wait_list, wait_count);
	command->number = atomic_load_explicit(&queue->enqueued, memory_order_relaxed);
	atomic_store_explicit(&queue->enqueued, command->number + 1, memory_order_relaxed);
	command->behind_barrier = queue->barriers;
	queue->barriers += command->is_barrier;
	if (queue_is_concurrent(queue)) {
		concurrent_add(queue, command);
	} else {
		list_append(&queue->blocked, &command->link);
		if (may_proceed(queue, command))
			make_ready(queue, command);
	}
	queue_unlock_and_schedule(queue);
	return CL_SUCCESS;
}

static cl_int wait_for_marker(struct queue *queue)
{
	struct event *event = event_create(queue, 0);
	if (!event)
		return out_of_memory();
	struct command *marker = command_create(queue, COMMAND_NOTHING, NULL, 0);
	if (marker) {
		object_ref(&event->base);
		marker->event = event;
		marker->follows_all = true;
		queue_add(queue, marker, NULL, 0);
		event_wait(event);
	}
	object_unref(&event->base);
	return marker ? CL_SUCCESS : out_of_memory();
}

cl_int queue_take_error(struct queue *queue)
{
	if (atomic_load(&queue->unreported_error) && atomic_exchange(&queue->unreported_error, CL_SUCCESS))
		return api_error(CL_OUT_OF_RESOURCES, "a command without an event failed on the device");
	return CL_SUCCESS;
}

cl_int queue_finish(struct queue *queue)
{
	lock_acquire(&queue->lock);
	bool idle = queue_is_concurrent(queue) ? list_is_empty(&queue->unretired)
	                                       : queue->idle_streams && list_is_empty(&queue->blocked);
	bool all_ready = !queue_is_concurrent(queue) && list_is_empty(&queue->blocked);
	lock_release(&queue->lock);
	bool (*reclaim)(struct stream *) = queue->device->ops->reclaim;
	cl_int error = CL_SUCCESS;
	/* A thread that runs the commands itself needs no marker to tell it when they have ended. */
	if (!idle && all_ready && reclaim && reclaim(queue->streams))
		stream_run_ready(queue->streams);
	else if (!idle)
		error = wait_for_marker(queue);
	if (is_observed())
		observer->queue_finished(queue);
	return error ? error : queue_take_error(queue);
}
