/*
 * A submission is a batch and the commands in it. For each command the batch has
 *
 *   PIPE_CONTROL  stall, write timestamp          to its record's start   (if it has stamps)
 *   the device's packets for the work, between two snapshots if it has counters
 *   PIPE_CONTROL  stall, flush, write timestamp   to its record's end     (if it has stamps)
 *   PIPE_CONTROL  stall, flush, write immediate   the number of commands finished
 */
#pragma once

#include "batch/batch.h"
#include "core/queue/command.h"

enum { BATCH_MAX_COMMANDS = 128 };

/* What the device writes for one command. */
struct record {
	uint64_t start_ticks, end_ticks;
};

/* Device-visible. The Nth command of a submission owns the Nth record. */
struct records {
	_Atomic uint64_t finished; /* How many of the commands. */
	struct record of[BATCH_MAX_COMMANDS];
};

/* A device embeds this in a structure of its own, and sets the first four members. */
struct submission {
	struct stream *stream;
	struct batch batch;
	struct records *records;
	uint64_t records_address; /* As the device sees it. */

	unsigned count, retired;
	uint64_t submit_ns; /* 0 until a command with stamps is submitted. */
	uint64_t last_stamp_ns;
	struct command *commands[BATCH_MAX_COMMANDS];
};

/* Empties it, and emits the device's preamble. */
void submission_begin(struct submission *submission);
/* Adds the command and its packets. On an error, BATCH_FULL among them, it adds nothing. */
cl_int submission_add(struct submission *submission, struct command *command);
/* Ends the batch and hands it to the device. */
cl_int submission_submit(struct submission *submission);
/* Nothing that was submitted earlier is left, so its next command is the one that the device runs. */
void submission_mark_running(struct submission *submission);

/* Completes the commands that the device has finished. A device may call this too, inside its wait(). */
void submission_retire(struct submission *submission);

/* Makes a submission without a batch, of a command that has failed or that the calling thread runs. */
void submission_run_on_host(struct submission *submission, struct command *command);
