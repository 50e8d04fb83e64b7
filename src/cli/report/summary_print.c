#include "cli/report/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { BAR_WIDTH = 30, MOST_SHAPE_ROWS = 6 };

const enum activity activities_as_shown[ACTIVITIES] = { ACTIVITY_BUILDING, ACTIVITY_TRANSFERS,
	                                                ACTIVITY_KERNELS, ACTIVITY_REST };

double summary_percent(const struct summary *summary, uint64_t ns)
{
	return summary->wall_ns ? 100.0 * ns / summary->wall_ns : 0;
}

static uint64_t mean_delay_ns(const struct summary_row *row)
{
	return row->durations.count ? row->delay_ns / row->durations.count : 0;
}

static bool has_flops(const struct summary *summary)
{
	return summary_find_counter(summary, "flops") < summary->counter_count;
}

static bool lacks_times(const struct summary_row *row)
{
	return row->untimed && !row->durations.count;
}

struct short_text summary_cache_text(const struct summary *summary)
{
	struct short_text text = { "" };
	if (!summary->other_driver)
		snprintf(text.text, sizeof text.text, ", %" PRIu64 " from the cache", summary->cache_hits);
	return text;
}

static void figure_cells(const struct summary *summary, const struct summary_row *row, struct table *table)
{
	table_cell(table, "%" PRIu64, row_count(row));
	if (lacks_times(row)) {
		table_cells(table, "-\t-");
	} else {
		table_cell(table, "%s", duration_text(row->total_ns).text);
		table_cell(table, "%.1f%%", summary_percent(summary, row->total_ns));
	}
	const uint64_t times_ns[] = { samples_percentile(&row->durations, 50),
		                      samples_percentile(&row->durations, 95), mean_delay_ns(row) };
	for (size_t i = 0; i < ARRAY_SIZE(times_ns); i++)
		table_cell(table, "%s", row->durations.count ? duration_text(times_ns[i]).text : "-");
	rate_cell(table, row_gigabytes_per_second(summary, row));
	if (has_flops(summary))
		rate_cell(table, row_gigaflops_per_second(summary, row));
	for (size_t i = 0; i < summary->counter_count; i++)
		table_cell(table, "%s",
		           row->counters[i].commands ? amount_text(row->counters[i].value).text : "-");
}

void summary_rows_table(const struct summary *summary, struct table *table)
{
	if (!summary->row_count)
		return;
	table_cells(table, "Command\tCount\tTotal\tShare\tMedian\tp95\tDelay\tGB/s");
	if (has_flops(summary))
		table_cell(table, "GFLOP/s");
	for (size_t i = 0; i < summary->counter_count; i++)
		table_cell(table, "%s", summary->counter_names[i]);

	for (size_t i = 0; i < summary->row_count; i++) {
		const struct summary_row *row = summary->rows[i];
		table_end_row(table);
		table_cell(table, row->kind == TRACE_KERNEL ? "%s" : "(%s)", row->name);
		figure_cells(summary, row, table);
		for (size_t j = 0; row->shape_count > 1 && j < min_u64(row->shape_count, MOST_SHAPE_ROWS);
		     j++) {
			table_end_row(table);
			table_cell(table, "  %s %s", row->name, row->shapes[j]->name);
			figure_cells(summary, row->shapes[j], table);
		}
	}
}

/* As in "3 commands have bad stamps (2 zero, 1 reversed)...". NULL if none has. */
static char *bad_stamps_note(const struct summary *summary)
{
	char *kinds = NULL;
	uint64_t total = 0;
	const char *kind;
	json_t *count;
	json_object_foreach(summary->bad_stamps, kind, count) {
		char *longer = format_text("%.200s%s%lld %s", kinds ? kinds : "", kinds ? ", " : "",
		                           json_integer_value(count), kind);
		free(kinds);
		kinds = longer;
		total += json_integer_value(count);
	}
	char *note = kinds ? format_text("The driver gave %" PRIu64
	                                 " command%s bad stamps (%s). Such commands are "
	                                 "counted, but are in no time.",
	                                 total, plural(total), kinds)
	                   : NULL;
	free(kinds);
	return note;
}

