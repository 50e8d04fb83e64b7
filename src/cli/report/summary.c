#include "cli/report/summary.h"

#include "abi/counts.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

const char *const activity_names[ACTIVITIES] = { "rest", "building", "transfers", "kernels" };

enum activity activity_of(enum trace_kind kind)
{
	switch (kind) {
	case TRACE_BUILD: return ACTIVITY_BUILDING;
	case TRACE_TRANSFER: return ACTIVITY_TRANSFERS;
	case TRACE_KERNEL: return ACTIVITY_KERNELS;
	default: return ACTIVITY_REST;
	}
}

/* An edge is a span's start or end, packed to sort by time: time, activity, whether it opens. */
enum { EDGE_OPENS = 1, EDGE_ACTIVITY_SHIFT = 1, EDGE_TIME_SHIFT = 3 };

struct totals {
	struct summary *summary;
	struct samples edges;
	/* The process whose records are being read. */
	bool in_process, exited, is_tool, is_second_file;
	uint64_t born_ns, last_seen_ns;
	json_t *compute_units; /* By the device's name. */
};

static void add_span(struct totals *totals, enum activity activity, uint64_t start_ns, uint64_t end_ns)
{
	uint64_t tag = (uint64_t)activity << EDGE_ACTIVITY_SHIFT;
	samples_add(&totals->edges, start_ns << EDGE_TIME_SHIFT | tag | EDGE_OPENS);
	samples_add(&totals->edges, end_ns << EDGE_TIME_SHIFT | tag);
}

/* Wall time is the time during which any process lived, so separate runs add up without their gaps. */
static void split_wall_time(struct summary *summary, struct samples *edges)
{
	samples_sort(edges);
	int64_t open[ACTIVITIES] = { 0 };
	/* Each gap takes the room of two edges, and at least two have been read for it. */
	struct gap *gaps = (struct gap *)edges->values;
	size_t gap_count = 0;
	bool in_gap = false;
	for (size_t i = 0; i < edges->count; i++) {
		uint64_t edge = edges->values[i], now_ns = edge >> EDGE_TIME_SHIFT;
		if (!i)
			summary->first_ns = now_ns;
		int activity = ACTIVITIES - 1;
		while (activity >= 0 && open[activity] <= 0)
			activity--;
		if (activity >= 0) {
			summary->activity_ns[activity] += now_ns - summary->last_ns;
			summary->wall_ns += now_ns - summary->last_ns;
		}
		if (activity == ACTIVITY_REST) {
			if (!in_gap)
				gaps[gap_count++].start_ns = summary->last_ns;
			gaps[gap_count - 1].rest_until_end_ns = summary->activity_ns[ACTIVITY_REST];
		}
		in_gap = activity == ACTIVITY_REST;
		summary->last_ns = now_ns;
		open[(edge >> EDGE_ACTIVITY_SHIFT) % ACTIVITIES] += edge & EDGE_OPENS ? 1 : -1;
	}
	calls_finish(&summary->calls, gaps, gap_count);
}

