/*
 * Execution: from the ready list, through a batch, to the event. For each command the batch has
 *
 *   PIPE_CONTROL  stall, write timestamp          to its record's start   (if it has stamps)
 *   the device's packets for the work, between two snapshots if it has counters
 *   PIPE_CONTROL  stall, flush, write timestamp   to its record's end     (if it has stamps)
 *   PIPE_CONTROL  stall, flush, write immediate   its sequence number
 */
#include "batch/packets.h"
#include "core/concurrent.h"
#include "core/counters.h"
#include "core/replay.h"
#include "util/cl_status.h"
#include "util/spin.h"

#include <stdlib.h>

enum { BRIEF_COMMAND_NS = 3000, GATHER_NS = 50 * 1000 };

static void advance(const struct command *command, cl_int status)
{
	if (command->event && command->type)
		event_advance(command->event, status);
}

/* The commands of a submission share one SUBMIT, taken when the first of them is handed over. */
static void mark_submitted(struct stream *stream, const struct command *command)
{
	struct submission *submission = &stream->submission;
	if (command->queued_ns && !submission->submit_ns)
		submission->submit_ns = submission->last_stamp_ns =
			clock_now_ns(stream->queue->device->clock);
	advance(command, CL_SUBMITTED);
}

static void hand_over_counts(struct command *command, cl_int status)
{
	counts_close(command->counts);
	if (command->event && !status)
		command->event->counts = command->counts;
	else
		counts_destroy(command->counts);
	command->counts = NULL;
}

static void collect_counts(struct stream *stream, unsigned index)
{
	struct command *command = stream->submission.commands[index];
	if (command->counts && stream->queue->device->counter_ops->collect)
		stream->queue->device->counter_ops->collect(stream, command, index);
}

