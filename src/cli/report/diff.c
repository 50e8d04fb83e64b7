#include "cli/command.h"
#include "cli/report/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_REGRESSED = 1, EXIT_TROUBLE = 2 };

static struct {
	double fail_above;
	struct words gates;
	bool json;
} options = { .fail_above = NAN };

struct comparison {
	struct summary old, new;
	struct table table;
	json_t *changes;
	unsigned regressions;
};

static bool has_counter(const struct summary *summary, const char *name)
{
	return summary_find_counter(summary, name) < summary->counter_count;
}

static bool is_own_metric(const char *metric)
{
	return !strcmp(metric, "count") || !strcmp(metric, "time");
}

/* False if it was not measured. A command that did not run at all counts as zero. */
static bool measure(const struct summary *summary, const struct summary_row *key, const char *metric,
                    uint64_t *value)
{
	const struct summary_row *row = summary_find_row(summary, key->kind, key->name);
	*value = 0;
	if (!row || !row->durations.count)
		return is_own_metric(metric) || has_counter(summary, metric);
	if (is_own_metric(metric)) {
		*value = strcmp(metric, "time") ? row->durations.count : row->total_ns;
		return true;
	}
	size_t index = summary_find_counter(summary, metric);
	if (index == summary->counter_count)
		return false;
	*value = row->counters[index].value;
	return row->counters[index].commands;
}

/* Times are noisy, so they decide only when nothing else can. */
static bool is_gate(const struct comparison *comparison, const char *metric)
{
	for (size_t i = 0; i < options.gates.count; i++)
		if (!strcmp(options.gates.items[i], metric))
			return true;
	if (options.gates.count)
		return false;
	return comparison->old.counter_count ? !is_own_metric(metric) : !strcmp(metric, "time");
}

static void value_cell(struct table *table, const char *metric, uint64_t value)
{
	if (strcmp(metric, "time") != 0)
		table_cell(table, "%" PRIu64, value);
	else
		table_cell(table, "%s", duration_text(value).text);
}

static void compare_metric(struct comparison *comparison, const struct summary_row *row, const char *metric)
{
	uint64_t old, new;
	if (!measure(&comparison->old, row, metric, &old) || !measure(&comparison->new, row, metric, &new) ||
	    (!old && !new))
		return;
	double growth = new >= old ? (double)(new - old) : -(double)(old - new);
	double percent = old ? 100 * growth / old : INFINITY;
	bool regressed = is_gate(comparison, metric) && percent > options.fail_above;
	comparison->regressions += regressed;

	json_array_append_new(comparison->changes,
	                      json_pack("{s:o, s:s, s:o, s:o, s:o, s:o, s:b}", "name", json_text(row->name),
	                                "type", trace_kinds[row->kind].category, "metric", json_text(metric),
	                                "old", json_count(old), "new", json_count(new), "change_percent",
	                                json_figure(percent), "regressed", regressed));
	struct table *table = &comparison->table;
	table_end_row(table);
	table_cell(table, row->kind == TRACE_KERNEL ? "%s" : "(%s)", row->name);
	table_cell(table, "%s", metric);
	value_cell(table, metric, old);
	value_cell(table, metric, new);
	if (old && old != new)
		table_cell(table, "%+.*f%%", fabs(percent) < 0.1 ? 4 : 1, percent);
	else
		table_cell(table, old ? "=" : "new");
	if (regressed)
		table_cell(table, "REGRESSED");
}

static void compare_row(struct comparison *comparison, const struct summary_row *row)
{
	compare_metric(comparison, row, "count");
	compare_metric(comparison, row, "time");
	for (size_t i = 0; i < comparison->old.counter_count; i++)
		compare_metric(comparison, row, comparison->old.counter_names[i]);
}

static void compare_rows(struct comparison *comparison)
{
	table_cells(&comparison->table, "Command\tMetric\tOld\tNew\tChange");
	for (size_t i = 0; i < comparison->new.row_count; i++)
		if (comparison->new.rows[i]->durations.count)
			compare_row(comparison, comparison->new.rows[i]);
	for (size_t i = 0; i < comparison->old.row_count; i++) {
		const struct summary_row *row = comparison->old.rows[i];
		const struct summary_row *later = summary_find_row(&comparison->new, row->kind, row->name);
		if (!later || !later->durations.count)
			compare_row(comparison, row);
	}
}

