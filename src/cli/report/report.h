/* The outputs that `profile` and `report` share. */
#pragma once

#include "cli/report/summary.h"

struct report_options {
	const char *trace, *csv, *html;
	bool json;
};

/* clang-format off */
#define REPORT_OPTIONS(options) \
	{ "trace", 0, OPTION_TEXT, &(options).trace, "FILE", "write one merged trace, which Perfetto opens", 0, 0 }, \
	{ "csv", 0, OPTION_TEXT, &(options).csv, "FILE", "write a row for each command", 0, 0 }, \
	{ "html", 0, OPTION_TEXT, &(options).html, "FILE", "write a report with a timeline and a roofline", 0, 0 }, \
	{ "json", 0, OPTION_FLAG, &(options).json, NULL, "give the summary as JSON", 0, 0 }
/* clang-format on */

/* Prints the summary on the stream and writes the files. False after a message. */
bool report_traces(char *const *paths, size_t count, const struct report_options *options, FILE *stream);

/* Each reads the traces once more. */
bool write_merged_trace(FILE *out, struct trace_set *traces, const struct summary *summary);
bool write_csv(FILE *out, struct trace_set *traces, const struct summary *summary);
bool write_html(FILE *out, struct trace_set *traces, const struct summary *summary);

/* Adds a record to a trace that has `index` of them. TRACE_FILE_END follows the last. */
void write_trace_record(FILE *out, const struct trace_record *record, uint64_t index);
#define TRACE_FILE_END "\n]\n"

/* The peaks of this machine's device of that name, or zeroes if it has none. */
struct peaks measure_peaks(const char *model);

/* The figures of the HTML report, as inline SVG. */
bool draw_timeline(FILE *out, struct trace_set *traces, const struct summary *summary);
void draw_roofline(FILE *out, const struct summary *summary);