static int compare_keys(const void *left, const void *right)
{
	const struct summary_row *a = left, *b = right;
	return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static struct summary_row *find_row(const struct summary *summary, enum trace_kind kind, const char *name)
{
	struct summary_row key;
	key.kind = kind;
	key.name = (char *)name;
	struct summary_row **found = tfind(&key, &summary->row_tree, compare_keys);
	return found ? *found : NULL;
}

static struct summary_row *row_for(struct summary *summary, enum trace_kind kind, const char *name)
{
	struct summary_row *row = find_row(summary, kind, name);
	if (row)
		return row;
	row = allocate(1, sizeof *row);
	row->kind = kind;
	row->name = format_text("%s", name);
	tsearch(row, &summary->row_tree, compare_keys);
	return row;
}

size_t summary_find_counter(const struct summary *summary, const char *name)
{
	size_t index = 0;
	while (index < summary->counter_count && strcmp(summary->counter_names[index], name) != 0)
		index++;
	return index;
}

static bool add_counter(struct summary *summary, struct summary_row *row, const struct trace_counter *counter,
                        uint64_t duration_ns)
{
	size_t index = summary_find_counter(summary, counter->name);
	if (index == TRACE_MAX_COUNTERS)
		return fail("the traces have more than %d different counters", TRACE_MAX_COUNTERS);
	if (index == summary->counter_count)
		summary->counter_names[summary->counter_count++] = format_text("%s", counter->name);
	row->counters[index].value += counter->value;
	row->counters[index].commands++;
	row->counters[index].duration_ns += duration_ns;
	return true;
}

static void add_traffic(struct summary_row *row, const struct trace_record *record)
{
	static const char *const names[] = { "global-load-bytes", "global-store-bytes", "image-load-bytes",
		                             "image-store-bytes" };
	uint64_t asked = 0, buffers = launch_buffer_bytes(record);
	bool is_counted = false;
	for (size_t i = 0; i < record->counter_count; i++)
		for (size_t j = 0; j < ARRAY_SIZE(names); j++)
			if (!strcmp(record->counters[i].name, names[j])) {
				asked += record->counters[i].value;
				is_counted = true;
			}
	row->least_traffic.value += buffers ? min_u64(asked, buffers) : asked;
	row->least_traffic.duration_ns += is_counted ? record->duration_ns : 0;
}

static bool add_to_row(struct summary *summary, struct summary_row *row, const struct trace_record *record)
{
	if (record->status) {
		row->failures++;
		return true;
	}
	if (record->bad_stamps) {
		row->untimed++;
		row->untimed_bytes += record->bytes;
		return true;
	}
	samples_add(&row->durations, record->duration_ns);
	row->total_ns += record->duration_ns;
	row->delay_ns += record->queued_ns;
	row->bytes += record->bytes;
	for (size_t i = 0; i < record->counter_count; i++)
		if (!add_counter(summary, row, &record->counters[i], record->duration_ns))
			return false;
	return true;
}

static void add_launch(const struct totals *totals, struct summary_row *row,
                       const struct trace_record *record)
{
	if (record->counter_count)
		add_traffic(row, record);
	uint64_t groups = launch_group_count(record),
		 units = json_integer_value(json_object_get(totals->compute_units, record->device));
	if (groups && groups < units)
		row->few_groups =
			(struct few_groups){ row->few_groups.launches + 1,
			                     row->few_groups.total_ns + record->duration_ns, groups, units };
}

static struct summary_row *listed_row(struct summary *summary, enum trace_kind kind, const char *name)
{
	struct summary_row *row = row_for(summary, kind, name);
	if (!row_count(row) && !row->unfinished)
		*APPEND(summary->rows, summary->row_count) = row;
	return row;
}

static void count_key(json_t *counts, const char *key)
{
	json_put(counts, key, json_integer(json_integer_value(json_object_get(counts, key)) + 1));
}

static bool add_command(const struct totals *totals, const struct trace_record *record)
{
	struct summary *summary = totals->summary;
	struct summary_row *row = listed_row(summary, record->kind, record->name),
			   *shape = shape_row_for(row, record);
	summary->commands++;
	summary->failed_commands += record->status != 0;
	if (record->bad_stamps)
		count_key(summary->bad_stamps, record->bad_stamps);
	else if (record->kind == TRACE_KERNEL && !record->status)
		add_launch(totals, row, record);
	return add_to_row(summary, row, record) && (!shape || add_to_row(summary, shape, record));
}

static void end_process(struct totals *totals)
{
	if (!totals->in_process)
		return;
	add_span(totals, ACTIVITY_REST, totals->born_ns, totals->last_seen_ns);
	bool counts = !totals->is_tool && !totals->is_second_file;
	totals->summary->processes += counts;
	totals->summary->unfinished_processes += counts && !totals->exited;
}

static void begin_process(struct totals *totals, const struct trace_record *record)
{
	end_process(totals);
	totals->in_process = true;
	totals->exited = totals->is_tool = false;
	totals->is_second_file = record->second_file;
	totals->born_ns = totals->last_seen_ns = record->start_ns;
	keep_first(&totals->summary->title, record->label);
}

static void add_run(struct totals *totals, const struct trace_record *record)
{
	struct summary *summary = totals->summary;
	totals->is_tool = true;
	summary->failed_runs += record->status != 0;
	summary->killed_runs += record->status < 0;
	if (summary->runs++)
		return;
	free(summary->title);
	summary->title = format_text("%s", record->name);
}

static void add_queue(const struct totals *totals, const struct trace_record *record)
{
	struct summary *summary = totals->summary;
	if (record->device)
		json_put(totals->compute_units, record->device, json_integer(record->compute_units));
	if (!record->model)
		return;
	keep_first(&summary->model, record->model);
	summary->several_models |= strcmp(summary->model, record->model) != 0;
	const char *driver = record->driver ? record->driver : TRACE_OWN_DRIVER,
		   *version = record->driver_version;
	if (strcmp(driver, TRACE_OWN_DRIVER) != 0)
		keep_first(&summary->other_driver, driver);
	char *title = format_text("%s%s%s on %s", driver, version ? " " : "", version ? version : "",
	                          record->model);
	json_put(summary->devices, title,
	         json_pack("{s:o, s:o, s:o}", "driver", json_text(driver), "driver_version",
	                   json_text(version), "device", json_text(record->model)));
	free(title);
}

static bool add_record(void *context, const struct trace_record *record)
{
	struct totals *totals = context;
	struct summary *summary = totals->summary;
	switch (record->kind) {
	case TRACE_PROCESS: begin_process(totals, record); break;
	case TRACE_EXIT: totals->exited = true; break;
	case TRACE_RUN: add_run(totals, record); break;
	case TRACE_QUEUE: add_queue(totals, record); break;
	case TRACE_NOTICE:
		if (record->reason)
			count_key(summary->notices, record->reason);
		break;
	case TRACE_UNFINISHED: listed_row(summary, TRACE_KERNEL, record->name)->unfinished++; break;
	case TRACE_SAMPLING:
		summary->was_sampled = true;
		keep_first(&summary->sampling_method, record->method);
		keep_first(&summary->sampling_gap, record->reason);
		break;
	case TRACE_LINE:
		if (record->label)
			lines_add(&row_for(summary, TRACE_KERNEL, record->label)->lines,
			          &summary->line_counters, record);
		break;
	case TRACE_PEAKS:
		summary->peaks = (struct peaks){ record->flops_per_second, record->bytes_per_second,
			                         record->cache_bytes_per_second };
		break;
	case TRACE_HOST_CALL: calls_add(&summary->calls, record); break;
	case TRACE_BUILD:
		summary->builds++;
		summary->cache_hits += record->cached != 0;
		if (record->scalar_reason)
			keep_first(&row_for(summary, TRACE_KERNEL, record->name)->scalar_reason,
			           record->scalar_reason);
		break;
	default: break;
	}
	ranks_add(&summary->ranks, record);
	uint64_t end_ns = record->start_ns + (record->bad_stamps ? 0 : record->duration_ns);
	totals->last_seen_ns = max_u64(totals->last_seen_ns, end_ns);
	if (activity_of(record->kind) != ACTIVITY_REST)
		add_span(totals, activity_of(record->kind), record->start_ns, end_ns);
	return !trace_is_command(record->kind) || add_command(totals, record);
}

static int longest_first(const void *left, const void *right)
{
	const struct summary_row *a = *(struct summary_row *const *)left,
				 *b = *(struct summary_row *const *)right;
	return a->total_ns == b->total_ns ? compare_keys(a, b) : a->total_ns < b->total_ns ? 1 : -1;
}

static void finish_rows(const struct summary *summary, struct summary_row **rows, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		samples_sort(&rows[i]->durations);
		lines_finish(&rows[i]->lines, &summary->line_counters);
		finish_rows(summary, rows[i]->shapes, rows[i]->shape_count);
	}
	if (rows)
		qsort(rows, count, sizeof *rows, longest_first);
}

