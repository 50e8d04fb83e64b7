/*
 * A row for each thread, queue and compiler, and the data that timeline.js draws: for each span its row, its
 * name, its start less that of the span before, and its length.
 */
#include "cli/report/html/html.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 64, MAX_COMPILER_ROWS = 16, MAX_SPANS = 4000000, KERNELS_IN_KEY = 12 };

struct row {
	int64_t pid, track;
	char label[96];
};

struct name {
	char *text;
	enum activity activity;
	size_t index;
};

struct timeline {
	FILE *out;
	const struct summary *summary;
	struct row rows[MAX_ROWS];
	size_t row_count, compiler_row_count;
	bool rows_left_out;
	struct name **names;
	size_t name_count;
	void *name_tree;
	uint64_t spans;
	int64_t last_start_ns;
	char rank[12]; /* Of the process that is being read, or empty. */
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
	if (timeline->rank[0])
		snprintf(process, sizeof process, "Rank %s: ", timeline->rank);
	else if (timeline->summary->processes > 1)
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

static int compare_names(const void *left, const void *right)
{
	const struct name *a = left, *b = right;
	return a->activity != b->activity ? (int)a->activity - (int)b->activity : strcmp(a->text, b->text);
}

static size_t name_index(struct timeline *timeline, enum activity activity, const char *text)
{
	struct name **found =
		tfind(&(struct name){ (char *)text, activity, 0 }, &timeline->name_tree, compare_names);
	if (found)
		return (*found)->index;
	struct name *name = allocate(1, sizeof *name);
	*name = (struct name){ format_text("%s", text), activity, timeline->name_count };
	*APPEND(timeline->names, timeline->name_count) = name;
	tsearch(name, &timeline->name_tree, compare_names);
	return name->index;
}

static bool write_span(void *context, const struct trace_record *record)
{
	struct timeline *timeline = context;
	if (record->kind == TRACE_PROCESS)
		snprintf(timeline->rank, sizeof timeline->rank, "%.11s", record->rank ? record->rank : "");
	const struct row *row =
		trace_kinds[record->kind].phase == 'X' && record->kind != TRACE_RUN && !record->bad_stamps
			? row_for(timeline, record)
			: NULL;
	if (!row || timeline->spans++ >= MAX_SPANS)
		return true;
	fprintf(timeline->out, "%s%td,%zu,%" PRId64 ",%" PRId64, timeline->spans > 1 ? "," : "",
	        row - timeline->rows, name_index(timeline, activity_of(record->kind), record->name),
	        record->start_ns - timeline->last_start_ns, record->duration_ns);
	timeline->last_start_ns = record->start_ns;
	return true;
}

/* Kernels have the first names, the longest first. Their hues keep clear of each other and of the others'. */
static struct short_text colour_of(const struct name *name)
{
	static const char *const fixed[] = { "#a9b2bf", "#e69f00", "#2bb592" };
	enum { FIRST_HUE = 195, HUES = 190, HUE_STEP = 73 };
	struct short_text colour;
	if (name->activity == ACTIVITY_KERNELS)
		snprintf(colour.text, sizeof colour.text, "hsl(%zu 75%% %d%%)",
		         (FIRST_HUE + (20 + name->index * HUE_STEP) % HUES) % 360,
		         name->index / 5 % 2 ? 78 : 64);
	else
		snprintf(colour.text, sizeof colour.text, "%s", fixed[name->activity]);
	return colour;
}

/* The only way out of a script element starts with '<'. */
static void write_script_json(FILE *out, json_t *value)
{
	char *text = json_dumps(value, JSON_COMPACT);
	for (const char *next = text; next && *next; next++)
		*next == '<' ? fputs("\\u003c", out) : fputc(*next, out);
	free(text);
	json_decref(value);
}

static bool write_data(struct timeline *timeline, struct trace_set *traces)
{
	const struct summary *summary = timeline->summary;
	FILE *out = timeline->out;
	fputs("<script type=\"application/json\" id=\"spans\">{\"spans\":[", out);
	bool ok = trace_set_read(traces, write_span, timeline);
	json_t *names = json_array();
	for (size_t i = 0; i < timeline->name_count; i++) {
		const struct name *name = timeline->names[i];
		json_array_append_new(names,
		                      json_pack("{s:o, s:s, s:i}", "text", json_text(name->text), "colour",
		                                colour_of(name).text, "layer", name->activity));
	}
	fputs("],\"names\":", out);
	write_script_json(out, names);
	fprintf(out, ",\"layers\":%d,\"total_ns\":%" PRIu64 "}</script>\n", ACTIVITIES,
	        max_u64(1000, summary->last_ns - summary->first_ns));
	return ok;
}

static void write_key(const struct timeline *timeline)
{
	fputs("<p class=\"key\">", timeline->out);
	for (size_t i = 0; i < min_u64(timeline->name_count, KERNELS_IN_KEY); i++) {
		const struct name *name = timeline->names[i];
		if (name->activity != ACTIVITY_KERNELS)
			continue;
		fprintf(timeline->out, "<span style=\"--colour: %s\"><i></i>", colour_of(name).text);
		print_html_text(timeline->out, name->text);
		fputs("</span> ", timeline->out);
	}
	fputs("<span class=\"transfers\"><i></i>transfers</span> <span "
	      "class=\"building\"><i></i>building</span> "
	      "<span class=\"rest\"><i></i>OpenCL calls</span></p>\n",
	      timeline->out);
}

static void free_name(void *node)
{
	free(((struct name *)node)->text);
	free(node);
}

bool write_timeline(FILE *out, struct trace_set *traces, const struct summary *summary)
{
	struct timeline timeline = { .out = out, .summary = summary, .last_start_ns = summary->first_ns };
	for (size_t i = 0; i < summary->row_count; i++)
		if (summary->rows[i]->kind == TRACE_KERNEL)
			name_index(&timeline, ACTIVITY_KERNELS, summary->rows[i]->name);
	bool ok = write_data(&timeline, traces);
	fputs("<noscript><p>The timeline needs script.</p></noscript>\n"
	      "<p id=\"controls\" hidden><button id=\"zoom-in\">Zoom in</button> <button "
	      "id=\"zoom-out\">Zoom "
	      "out</button> <button id=\"zoom-all\">All</button> <span id=\"range\"></span> &middot; scroll "
	      "to zoom, drag to pan, click a box to fill the view</p>\n<div id=\"timeline\"><div "
	      "id=\"tracks\">",
	      out);
	for (size_t row = 0; row < timeline.row_count; row++) {
		fputs("<div>", out);
		print_html_text(out, timeline.rows[row].label);
		fputs("</div>", out);
	}
	fputs("</div><canvas id=\"canvas\" role=\"img\" aria-label=\"Timeline\"></canvas><div id=\"tip\" "
	      "hidden></div></div>\n",
	      out);
	write_key(&timeline);
	if (timeline.rows_left_out || timeline.spans > MAX_SPANS)
		fprintf(out,
		        "<p class=\"note\">For the %s that do not fit here, open the trace in "
		        "Perfetto.</p>\n",
		        timeline.rows_left_out ? "rows" : "later commands");
	tdestroy(timeline.name_tree, free_name);
	free(timeline.names);
	return ok;
}
