#include "cli/report/calls.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct call_row *)left)->name, ((const struct call_row *)right)->name);
}

void calls_add(struct calls *calls, const struct trace_record *record)
{
	struct call_row **found =
		tfind(&(struct call_row){ .name = (char *)record->name }, &calls->tree, compare_names);
	struct call_row *row = found ? *found : allocate(1, sizeof *row);
	if (!found) {
		row->name = format_text("%s", record->name);
		tsearch(row, &calls->tree, compare_names);
		*APPEND(calls->rows, calls->count) = row;
	}
	row->count++;
	row->total_ns += record->duration_ns;
	samples_add(&row->spans, record->start_ns);
	samples_add(&row->spans, record->start_ns + record->duration_ns);
}

static uint64_t rest_until(const struct gap *gaps, size_t count, uint64_t ns)
{
	size_t begun = 0;
	while (begun < count) {
		size_t middle = begun + (count - begun) / 2;
		if (gaps[middle].start_ns <= ns)
			begun = middle + 1;
		else
			count = middle;
	}
	if (!begun)
		return 0;
	const struct gap *last = &gaps[begun - 1];
	return min_u64((begun > 1 ? last[-1].rest_until_end_ns : 0) + ns - last->start_ns,
	               last->rest_until_end_ns);
}

static int most_rest_first(const void *left, const void *right)
{
	const struct call_row *a = *(struct call_row *const *)left, *b = *(struct call_row *const *)right;
	return a->rest_ns == b->rest_ns ? compare_names(a, b) : a->rest_ns < b->rest_ns ? 1 : -1;
}

void calls_finish(struct calls *calls, const struct gap *gaps, size_t gap_count)
{
	for (size_t r = 0; r < calls->count; r++) {
		struct call_row *row = calls->rows[r];
		for (size_t i = 0; i < row->spans.count; i += 2)
			row->rest_ns += rest_until(gaps, gap_count, row->spans.values[i + 1]) -
			                rest_until(gaps, gap_count, row->spans.values[i]);
		samples_free(&row->spans);
	}
	if (calls->rows)
		qsort(calls->rows, calls->count, sizeof *calls->rows, most_rest_first);
}

static void free_row(void *node)
{
	struct call_row *row = node;
	free(row->name);
	free(row);
}

void calls_free(struct calls *calls)
{
	tdestroy(calls->tree, free_row);
	free(calls->rows);
}

void calls_table(const struct calls *calls, uint64_t wall_ns, struct table *table)
{
	for (size_t i = 0; i < calls->count && calls->rows[i]->rest_ns > wall_ns / 100; i++) {
		const struct call_row *row = calls->rows[i];
		if (!i)
			table_cells(table, "Call\tCount\tTotal\tIn the rest\tShare");
		table_end_row(table);
		table_cell(table, "%s", row->name);
		table_cell(table, "%" PRIu64, row->count);
		table_cell(table, "%s", duration_text(row->total_ns).text);
		table_cell(table, "%s", duration_text(row->rest_ns).text);
		table_cell(table, "%.1f%%", 100.0 * row->rest_ns / wall_ns);
	}
}

json_t *calls_json(const struct calls *calls)
{
	json_t *rows = json_array();
	for (size_t i = 0; i < calls->count; i++) {
		const struct call_row *row = calls->rows[i];
		json_array_append_new(rows,
		                      json_pack("{s:o, s:o, s:o, s:o}", "name", json_text(row->name), "count",
		                                json_count(row->count), "total_ns", json_count(row->total_ns),
		                                "rest_ns", json_count(row->rest_ns)));
	}
	return rows;
}
