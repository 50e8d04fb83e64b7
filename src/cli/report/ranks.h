/* The work of each MPI rank, and how unevenly it is spread. */
#pragma once

#include "cli/output.h"
#include "cli/table.h"
#include "trace/record.h"

/* Starts zeroed. */
struct ranks {
	struct rank **all; /* In the end, by their numbers. */
	size_t count;
	void *tree;
	struct rank *current; /* Of the process that is being read, or NULL. */
};

/* Takes every record of a trace. */
void ranks_add(struct ranks *ranks, const struct trace_record *record);
void ranks_finish(struct ranks *ranks);
void ranks_free(struct ranks *ranks);

/*
 * These are empty unless there are several ranks: a row for each, and one for all kernels and each long one.
 */
void ranks_table(const struct ranks *ranks, struct table *table);
void imbalance_table(const struct ranks *ranks, struct table *table);
json_t *ranks_json(const struct ranks *ranks);
json_t *imbalance_json(const struct ranks *ranks);
