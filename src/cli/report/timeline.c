/*
 * A row for each thread, queue and compiler. A span that is wide enough to point at gets a box of its own.
 * The others shade the column that they fall in, so the drawing's size does not depend on the trace's.
 */
#include "cli/report/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { LABEL_WIDTH = 190, COLUMNS = 960, ROW_HEIGHT = 24, AXIS_HEIGHT = 22 };
enum { MAX_ROWS = 48, MAX_COMPILER_ROWS = 16, MAX_BOXES = 8192, NARROWEST_BOX = 2 };

struct row {
	int64_t pid, track;
	char label[96];
	float shade[ACTIVITIES][COLUMNS];
};

struct box {
	const struct row *row;
	enum activity activity;
	double x, width;
	char *title;
};

struct timeline {
	const struct summary *summary;
	double columns_per_ns;
	struct row rows[MAX_ROWS];
	size_t row_count, compiler_row_count;
	bool rows_left_out;
	struct box *boxes;
	size_t box_count;
};

static struct row *row_for(struct timeline *timeline, const struct trace_record *record)
{
	for (size_t i = 0; i < timeline->row_count; i++)
		if (timeline->rows[i].pid == record->pid && timeline->rows[i].track == record->track)
			return &timeline->rows[i];
	/* Builds end before their kernels start, and on a large machine would take every row. */
	bool is_compiler =
		record->track > TRACE_FIRST_COMPILER_TRACK && record->track < TRACE_FIRST_QUEUE_TRACK;
	if (timeline->row_count == MAX_ROWS ||
	    (is_compiler && timeline->compiler_row_count == MAX_COMPILER_ROWS)) {
		timeline->rows_left_out = true;
		return NULL;
	}
	struct row *row = &timeline->rows[timeline->row_count++];
	timeline->compiler_row_count += is_compiler;
	row->pid = record->pid;
	row->track = record->track;
	char process[24] = "";
	if (timeline->summary->processes > 1)
		snprintf(process, sizeof process, "%" PRId64 ": ", record->pid);
	if (record->track >= TRACE_FIRST_STREAM_TRACK)
		snprintf(row->label, sizeof row->label, "%sQueue %d, stream %d", process,
		         (int)(record->track % TRACE_TRACKS_PER_STREAM),
		         (int)((record->track - TRACE_FIRST_STREAM_TRACK) / TRACE_TRACKS_PER_STREAM) + 1);
	else if (record->track >= TRACE_FIRST_QUEUE_TRACK)
		snprintf(row->label, sizeof row->label, "%sQueue %" PRId64 " on %.32s", process,
		         record->track - TRACE_FIRST_QUEUE_TRACK,
		         record->device ? record->device : "a device");
	else if (is_compiler)
		snprintf(row->label, sizeof row->label, "%sCompiler %" PRId64, process,
		         record->track - TRACE_FIRST_COMPILER_TRACK);
	else
		snprintf(row->label, sizeof row->label, "%sThread %" PRId64, process, record->track);
	return row;
}

static bool add_span(void *context, const struct trace_record *record)
{
	struct timeline *timeline = context;
	if (trace_kinds[record->kind].phase != 'X' || record->kind == TRACE_RUN)
		return true;
	struct row *row = row_for(timeline, record);
	if (!row)
		return true;
	enum activity activity = activity_of(record->kind);
	double x =
		fmax(0, (record->start_ns - (int64_t)timeline->summary->first_ns) * timeline->columns_per_ns);
	double width = record->duration_ns * timeline->columns_per_ns;
	if (width >= NARROWEST_BOX && timeline->box_count < MAX_BOXES) {
		char *title = format_text("%s: %s", record->name, duration_text(record->duration_ns).text);
		*APPEND(timeline->boxes, timeline->box_count) =
			(struct box){ row, activity, x, width, title };
		return true;
	}
	for (int column = fmin(x, COLUMNS - 1); column < COLUMNS && column <= x + width; column++)
		row->shade[activity][column] += fmax(1e-9, fmin(column + 1, x + width) - fmax(column, x));
	return true;
}

