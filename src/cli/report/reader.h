/* Reads a trace a record at a time. */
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
