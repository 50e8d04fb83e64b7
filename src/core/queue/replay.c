#include "core/queue/replay.h"

#include "core/observer.h"
#include "core/queue/counters.h"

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

size_t replay_part_count(const struct command *replay, bool profiled)
{
	return profiled || replay->counts ? recording_of(replay)->count : 0;
}

static struct replay_event *measured_event(const struct command *replay)
{
	struct replay_event *event = (struct replay_event *)replay->event;
	return event && event->part_count ? event : NULL;
}

/* It lasts from its first command's START to its last one's END, and counts what they did. */
static void sum_up(struct command *replay)
{
	struct replay_event *whole = measured_event(replay);
	if (!whole)
		return;
	for (size_t i = 0; replay->counts && i < whole->part_count; i++)
		counts_add_all(replay->counts, whole->parts[i]->counts);
	memcpy(whole->base.stamps_ns, whole->parts[0]->stamps_ns, sizeof whole->base.stamps_ns);
	whole->base.stamps_ns[STAMP_END] = whole->parts[whole->part_count - 1]->stamps_ns[STAMP_END];
}

struct command *replay_create(struct queue *queue)
{
	static const struct command_hooks hooks = { .finish = sum_up, .release = release_replay };
	struct command *replay = command_create(queue, COMMAND_REPLAY, &hooks, sizeof(struct replay));
	if (replay)
		*(struct replay *)command_payload(replay) = (struct replay){ NULL, 0 };
	return replay;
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

static struct command *make_copy(const struct command *replay, const struct command *original, char *memory)
{
	static const struct command_hooks no_hooks;
	struct command *copy = memcpy(memory, original, sizeof *original + original->payload_bytes);
	copy->hooks = original->hooks->of_copy ? original->hooks->of_copy : &no_hooks;
	copy->is_copy = true;
	copy->lines = 0;
	copy->queued_ns = replay->queued_ns;
	copy->trace_flow = replay->trace_flow;
	if (is_observed())
		observer->command_copied(copy, replay);
	return copy;
}

static void discard_copies(struct command *replay, size_t first, size_t end)
{
	while (end-- > first) {
		struct command *copy = CONTAINER_OF(replay->link.prev, struct command, link);
		list_remove(&copy->link);
		if (copy->counts)
			counts_destroy(copy->counts);
		if (copy->event) {
			measured_event(replay)->parts[end] = NULL;
			object_unref(&copy->event->base);
			object_unref(&copy->event->base);
		}
	}
}

/* The copies share one block. The last to retire lies at its start, and so frees it. */
cl_int replay_expand(struct command *command)
{
	struct replay *replay = command_payload(command);
	struct recorded_command *const *recorded = replay->recording->commands;
	size_t first = replay->copied, end = min_u64(first + BATCH_MAX_COMMANDS, replay->recording->count);
	size_t bytes = copy_bytes(recorded[first]->command);
	for (size_t i = first + 1; i < end; i++)
		bytes += copy_bytes(recorded[i]->command);
	char *block = malloc(bytes);
	if (!block)
		return out_of_memory();
	bool is_measured = command->counts || measured_event(command);
	size_t i = first;
	do {
		bytes -= copy_bytes(recorded[i]->command);
		struct command *copy = make_copy(command, recorded[i]->command, block + bytes);
		copy->is_borrowed = bytes;
		list_append(&command->link, &copy->link);
		if (is_measured && !add_measurements(command, copy, i)) {
			discard_copies(command, first, i + 1);
			free(block);
			return out_of_memory();
		}
	} while (++i < end);
	replay->copied = end;
	if (command->event && !first)
		event_advance(command->event, CL_SUBMITTED);
	return CL_SUCCESS;
}