static void open_rect(FILE *out, enum activity activity, size_t row, double x, double width)
{
	fprintf(out, "<rect class=\"%s\" x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\"",
	        activity_names[activity], LABEL_WIDTH + x, AXIS_HEIGHT + row * ROW_HEIGHT + 3, width,
	        ROW_HEIGHT - 6);
}

/* In fifths, so that neighbours merge. Anything at all shows. */
static double opacity(float shade)
{
	return shade > 0 ? fmin(1, 0.4 + 0.2 * floor(4.0 * shade)) : 0;
}

static void draw_activity(FILE *out, const struct timeline *timeline, size_t row, enum activity activity)
{
	const float *shade = timeline->rows[row].shade[activity];
	for (int start = 0, end = 0; start < COLUMNS; start = end) {
		while (end < COLUMNS && opacity(shade[end]) == opacity(shade[start]))
			end++;
		if (!shade[start])
			continue;
		open_rect(out, activity, row, start, end - start);
		fprintf(out, " opacity=\"%.1f\"/>\n", opacity(shade[start]));
	}
	for (size_t i = 0; i < timeline->box_count; i++) {
		const struct box *box = &timeline->boxes[i];
		if (box->row != &timeline->rows[row] || box->activity != activity)
			continue;
		open_rect(out, activity, row, box->x, box->width - 0.5);
		fputs("><title>", out);
		print_html_text(out, box->title);
		fputs("</title></rect>\n", out);
	}
}

static void draw_axis(FILE *out, double span_ns, size_t height)
{
	double step = pow(10, floor(log10(span_ns / 4)));
	step *= span_ns / step > 20 ? 5 : span_ns / step > 8 ? 2 : 1;
	for (int i = 0; i * step < span_ns * 0.96; i++) {
		double x = LABEL_WIDTH + i * step / span_ns * COLUMNS;
		fprintf(out,
		        "<line x1=\"%.1f\" x2=\"%.1f\" y1=\"4\" y2=\"%zu\"/><text x=\"%.1f\" "
		        "y=\"14\">%s</text>\n",
		        x, x, height, x + 4, i ? duration_text(i * step).text : "0");
	}
}

bool draw_timeline(FILE *out, struct trace_set *traces, const struct summary *summary)
{
	double span_ns = fmax(1000, summary->last_ns - summary->first_ns);
	struct timeline *timeline = allocate(1, sizeof *timeline);
	timeline->summary = summary;
	timeline->columns_per_ns = COLUMNS / span_ns;
	bool ok = trace_set_read(traces, add_span, timeline);

	size_t height = AXIS_HEIGHT + timeline->row_count * ROW_HEIGHT;
	fprintf(out,
	        "<div class=\"wide\"><svg role=\"img\" aria-label=\"Timeline\" viewBox=\"0 0 %d %zu\">\n",
	        LABEL_WIDTH + COLUMNS, height);
	draw_axis(out, span_ns, height);
	for (size_t row = 0; row < timeline->row_count; row++) {
		fprintf(out, "<text class=\"name\" y=\"%zu\">", AXIS_HEIGHT + row * ROW_HEIGHT + 16);
		print_html_text(out, timeline->rows[row].label);
		fputs("</text>\n", out);
		for (enum activity activity = 0; activity < ACTIVITIES; activity++)
			draw_activity(out, timeline, row, activity);
	}
	fprintf(out,
	        "</svg></div>\n<p>Grey is time inside other OpenCL calls. Point at a box for its name. "
	        "To zoom%s, open the trace in Perfetto.</p>\n",
	        timeline->rows_left_out ? ", and for the rows that do not fit here" : "");

	for (size_t i = 0; i < timeline->box_count; i++)
		free(timeline->boxes[i].title);
	free(timeline->boxes);
	free(timeline);
	return ok;
}
