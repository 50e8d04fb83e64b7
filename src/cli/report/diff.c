#include "cli/command.h"
#include "cli/report/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_REGRESSED = 1, EXIT_TROUBLE = 2 };

static struct {
	double fail_above;
	struct words gates, own_limits;
	bool json, markdown;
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

/* The metrics that every trace has. */
static const char *const own_metrics[] = { "count", "time", "transfer-bytes" };

static bool is_own_metric(const char *metric)
{
	for (size_t i = 0; i < ARRAY_SIZE(own_metrics); i++)
		if (!strcmp(metric, own_metrics[i]))
			return true;
	return false;
}

/* For a time, the median and the quartiles around it. A count has no spread. */
struct figure {
	uint64_t value, low, high;
};

static struct figure exactly(uint64_t value)
{
	return (struct figure){ value, value, value };
}

/* False if it was not measured. A command that did not run at all counts as zero. */
static bool measure(const struct summary *summary, const struct summary_row *key, const char *metric,
                    struct figure *figure)
{
	const struct summary_row *row = summary_find_row(summary, key->kind, key->name);
	*figure = exactly(0);
	if (!row || !row->durations.count)
		return is_own_metric(metric) || has_counter(summary, metric);
	if (!strcmp(metric, "time")) {
		*figure = (struct figure){ samples_percentile(&row->durations, 50),
			                   samples_percentile(&row->durations, 25),
			                   samples_percentile(&row->durations, 75) };
		return true;
	}
	if (is_own_metric(metric)) {
		*figure = exactly(strcmp(metric, "count") ? row->bytes : row->durations.count);
		return true;
	}
	size_t index = summary_find_counter(summary, metric);
	if (index == summary->counter_count)
		return false;
	*figure = exactly(row->counters[index].value);
	return row->counters[index].commands;
}

/* Times are noisy, so they decide only when there are no counters. More groups are no more work. */
static bool is_gate(const struct comparison *comparison, const char *metric)
{
	for (size_t i = 0; i < options.gates.count; i++)
		if (!strcmp(options.gates.items[i], metric))
			return true;
	if (options.gates.count)
		return false;
	return strcmp(metric, "time") ? strcmp(metric, "work-groups") != 0 : !comparison->old.counter_count;
}

/* The last that names it counts. */
static double limit_for(const char *name)
{
	for (size_t i = options.own_limits.count; i; i -= 2)
		if (!strcmp(options.own_limits.items[i - 2], name))
			return strtod(options.own_limits.items[i - 1], NULL);
	return options.fail_above;
}

static bool is_judging(void)
{
	return !isnan(options.fail_above) || options.own_limits.count;
}

/* Waste is often next to nothing, so it is judged as a share of all that the warps went through. */
static double judged_percent(const struct comparison *comparison, const struct summary_row *row,
                             const char *metric, double old, double growth)
{
	struct figure useful = exactly(0);
	if (!strcmp(metric, "wasted-ops"))
		measure(&comparison->old, row, "weighted-ops", &useful);
	return old + useful.value ? 100 * growth / (old + useful.value) : INFINITY;
}

static void figure_cell(struct table *table, const char *metric, struct figure figure)
{
	if (strcmp(metric, "time") != 0)
		table_cell(table, "%" PRIu64, figure.value);
	else if (figure.low == figure.high || !figure.value)
		table_cell(table, "%s", duration_text(figure.value).text);
	else
		table_cell(table, "%s \u00b1%.0f%%", duration_text(figure.value).text,
		           50.0 * (figure.high - figure.low) / figure.value);
}

static void compare_metric(struct comparison *comparison, const struct summary_row *row, const char *metric)
{
	struct figure old, new;
	if (!measure(&comparison->old, row, metric, &old) || !measure(&comparison->new, row, metric, &new) ||
	    (!old.value && !new.value))
		return;
	double growth =
		new.value >= old.value ? (double)(new.value - old.value) : -(double)(old.value - new.value);
	double percent = old.value ? 100 * growth / old.value : INFINITY;
	bool is_noise = old.value != new.value &&new.low <= old.high &&old.low <= new.high;
	/* A marker costs next to nothing. */
	bool is_judged = is_gate(comparison, metric) && (options.gates.count || row->kind != TRACE_SYNC);
	bool regressed = is_judged && !is_noise &&
	                 judged_percent(comparison, row, metric, old.value, growth) > limit_for(row->name);
	comparison->regressions += regressed;

	json_array_append_new(comparison->changes,
	                      json_pack("{s:o, s:s, s:o, s:o, s:o, s:o, s:b, s:b}", "name",
	                                json_text(row->name), "type", trace_kinds[row->kind].category,
	                                "metric", json_text(metric), "old", json_count(old.value), "new",
	                                json_count(new.value), "change_percent", json_figure(percent),
	                                "within_noise", is_noise, "regressed", regressed));
	if (options.markdown && (is_noise || old.value == new.value))
		return;
	struct table *table = &comparison->table;
	table_end_row(table);
	table_cell(table, row->kind == TRACE_KERNEL ? "%s" : "(%s)", row->name);
	table_cell(table, "%s", metric);
	figure_cell(table, metric, old);
	figure_cell(table, metric, new);
	if (old.value && old.value != new.value && !is_noise)
		table_cell(table, "%+.*f%%", fabs(percent) < 0.1 ? 4 : 1, percent);
	else
		table_cell(table, is_noise ? "noise" : old.value ? "=" : "new");
	if (regressed)
		table_cell(table, "REGRESSED");
}

static void compare_row(struct comparison *comparison, const struct summary_row *row)
{
	for (size_t i = 0; i < ARRAY_SIZE(own_metrics); i++)
		compare_metric(comparison, row, own_metrics[i]);
	for (size_t i = 0; i < comparison->old.counter_count; i++)
		compare_metric(comparison, row, comparison->old.counter_names[i]);
}

static void compare_rows(struct comparison *comparison)
{
	table_cells(&comparison->table, "Command\tMetric\tOld\tNew\tChange");
	if (options.markdown)
		table_cell(&comparison->table, "Verdict");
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
		print_message("%s %s%s", *path, fault, is_judging() ? ", so it cannot be judged" : "");
	return !fault || !is_judging();
}

static bool check_gates(const struct comparison *comparison, char **paths)
{
	const struct summary *old = &comparison->old;
	for (size_t i = 0; i < options.gates.count; i++) {
		const char *gate = options.gates.items[i];
		if (is_own_metric(gate) || has_counter(old, gate))
			continue;
		struct suggestion suggestion = { .wanted = gate };
		for (size_t j = 0; j < ARRAY_SIZE(own_metrics); j++)
			suggestion_offer(&suggestion, own_metrics[j]);
		for (size_t j = 0; j < old->counter_count; j++)
			suggestion_offer(&suggestion, old->counter_names[j]);
		return fail("%s has no metric '%s'%s", paths[0], gate, suggestion_hint(&suggestion, ""));
	}
	for (size_t i = 0; i < old->counter_count && is_judging(); i++)
		if (is_gate(comparison, old->counter_names[i]) &&
		    !has_counter(&comparison->new, old->counter_names[i]))
			return fail("%s lacks the counter %s; record it, or choose what to judge with --on",
			            paths[1], old->counter_names[i]);
	if (is_judging() && comparison->new.failed_commands > old->failed_commands)
		return fail("more commands failed in %s than in %s, so it cannot be judged", paths[1],
		            paths[0]);
	return true;
}

/* A misspelt name would leave its kernel with another limit than was meant. */
static bool check_own_limits(const struct comparison *comparison)
{
	for (size_t i = 0; i < options.own_limits.count; i += 2) {
		const char *name = options.own_limits.items[i], *text = options.own_limits.items[i + 1];
		char *end;
		if (!(strtod(text, &end) >= 0) || end == text || *end)
			return fail("--fail-above-for takes a name and a number, not '%s'", text);
		struct suggestion suggestion = { .wanted = name };
		bool is_known = false;
		const struct summary *sides[] = { &comparison->old, &comparison->new };
		for (size_t side = 0; side < ARRAY_SIZE(sides); side++)
			for (size_t r = 0; r < sides[side]->row_count; r++) {
				is_known |= !strcmp(sides[side]->rows[r]->name, name);
				suggestion_offer(&suggestion, sides[side]->rows[r]->name);
			}
		if (!is_known)
			return fail("neither trace has a command '%s'%s", name,
			            suggestion_hint(&suggestion, ""));
	}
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
	(options.markdown ? table_print_markdown : table_print)(&comparison->table, stdout);
	printf("\nWall time: %s, then %s.\n", duration_text(comparison->old.wall_ns).text,
	       duration_text(comparison->new.wall_ns).text);
	if (!is_judging())
		return;
	printf("%s%u figure%s grew by more than ",
	       style(stdout, comparison->regressions ? STYLE_BAD : STYLE_GOOD), comparison->regressions,
	       plural(comparison->regressions));
	if (options.own_limits.count)
		fputs("allowed", stdout);
	else
		printf("%g%%", options.fail_above);
	printf(".%s\n", style(stdout, STYLE_PLAIN));
}

static int run_diff(int count, char **paths)
{
	(void)count;
	struct comparison comparison = { .changes = json_array() };
	bool ok = read_side(&comparison.old, &paths[0]) && read_side(&comparison.new, &paths[1]) &&
	          check_gates(&comparison, paths) && check_own_limits(&comparison);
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
		"Without --on, these are judged: the number of commands, the bytes transferred, and the\n"
		"counters in OLD but for work-groups; or, if it has none, the median times.\n"
		"The exit status is 1 if a figure grew too much, and 2 if the traces cannot be compared.\n",
	.example = "chronocl diff --fail-above 0 main.json branch.json",
	.options =
		(const struct cli_option[]){
			{ "fail-above", 0, OPTION_NUMBER, &options.fail_above, "PERCENT",
	                  "fail if a figure grew by more than this", 0, 0 },
			{ "fail-above-for", 0, OPTION_PAIRS, &options.own_limits, "NAME PERCENT",
	                  "give one kernel a limit of its own; repeatable", 0, 0 },
			{ "on", 0, OPTION_LIST, &options.gates, "METRIC",
	                  "judge time, count, transfer-bytes or a counter; repeatable", 0, 0 },
			{ "markdown", 0, OPTION_FLAG, &options.markdown, NULL,
	                  "print what changed as Markdown, for a pull request", 0, 0 },
			JSON_OPTION(options.json),
			{ 0 },
		},
	.min_operands = 2,
	.max_operands = 2,
	.run = run_diff,
};
