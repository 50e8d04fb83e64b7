/* The outputs that `profile` and `report` share. */
#pragma once

#include "cli/report/summary.h"

enum report_file { REPORT_TRACE, REPORT_CSV, REPORT_LINES_CSV, REPORT_HTML, REPORT_BASELINE, REPORT_FILES };

struct report_options {
	const char *files[REPORT_FILES]; /* NULL for those that are not wanted. */
	bool json, lines;
};

/* clang-format off */
#define REPORT_FILE_OPTION(options, kind, name, help) \
	{ name, 0, OPTION_TEXT, &(options).files[kind], "FILE", help, 0, 0 }
#define REPORT_OPTIONS(options) \
	{ "lines", 0, OPTION_FLAG, &(options).lines, NULL, "show each hot kernel's slowest source lines, and why", 0, 0 }, \
	REPORT_FILE_OPTION(options, REPORT_LINES_CSV, "lines-csv", "write a row for each source line"), \
	REPORT_FILE_OPTION(options, REPORT_TRACE, "trace", "write one merged trace, which Perfetto opens"), \
	REPORT_FILE_OPTION(options, REPORT_CSV, "csv", "write a row for each command"), \
	REPORT_FILE_OPTION(options, REPORT_HTML, "html", "write a report with a timeline, the source and a roofline"), \
	REPORT_FILE_OPTION(options, REPORT_BASELINE, "baseline", "write the figures that 'chronocl diff' judges"), \
	{ "json", 0, OPTION_FLAG, &(options).json, NULL, "give the summary as JSON", 0, 0 }
/* clang-format on */

/* Prints the summary on the stream and writes the files. False after a message. */
bool report_traces(char *const *paths, size_t count, const struct report_options *options, FILE *stream);

/* It may read the traces once more. False after a message. */
typedef bool report_writer(FILE *out, struct trace_set *traces, const struct summary *summary);
report_writer write_merged_trace, write_csv, write_lines_csv, write_html, write_baseline;
/* Whether the run is whole enough for write_baseline(). False after a message. */
bool makes_baseline(const struct summary *summary);

/* Adds a record to a trace that has `index` of them. TRACE_FILE_END follows the last. */
void write_trace_record(FILE *out, const struct trace_record *record, uint64_t index);
#define TRACE_FILE_END "\n]\n"
