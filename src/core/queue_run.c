/*
 * Execution: from the ready list, through a batch, to the event. For each command the batch has
 *
 *   PIPE_CONTROL  stall, write timestamp          to its record's start   (if it has stamps)
 *   the device's packets for the work, between two snapshots if it has counters
 *   PIPE_CONTROL  stall, flush, write timestamp   to its record's end     (if it has stamps)
 *   PIPE_CONTROL  stall, flush, write immediate   its sequence number
 */
#include "batch/packets.h"
#include "core/counters.h"
#include "core/queue.h"
#include "util/cl_status.h"
#include "util/spin.h"

enum { BRIEF_COMMAND_NS = 3000, GATHER_NS = 50 * 1000 };

static void advance(const struct command *command, cl_int status)
{
	if (command->event && command->type)
		event_advance(command->event, status);
}

/* The commands of a submission share one SUBMIT, taken when the first of them is handed over. */
static void mark_submitted(struct queue *queue, const struct command *command)
{
	struct submission *submission = &queue->submission;
	if (command->queued_ns && !submission->submit_ns)
		submission->submit_ns = submission->last_stamp_ns = clock_now_ns(queue->device->clock);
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

static void collect_counts(struct queue *queue, unsigned index)
{
	struct command *command = queue->submission.commands[index];
	if (command->counts && queue->device->counter_ops->collect)
		queue->device->counter_ops->collect(queue, command, index);
}

/* Ends the submission's next command. start_ns and end_ns matter only if it has stamps. */
static void retire_next(struct queue *queue, uint64_t start_ns, uint64_t end_ns)
{
	struct submission *submission = &queue->submission;
	struct command *command = submission->commands[submission->retired++];
	struct event *event = command->event;
	cl_int status = command->error;
	if (!status && command->hooks->finish)
		status = command->hooks->finish(command);
	if (trace_enabled())
		trace_command_retired(queue, command, status, start_ns, end_ns);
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
		atomic_store(&queue->unreported_error, status);
	/* Together, which is cheapest, and before clFinish can return. */
	if (submission->retired == submission->taken)
		commands_release_payloads(submission->commands, submission->taken);
	if (event) {
		event_advance(event, status);
		object_unref(&event->base);
	}
}

void queue_retire(struct queue *queue)
{
	struct submission *submission = &queue->submission;
	struct device_clock *clock = queue->device->clock;
	uint64_t sequence = atomic_load_explicit(&queue->records->sequence, memory_order_acquire);
	while (submission->retired < submission->emitted &&
	       submission->sequence + submission->retired < sequence) {
		uint64_t start_ns = 0;
		if (submission->commands[submission->retired]->queued_ns) {
			const struct record *record = &queue->records->of[submission->retired];
			start_ns = clock_ticks_to_ns(clock, record->start_ticks, submission->last_stamp_ns);
			submission->last_stamp_ns = clock_ticks_to_ns(clock, record->end_ticks, start_ns);
		}
		collect_counts(queue, submission->retired);
		retire_next(queue, start_ns, submission->last_stamp_ns);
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

/* The device failed a command. Those in line behind it rely on order alone, so they fail too. */
static void fail_ready_commands(struct queue *queue, cl_int error)
{
	struct submission *submission = &queue->submission;
	lock_acquire(&queue->lock);
	for (unsigned i = submission->retired; i < submission->taken; i++)
		fail_command(submission->commands[i], error);
	list_for_each(link, &queue->collected)
		fail_command(CONTAINER_OF(link, struct command, link), error);
	list_for_each(link, &queue->ready)
		fail_command(CONTAINER_OF(link, struct command, link), error);
	lock_release(&queue->lock);
	char text[128];
	snprintf(text, sizeof text, "a command failed on the device with %s", cl_status_name(error));
	context_notify(queue->context, text);
}

static bool stays_on_host(const struct queue *queue, const struct command *command)
{
	const struct device_ops *ops = queue->device->ops;
	return command->error || (ops->runs_on_host && ops->runs_on_host(command));
}

static void run_on_host(struct queue *queue, struct command *command)
{
	struct device_clock *clock = queue->device->clock;
	uint64_t start_ns = 0;
	if (!command->error) {
		mark_submitted(queue, command);
		advance(command, CL_RUNNING);
		if (command->queued_ns)
			start_ns = clock_now_ns(clock);
		command_run_on_host(command, 0, command_bytes(command), false);
		if (command->queued_ns)
			queue->submission.last_stamp_ns = clock_now_ns(clock);
	}
	retire_next(queue, start_ns, queue->submission.last_stamp_ns);
}

static cl_int emit_work(struct queue *queue, struct command *command, unsigned index)
{
	const struct device *device = queue->device;
	if (command->counts)
		device->counter_ops->emit_snapshot(queue, command, index, SNAPSHOT_BEFORE);
	cl_int error = command->kind == COMMAND_NOTHING ? CL_SUCCESS : device->ops->emit(queue, command);
	if (command->counts)
		device->counter_ops->emit_snapshot(queue, command, index, SNAPSHOT_AFTER);
	return error;
}

static void emit_timestamp(struct queue *queue, const uint64_t *place, uint32_t flags)
{
	const struct pipe_control packet = {
		.flags = PIPE_CS_STALL | flags,
		.post_sync = POST_SYNC_TIMESTAMP,
		.address = queue->records_address + ((const char *)place - (const char *)queue->records),
	};
	emit_pipe_control(&queue->batch, &packet);
}

static cl_int emit_command(struct queue *queue, unsigned index)
{
	struct batch *batch = &queue->batch;
	struct command *command = queue->submission.commands[index];
	const struct record *record = &queue->records->of[index];
	if (command->queued_ns)
		emit_timestamp(queue, &record->start_ticks, 0);
	cl_int error = emit_work(queue, command, index);
	if (command->queued_ns)
		emit_timestamp(queue, &record->end_ticks, PIPE_DC_FLUSH);
	const struct pipe_control completion = {
		.flags = PIPE_CS_STALL | PIPE_DC_FLUSH | PIPE_NOTIFY,
		.post_sync = POST_SYNC_IMMEDIATE,
		.address = queue->records_address + offsetof(struct records, sequence),
		.immediate = queue->submission.sequence + index + 1,
	};
	emit_pipe_control(batch, &completion);
	bool full = batch->overflowed || batch->capacity - batch->used < BATCH_END_DWORDS;
	return !error && full ? BATCH_FULL : error;
}

/* Emits as many commands as will go. One that fails after others is left to begin the next batch. */
static cl_int fill_batch(struct queue *queue)
{
	struct submission *submission = &queue->submission;
	struct batch *batch = &queue->batch;
	batch_rewind(batch, 0);
	if (queue->device->ops->begin)
		queue->device->ops->begin(queue);
	submission->emitted = submission->retired;
	while (submission->emitted < submission->taken &&
	       !stays_on_host(queue, submission->commands[submission->emitted])) {
		size_t used = batch->used;
		cl_int error = emit_command(queue, submission->emitted);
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

static void print_batch(const struct queue *queue)
{
	flockfile(stderr);
	debug_print(DEBUG_BATCH, "batch for queue %p on %s", (const void *)queue, queue->device->info.name);
	batch_print(stderr, queue->batch.dwords, queue->batch.used);
	funlockfile(stderr);
}

static cl_int run_batch(struct queue *queue)
{
	struct submission *submission = &queue->submission;
	cl_int error = fill_batch(queue);
	if (error)
		return error;
	if (debug_enabled(DEBUG_BATCH))
		print_batch(queue);
	for (unsigned i = submission->retired; i < submission->emitted; i++)
		mark_submitted(queue, submission->commands[i]);
	advance(submission->commands[submission->retired], CL_RUNNING);
	error = queue->device->ops->execute(queue);
	queue_retire(queue);
	if (submission->retired == submission->emitted)
		return CL_SUCCESS;
	return error ? error : CL_OUT_OF_RESOURCES;
}

static void run_submission(struct queue *queue)
{
	struct submission *submission = &queue->submission;
	while (submission->retired < submission->taken) {
		struct command *next = submission->commands[submission->retired];
		cl_int error = CL_SUCCESS;
		if (stays_on_host(queue, next))
			run_on_host(queue, next);
		else if ((error = run_batch(queue)))
			fail_ready_commands(queue, error);
	}
	command_pool_return(&queue->pool, submission->commands, submission->taken);
	submission->sequence += submission->taken;
	submission->taken = submission->emitted = submission->retired = 0;
	submission->submit_ns = 0;
}

/* Stops at the goal, so that a waiting thread runs nothing that it need not wait for. */
static void take_submission(struct queue *queue, const struct event *goal)
{
	struct submission *submission = &queue->submission;
	while (submission->taken < BATCH_MAX_COMMANDS && !list_is_empty(&queue->collected)) {
		struct command *command = CONTAINER_OF(queue->collected.next, struct command, link);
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

/* Takes all ready commands at once. If there are none, the queue is no longer this thread's to run. */
static size_t collect(struct queue *queue, struct collection last)
{
	lock_acquire(&queue->lock);
	let_a_burst_gather(queue, last);
	size_t count = queue->ready_count;
	list_move_all(&queue->collected, &queue->ready);
	queue->ready_count = 0;
	queue->has_grown = false;
	queue->scheduled = count;
	lock_release(&queue->lock);
	return count;
}

void queue_run(struct queue *queue, struct event *goal)
{
	struct collection last = { 0 };
	for (size_t count = 0; !list_is_empty(&queue->collected) || (count = collect(queue, last));
	     count = 0) {
		if (goal && status_is_final(event_status(goal))) {
			queue->device->ops->schedule(queue);
			return;
		}
		if (count && !goal)
			last = (struct collection){ count, host_time_ns() };
		take_submission(queue, goal);
		run_submission(queue);
	}
	object_unref(&queue->base);
}
