/* The OpenCL calls of a trace, which explain the time in which nothing was built and no command ran. */
#pragma once

#include "cli/output.h"
#include "cli/samples.h"
#include "cli/table.h"
#include "trace/record.h"

struct call_row {
	char *name;
	struct samples spans; /* A start and an end for each call, until calls_finish(). */
	uint64_t count, total_ns, rest_ns;
};

/* Starts zeroed. */
struct calls {
	struct call_row **rows; /* In the end, those with the most rest first. */
	size_t count;
	void *tree;
};

/* A stretch of the rest. */
struct gap {
	uint64_t start_ns, rest_until_end_ns;
};

void calls_add(struct calls *calls, const struct trace_record *record);
/* The gaps are in order. */
void calls_finish(struct calls *calls, const struct gap *gaps, size_t gap_count);
void calls_free(struct calls *calls);

/* Of those that explain at least 1% of the wall time. */
void calls_table(const struct calls *calls, uint64_t wall_ns, struct table *table);
json_t *calls_json(const struct calls *calls);
