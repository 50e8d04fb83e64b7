/*
 * One run of a command buffer is one command in its queue. The stream that takes it runs copies of the
 * recorded commands, in their order, so each has stamps and counts of its own and runs may overlap.
 */
#pragma once

#include "core/stream.h"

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
	size_t batch_bytes, last_batch_bytes; /* For the copies in the largest submission, and in the last. */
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
};

/* Its recording is NULL for the caller to set, once it knows what the command counts. NULL if out of memory.
 */
struct command *replay_create(struct queue *queue);
/* How many events a replay's own event holds: one for each recorded command if they are measured. */
size_t replay_part_count(const struct command *replay, bool profiled);

/*
 * Fills an empty submission with copies of the recorded commands from `first` on. The memory has the
 * recording's batch_bytes. On failure the submission has those that were made.
 */
cl_int replay_copy_commands(const struct command *replay, size_t first, char *memory,
                            struct submission *submission);

/* All have completed. Adds their counts to the replay's, and gives its stamps if it is profiled. */
void replay_sum_up(struct command *replay, uint64_t *start_ns, uint64_t *end_ns);