/* Ends the submission's next command. start_ns and end_ns matter only if it has stamps. */
static void retire_next(struct stream *stream, uint64_t start_ns, uint64_t end_ns)
{
	struct submission *submission = &stream->submission;
	struct command *command = submission->commands[submission->retired++];
	struct event *event = command->event;
	cl_int status = command->error;
	if (!status && command->hooks->finish)
		command->hooks->finish(command);
	if (trace_enabled())
		trace_command_retired(stream, command, status, start_ns, end_ns);
	if (event && event->profiled && !status) {
		/* The host's stamps may be estimates, and give way to the device's. */
		event->stamps_ns[STAMP_SUBMIT] = min_u64(submission->submit_ns, start_ns);
		event->stamps_ns[STAMP_QUEUED] = min_u64(command->queued_ns, event->stamps_ns[STAMP_SUBMIT]);
		event->stamps_ns[STAMP_START] = start_ns;
		event->stamps_ns[STAMP_END] = end_ns;
	}
	if (command->counts)
		hand_over_counts(command, status);
	if (status && !event && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
		atomic_store(&stream->queue->unreported_error, status);
	/* Together, which is cheapest, and before clFinish can return. */
	if (submission->retired == submission->taken)
		commands_release_payloads(submission->commands, submission->taken);
	if (event) {
		event_advance(event, status);
		object_unref(&event->base);
	}
}

void stream_retire(struct stream *stream)
{
	struct submission *submission = &stream->submission;
	struct device_clock *clock = stream->queue->device->clock;
	uint64_t sequence = atomic_load_explicit(&stream->records->sequence, memory_order_acquire);
	while (submission->retired < submission->emitted &&
	       submission->sequence + submission->retired < sequence) {
		uint64_t start_ns = 0;
		if (submission->commands[submission->retired]->queued_ns) {
			const struct record *record = &stream->records->of[submission->retired];
			start_ns = clock_ticks_to_ns(clock, record->start_ticks, submission->last_stamp_ns);
			submission->last_stamp_ns = clock_ticks_to_ns(clock, record->end_ticks, start_ns);
		}
		collect_counts(stream, submission->retired);
		retire_next(stream, start_ns, submission->last_stamp_ns);
		if (submission->retired < submission->emitted)
			advance(submission->commands[submission->retired], CL_RUNNING);
	}
}

static void fail_command(struct command *command, cl_int error)
{
	if (!command->error)
		command->error = error;
	if (command->event)
		atomic_store(&command->event->in_line, false);
}

/* In a serial queue, the commands in line behind one that fails rely on order alone, so they fail too. */
static void fail_ready_commands(struct stream *stream, cl_int error)
{
	struct queue *queue = stream->queue;
	struct submission *submission = &stream->submission;
	lock_acquire(&queue->lock);
	for (unsigned i = submission->retired; i < submission->taken; i++)
		fail_command(submission->commands[i], error);
	list_for_each(link, &stream->collected)
		fail_command(CONTAINER_OF(link, struct command, link), error);
	list_for_each(link, &queue->ready)
		fail_command(CONTAINER_OF(link, struct command, link), error);
	lock_release(&queue->lock);
}

static void handle_device_failure(struct stream *stream, cl_int error)
{
	if (queue_is_concurrent(stream->queue))
		fail_command(stream->submission.commands[stream->submission.retired], error);
	else
		fail_ready_commands(stream, error);
	char text[128];
	snprintf(text, sizeof text, "a command failed on the device with %s", cl_status_name(error));
	context_notify(stream->queue->context, text);
}

static bool stays_on_host(const struct stream *stream, const struct command *command)
{
	const struct device_ops *ops = stream->queue->device->ops;
	return command->error || command->kind == COMMAND_REPLAY ||
	       (ops->runs_on_host && ops->runs_on_host(command));
}

static void run_on_host(struct stream *stream, struct command *command)
{
	struct device_clock *clock = stream->queue->device->clock;
	uint64_t start_ns = 0;
	if (!command->error) {
		mark_submitted(stream, command);
		advance(command, CL_RUNNING);
		if (command->queued_ns)
			start_ns = clock_now_ns(clock);
		command_run_on_host(command, 0, command_bytes(command), false);
		if (command->queued_ns)
			stream->submission.last_stamp_ns = clock_now_ns(clock);
	}
	retire_next(stream, start_ns, stream->submission.last_stamp_ns);
}

static cl_int emit_work(struct stream *stream, struct command *command, unsigned index)
{
	const struct device *device = stream->queue->device;
	if (command->counts)
		device->counter_ops->emit_snapshot(stream, command, index, SNAPSHOT_BEFORE);
	cl_int error = command->kind == COMMAND_NOTHING ? CL_SUCCESS : device->ops->emit(stream, command);
	if (command->counts)
		device->counter_ops->emit_snapshot(stream, command, index, SNAPSHOT_AFTER);
	return error;
}

static void emit_timestamp(struct stream *stream, const uint64_t *place, uint32_t flags)
{
	const struct pipe_control packet = {
		.flags = PIPE_CS_STALL | flags,
		.post_sync = POST_SYNC_TIMESTAMP,
		.address = stream->records_address + ((const char *)place - (const char *)stream->records),
	};
	emit_pipe_control(&stream->batch, &packet);
}

static cl_int emit_command(struct stream *stream, unsigned index)
{
	struct batch *batch = &stream->batch;
	struct command *command = stream->submission.commands[index];
	const struct record *record = &stream->records->of[index];
	if (command->queued_ns)
		emit_timestamp(stream, &record->start_ticks, 0);
	cl_int error = emit_work(stream, command, index);
	if (command->queued_ns)
		emit_timestamp(stream, &record->end_ticks, PIPE_DC_FLUSH);
	const struct pipe_control completion = {
		.flags = PIPE_CS_STALL | PIPE_DC_FLUSH | PIPE_NOTIFY,
		.post_sync = POST_SYNC_IMMEDIATE,
		.address = stream->records_address + offsetof(struct records, sequence),
		.immediate = stream->submission.sequence + index + 1,
	};
	emit_pipe_control(batch, &completion);
	bool full = batch->overflowed || batch->capacity - batch->used < BATCH_END_DWORDS;
	return !error && full ? BATCH_FULL : error;
}

/* Emits as many commands as will go. One that fails after others is left to begin the next batch. */
static cl_int fill_batch(struct stream *stream)
{
	struct submission *submission = &stream->submission;
	struct batch *batch = &stream->batch;
	batch_rewind(batch, 0);
	if (stream->queue->device->ops->begin)
		stream->queue->device->ops->begin(stream);
	submission->emitted = submission->retired;
	while (submission->emitted < submission->taken &&
	       !stays_on_host(stream, submission->commands[submission->emitted])) {
		size_t used = batch->used;
		cl_int error = emit_command(stream, submission->emitted);
		if (error && submission->emitted == submission->retired)
			return error == BATCH_FULL ? CL_OUT_OF_RESOURCES : error;
		if (error) {
			batch_rewind(batch, used);
			break;
		}
		submission->emitted++;
	}
	emit_batch_end(batch);
	return CL_SUCCESS;
}

static void print_batch(const struct stream *stream)
{
	flockfile(stderr);
	debug_print(DEBUG_BATCH, "batch for queue %p on %s", (const void *)stream->queue,
	            stream->queue->device->info.name);
	batch_print(stderr, stream->batch.dwords, stream->batch.used);
	funlockfile(stderr);
}

static cl_int run_batch(struct stream *stream)
{
	struct submission *submission = &stream->submission;
	cl_int error = fill_batch(stream);
	if (error)
		return error;
	if (debug_enabled(DEBUG_BATCH))
		print_batch(stream);
	for (unsigned i = submission->retired; i < submission->emitted; i++)
		mark_submitted(stream, submission->commands[i]);
	advance(submission->commands[submission->retired], CL_RUNNING);
	error = stream->queue->device->ops->execute(stream);
	stream_retire(stream);
	if (submission->retired == submission->emitted)
		return CL_SUCCESS;
	return error ? error : CL_OUT_OF_RESOURCES;
}

/* Runs the next command that is no replay, or as many as make a batch. An error is the next command's. */
static cl_int run_next(struct stream *stream)
{
	struct command *next = stream->submission.commands[stream->submission.retired];
	if (!stays_on_host(stream, next))
		return run_batch(stream);
	run_on_host(stream, next);
	return CL_SUCCESS;
}

static void empty_submission(struct submission *submission)
{
	submission->sequence += submission->taken;
	submission->taken = submission->emitted = submission->retired = 0;
}

/* The submission is empty before and after. A command that fails ends the replay. */
static cl_int run_recorded_commands(struct stream *stream, const struct command *replay)
{
	struct submission *submission = &stream->submission;
	const struct recording *recording = ((const struct replay *)command_payload(replay))->recording;
	char *memory = malloc(recording->batch_bytes);
	cl_int error = memory ? CL_SUCCESS : out_of_memory();
	for (size_t first = 0; !error && first < recording->count; first += BATCH_MAX_COMMANDS) {
		error = replay_copy_commands(replay, first, memory, submission);
		while (submission->retired < submission->taken) {
			if (error)
				submission->commands[submission->retired]->error =
					CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
			cl_int status = run_next(stream);
			error = error ? error : status;
		}
		empty_submission(submission);
	}
	free(memory);
	return error;
}

/* The recorded commands borrow the stream, whose sequence numbers must go on rising. */
static cl_int run_replay(struct stream *stream, struct command *replay)
{
	struct submission *submission = &stream->submission;
	mark_submitted(stream, replay);
	advance(replay, CL_RUNNING);
	struct submission outer = *submission;
	submission->taken = submission->retired;
	empty_submission(submission);
	cl_int error = run_recorded_commands(stream, replay);
	outer.sequence = submission->sequence - outer.retired;
	outer.last_stamp_ns = submission->last_stamp_ns;
	*submission = outer;
	if (error)
		return error;
	uint64_t start_ns = 0, end_ns = 0;
	replay_sum_up(replay, &start_ns, &end_ns);
	replay->trace_flow = 0; /* Its commands are in the trace already. */
	retire_next(stream, start_ns, end_ns);
	return CL_SUCCESS;
}

static void run_submission(struct stream *stream)
{
	struct submission *submission = &stream->submission;
	while (submission->retired < submission->taken) {
		struct command *next = submission->commands[submission->retired];
		cl_int error = next->kind == COMMAND_REPLAY && !next->error ? run_replay(stream, next)
		                                                            : run_next(stream);
		if (error)
			handle_device_failure(stream, error);
	}
	if (queue_is_concurrent(stream->queue))
		concurrent_retire(stream);
	command_pool_return(&stream->queue->pool, submission->commands, submission->taken);
	empty_submission(submission);
	submission->submit_ns = 0;
}

/* Stops at the goal, so that a waiting thread runs nothing that it need not wait for. */
static void take_submission(struct stream *stream, const struct event *goal)
{
	struct submission *submission = &stream->submission;
	while (submission->taken < BATCH_MAX_COMMANDS && !list_is_empty(&stream->collected)) {
		struct command *command = CONTAINER_OF(stream->collected.next, struct command, link);
		if (command->later)
			prefetch_for_writing(command->later, command->lines * CACHE_LINE_BYTES);
		if (command->event)
			prefetch_for_writing(command->event, sizeof *command->event);
		list_remove(&command->link);
		submission->commands[submission->taken++] = command;
		if (goal && command->event == goal)
			return;
	}
}

/* The commands that a worker collected last, and when. */
struct collection {
	size_t count;
	uint64_t at_ns;
};

/*
 * Under the lock. A worker that keeps up with a burst of brief commands would take them a few at a time,
 * and each time cost the enqueuing thread several cache misses. So it lets a batch gather, if nobody waits.
 */
static void let_a_burst_gather(struct queue *queue, struct collection last)
{
	if (!queue->has_grown || !last.count ||
	    host_time_ns() - last.at_ns > min_u64(last.count * BRIEF_COMMAND_NS, GATHER_NS))
		return;
	lock_release(&queue->lock);
	for (struct spin spin = { 0 }; !atomic_load_explicit(&queue->waiters, memory_order_relaxed) &&
	                               spin_on(&spin) && spin.now_ns - last.at_ns < GATHER_NS;)
		;
	lock_acquire(&queue->lock);
}

/* Takes all ready commands at once. If there are none, the stream is no longer this thread's to run. */
static size_t collect(struct stream *stream, struct collection last)
{
	struct queue *queue = stream->queue;
	lock_acquire(&queue->lock);
	let_a_burst_gather(queue, last);
	size_t count = queue->ready_count;
	list_move_all(&stream->collected, &queue->ready);
	queue->ready_count = 0;
	queue->has_grown = false;
	if (!count)
		stream_set_idle(stream);
	lock_release(&queue->lock);
	return count;
}

static void run_serial(struct stream *stream, struct event *goal)
{
	struct queue *queue = stream->queue;
	struct collection last = { 0 };
	for (size_t count = 0; !list_is_empty(&stream->collected) || (count = collect(stream, last));
	     count = 0) {
		if (goal && status_is_final(event_status(goal))) {
			queue->device->ops->schedule(stream);
			return;
		}
		if (count && !goal)
			last = (struct collection){ count, host_time_ns() };
		take_submission(stream, goal);
		run_submission(stream);
	}
	object_unref(&queue->base);
}

void stream_run(struct stream *stream, struct event *goal)
{
	if (!queue_is_concurrent(stream->queue)) {
		run_serial(stream, goal);
		return;
	}
	while (concurrent_take(stream, goal)) {
		take_submission(stream, NULL);
		run_submission(stream);
	}
}
