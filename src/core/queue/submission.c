#include "batch/packets.h"
#include "core/observer.h"
#include "core/queue/counters.h"
#include "core/queue/queue.h"

static const struct device *device_of(const struct submission *submission)
{
	return submission->stream->queue->device;
}

/* A command that is submitted a second time keeps the status that it had reached. */
static void advance(const struct command *command, cl_int status)
{
	if (command->event && command->type && event_status(command->event) > status)
		event_advance(command->event, status);
}

/* The commands of a submission share one SUBMIT, taken when the first of them is handed over. */
static void mark_submitted(struct submission *submission, const struct command *command)
{
	if (command->queued_ns && !submission->submit_ns)
		submission->submit_ns = submission->last_stamp_ns =
			clock_now_ns(device_of(submission)->clock);
	advance(command, CL_SUBMITTED);
}

void submission_mark_running(struct submission *submission)
{
	if (submission->retired < submission->count)
		advance(submission->commands[submission->retired], CL_RUNNING);
}

/* A replay's counts are the sum of its copies'. */
static bool has_snapshots(const struct command *command)
{
	return command->counts && command->kind != COMMAND_REPLAY;
}

static cl_int emit_work(struct submission *submission, struct command *command)
{
	const struct device *device = device_of(submission);
	bool has_work = command->kind != COMMAND_NOTHING && command->kind != COMMAND_REPLAY;
	if (has_snapshots(command))
		device->counter_ops->emit_snapshot(submission, command, SNAPSHOT_BEFORE);
	cl_int error = has_work ? device->ops->emit(submission, command) : CL_SUCCESS;
	if (has_snapshots(command))
		device->counter_ops->emit_snapshot(submission, command, SNAPSHOT_AFTER);
	return error;
}

static void emit_timestamp(struct submission *submission, const uint64_t *place, uint32_t flags)
{
	const struct pipe_control packet = {
		.flags = PIPE_CS_STALL | flags,
		.post_sync = POST_SYNC_TIMESTAMP,
		.address = submission->records_address +
		           ((const char *)place - (const char *)submission->records),
	};
	emit_pipe_control(&submission->batch, &packet);
}

static cl_int emit_command(struct submission *submission, struct command *command)
{
	struct batch *batch = &submission->batch;
	const struct record *record = &submission->records->of[submission->count];
	if (device_of(submission)->ops->begin_command)
		device_of(submission)->ops->begin_command(submission);
	if (command->queued_ns)
		emit_timestamp(submission, &record->start_ticks, 0);
	cl_int error = emit_work(submission, command);
	if (command->queued_ns)
		emit_timestamp(submission, &record->end_ticks, PIPE_DC_FLUSH);
	const struct pipe_control completion = {
		.flags = PIPE_CS_STALL | PIPE_DC_FLUSH | PIPE_NOTIFY,
		.post_sync = POST_SYNC_IMMEDIATE,
		.address = submission->records_address + offsetof(struct records, finished),
		.immediate = submission->count + 1,
	};
	emit_pipe_control(batch, &completion);
	bool full = batch->overflowed || batch->capacity - batch->used < BATCH_END_DWORDS;
	return !error && full ? BATCH_FULL : error;
}

static void empty(struct submission *submission)
{
	submission->count = submission->retired = 0;
	submission->submit_ns = 0;
}

void submission_begin(struct submission *submission)
{
	empty(submission);
	atomic_store_explicit(&submission->records->finished, 0, memory_order_relaxed);
	batch_rewind(&submission->batch, 0);
	if (device_of(submission)->ops->begin_batch)
		device_of(submission)->ops->begin_batch(submission);
}

cl_int submission_add(struct submission *submission, struct command *command)
{
	size_t used = submission->batch.used;
	cl_int error =
		submission->count < BATCH_MAX_COMMANDS ? emit_command(submission, command) : BATCH_FULL;
	if (error)
		batch_rewind(&submission->batch, used);
	else
		submission->commands[submission->count++] = command;
	return error;
}

static void print_batch(const struct submission *submission)
{
	flockfile(stderr);
	debug_print(DEBUG_BATCH, "batch for queue %p on %s", (const void *)submission->stream->queue,
	            device_of(submission)->info.name);
	batch_print(stderr, submission->batch.dwords, submission->batch.used);
	funlockfile(stderr);
}

cl_int submission_submit(struct submission *submission)
{
	const struct device_ops *ops = device_of(submission)->ops;
	emit_batch_end(&submission->batch);
	if (debug_enabled(DEBUG_BATCH))
		print_batch(submission);
	for (unsigned i = 0; i < submission->count; i++)
		mark_submitted(submission, submission->commands[i]);
	return ops->submit ? ops->submit(submission) : CL_SUCCESS;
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

/* Ends the next command. start_ns and end_ns matter only if it has stamps. */
static void retire_next(struct submission *submission, uint64_t start_ns, uint64_t end_ns)
{
	struct command *command = submission->commands[submission->retired++];
	struct event *event = command->event;
	cl_int status = command->error;
	if (trace_enabled())
		trace_command_retired(submission, command, status, start_ns, end_ns);
	if (event && event->profiled && !status) {
		/* The host's stamps may be estimates, and give way to the device's. */
		event->stamps_ns[STAMP_SUBMIT] = min_u64(submission->submit_ns, start_ns);
		event->stamps_ns[STAMP_QUEUED] = min_u64(command->queued_ns, event->stamps_ns[STAMP_SUBMIT]);
		event->stamps_ns[STAMP_START] = start_ns;
		event->stamps_ns[STAMP_END] = end_ns;
	}
	if (!status && command->hooks->finish)
		command->hooks->finish(command);
	if (is_observed())
		observer->command_retired(submission->stream->queue, command);
	if (command->counts)
		hand_over_counts(command, status);
	if (status && !event && !command->is_copy && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
		atomic_store(&submission->stream->queue->unreported_error, status);
	/* Together, which is cheapest, and before clFinish can return. */
	if (submission->retired == submission->count)
		commands_release_payloads(submission->commands, submission->count);
	if (event) {
		event_advance(event, status);
		object_unref(&event->base);
	}
}

void submission_retire(struct submission *submission)
{
	const struct device *device = device_of(submission);
	uint64_t finished = atomic_load_explicit(&submission->records->finished, memory_order_acquire);
	while (submission->retired < min_u64(submission->count, finished)) {
		struct command *command = submission->commands[submission->retired];
		uint64_t start_ns = 0;
		if (command->queued_ns) {
			const struct record *record = &submission->records->of[submission->retired];
			start_ns = clock_ticks_to_ns(device->clock, record->start_ticks,
			                             submission->last_stamp_ns);
			submission->last_stamp_ns =
				clock_ticks_to_ns(device->clock, record->end_ticks, start_ns);
		}
		if (has_snapshots(command) && device->counter_ops->collect)
			device->counter_ops->collect(submission, command);
		retire_next(submission, start_ns, submission->last_stamp_ns);
		submission_mark_running(submission);
	}
}

void submission_run_on_host(struct submission *submission, struct command *command)
{
	struct device_clock *clock = device_of(submission)->clock;
	uint64_t start_ns = 0, end_ns = 0;
	empty(submission);
	submission->commands[submission->count++] = command;
	if (!command->error) {
		mark_submitted(submission, command);
		advance(command, CL_RUNNING);
		if (command->queued_ns)
			start_ns = clock_now_ns(clock);
		command_run_on_host(command, 0, command_bytes(command), false);
		if (command->queued_ns)
			end_ns = clock_now_ns(clock);
	}
	retire_next(submission, start_ns, end_ns);
}
