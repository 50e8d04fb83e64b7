/* The source of each hot kernel, shaded by cost. */
#include "cli/report/html/html.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_KERNELS = 3, LONG_SOURCE = 120, CONTEXT_LINES = 3 };

static void write_figures(FILE *out, const struct summary *summary, const struct summary_row *row,
                          const struct line_row *line)
{
	struct table cells = { 0 };
	line_figure_cells(&cells, summary, row, line);
	for (size_t i = 0; i < cells.count; i++) {
		bool is_text = row->lines.has_accesses && i + 1 == cells.count;
		fprintf(out, "<t%c%s>", line ? 'd' : 'h', is_text ? "" : " class=\"figure\"");
		print_html_text(out, table_text(&cells, i));
		fprintf(out, "</t%c>", line ? 'd' : 'h');
	}
	table_clear(&cells);
}

/* Of a long source, only what lies near a line that cost something. */
static bool is_shown(const struct summary *summary, const struct kernel_lines *lines, size_t index)
{
	size_t end = min_u64(lines->count, index + CONTEXT_LINES + 1);
	for (size_t i = index - min_u64(index, CONTEXT_LINES); i < end; i++)
		if (line_share(&summary->line_counters, lines, lines->rows[i]) > 0)
			return true;
	return lines->count <= LONG_SOURCE;
}

static bool follows(const struct line_row *line, const struct line_row *before)
{
	return before && before->file && line->file && !strcmp(before->file, line->file) &&
	       line->number - before->number <= 1;
}

static void write_lines(FILE *out, const struct summary *summary, const struct summary_row *row)
{
	const struct kernel_lines *lines = &row->lines;
	fputs("<div class=\"wide\"><table class=\"source\">\n<tr><th "
	      "class=\"figure\">Line</th><th>Source</th>",
	      out);
	write_figures(out, summary, row, NULL);
	fputs("</tr>\n", out);
	const struct line_row *before = NULL;
	for (size_t i = 0; i < lines->count; i++) {
		const struct line_row *line = lines->rows[i];
		if (!is_shown(summary, lines, i))
			continue;
		if (!follows(line, before)) {
			fputs("<tr class=\"file\"><td></td><td>", out);
			print_html_text(out, line->file ? line->file : "(no lines)");
			fputs(line->function ? ", in " : "", out);
			print_html_text(out, line->function ? line->function : "");
			fputs("</td></tr>\n", out);
		}
		fprintf(out,
		        "<tr style=\"--heat: %.2f\"><td class=\"figure\">%" PRId64 "</td><td class=\"text\">",
		        0.6 * sqrt(line_share(&summary->line_counters, lines, line)), line->number);
		print_html_text(out, line->text ? line->text : "");
		fputs("</td>", out);
		write_figures(out, summary, row, line);
		fputs("</tr>\n", out);
		before = line;
	}
	fputs("</table></div>\n", out);
}

void write_source_view(FILE *out, const struct summary *summary)
{
	size_t shown = 0;
	for (size_t i = 0; summary->was_sampled && i < summary->row_count; i++) {
		const struct summary_row *row = summary->rows[i];
		if (!is_hot_kernel(summary, row))
			continue;
		char *heading = kernel_lines_heading(row);
		fprintf(out, "<details%s><summary><b>", shown++ < OPEN_KERNELS ? " open" : "");
		print_html_text(out, row->name);
		fprintf(out, "</b> %s</summary>\n", heading);
		free(heading);
		print_html_sentences(out, kernel_advice(summary, row));
		write_lines(out, summary, row);
		fputs("</details>\n", out);
	}
	if (!shown)
		fprintf(out, "<p>%s</p>\n",
		        summary->was_sampled
		                ? "No kernel ran on the CPU device for long enough to have samples."
		                : "Profile with --lines to see which lines are slow.");
}
