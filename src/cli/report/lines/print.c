/* The hottest lines of the hot kernels, for a terminal and as JSON. */
#include "cli/report/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KERNELS = 12, MOST_LINES = 8, FEW_COUNTERS = 4 };
static const double least_share = 0.01;

bool is_hot_kernel(const struct summary *summary, const struct summary_row *row)
{
	return row->kind == TRACE_KERNEL && row->lines.count &&
	       (row->unfinished || row->total_ns >= least_share * summary->activity_ns[ACTIVITY_KERNELS]);
}

/* Of many counters, those that say most. The CSV has all. */
static bool has_column(const struct summary *summary, const struct summary_row *row, size_t index)
{
	static const char *const minor[] = { "work-items",  "barriers",         "flops",
		                             "integer-ops", "local-load-bytes", "local-store-bytes",
		                             "wasted-ops" };
	const struct line_counters *counters = &summary->line_counters;
	for (size_t i = 0; counters->count > FEW_COUNTERS && i < ARRAY_SIZE(minor); i++)
		if (!strcmp(counters->names[index], minor[i]))
			return false;
	return row->lines.counted >> index & 1;
}

static void amount_cell(struct table *table, uint64_t amount)
{
	table_cell(table, "%s", amount ? amount_text(amount).text : "");
}

static void percent_cell(struct table *table, double fraction, int decimals)
{
	if (isnan(fraction))
		table_cell(table, "%s", "");
	else
		table_cell(table, "%.*f%%", decimals, 100 * fraction);
}

void line_figure_cells(struct table *table, const struct summary *summary, const struct summary_row *row,
                       const struct line_row *line)
{
	const struct kernel_lines *lines = &row->lines;
	double share = line ? line_share(&summary->line_counters, lines, line) : 0;
	if (!line)
		table_cell(table, lines->samples ? "Time" : "Operations");
	else
		percent_cell(table, share ? share : NAN, 1);
	if (lines->has_executions && !line) {
		table_cells(table, "Executions\tLane use");
	} else if (lines->has_executions) {
		amount_cell(table, line->executions);
		percent_cell(table, line_lane_use(line), 0);
	}
	for (size_t i = 0; i < summary->line_counters.count; i++) {
		if (!has_column(summary, row, i))
			continue;
		if (line)
			amount_cell(table, line->counters ? line->counters[i] : 0);
		else
			table_cell(table, "%s", summary->line_counters.names[i]);
	}
	if (lines->has_accesses)
		table_cell(table, "%s", !line ? "Accesses" : line->accesses ? line->accesses : "");
}

char *kernel_lines_heading(const struct summary_row *row)
{
	return format_text("%s, %" PRIu64 " sample%s", duration_text(row->total_ns).text, row->lines.samples,
	                   plural(row->lines.samples));
}

static void print_kernel(const struct summary *summary, const struct summary_row *row, FILE *stream)
{
	char *heading = kernel_lines_heading(row);
	fprintf(stream, "\n%s", style(stream, STYLE_BOLD));
	print_plain_text(stream, row->name);
	fprintf(stream, "%s: %s\n", style(stream, STYLE_PLAIN), heading);
	free(heading);

	struct table table = { 0 };
	struct ranked_line *ranked = rank_lines(&summary->line_counters, &row->lines);
	for (size_t i = 0; i < MOST_LINES && ranked[i].share >= least_share; i++) {
		const struct line_row *line = ranked[i].line;
		if (!i) {
			table_cells(&table, "Line\tFunction");
			line_figure_cells(&table, summary, row, NULL);
			table_cell(&table, "Source");
		}
		table_end_row(&table);
		char *place = line_place(line);
		table_cell(&table, "%s", place);
		free(place);
		table_cell(&table, "%s", line->function ? line->function : "");
		line_figure_cells(&table, summary, row, line);
		source_cell(&table, line->text);
	}
	free(ranked);
	table_print(&table, stream);
	print_sentences(stream, kernel_advice(summary, row), "", "* ");
}

void lines_print(const struct summary *summary, FILE *stream)
{
	size_t shown = 0;
	for (size_t i = 0; i < summary->row_count && shown < MOST_KERNELS; i++)
		if (is_hot_kernel(summary, summary->rows[i])) {
			print_kernel(summary, summary->rows[i], stream);
			shown++;
		}
	if (!shown && !summary->other_driver)
		fputs(summary->was_sampled
		              ? "\nNo kernel ran on the CPU device for long enough to have samples.\n"
		              : "\nThere are no lines; record them with 'chronocl profile --lines'.\n",
		      stream);
}

static json_t *line_json(const struct summary *summary, const struct line_row *line)
{
	json_t *counters = json_object();
	for (size_t i = 0; i < summary->line_counters.count; i++)
		if (line->known >> i & 1)
			json_put(counters, summary->line_counters.names[i], json_count(line->counters[i]));
	return json_pack("{s:o, s:I, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "file", json_text(line->file),
	                 "line", (json_int_t)line->number, "function", json_text(line->function), "text",
	                 json_text(line->text), "samples",
	                 summary->sampling_method ? json_count(line->samples) : json_null(), "executions",
	                 line->executions ? json_count(line->executions) : json_null(), "lane_use",
	                 json_figure(line_lane_use(line)), "accesses", json_text(line->accesses), "counters",
	                 counters);
}

json_t *lines_json(const struct summary *summary, const struct summary_row *row)
{
	json_t *array = json_array();
	struct ranked_line *ranked = rank_lines(&summary->line_counters, &row->lines);
	for (size_t i = 0; i < row->lines.count; i++)
		if (line_has_figures(ranked[i].line))
			json_array_append_new(array, line_json(summary, ranked[i].line));
	free(ranked);
	return array;
}
