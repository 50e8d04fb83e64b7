/*
 * The stored form of a trace, which the library writes and the tool reads and merges: a JSON array of Chrome
 * trace events, one to a line. docs/traces.md describes it. Keys and kinds may be added; changing the
 * meaning of one needs a new TRACE_VERSION.
 */
#pragma once

#include "util/json_string.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define TRACE_VARIABLE "CHRONOCL_TRACE"
/* A list of the counters to record. This word in it stands for all the exact ones. */
#define COUNTERS_VARIABLE "CHRONOCL_COUNTERS"
#define ALL_EXACT_COUNTERS "exact"
/* The platform that records itself. The layer records all others. */
#define TRACE_OWN_DRIVER "ChronoCL"

enum {
	TRACE_VERSION = 1,
	/* Longer texts are cut. */
	TRACE_MAX_TEXT = 1024,
	TRACE_MAX_COUNTER_NAME = 128,
	TRACE_MAX_COUNTERS = 64,
	/* Background compilers and queues are shown as threads, with numbers that no real thread has. */
	TRACE_FIRST_COMPILER_TRACK = 1 << 22,
	TRACE_FIRST_QUEUE_TRACK = 1 << 23,
	TRACE_FIRST_STREAM_TRACK = 1 << 30,
	TRACE_TRACKS_PER_STREAM = 1 << 20,
};

/* The track of a queue's stream. Streams count from 0. */
static inline uint32_t trace_queue_track(unsigned queue, unsigned stream)
{
	return stream ? TRACE_FIRST_STREAM_TRACK + stream * TRACE_TRACKS_PER_STREAM +
	                        queue % TRACE_TRACKS_PER_STREAM
	              : TRACE_FIRST_QUEUE_TRACK + queue;
}

enum trace_kind {
	TRACE_PROCESS, /* Starts the records of one process. */
	TRACE_EXIT,    /* The process ended in good order. */
	TRACE_RUN,     /* The whole life of a command that the tool started. */
	TRACE_QUEUE,
	TRACE_COMPILER, /* Names a track of builds that ran in the background. */
	TRACE_PEAKS,
	TRACE_HOST_CALL,
	TRACE_BUILD,
	TRACE_KERNEL,
	TRACE_TRANSFER,
	TRACE_SYNC,
	TRACE_COUNTER_STEP, /* For viewers: the commands have the same values. */
	TRACE_UNFINISHED,   /* A kernel that was running when its process, or the run, ended. */
	TRACE_SAMPLING,     /* How the lines were sampled. */
	TRACE_LINE,         /* What one source line of a kernel came to, over a whole run. */
	TRACE_NOTICE,       /* A sentence on something that the layer could not record. */
	TRACE_KINDS,
};

static inline bool trace_is_command(enum trace_kind kind)
{
	return kind == TRACE_KERNEL || kind == TRACE_TRANSFER || kind == TRACE_SYNC;
}

/* For origins: the time of day is the one clock that processes on different machines share. */
static inline int64_t unix_time_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

struct trace_counter {
	const char *name;
	uint64_t value;
};

/* Members that are zero are not stored. */
struct trace_record {
	enum trace_kind kind;
	const char *name;
	int64_t pid, track;
	int64_t start_ns, duration_ns; /* The start counts from the process's origin. */
	int64_t flow;                  /* Joins a command to the call that enqueued it. */

	const char *label;  /* Of a process, queue or compiler; or a line's kernel. */
	const char *device; /* Short, as in "cpu:1". */
	const char *model;  /* CL_DEVICE_NAME */
	const char *scalar_reason, *variant;
	int64_t version, origin_unix_ns;
	int64_t queued_ns, submit_ns; /* How long before the start. */
	int64_t bytes, status, cached;
	int64_t flops_per_second, bytes_per_second, cache_bytes_per_second;
	const char *program, *options;
	const char *global_size, *local_size; /* As in "640x480". */
	const char *buffer_sizes;             /* As in "4096,16". */
	int64_t compute_units;
	const char *method, *reason;
	const char *driver, *driver_version; /* CL_PLATFORM_NAME and CL_DRIVER_VERSION */
	const char *bad_stamps;              /* What is wrong with them. The command then has no times. */
	const char *rank;
	int64_t second_file; /* Both ChronoCL and the layer record this process. */

	struct trace_line {
		const char *file, *function, *text;
		int64_t number, text_hash, samples, executions, active_lanes, issued_lanes;
		int64_t facts; /* enum line_fact */
		const char *costly, *accesses;
	} line;

	const struct trace_counter *counters;
	size_t counter_count;
};

struct trace_kind_info {
	const char *category;
	char phase;
	const char *name; /* Where the Chrome format fixes it. */
};
extern const struct trace_kind_info trace_kinds[TRACE_KINDS];

/* A member of the record that is stored under "args". */
struct trace_argument {
	char key[24];
	size_t key_length, offset;
	bool is_text;
};
/* Commands have only the first few, and only lines have those past the common ones. */
enum {
	TRACE_COMMAND_ARGUMENTS = 11,
	TRACE_COMMON_ARGUMENTS = 28,
	TRACE_ARGUMENTS = TRACE_COMMON_ARGUMENTS + 12
};
extern const struct trace_argument trace_arguments[TRACE_ARGUMENTS];

/* The text needs 21 bytes for each number, and is returned. */
const char *trace_join_numbers(char *text, const uint64_t *numbers, size_t count, char joint);

/* An upper bound. */
size_t trace_record_bytes(const struct trace_record *record);
/* Writes one JSON object, whatever the locale, and returns its end. */
char *trace_record_put(char *out, const struct trace_record *record);
