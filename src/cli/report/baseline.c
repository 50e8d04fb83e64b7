#include "cli/report/baseline.h"

#include "cli/report/report.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_KEY "chronocl_baseline_version"
enum { BASELINE_VERSION = 1 };

/* A file has only the lines with at least this share of a counter. */
enum { LEAST_PERCENT = 1 };

static json_t *time_json(const struct summary_row *row)
{
	return json_pack("{s:o, s:o, s:o}", "median", json_count(samples_percentile(&row->durations, 50)),
	                 "low", json_count(samples_percentile(&row->durations, 25)), "high",
	                 json_count(samples_percentile(&row->durations, 75)));
}

static json_t *line_counters_json(const struct summary *summary, const struct summary_row *row,
                                  const struct line_row *line, bool is_for_file)
{
	json_t *counters = json_object();
	for (size_t i = 0; i < summary->counter_count; i++) {
		uint64_t value, least = is_for_file ? row->counters[i].value / 100 * LEAST_PERCENT : 0;
		if (line_counter(&summary->line_counters, line, summary->counter_names[i], &value) &&
		    value > least)
			json_put(counters, summary->counter_names[i], json_count(value));
	}
	return counters;
}

static json_t *lines_json_of(const struct summary *summary, const struct summary_row *row, bool is_for_file)
{
	json_t *lines = json_array();
	for (size_t i = 0; i < row->lines.count; i++) {
		const struct line_row *line = row->lines.rows[i];
		json_t *counters = line_counters_json(summary, row, line, is_for_file);
		if (line->file && json_object_size(counters))
			json_array_append_new(
				lines,
				json_pack("{s:o, s:I, s:I, s:o*, s:O}", "file", json_text(line->file), "line",
			                  (json_int_t)line->number, "text_hash", (json_int_t)line->text_hash,
			                  "text", line->text && !is_for_file ? json_text(line->text) : NULL,
			                  "counters", counters));
		json_decref(counters);
	}
	return lines;
}

/* With counters, a file has no times: it then changes only when the work does. */
static bool has_times(const struct summary *summary, bool is_for_file)
{
	return !is_for_file || !summary->counter_count;
}

static json_t *command_json(const struct summary *summary, const struct summary_row *row, bool is_for_file)
{
	json_t *counters = json_object(), *shapes = json_object();
	for (size_t i = 0; i < summary->counter_count; i++)
		if (row->counters[i].commands &&
		    (row->kind == TRACE_KERNEL || row->counters[i].value || !is_for_file))
			json_put(counters, summary->counter_names[i], json_count(row->counters[i].value));
	bool is_timed = has_times(summary, is_for_file);
	for (size_t i = 0; is_timed && i < row->shape_count; i++)
		if (row->shapes[i]->durations.count)
			json_put(shapes, row->shapes[i]->name, time_json(row->shapes[i]));
	return json_pack("{s:o, s:s, s:o, s:o, s:o*, s:o, s:o, s:o}", "name", json_text(row->name), "type",
	                 trace_kinds[row->kind].category, "count",
	                 json_count(row->durations.count + row->untimed), "transfer-bytes",
	                 json_count(row->bytes + row->untimed_bytes), "time",
	                 is_timed && row->durations.count ? time_json(row) : NULL, "shapes", shapes,
	                 "counters", counters, "lines", lines_json_of(summary, row, is_for_file));
}

