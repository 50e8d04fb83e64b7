#include "core/queue/concurrent.h"
#include "core/queue/replay.h"
#include "util/cl_status.h"

static struct command *command_at(struct list *link)
{
	return CONTAINER_OF(link, struct command, link);
}

static void fail_command(struct command *command, cl_int error)
{
	if (!command->error)
		command->error = error;
	if (command->event)
		atomic_store(&command->event->in_line, false);
}

/* In a serial queue, the commands in line behind one that fails rely on order alone, so they fail too. */
static void fail_all_in_line(struct stream *stream, cl_int error)
{
	struct queue *queue = stream->queue;
	lock_acquire(&queue->lock);
	list_for_each(link, &stream->collected)
		fail_command(command_at(link), error);
	list_for_each(link, &queue->ready.commands)
		fail_command(command_at(link), error);
	lock_release(&queue->lock);
}

/* Nothing is in flight. A replay fails with any of its copies, and follows them in the list. */
static void fail_next_command(struct stream *stream, cl_int error)
{
	struct list *link = stream->collected.next;
	for (; command_at(link)->is_copy; link = link->next)
		fail_command(command_at(link), error);
	fail_command(command_at(link), error);
	if (!queue_is_concurrent(stream->queue))
		fail_all_in_line(stream, error);
	char text[128];
	snprintf(text, sizeof text, "a command failed on the device with %s", cl_status_name(error));
	context_notify(stream->queue->context, text);
}

/* Its commands that have not retired become the next to be submitted. */
static void take_back(struct stream *stream, struct submission *submission)
{
	if (submission->retired && submission->retired < submission->count)
		commands_release_payloads(submission->commands, submission->retired);
	while (submission->count > submission->retired)
		list_append(stream->collected.next, &submission->commands[--submission->count]->link);
}

/* All its commands have retired, and it is not in flight. */
static void recycle(struct stream *stream, struct submission *submission)
{
	if (queue_is_concurrent(stream->queue))
		concurrent_retire(submission);
	command_pool_return(&stream->queue->pool, submission->commands, submission->count);
}

static bool stays_on_host(const struct stream *stream, const struct command *command)
{
	const struct device_ops *ops = stream->queue->device->ops;
	return command->error || (ops->runs_on_host && ops->runs_on_host(command));
}

/*
 * Moves commands into the batch until one will not go, and returns that one's error, if any. It stops at the
 * goal, so that a waiting thread runs nothing that it need not wait for.
 */
static cl_int fill(struct stream *stream, struct submission *submission, const struct event *goal)
{
	submission_begin(submission);
	while (!list_is_empty(&stream->collected)) {
		struct command *command = command_at(stream->collected.next);
		command_prefetch_later(command);
		if (stays_on_host(stream, command))
			break;
		bool expands = command->kind == COMMAND_REPLAY && replay_has_more(command);
		cl_int error = expands ? replay_expand(command) : submission_add(submission, command);
		if (error)
			return error;
		if (expands)
			continue;
		list_remove(&command->link);
		if (goal && command->event == goal)
			break;
	}
	return CL_SUCCESS;
}

/* A command that cannot begin a batch is tried again when nothing is in flight, and only then fails. */
static void submit_batch(struct stream *stream, const struct event *goal)
{
	struct submission *submission = stream_submission(stream, stream->in_flight);
	cl_int error = fill(stream, submission, goal);
	if (submission->count && !(error = submission_submit(submission))) {
		if (!stream->in_flight++)
			submission_mark_running(submission);
		return;
	}
	take_back(stream, submission);
	if (stream->in_flight)
		stream->must_drain = true;
	else
		fail_next_command(stream, error == BATCH_FULL ? CL_OUT_OF_RESOURCES : error);
}

static void run_on_host(struct stream *stream, struct command *command)
{
	struct submission *submission = stream_submission(stream, 0);
	list_remove(&command->link);
	submission_run_on_host(submission, command);
	recycle(stream, submission);
}

/* The oldest batch has ended early, and so the later ones do nothing. */
static void take_back_all(struct stream *stream)
{
	for (unsigned i = 1; i < stream->in_flight; i++)
		while (stream->queue->device->ops->wait(stream_submission(stream, i)) == BATCH_RUNNING)
			;
	for (; stream->in_flight; stream->in_flight--)
		take_back(stream, stream_submission(stream, stream->in_flight - 1));
}

static void await_oldest(struct stream *stream)
{
	struct submission *submission = stream_submission(stream, 0);
	cl_int result = stream->queue->device->ops->wait(submission);
	submission_retire(submission);
	if (result == BATCH_RUNNING)
		return;
	if (submission->retired == submission->count) {
		stream->in_flight--;
	} else {
		take_back_all(stream);
		if (result != BATCH_INTERRUPTED)
			fail_next_command(stream, result ? result : CL_OUT_OF_RESOURCES);
	}
	stream->oldest =
		stream->in_flight && stream->oldest < stream->most_in_flight ? stream->oldest + 1 : 0;
	if (stream->in_flight)
		submission_mark_running(stream_submission(stream, 0));
	else
		stream->must_drain = false;
	recycle(stream, submission);
}

static bool may_submit(const struct stream *stream, const struct event *goal)
{
	if (!stream->in_flight)
		return true;
	if (stream->in_flight == stream->most_in_flight || stream->must_drain)
		return false;
	const struct submission *newest = stream_submission(stream, stream->in_flight - 1);
	return !goal || newest->commands[newest->count - 1]->event != goal;
}

/* There is a collected command, or a batch in flight. */
static void take_step(struct stream *stream, const struct event *goal)
{
	if (!list_is_empty(&stream->collected) && may_submit(stream, goal) &&
	    !stays_on_host(stream, command_at(stream->collected.next)))
		submit_batch(stream, goal);
	else if (stream->in_flight)
		await_oldest(stream);
	else
		run_on_host(stream, command_at(stream->collected.next));
}

/* Takes all ready commands at once. False if there is nothing to do: the stream is then idle. */
static bool collect(struct stream *stream, bool may_pause)
{
	struct queue *queue = stream->queue;
	if (may_pause && queue->device->ops->before_collecting)
		queue->device->ops->before_collecting(stream);
	lock_acquire(&queue->lock);
	bool has_work = queue->ready.count || stream->in_flight || !list_is_empty(&stream->collected);
	ready_list_take_all(&queue->ready, &stream->collected);
	if (!has_work)
		stream_set_idle(stream);
	lock_release(&queue->lock);
	return has_work;
}

static void run_serial(struct stream *stream, struct event *goal)
{
	struct queue *queue = stream->queue;
	while (!list_is_empty(&stream->collected) || !may_submit(stream, goal) || collect(stream, !goal)) {
		if (goal && status_is_final(event_status(goal))) {
			queue->device->ops->schedule(stream);
			return;
		}
		take_step(stream, goal);
	}
	object_unref(&queue->base);
}

void stream_run_ready(struct stream *stream)
{
	struct queue *queue = stream->queue;
	if (collect(stream, false)) {
		while (stream->in_flight || !list_is_empty(&stream->collected))
			take_step(stream, NULL);
		lock_acquire(&queue->lock);
		stream_set_idle(stream);
		queue_unlock_and_schedule(queue);
	}
	object_unref(&queue->base);
}

void stream_run(struct stream *stream, struct event *goal)
{
	if (!queue_is_concurrent(stream->queue)) {
		run_serial(stream, goal);
		return;
	}
	while (concurrent_take(stream, goal))
		while (stream->in_flight || !list_is_empty(&stream->collected))
			take_step(stream, NULL);
}