char **summary_notes(const struct summary *summary)
{
	char **notes = NULL;
	size_t count = 0;
	for (size_t i = 0; i < summary->row_count; i++) {
		const struct summary_row *row = summary->rows[i];
		if (row->scalar_reason)
			*APPEND(notes, count) =
				format_text("%s was not vectorised: %s", row->name, row->scalar_reason);
		if (row->unfinished)
			*APPEND(notes, count) =
				format_text("%s was still running at the end: it crashed, hung or was "
			                    "interrupted. That launch is in no figure.",
			                    row->name);
		if (row->failures)
			*APPEND(notes, count) = format_text("%s failed %" PRIu64 " time%s.", row->name,
			                                    row->failures, plural(row->failures));
	}
	if (json_object_size(summary->bad_stamps))
		*APPEND(notes, count) = bad_stamps_note(summary);
	for (void *at = json_object_iter(summary->notices); at;
	     at = json_object_iter_next(summary->notices, at))
		*APPEND(notes, count) = format_text("%s", json_object_iter_key(at));
	if (summary->other_driver)
		*APPEND(notes, count) =
			format_text("Counters, lines and cache hits are unavailable on %s: only "
		                    "ChronoCL gives them.",
		                    summary->other_driver);
	if (summary_is_instrumented(summary))
		*APPEND(notes, count) = format_text("Exact counters are compiled into the kernels, so take "
		                                    "times from a run without them.");
	if (summary->sampling_gap)
		*APPEND(notes, count) = format_text("%s", summary->sampling_gap);
	if (!summary->processes)
		*APPEND(notes, count) =
			format_text("No process recorded any use of ChronoCL or another driver. If the "
		                    "program has an OpenCL loader of its own, try --preload.");
	if (summary->cut_off_files)
		*APPEND(notes, count) =
			format_text("A trace is cut off; what comes before the cut is counted.");
	else if (summary->unfinished_processes)
		*APPEND(notes, count) = format_text(
			"The trace of %" PRIu64
			" process%s stops before its exit; what had finished by then is counted.",
			summary->unfinished_processes, summary->unfinished_processes == 1 ? "" : "es");
	*APPEND(notes, count) = NULL;
	return notes;
}

static void print_split(const struct summary *summary, FILE *stream)
{
	for (size_t i = 0; i < ACTIVITIES; i++) {
		enum activity activity = activities_as_shown[i];
		double percent = summary_percent(summary, summary->activity_ns[activity]);
		int bar = lround(percent * BAR_WIDTH / 100);
		fprintf(stream, "  %-10s%9s %6.1f%%%s%s%.*s%s", activity_names[activity],
		        duration_text(summary->activity_ns[activity]).text, percent, bar ? "  " : "",
		        style(stream, STYLE_GOOD), bar, "##############################",
		        style(stream, STYLE_PLAIN));
		if (activity == ACTIVITY_BUILDING && summary->builds)
			fprintf(stream, "  (%" PRIu64 " build%s%s)", summary->builds, plural(summary->builds),
			        summary_cache_text(summary).text);
		fputc('\n', stream);
	}
}

static void print_paragraph(struct table *table, FILE *stream)
{
	fputs(table->count ? "\n" : "", stream);
	table_print(table, stream);
}

void summary_print(const struct summary *summary, FILE *stream)
{
	fputs(style(stream, STYLE_BOLD), stream);
	print_plain_text(stream, summary->title);
	fprintf(stream, "%s: %s wall time, %" PRIu64 " command%s", style(stream, STYLE_PLAIN),
	        duration_text(summary->wall_ns).text, summary->commands, plural(summary->commands));
	if (summary->processes > 1)
		fprintf(stream, " in %" PRIu64 " processes", summary->processes);
	fputc('\n', stream);
	for (void *at = json_object_iter(summary->devices); at;
	     at = json_object_iter_next(summary->devices, at)) {
		print_plain_text(stream, json_object_iter_key(at));
		fputc('\n', stream);
	}
	print_split(summary, stream);

	struct table table = { 0 };
	summary_rows_table(summary, &table);
	print_paragraph(&table, stream);
	calls_table(&summary->calls, summary->wall_ns, &table);
	print_paragraph(&table, stream);
	ranks_table(&summary->ranks, &table);
	print_paragraph(&table, stream);
	imbalance_table(&summary->ranks, &table);
	print_paragraph(&table, stream);

	print_sentences(stream, summary_notes(summary), "\n", "");
}