bool summary_read(struct summary *summary, struct trace_set *traces)
{
	*summary = (struct summary){ .devices = json_object(),
		                     .bad_stamps = json_object(),
		                     .notices = json_object() };
	struct totals totals = { .summary = summary, .compute_units = json_object() };
	bool ok = trace_set_read(traces, add_record, &totals);
	end_process(&totals);
	split_wall_time(summary, &totals.edges);
	samples_free(&totals.edges);
	json_decref(totals.compute_units);

	ranks_finish(&summary->ranks);
	keep_first(&summary->title, "");
	for (size_t i = 0; i < traces->count; i++)
		summary->cut_off_files += traces->sources[i].cut_off;
	finish_rows(summary, summary->rows, summary->row_count);
	return ok;
}

static void free_row(void *node)
{
	struct summary_row *row = node;
	free(row->name);
	free(row->scalar_reason);
	samples_free(&row->durations);
	lines_free(&row->lines);
	for (size_t i = 0; i < row->shape_count; i++)
		free_row(row->shapes[i]);
	free(row->shapes);
	free(row);
}

void summary_free(struct summary *summary)
{
	tdestroy(summary->row_tree, free_row);
	free(summary->rows);
	calls_free(&summary->calls);
	for (size_t i = 0; i < summary->counter_count; i++)
		free(summary->counter_names[i]);
	free(summary->title);
	free(summary->model);
	free(summary->other_driver);
	json_decref(summary->devices);
	json_decref(summary->bad_stamps);
	json_decref(summary->notices);
	ranks_free(&summary->ranks);
	for (size_t i = 0; i < summary->line_counters.count; i++)
		free(summary->line_counters.names[i]);
	free(summary->sampling_method);
	free(summary->sampling_gap);
}

bool summary_is_instrumented(const struct summary *summary)
{
#define AS_NAME(id, name, ...) name,
	static const char *const built_in[] = { KERNEL_COUNT_LIST(AS_NAME) };
	for (size_t i = 0; i < ARRAY_SIZE(built_in); i++)
		if (summary_find_counter(summary, built_in[i]) < summary->counter_count)
			return true;
	return false;
}

static double counted_per_ns(const struct summary *summary, const struct summary_row *row, const char *name)
{
	size_t index = summary_find_counter(summary, name);
	if (row->kind != TRACE_KERNEL || index == summary->counter_count || !row->counters[index].duration_ns)
		return NAN;
	return (double)row->counters[index].value / row->counters[index].duration_ns;
}

double row_gigabytes_per_second(const struct summary *summary, const struct summary_row *row)
{
	if (row->bytes && row->total_ns)
		return (double)row->bytes / row->total_ns;
	double of_images = counted_per_ns(summary, row, "image-load-bytes") +
	                   counted_per_ns(summary, row, "image-store-bytes");
	return counted_per_ns(summary, row, "global-load-bytes") +
	       counted_per_ns(summary, row, "global-store-bytes") + (isnan(of_images) ? 0 : of_images);
}

double row_gigaflops_per_second(const struct summary *summary, const struct summary_row *row)
{
	return counted_per_ns(summary, row, "flops");
}