static int by_name(const void *left, const void *right)
{
	const struct summary_row *a = *(struct summary_row *const *)left,
				 *b = *(struct summary_row *const *)right;
	return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static json_t *figures_of(const struct summary *summary, bool is_for_file)
{
	json_t *counters = json_array(), *commands = json_array();
	for (size_t i = 0; i < summary->counter_count; i++)
		json_array_append_new(counters, json_text(summary->counter_names[i]));
	struct summary_row **rows = allocate(summary->row_count + 1, sizeof *rows);
	for (size_t i = 0; i < summary->row_count; i++)
		rows[i] = summary->rows[i];
	if (is_for_file)
		qsort(rows, summary->row_count, sizeof *rows, by_name);
	for (size_t i = 0; i < summary->row_count; i++)
		if (rows[i]->durations.count || rows[i]->untimed)
			json_array_append_new(commands, command_json(summary, rows[i], is_for_file));
	free(rows);
	json_t *devices = has_times(summary, is_for_file) ? json_array() : NULL;
	for (void *at = json_object_iter(summary->devices); devices && at;
	     at = json_object_iter_next(summary->devices, at))
		json_array_append_new(devices, json_text(json_object_iter_key(at)));
	return json_pack("{s:i, s:o*, s:o*, s:o, s:o, s:o}", VERSION_KEY, BASELINE_VERSION, "devices",
	                 devices, "wall_ns",
	                 has_times(summary, is_for_file) ? json_count(summary->wall_ns) : NULL,
	                 "failed_commands", json_count(summary->failed_commands), "counters", counters,
	                 "commands", commands);
}

/* A run that stopped early did less work. But a helper may leave by _exit(), which a good end excuses. */
static const char *fault_of(const struct summary *summary)
{
	bool ended_well = summary->runs && !summary->failed_runs;
	if (summary->cut_off_files || summary->killed_runs || (summary->unfinished_processes && !ended_well))
		return "is cut off";
	return summary->commands ? NULL : "has no commands";
}

bool makes_baseline(const struct summary *summary)
{
	const char *fault = fault_of(summary);
	return !fault || fail("the trace %s, so it makes no baseline", fault);
}

static void write_members(FILE *out, json_t *object, const char *but)
{
	const char *key;
	json_t *value;
	json_object_foreach(object, key, value)
		if (strcmp(key, but) != 0) {
			fprintf(out, "\"%s\": ", key);
			json_dumpf(value, out, JSON_ENCODE_ANY);
			fputs(", ", out);
		}
	fprintf(out, "\"%s\": [", but);
}

/* A command or a source line to each line of the file, which keeps its changes readable. */
bool write_baseline(FILE *out, struct trace_set *traces, const struct summary *summary)
{
	(void)traces;
	json_t *figures = figures_of(summary, true), *command, *line;
	size_t i, j;
	fputc('{', out);
	write_members(out, figures, "commands");
	json_array_foreach(json_object_get(figures, "commands"), i, command) {
		fputs(i ? ",\n {" : "\n {", out);
		write_members(out, command, "lines");
		json_array_foreach(json_object_get(command, "lines"), j, line) {
			fputs(j ? ",\n  " : "\n  ", out);
			json_dumpf(line, out, 0);
		}
		fputs("]}", out);
	}
	fputs("\n]}\n", out);
	json_decref(figures);
	return true;
}

static bool is_count(const json_t *value)
{
	return json_is_number(value) && json_number_value(value) >= 0;
}

/* A figure that read as 0, or as a huge number, would decide the verdict without a word. */
static bool is_sound_command(json_t *command)
{
	json_t *counters = json_object_get(command, "counters"),
	       *bytes = json_object_get(command, "transfer-bytes");
	bool is_sound = json_is_string(json_object_get(command, "name")) &&
	                json_is_string(json_object_get(command, "type")) &&
	                is_count(json_object_get(command, "count")) && (!bytes || is_count(bytes)) &&
	                json_is_object(counters);
	for (void *at = json_object_iter(counters); at; at = json_object_iter_next(counters, at))
		is_sound &= is_count(json_object_iter_value(at));
	return is_sound;
}

static bool has_sound_parts(const json_t *figures)
{
	const json_t *counters = json_object_get(figures, "counters"),
		     *commands = json_object_get(figures, "commands");
	bool is_sound = json_is_array(counters) && json_array_size(commands);
	for (size_t i = 0; i < json_array_size(counters); i++)
		is_sound &= json_is_string(json_array_get(counters, i));
	for (size_t i = 0; i < json_array_size(commands); i++)
		is_sound &= is_sound_command(json_array_get(commands, i));
	return is_sound;
}

static json_t *read_baseline(FILE *file, const char *path)
{
	json_error_t error;
	json_t *figures = json_loadf(file, 0, &error);
	uint64_t version = count_member(figures, VERSION_KEY);
	if (!figures)
		print_message("%s, line %d: %s", path, error.line, error.text);
	else if (version > BASELINE_VERSION)
		print_message("%s: the format is newer than this release of chronocl", path);
	else if (!version)
		print_message("%s is neither a ChronoCL trace nor a baseline", path);
	else if (!has_sound_parts(figures))
		print_message("%s is damaged: a key is missing, or a figure is not a number from 0 up", path);
	else
		return figures;
	json_decref(figures);
	return NULL;
}

/* If so, leaves the file at its brace, past any white space and byte-order mark. */
static bool holds_object(FILE *file)
{
	int first;
	while ((first = fgetc(file)) > 0 && strchr(" \t\r\n\xef\xbb\xbf", first))
		continue;
	return first == '{' && ungetc(first, file) != EOF;
}

json_t *read_figures(char *path, const char **fault)
{
	*fault = NULL;
	FILE *file = fopen(path, "re");
	bool is_baseline = file && holds_object(file);
	json_t *figures = is_baseline ? read_baseline(file, path) : NULL;
	if (file)
		fclose(file);
	if (is_baseline)
		return figures;
	struct trace_set traces;
	struct summary summary = { 0 };
	if (trace_set_open(&traces, &path, 1) && summary_read(&summary, &traces)) {
		figures = figures_of(&summary, false);
		*fault = fault_of(&summary);
	}
	summary_free(&summary);
	trace_set_close(&traces);
	return figures;
}

char *command_label(const json_t *command)
{
	return format_text(strcmp(text_member(command, "type"), "kernel") ? "(%s)" : "%s",
	                   text_member(command, "name"));
}
