#include "core/replay.h"

#include "core/counters.h"

#include <stdlib.h>

struct recorded_command *recorded_command_create(struct command *command)
{
	struct recorded_command *recorded = malloc(sizeof *recorded);
	if (!recorded) {
		command_discard(command);
		return NULL;
	}
	/* A run has the counters that its queue has then. */
	if (command->counts)
		counts_destroy(command->counts);
	command->counts = NULL;
	*recorded = (struct recorded_command){ 1, command };
	return recorded;
}

void recorded_command_unref(struct recorded_command *recorded)
{
	if (recorded && refs_drop(&recorded->refs)) {
		command_discard(recorded->command);
		free(recorded);
	}
}

static size_t copy_bytes(const struct command *command)
{
	return align_up(sizeof *command + command->payload_bytes, _Alignof(struct command));
}

struct recording *recording_create(size_t capacity)
{
	struct recording *recording = malloc(sizeof *recording + capacity * sizeof *recording->commands);
	if (recording)
		*recording = (struct recording){ .refs = 1 };
	return recording;
}

void recording_append(struct recording *recording, struct recorded_command *recorded)
{
	if (recording->count % BATCH_MAX_COMMANDS == 0)
		recording->last_batch_bytes = 0;
	recording->last_batch_bytes += copy_bytes(recorded->command);
	recording->batch_bytes = max_u64(recording->batch_bytes, recording->last_batch_bytes);
	atomic_fetch_add_explicit(&recorded->refs, 1, memory_order_relaxed);
	recording->commands[recording->count++] = recorded;
}

void recording_unref(struct recording *recording)
{
	if (!recording || !refs_drop(&recording->refs))
		return;
	for (size_t i = 0; i < recording->count; i++)
		recorded_command_unref(recording->commands[i]);
	free(recording);
}

static struct recording *recording_of(const struct command *replay)
{
	return ((const struct replay *)command_payload(replay))->recording;
}

static void release_replay(struct command *replay, struct unref_batch *batch)
{
	(void)batch;
	recording_unref(recording_of(replay));
}

struct command *replay_create(struct queue *queue)
{
	static const struct command_hooks hooks = { .release = release_replay };
	struct command *replay = command_create(queue, COMMAND_REPLAY, &hooks, sizeof(struct replay));
	if (replay)
		*(struct replay *)command_payload(replay) = (struct replay){ NULL };
	return replay;
}

size_t replay_part_count(const struct command *replay, bool profiled)
{
	return profiled || replay->counts ? recording_of(replay)->count : 0;
}

static struct replay_event *measured_event(const struct command *replay)
{
	struct replay_event *event = (struct replay_event *)replay->event;
	return event && event->part_count ? event : NULL;
}

static bool add_measurements(const struct command *replay, struct command *copy, size_t index)
{
	struct replay_event *whole = measured_event(replay);
	if (replay->counts && !(copy->counts = counts_create_for(replay->counts->set)))
		return false;
	if (!whole)
		return true;
	if (!(copy->event = whole->parts[index] = event_create(whole->base.queue, copy->type)))
		return false;
	/* The application has no reference until it asks for one. */
	atomic_init(&copy->event->base.api_refs, 0);
	atomic_init(&copy->event->base.refs, 2);
	copy->event->profiled = whole->base.profiled;
	return true;
}

cl_int replay_copy_commands(const struct command *replay, size_t first, char *memory,
                            struct submission *submission)
{
	static const struct command_hooks no_hooks;
	const struct recording *recording = recording_of(replay);
	size_t end = min_u64(first + BATCH_MAX_COMMANDS, recording->count);
	bool is_measured = replay->counts || measured_event(replay);
	for (size_t i = first; i < end; i++) {
		const struct command *original = recording->commands[i]->command;
		struct command *copy = memcpy(memory, original, sizeof *original + original->payload_bytes);
		memory += copy_bytes(original);
		copy->hooks = original->hooks->of_copy ? original->hooks->of_copy : &no_hooks;
		copy->queued_ns = replay->queued_ns;
		copy->trace_flow = replay->trace_flow;
		submission->commands[submission->taken++] = copy;
		if (is_measured && !add_measurements(replay, copy, i))
			return out_of_memory();
	}
	return CL_SUCCESS;
}

void replay_sum_up(struct command *replay, uint64_t *start_ns, uint64_t *end_ns)
{
	const struct replay_event *whole = measured_event(replay);
	if (!whole)
		return;
	for (size_t i = 0; replay->counts && i < whole->part_count; i++)
		counts_add_all(replay->counts, whole->parts[i]->counts);
	*start_ns = whole->parts[0]->stamps_ns[STAMP_START];
	*end_ns = whole->parts[whole->part_count - 1]->stamps_ns[STAMP_END];
}
