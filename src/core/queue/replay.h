/*
 * One run of a command buffer is one command in its queue. The stream that takes it puts copies of the
 * recorded commands in line ahead of it, so each has stamps and counts of its own and runs may overlap.
 */
#pragma once

#include "core/queue/submission.h"

/* A command that is never run itself, and does not change. */
struct recorded_command {
	atomic_uint refs;
	struct command *command;
};

/* Takes the command, even on failure. Returns NULL if out of memory. */
struct recorded_command *recorded_command_create(struct command *command);
/* Accepts NULL. */
void recorded_command_unref(struct recorded_command *recorded);

/* What a command buffer held at one time. It does not change once it is full. */
struct recording {
	atomic_uint refs;
	size_t count;
	struct recorded_command *commands[];
};

/* Returns NULL if out of memory. */
struct recording *recording_create(size_t capacity);
void recording_append(struct recording *recording, struct recorded_command *recorded);
/* Accepts NULL. */
void recording_unref(struct recording *recording);

/* The payload of a COMMAND_REPLAY. It has a reference. */
struct replay {
	struct recording *recording;
	size_t copied; /* How many of its commands. */
};

/*
 * Its recording is NULL for the caller to set, once it knows what the command counts. NULL if out of
 * memory.
 */
struct command *replay_create(struct queue *queue);
/* How many events a replay's own event holds: one for each recorded command if they are measured. */
size_t replay_part_count(const struct command *replay, bool profiled);

static inline bool replay_has_more(const struct command *command)
{
	const struct replay *replay = command_payload(command);
	return replay->copied < replay->recording->count;
}

/* Puts the next copies, up to a batch of them, before the replay in its list. On failure it puts none. */
cl_int replay_expand(struct command *replay);
