/* What a set of traces adds up to. It takes 32 bytes for each command, and 16 for each call. */
#pragma once

#include "cli/output.h"
#include "cli/report/calls.h"
#include "cli/report/lines/lines.h"
#include "cli/report/ranks.h"
#include "cli/report/trace_set.h"
#include "cli/samples.h"
#include "cli/table.h"

/* A moment at which several things happen belongs to the last of them in this list. */
enum activity { ACTIVITY_REST, ACTIVITY_BUILDING, ACTIVITY_TRANSFERS, ACTIVITY_KERNELS, ACTIVITIES };

enum activity activity_of(enum trace_kind kind);
extern const char *const activity_names[ACTIVITIES];
extern const enum activity activities_as_shown[ACTIVITIES];

struct counter_total {
	uint64_t value;
	uint64_t commands, duration_ns; /* Of the commands that have this counter. */
};

/* The launches that had fewer work-groups than their device has compute units, and the last one's figures. */
struct few_groups {
	uint64_t launches, total_ns, groups, compute_units;
};

/* All the commands of one kind and name; or those launches of a kernel that have one shape. */
struct summary_row {
	enum trace_kind kind;
	char *name, *scalar_reason;
	struct samples durations; /* Of those that ran and have good stamps. Sorted. */
	uint64_t failures, untimed, unfinished, total_ns, delay_ns, bytes, untimed_bytes;
	struct counter_total counters[TRACE_MAX_COUNTERS];

	/* Of the launches with counts of bytes: those counts, but no more than their buffers have. */
	struct counter_total least_traffic;
	struct few_groups few_groups;
	struct kernel_lines lines;
	struct summary_row **shapes; /* Named as in "640x480/16x16". The longest first. */
	size_t shape_count;
};

static inline uint64_t row_count(const struct summary_row *row)
{
	return row->durations.count + row->failures + row->untimed;
}

struct peaks {
	int64_t flops_per_second, bytes_per_second, cache_bytes_per_second;
};

struct summary {
	char *title; /* The command line, or the first process's name. */
	char *model; /* Of the first device. */
	bool several_models;
	json_t *devices;    /* By their titles, as in "ChronoCL 0.1.0 on DEVICE". */
	char *other_driver; /* The first that is not ChronoCL, or NULL. */
	json_t *bad_stamps; /* How many commands have each kind. */
	json_t *notices;    /* The layer's sentences are its keys. */
	struct peaks peaks; /* Zero unless a trace has them. */

	uint64_t wall_ns, activity_ns[ACTIVITIES];
	uint64_t first_ns, last_ns;
	uint64_t commands, failed_commands, builds, cache_hits;
	uint64_t processes, unfinished_processes, cut_off_files;
	uint64_t runs, failed_runs, killed_runs; /* Those that failed include those killed. */

	struct summary_row **rows; /* The longest first. */
	size_t row_count;
	char *counter_names[TRACE_MAX_COUNTERS];
	size_t counter_count;
	void *row_tree;
	struct calls calls;
	struct ranks ranks;

	struct line_counters line_counters;
	bool was_sampled;                     /* Or was meant to be. */
	char *sampling_method, *sampling_gap; /* Each may be NULL. */
};

/* False after a message. A summary needs freeing either way. */
bool summary_read(struct summary *summary, struct trace_set *traces);
void summary_free(struct summary *summary);

/* An index into counter_names, or counter_count. */
size_t summary_find_counter(const struct summary *summary, const char *name);

/* Whether the kernels were compiled with counters, which changes their times. */
bool summary_is_instrumented(const struct summary *summary);

/* NaN where the trace does not tell. */
double row_gigabytes_per_second(const struct summary *summary, const struct summary_row *row);
double row_gigaflops_per_second(const struct summary *summary, const struct summary_row *row);

/* shapes.c: the row for a launch's shape, or NULL if the trace has none. */
struct summary_row *shape_row_for(struct summary_row *kernel, const struct trace_record *launch);
/* 0 if the trace does not tell. */
uint64_t launch_group_count(const struct trace_record *launch);
uint64_t launch_buffer_bytes(const struct trace_record *launch);

/* summary_print.c */
void summary_print(const struct summary *summary, FILE *stream);
json_t *summary_json(const struct summary *summary);
void summary_rows_table(const struct summary *summary, struct table *table);
/* ", N from the cache", or "" where a driver does not tell. */
struct short_text summary_cache_text(const struct summary *summary);
double summary_percent(const struct summary *summary, uint64_t ns);
/* Sentences on what the figures leave out, ending in NULL. The caller frees each, and the array. */
char **summary_notes(const struct summary *summary);