static json_t *row_json(const struct summary *summary, const struct summary_row *row)
{
	json_t *counters = json_object(), *object = json_object();
	for (size_t i = 0; i < summary->counter_count; i++)
		if (row->counters[i].commands)
			json_put(counters, summary->counter_names[i], json_count(row->counters[i].value));
	json_put(object, "name", json_text(row->name));
	json_put(object, "type", json_text(trace_kinds[row->kind].category));
	json_put(object, "count", json_count(row_count(row)));
	json_put(object, "failed", json_count(row->failures));
	json_put(object, "bad_stamps", json_count(row->untimed));
	json_put(object, "total_ns", json_count(row->total_ns));
	json_put(object, "share_percent", json_figure(summary_percent(summary, row->total_ns)));
	json_put(object, "median_ns", json_count(samples_percentile(&row->durations, 50)));
	json_put(object, "p95_ns", json_count(samples_percentile(&row->durations, 95)));
	json_put(object, "mean_delay_ns", json_count(mean_delay_ns(row)));
	json_put(object, "gb_per_s", json_figure(row_gigabytes_per_second(summary, row)));
	json_put(object, "gflop_per_s", json_figure(row_gigaflops_per_second(summary, row)));
	json_put(object, "counters", counters);
	static const char *const times[] = { "total_ns", "share_percent", "median_ns", "p95_ns",
		                             "mean_delay_ns" };
	for (size_t i = 0; lacks_times(row) && i < ARRAY_SIZE(times); i++)
		json_put(object, times[i], json_null());
	return object;
}

static json_t *command_json(const struct summary *summary, const struct summary_row *row)
{
	json_t *object = row_json(summary, row), *shapes = json_array(), *advice = json_array();
	for (size_t i = 0; i < row->shape_count; i++)
		json_array_append_new(shapes, row_json(summary, row->shapes[i]));
	char **sentences = kernel_advice(summary, row);
	for (char **sentence = sentences; *sentence; sentence++) {
		json_array_append_new(advice, json_text(*sentence));
		free(*sentence);
	}
	free(sentences);
	json_put(object, "not_vectorised", json_text(row->scalar_reason));
	json_put(object, "unfinished", json_boolean(row->unfinished));
	json_put(object, "shapes", shapes);
	json_put(object, "lines", lines_json(summary, row));
	json_put(object, "advice", advice);
	return object;
}

json_t *summary_json(const struct summary *summary)
{
	json_t *split = json_object(), *rows = json_array(), *object = json_object();
	for (size_t i = 0; i < ACTIVITIES; i++)
		json_put(split, activity_names[activities_as_shown[i]],
		         json_count(summary->activity_ns[activities_as_shown[i]]));
	for (size_t i = 0; i < summary->row_count; i++)
		json_array_append_new(rows, command_json(summary, summary->rows[i]));
	json_put(object, "program", json_text(summary->title));
	json_t *devices = json_array(), *notices = json_array(), *value;
	const char *key;
	json_object_foreach(summary->devices, key, value)
		json_array_append(devices, value);
	json_object_foreach(summary->notices, key, value)
		json_array_append_new(notices, json_text(key));
	json_put(object, "devices", devices);
	json_put(object, "notices", notices);
	json_put(object, "complete", json_boolean(!summary->cut_off_files && !summary->unfinished_processes));
	json_put(object, "processes", json_count(summary->processes));
	json_put(object, "commands", json_count(summary->commands));
	json_put(object, "builds", json_count(summary->builds));
	json_put(object, "cache_hits", summary->other_driver ? json_null() : json_count(summary->cache_hits));
	json_put(object, "bad_stamps", json_incref(summary->bad_stamps));
	json_put(object, "wall_ns", json_count(summary->wall_ns));
	json_put(object, "split_ns", split);
	json_put(object, "sampled_by", json_text(summary->sampling_method));
	json_put(object, "rows", rows);
	json_put(object, "calls", calls_json(&summary->calls));
	json_put(object, "ranks", ranks_json(&summary->ranks));
	json_put(object, "imbalance", imbalance_json(&summary->ranks));
	return object;
}
