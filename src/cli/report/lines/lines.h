/* What the source lines of each kernel came to, over a set of traces. */
#pragma once

#include "cli/output.h"
#include "cli/table.h"
#include "trace/record.h"

struct summary;
struct summary_row;

struct line_row {
	char *file; /* NULL for the whole of a kernel that has no line tables. */
	char *function, *text, *costly, *accesses; /* Each may be NULL. */
	int64_t number, text_hash;
	uint32_t facts; /* enum line_fact */
	uint64_t samples, executions, active_lanes, issued_lanes;
	uint64_t best_use; /* Of the variant that `accesses` describes. */
	uint64_t *counters,
		known; /* By an index into line_counters.names; a bit for each that has a value. */
};

/* Of one kernel. Starts zeroed. */
struct kernel_lines {
	struct line_row **rows; /* In the end, by file and number. */
	size_t count;
	void *tree;
	uint64_t samples, weighted_ops;
	uint64_t counted; /* A bit for each counter that is not zero on every line. */
	bool has_executions, has_accesses;
};

struct line_counters {
	char *names[TRACE_MAX_COUNTERS];
	size_t count;
};

/* lines.c */
void lines_add(struct kernel_lines *lines, struct line_counters *counters, const struct trace_record *record);
void lines_finish(struct kernel_lines *lines, const struct line_counters *counters);
void lines_free(struct kernel_lines *lines);
/* False if the line has no value for it. */
bool line_counter(const struct line_counters *counters, const struct line_row *line, const char *name,
                  uint64_t *value);
/* Of the kernel's samples or, if it has none, of its weighted operations: from 0 to 1. */
double line_share(const struct line_counters *counters, const struct kernel_lines *lines,
                  const struct line_row *line);
/* From 0 to 1, or NaN without counters. */
double line_lane_use(const struct line_row *line);
bool line_has_figures(const struct line_row *line);
/* "program.cl:12", for the caller to free. */
char *line_place(const struct line_row *line);

struct ranked_line {
	const struct line_row *line;
	double share;
	size_t index;
};

/* The hottest first, and then one that is zeroed. The caller frees them. */
struct ranked_line *rank_lines(const struct line_counters *counters, const struct kernel_lines *lines);

/* advice.c: sentences on why the kernel is slow, ending in NULL. The caller frees each, and the array. */
char **kernel_advice(const struct summary *summary, const struct summary_row *row);

/* print.c */
bool is_hot_kernel(const struct summary *summary, const struct summary_row *row);
/* A row of cells for a line's figures; for NULL, their headings. */
void line_figure_cells(struct table *table, const struct summary *summary, const struct summary_row *row,
                       const struct line_row *line);
/* "12.3 ms, 456 samples", for the caller to free. */
char *kernel_lines_heading(const struct summary_row *row);
void lines_print(const struct summary *summary, FILE *stream);
json_t *lines_json(const struct summary *summary, const struct summary_row *row);
