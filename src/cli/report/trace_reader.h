/* Reads traces a record at a time, onto one timeline. */
#pragma once

#include "trace/record.h"

#include <stdio.h>

/* Starts and durations are below this, so that sums of a few cannot overflow. */
#define TRACE_MAX_NS (INT64_C(1) << 59)

/* The record's texts last until this returns. False stops the reading. */
typedef bool trace_visitor(void *context, const struct trace_record *record);

enum trace_ending {
	TRACE_WHOLE,
	TRACE_CUT_OFF, /* It ends in mid-record, or without its bracket. */
	TRACE_STOPPED, /* By the visitor. */
	TRACE_DAMAGED,
};

struct trace_result {
	enum trace_ending ending;
	const char *damage;
	uint64_t line;
};

/* Starts are as stored: they count from the origin in the last TRACE_PROCESS record. */
struct trace_result trace_parse(FILE *file, trace_visitor *visit, void *context);

struct trace_source {
	const char *path;
	uint64_t bytes;
	uint64_t records; /* At the first reading. Later ones stop there, as the file may be growing. */
	bool cut_off;
};

struct trace_set {
	struct trace_source *sources;
	size_t count;
	int64_t origin_unix_ns; /* The earliest of all. */
};

/* These say what is wrong, and return false. A set needs closing even if it did not open. */
bool trace_set_open(struct trace_set *set, char *const *paths, size_t count);
/* Starts count from the set's origin. Processes and flows are renumbered where they would clash. */
bool trace_set_read(struct trace_set *set, trace_visitor *visit, void *context);
void trace_set_close(struct trace_set *set);

bool is_same_file(const char *path, const char *other_path);
