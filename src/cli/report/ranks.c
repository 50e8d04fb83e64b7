#include "cli/report/ranks.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

enum { MOST_RANK_ROWS = 32, MOST_KERNEL_ROWS = 10 };

struct rank {
	uint64_t number, commands, kernels_ns, transfers_ns;
	json_t *by_kernel; /* Each one's nanoseconds. */
};

static int by_number(const void *left, const void *right)
{
	const struct rank *a = left, *b = right;
	return (a->number > b->number) - (a->number < b->number);
}

static struct rank *rank_for(struct ranks *ranks, uint64_t number)
{
	struct rank **found = tfind(&(struct rank){ .number = number }, &ranks->tree, by_number);
	if (found)
		return *found;
	struct rank *rank = allocate(1, sizeof *rank);
	*rank = (struct rank){ .number = number, .by_kernel = json_object() };
	tsearch(rank, &ranks->tree, by_number);
	return *APPEND(ranks->all, ranks->count) = rank;
}

void ranks_add(struct ranks *ranks, const struct trace_record *record)
{
	if (record->kind == TRACE_PROCESS)
		ranks->current = record->rank ? rank_for(ranks, strtoull(record->rank, NULL, 10)) : NULL;
	struct rank *rank = ranks->current;
	if (!rank || !trace_is_command(record->kind))
		return;
	rank->commands++;
	if (record->status || record->bad_stamps)
		return;
	rank->transfers_ns += record->kind == TRACE_TRANSFER ? record->duration_ns : 0;
	if (record->kind != TRACE_KERNEL)
		return;
	rank->kernels_ns += record->duration_ns;
	json_t *total = json_object_get(rank->by_kernel, record->name);
	uint64_t total_ns = (uint64_t)json_integer_value(total) + record->duration_ns;
	if (json_integer_set(total, (json_int_t)total_ns))
		json_object_set_new_nocheck(rank->by_kernel, record->name,
		                            json_integer((json_int_t)total_ns));
}

static int in_order(const void *left, const void *right)
{
	return by_number(*(struct rank *const *)left, *(struct rank *const *)right);
}

void ranks_finish(struct ranks *ranks)
{
	if (ranks->count)
		qsort(ranks->all, ranks->count, sizeof *ranks->all, in_order);
}

static void free_rank(void *node)
{
	json_decref(((struct rank *)node)->by_kernel);
	free(node);
}

void ranks_free(struct ranks *ranks)
{
	tdestroy(ranks->tree, free_rank);
	free(ranks->all);
}

struct spread {
	const char *kernel; /* NULL for all together. */
	uint64_t least_ns, most_ns, slowest;
	double mean_ns;
};

static struct spread spread_of(const struct ranks *ranks, const char *kernel)
{
	struct spread spread = { .kernel = kernel, .least_ns = UINT64_MAX, .slowest = ranks->all[0]->number };
	for (size_t i = 0; i < ranks->count; i++) {
		const struct rank *rank = ranks->all[i];
		uint64_t ns = kernel ? (uint64_t)json_integer_value(json_object_get(rank->by_kernel, kernel))
		                     : rank->kernels_ns;
		spread.slowest = ns > spread.most_ns ? rank->number : spread.slowest;
		spread.least_ns = min_u64(spread.least_ns, ns);
		spread.most_ns = max_u64(spread.most_ns, ns);
		spread.mean_ns += (double)ns / ranks->count;
	}
	return spread;
}

/* How much longer the slowest rank takes than all would with even shares. */
static double imbalance_percent(const struct spread *spread)
{
	return spread->most_ns > spread->least_ns ? 100 * (spread->most_ns / spread->mean_ns - 1) : 0;
}

static int most_lost_first(const void *left, const void *right)
{
	const struct spread *a = left, *b = right;
	double difference = (b->most_ns - b->mean_ns) - (a->most_ns - a->mean_ns);
	return (difference > 0) - (difference < 0);
}

/* All kernels together, and then each. The caller frees the list, whose names last as long as the ranks. */
static struct spread *list_spreads(const struct ranks *ranks, size_t *count)
{
	struct spread *spreads = NULL;
	*count = 0;
	if (ranks->count < 2 || !spread_of(ranks, NULL).most_ns)
		return NULL;
	*APPEND(spreads, *count) = spread_of(ranks, NULL);
	json_t *seen = json_object(), *total;
	const char *kernel;
	for (size_t i = 0; i < ranks->count; i++)
		json_object_foreach(ranks->all[i]->by_kernel, kernel, total) {
			if (!json_object_get(seen, kernel))
				*APPEND(spreads, *count) = spread_of(ranks, kernel);
			json_object_set_new_nocheck(seen, kernel, json_true());
		}
	json_decref(seen);
	qsort(spreads + 1, *count - 1, sizeof *spreads, most_lost_first);
	return spreads;
}

void ranks_table(const struct ranks *ranks, struct table *table)
{
	if (ranks->count < 2 || ranks->count > MOST_RANK_ROWS)
		return;
	table_cells(table, "Rank\tCommands\tKernels\tTransfers");
	for (size_t i = 0; i < ranks->count; i++) {
		const struct rank *rank = ranks->all[i];
		table_end_row(table);
		table_cell(table, "%" PRIu64, rank->number);
		table_cell(table, "%" PRIu64, rank->commands);
		table_cell(table, "%s", duration_text(rank->kernels_ns).text);
		table_cell(table, "%s", duration_text(rank->transfers_ns).text);
	}
}

void imbalance_table(const struct ranks *ranks, struct table *table)
{
	size_t count;
	struct spread *spreads = list_spreads(ranks, &count);
	if (count)
		table_cells(table, "Over the ranks\tLeast\tMean\tMost\tSlowest rank\tImbalance");
	for (size_t i = 0; i < min_u64(count, 1 + MOST_KERNEL_ROWS); i++) {
		table_end_row(table);
		table_cell(table, "%s", spreads[i].kernel ? spreads[i].kernel : "(all kernels)");
		table_cell(table, "%s", duration_text(spreads[i].least_ns).text);
		table_cell(table, "%s", duration_text(spreads[i].mean_ns).text);
		table_cell(table, "%s", duration_text(spreads[i].most_ns).text);
		table_cell(table, "%" PRIu64, spreads[i].slowest);
		table_cell(table, "%.1f%%", imbalance_percent(&spreads[i]));
	}
	free(spreads);
}

json_t *ranks_json(const struct ranks *ranks)
{
	json_t *list = json_array();
	for (size_t i = 0; i < ranks->count; i++) {
		const struct rank *rank = ranks->all[i];
		json_array_append_new(list,
		                      json_pack("{s:o, s:o, s:o, s:o}", "rank", json_count(rank->number),
		                                "commands", json_count(rank->commands), "kernels_ns",
		                                json_count(rank->kernels_ns), "transfers_ns",
		                                json_count(rank->transfers_ns)));
	}
	return list;
}

json_t *imbalance_json(const struct ranks *ranks)
{
	size_t count;
	struct spread *spreads = list_spreads(ranks, &count);
	json_t *list = json_array();
	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "kernel",
		                                      json_text(spreads[i].kernel), "least_ns",
		                                      json_count(spreads[i].least_ns), "mean_ns",
		                                      json_figure(spreads[i].mean_ns), "most_ns",
		                                      json_count(spreads[i].most_ns), "slowest_rank",
		                                      json_count(spreads[i].slowest), "imbalance_percent",
		                                      json_figure(imbalance_percent(&spreads[i]))));
	free(spreads);
	return list;
}
