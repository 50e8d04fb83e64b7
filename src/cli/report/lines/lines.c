#include "cli/report/lines/lines.h"

#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Programs that share a kernel's name and a file's may differ in the text. */
static int compare_lines(const void *left, const void *right)
{
	const struct line_row *a = left, *b = right;
	int order = strcmp(a->file ? a->file : "", b->file ? b->file : "");
	if (order || a->number != b->number)
		return order ? order : a->number < b->number ? -1 : 1;
	return (a->text_hash > b->text_hash) - (a->text_hash < b->text_hash);
}

static size_t find_counter(const struct line_counters *counters, const char *name)
{
	size_t index = 0;
	while (index < counters->count && strcmp(counters->names[index], name) != 0)
		index++;
	return index;
}

static void add_counter(struct line_row *row, struct line_counters *counters,
                        const struct trace_counter *counter)
{
	size_t index = find_counter(counters, counter->name);
	if (index == TRACE_MAX_COUNTERS)
		return;
	if (index == counters->count)
		counters->names[counters->count++] = format_text("%s", counter->name);
	if (!row->counters)
		row->counters = allocate(TRACE_MAX_COUNTERS, sizeof *row->counters);
	row->counters[index] += counter->value;
	row->known |= UINT64_C(1) << index;
}

static struct line_row *row_for(struct kernel_lines *lines, const struct trace_line *line)
{
	struct line_row key = { .file = (char *)line->file,
		                .number = line->number,
		                .text_hash = line->text_hash };
	struct line_row **found = tfind(&key, &lines->tree, compare_lines);
	if (found)
		return *found;
	struct line_row *row = *APPEND(lines->rows, lines->count) = allocate(1, sizeof *row);
	*row = (struct line_row){ .number = line->number, .text_hash = line->text_hash };
	keep_first(&row->file, line->file);
	tsearch(row, &lines->tree, compare_lines);
	return row;
}

void lines_add(struct kernel_lines *lines, struct line_counters *counters, const struct trace_record *record)
{
	const struct trace_line *line = &record->line;
	struct line_row *row = row_for(lines, line);
	keep_first(&row->function, line->function);
	keep_first(&row->text, line->text);
	keep_first(&row->costly, line->costly);
	uint64_t use = line->samples ? line->samples : line->executions;
	if (line->accesses && use > row->best_use) {
		free(row->accesses);
		row->accesses = NULL;
		row->best_use = use;
	}
	keep_first(&row->accesses, line->accesses);
	row->facts |= line->facts;
	row->samples += line->samples;
	row->executions += line->executions;
	row->active_lanes += line->active_lanes;
	row->issued_lanes += line->issued_lanes;
	for (size_t i = 0; i < record->counter_count; i++)
		add_counter(row, counters, &record->counters[i]);
}

static int in_order(const void *left, const void *right)
{
	return compare_lines(*(struct line_row *const *)left, *(struct line_row *const *)right);
}

bool line_counter(const struct line_counters *counters, const struct line_row *line, const char *name,
                  uint64_t *value)
{
	size_t index = find_counter(counters, name);
	bool is_known = index < counters->count && line->known >> index & 1;
	*value = is_known ? line->counters[index] : 0;
	return is_known;
}

static uint64_t weighted_ops(const struct line_counters *counters, const struct line_row *line)
{
	uint64_t value;
	line_counter(counters, line, "weighted-ops", &value);
	return value;
}

void lines_finish(struct kernel_lines *lines, const struct line_counters *counters)
{
	for (size_t i = 0; i < lines->count; i++) {
		const struct line_row *line = lines->rows[i];
		lines->samples += line->samples;
		lines->weighted_ops += weighted_ops(counters, line);
		lines->has_executions |= line->executions != 0;
		lines->has_accesses |= line->accesses != NULL;
		for (size_t j = 0; line->counters && j < counters->count; j++)
			lines->counted |= (uint64_t)(line->counters[j] != 0) << j;
	}
	if (lines->rows)
		qsort(lines->rows, lines->count, sizeof *lines->rows, in_order);
}

static void free_row(void *node)
{
	struct line_row *row = node;
	void *parts[] = {
		row->file, row->function, row->text, row->costly, row->accesses, row->counters, row
	};
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		free(parts[i]);
}

void lines_free(struct kernel_lines *lines)
{
	tdestroy(lines->tree, free_row);
	free(lines->rows);
}

double line_share(const struct line_counters *counters, const struct kernel_lines *lines,
                  const struct line_row *line)
{
	if (lines->samples)
		return (double)line->samples / lines->samples;
	return lines->weighted_ops ? (double)weighted_ops(counters, line) / lines->weighted_ops : 0;
}

static int hottest_first(const void *left, const void *right)
{
	const struct ranked_line *a = left, *b = right;
	return a->share != b->share ? (a->share < b->share ? 1 : -1) : a->index < b->index ? -1 : 1;
}

struct ranked_line *rank_lines(const struct line_counters *counters, const struct kernel_lines *lines)
{
	struct ranked_line *ranked = allocate(lines->count + 1, sizeof *ranked);
	for (size_t i = 0; i < lines->count; i++)
		ranked[i] = (struct ranked_line){ lines->rows[i], line_share(counters, lines, lines->rows[i]),
			                          i };
	qsort(ranked, lines->count, sizeof *ranked, hottest_first);
	return ranked;
}

double line_lane_use(const struct line_row *line)
{
	return line->issued_lanes ? (double)line->active_lanes / line->issued_lanes : NAN;
}

bool line_has_figures(const struct line_row *line)
{
	for (size_t i = 0; line->counters && i < TRACE_MAX_COUNTERS; i++)
		if (line->counters[i])
			return true;
	return line->samples || line->executions;
}

char *line_place(const struct line_row *line)
{
	return line->file ? format_text("%s:%" PRId64, line->file, line->number) : format_text("(no line)");
}