/* A helper process may leave by _exit(), so a run that ends well excuses traces that have no exit. */
static bool stopped_early(const struct summary *summary)
{
	bool ended_well = summary->runs && !summary->failed_runs;
	return summary->cut_off_files || summary->killed_runs ||
	       (summary->unfinished_processes && !ended_well);
}

/* A run that stopped early did less work, which must not pass for an improvement. */
static bool read_side(struct summary *summary, char **path)
{
	struct trace_set traces;
	bool ok = trace_set_open(&traces, path, 1) && summary_read(summary, &traces);
	trace_set_close(&traces);
	if (!ok)
		return false;
	const char *fault = stopped_early(summary) ? "is cut off"
	                    : summary->commands    ? NULL
	                                           : "has no commands";
	if (fault)
		print_message("%s %s%s", *path, fault,
		              isnan(options.fail_above) ? "" : ", so it cannot be judged");
	return !fault || isnan(options.fail_above);
}

static bool check_gates(const struct comparison *comparison, char **paths)
{
	const struct summary *old = &comparison->old;
	for (size_t i = 0; i < options.gates.count; i++) {
		const char *gate = options.gates.items[i];
		if (is_own_metric(gate) || has_counter(old, gate))
			continue;
		struct suggestion suggestion = { .wanted = gate };
		suggestion_offer(&suggestion, "time");
		suggestion_offer(&suggestion, "count");
		for (size_t j = 0; j < old->counter_count; j++)
			suggestion_offer(&suggestion, old->counter_names[j]);
		return fail("%s has no metric '%s'%s", paths[0], gate, suggestion_hint(&suggestion, ""));
	}
	for (size_t i = 0; i < old->counter_count && !isnan(options.fail_above); i++)
		if (is_gate(comparison, old->counter_names[i]) &&
		    !has_counter(&comparison->new, old->counter_names[i]))
			return fail("%s lacks the counter %s; record it, or choose what to judge with --on",
			            paths[1], old->counter_names[i]);
	if (!isnan(options.fail_above) && comparison->new.failed_commands > old->failed_commands)
		return fail("more commands failed in %s than in %s, so it cannot be judged", paths[1],
		            paths[0]);
	return true;
}

static void print_comparison(struct comparison *comparison)
{
	if (options.json) {
		print_json(json_pack("{s:o, s:o, s:i, s:O}", "old_wall_ns",
		                     json_count(comparison->old.wall_ns), "new_wall_ns",
		                     json_count(comparison->new.wall_ns), "regressions",
		                     (int)comparison->regressions, "changes", comparison->changes));
		table_clear(&comparison->table);
		return;
	}
	table_print(&comparison->table, stdout);
	printf("\nWall time: %s, then %s.\n", duration_text(comparison->old.wall_ns).text,
	       duration_text(comparison->new.wall_ns).text);
	if (!isnan(options.fail_above))
		printf("%s%u figure%s grew by more than %g%%.%s\n",
		       style(stdout, comparison->regressions ? STYLE_BAD : STYLE_GOOD),
		       comparison->regressions, plural(comparison->regressions), options.fail_above,
		       style(stdout, STYLE_PLAIN));
}

static int run_diff(int count, char **paths)
{
	(void)count;
	struct comparison comparison = { .changes = json_array() };
	bool ok = read_side(&comparison.old, &paths[0]) && read_side(&comparison.new, &paths[1]) &&
	          check_gates(&comparison, paths);
	if (ok) {
		compare_rows(&comparison);
		print_comparison(&comparison);
	}
	json_decref(comparison.changes);
	summary_free(&comparison.old);
	summary_free(&comparison.new);
	return !ok ? EXIT_TROUBLE : comparison.regressions ? EXIT_REGRESSED : EXIT_SUCCESS;
}

const struct cli_command diff_command = {
	.name = "diff",
	.operands = "OLD NEW",
	.summary = "compare two traces by kernel and counter",
	.details =
		"Without --on, the counters in OLD are judged, or the times if it has none.\n"
		"The exit status is 1 if a figure grew too much, and 2 if the traces cannot be compared.\n",
	.example = "chronocl diff --fail-above 0 main.json branch.json",
	.options =
		(const struct cli_option[]){
			{ "fail-above", 0, OPTION_NUMBER, &options.fail_above, "PERCENT",
	                  "fail if a figure grew by more than this", 0, 0 },
			{ "on", 0, OPTION_LIST, &options.gates, "METRIC",
	                  "judge time, count or a counter; repeatable", 0, 0 },
			JSON_OPTION(options.json),
			{ 0 },
		},
	.min_operands = 2,
	.max_operands = 2,
	.run = run_diff,
};
