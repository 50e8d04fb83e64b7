#include "core/queue/concurrent.h"

/* A stream takes at most this fraction of an even share, so that a long command holds up few others. */
enum { TAKES_PER_STREAM = 16 };

static struct command *unretired_at(struct list *link)
{
	return CONTAINER_OF(link, struct command, unretired);
}

void concurrent_unblock(struct queue *queue, struct command *command)
{
	if (command->is_ready || command->waits || command->behind_barrier ||
	    (command->follows_all && queue->unretired.next != &command->unretired))
		return;
	command->is_ready = true;
	ready_list_append(&queue->ready, command);
}

void concurrent_add(struct queue *queue, struct command *command)
{
	if (command->event) {
		command->event->number = command->number;
		command->event->follows_all = command->follows_all;
	}
	list_append(&queue->unretired, &command->unretired);
	concurrent_unblock(queue, command);
}

/* A waiting thread must not start what it does not wait for, since that may be long or wait for it. */
static bool is_awaited(const struct command *command, const struct event *goal)
{
	return command->event == goal || (goal->follows_all && (int32_t)(command->number - goal->number) < 0);
}

bool concurrent_take(struct stream *stream, const struct event *goal)
{
	struct queue *queue = stream->queue;
	lock_acquire(&queue->lock);
	if (!queue->ready.count) {
		stream_set_idle(stream);
		lock_release(&queue->lock);
		object_unref(&queue->base);
		return false;
	}
	if (goal && !is_awaited(CONTAINER_OF(queue->ready.commands.next, struct command, link), goal)) {
		lock_release(&queue->lock);
		queue->device->ops->schedule(stream);
		return false;
	}
	size_t share = goal ? 1 : divide_up(queue->ready.count, TAKES_PER_STREAM * queue->stream_count);
	for (share = min_u64(share, BATCH_MAX_COMMANDS); share--; queue->ready.count--) {
		struct list *link = queue->ready.commands.next;
		list_remove(link);
		list_append(&stream->collected, link);
	}
	queue->seeking_streams--;
	queue_unlock_and_schedule(queue);
	return true;
}

/* Up to the next barrier, which holds the rest. So all the calls together take linear time. */
static void lift_barrier(struct queue *queue, struct command *barrier)
{
	queue->barriers--;
	for (struct list *link = barrier->unretired.next; link != &queue->unretired; link = link->next) {
		struct command *command = unretired_at(link);
		command->behind_barrier = false;
		concurrent_unblock(queue, command);
		if (command->is_barrier)
			return;
	}
}

void concurrent_retire(const struct submission *submission)
{
	const struct stream *stream = submission->stream;
	struct queue *queue = stream->queue;
	lock_acquire(&queue->lock);
	for (unsigned i = 0; i < submission->count; i++) {
		struct command *command = submission->commands[i];
		if (command->is_copy)
			continue;
		if (command->is_barrier)
			lift_barrier(queue, command);
		list_remove(&command->unretired);
	}
	if (!list_is_empty(&queue->unretired))
		concurrent_unblock(queue, unretired_at(queue->unretired.next));
	queue->seeking_streams += !stream->in_flight && list_is_empty(&stream->collected);
	queue_unlock_and_schedule(queue);
}
