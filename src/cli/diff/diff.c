#include "cli/command.h"
#include "cli/diff/grown_lines.h"
#include "cli/report/baseline.h"
#include "cli/table.h"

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

/* One side. */
struct run {
	json_t *figures;
	json_t *by_label; /* Its commands. */
};

struct comparison {
	struct run old, new;
	struct table table;
	json_t *changes, *grown_lines;
	unsigned regressions;
};

static size_t counter_count(const struct run *run)
{
	return json_array_size(json_object_get(run->figures, "counters"));
}

static const char *counter_name(const struct run *run, size_t index)
{
	return json_string_value(json_array_get(json_object_get(run->figures, "counters"), index));
}

static bool has_counter(const struct run *run, const char *name)
{
	for (size_t i = 0; i < counter_count(run); i++)
		if (!strcmp(counter_name(run, i), name))
			return true;
	return false;
}

static bool has_times(const struct run *run)
{
	return json_object_get(run->figures, "wall_ns");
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

static struct figure time_figure(const json_t *time)
{
	return (struct figure){ count_member(time, "median"), count_member(time, "low"),
		                count_member(time, "high") };
}

/* False if it was not measured. A command that did not run at all counts as zero. */
static bool measure(const struct run *run, const char *label, const char *metric, struct figure *figure)
{
	const json_t *command = json_object_get(run->by_label, label),
		     *counters = json_object_get(command, "counters");
	if (!strcmp(metric, "time")) {
		*figure = time_figure(json_object_get(command, "time"));
		return command ? json_object_get(command, "time") != NULL : has_times(run);
	}
	*figure = exactly(count_member(is_own_metric(metric) ? command : counters, metric));
	return is_own_metric(metric) ||
	       (command ? json_object_get(counters, metric) != NULL : has_counter(run, metric));
}

/* Times are noisy, so they decide only when there are no counters. More groups are no more work. */
static bool is_gate(const struct comparison *comparison, const char *metric)
{
	for (size_t i = 0; i < options.gates.count; i++)
		if (!strcmp(options.gates.items[i], metric))
			return true;
	if (options.gates.count)
		return false;
	return strcmp(metric, "time") ? strcmp(metric, "work-groups") != 0 : !counter_count(&comparison->old);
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
static double judged_percent(const struct comparison *comparison, const char *label, const char *metric,
                             double old, double growth)
{
	struct figure useful = exactly(0);
	if (!strcmp(metric, "wasted-ops"))
		measure(&comparison->old, label, "weighted-ops", &useful);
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

/* One figure of a command, or of one shape of its launches. */
struct change {
	const json_t *command;
	const char *label, *shape, *metric;
	struct figure old, new;
};

static void add_table_row(struct table *table, const struct change *change, double percent, bool is_noise,
                          bool regressed)
{
	table_end_row(table);
	table_cell(table, "%s%s%s", change->label, change->shape ? " " : "",
	           change->shape ? change->shape : "");
	table_cell(table, "%s", change->metric);
	figure_cell(table, change->metric, change->old);
	figure_cell(table, change->metric, change->new);
	if (change->old.value && change->old.value != change->new.value && !is_noise)
		table_cell(table, "%+.*f%%", fabs(percent) < 0.1 ? 4 : 1, percent);
	else
		table_cell(table, is_noise ? "noise" : change->old.value ? "=" : "new");
	if (regressed)
		table_cell(table, "REGRESSED");
}

static void judge(struct comparison *comparison, const struct change *change)
{
	struct figure old = change->old, new = change->new;
	const char *name = text_member(change->command, "name"), *type = text_member(change->command, "type");
	if (!old.value && !new.value)
		return;
	double growth =
		new.value >= old.value ? (double)(new.value - old.value) : -(double)(old.value - new.value);
	double percent = old.value ? 100 * growth / old.value : INFINITY;
	bool is_noise = old.value != new.value && (new.low <= old.high) && (old.low <= new.high);
	/* A marker costs next to nothing. */
	bool is_judged =
		is_gate(comparison, change->metric) && (options.gates.count || strcmp(type, "sync") != 0);
	bool regressed = is_judged && !is_noise &&
	                 judged_percent(comparison, change->label, change->metric, old.value, growth) >
	                         limit_for(name);
	comparison->regressions += regressed;
	if (regressed || (is_judged && growth > 0 && !is_judging()))
		find_grown_lines(comparison->grown_lines,
		                 json_object_get(comparison->old.by_label, change->label), change->command,
		                 change->metric);

	json_array_append_new(comparison->changes,
	                      json_pack("{s:s, s:s, s:s*, s:s, s:o, s:o, s:o, s:b, s:b}", "name", name,
	                                "type", type, "shape", change->shape, "metric", change->metric, "old",
	                                json_count(old.value), "new", json_count(new.value), "change_percent",
	                                json_figure(percent), "within_noise", is_noise, "regressed",
	                                regressed));
	if (!options.markdown || (!is_noise && old.value != new.value))
		add_table_row(&comparison->table, change, percent, is_noise, regressed);
}

/* Launches of different sizes together have a spread that would hide any change. False if that is not so. */
static bool compare_shapes(struct comparison *comparison, struct change change)
{
	json_t *old = json_object_get(json_object_get(comparison->old.by_label, change.label), "shapes"),
	       *new = json_object_get(json_object_get(comparison->new.by_label, change.label), "shapes"),
	       *time;
	size_t shared = 0;
	json_object_foreach(new, change.shape, time) {
		change.old = time_figure(json_object_get(old, change.shape));
		change.new = time_figure(time);
		if (json_object_size(new) > 1 && json_object_get(old, change.shape)) {
			judge(comparison, &change);
			shared++;
		}
	}
	return shared && shared == json_object_size(new);
}

/* For want of good stamps. */
static bool lacks_time(const struct run *run, const char *label)
{
	const json_t *command = json_object_get(run->by_label, label);
	return has_times(run) && command && !json_object_get(command, "time");
}

static void compare_command(struct comparison *comparison, const char *label, const json_t *command)
{
	for (size_t i = 0; i < ARRAY_SIZE(own_metrics) + counter_count(&comparison->old); i++) {
		struct change change = {
			.command = command,
			.label = label,
			.metric = i < ARRAY_SIZE(own_metrics)
			                  ? own_metrics[i]
			                  : counter_name(&comparison->old, i - ARRAY_SIZE(own_metrics)),
		};
		if (measure(&comparison->old, label, change.metric, &change.old) &&
		    measure(&comparison->new, label, change.metric, &change.new) &&
		    (strcmp(change.metric, "time") != 0 || !compare_shapes(comparison, change)))
			judge(comparison, &change);
	}
	if (!lacks_time(&comparison->old, label) && !lacks_time(&comparison->new, label))
		return;
	table_end_row(&comparison->table);
	table_cell(&comparison->table, "%s", label);
	table_cells(&comparison->table, "time\t-\t-\tunavailable");
}

static void compare_commands(struct comparison *comparison)
{
	table_cells(&comparison->table, "Command\tMetric\tOld\tNew\tChange");
	if (options.markdown)
		table_cell(&comparison->table, "Verdict");
	const char *label;
	json_t *command;
	json_object_foreach(comparison->new.by_label, label, command)
		compare_command(comparison, label, command);
	json_object_foreach(comparison->old.by_label, label, command)
		if (!json_object_get(comparison->new.by_label, label))
			compare_command(comparison, label, command);
}

static bool read_side(struct run *run, char *path)
{
	const char *fault;
	if (!(run->figures = read_figures(path, &fault)))
		return false;
	run->by_label = json_object();
	size_t i;
	json_t *command;
	json_array_foreach(json_object_get(run->figures, "commands"), i, command) {
		char *label = command_label(command);
		json_object_set(run->by_label, label, command);
		free(label);
	}
	if (fault)
		print_message("%s %s%s", path, fault, is_judging() ? ", so it cannot be judged" : "");
	return !fault || !is_judging();
}

static bool check_stamps(const struct run *run, const char *path)
{
	const char *label;
	json_t *command;
	json_object_foreach(run->by_label, label, command) {
		if (lacks_time(run, label) && strcmp(text_member(command, "type"), "sync") != 0)
			return fail("%s has no times for %s, whose stamps are bad, so it cannot be judged",
			            path, label);
	}
	return true;
}

/* One kernel may lack a counter that the rest of the run has, as one that runs scalar lacks those of warps.
 */
static bool check_counter_kept(const struct comparison *comparison, const char *counter, const char *path)
{
	const char *label;
	json_t *command;
	struct figure old, new;
	json_object_foreach(comparison->new.by_label, label, command) {
		if (measure(&comparison->old, label, counter, &old) && old.value &&
		    !measure(&comparison->new, label, counter, &new))
			return fail("%s lacks the counter %s for %s, so it cannot be judged; choose what to "
			            "judge with --on",
			            path, counter, label);
	}
	return true;
}

static bool check_gates(const struct comparison *comparison, char **paths)
{
	const struct run *old = &comparison->old, *new = &comparison->new;
	for (size_t i = 0; i < options.gates.count; i++) {
		const char *gate = options.gates.items[i];
		if (is_own_metric(gate) || has_counter(old, gate))
			continue;
		struct suggestion suggestion = { .wanted = gate };
		for (size_t j = 0; j < ARRAY_SIZE(own_metrics); j++)
			suggestion_offer(&suggestion, own_metrics[j]);
		for (size_t j = 0; j < counter_count(old); j++)
			suggestion_offer(&suggestion, counter_name(old, j));
		return fail("%s has no metric '%s'%s", paths[0], gate, suggestion_hint(&suggestion, ""));
	}
	if (is_gate(comparison, "time") && !(has_times(old) && has_times(new)))
		return fail("%s has no times: a baseline with counters keeps none", paths[has_times(old)]);
	if (is_judging() && is_gate(comparison, "time") &&
	    !(check_stamps(old, paths[0]) && check_stamps(new, paths[1])))
		return false;
	for (size_t i = 0; i < counter_count(old) && is_judging(); i++) {
		const char *counter = counter_name(old, i);
		if (!is_gate(comparison, counter))
			continue;
		if (!has_counter(new, counter))
			return fail("%s lacks the counter %s; record it, or choose what to judge with --on",
			            paths[1], counter);
		if (!check_counter_kept(comparison, counter, paths[1]))
			return false;
	}
	if (is_judging() &&
	    count_member(new->figures, "failed_commands") > count_member(old->figures, "failed_commands"))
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
		json_t *sides[] = { comparison->old.by_label, comparison->new.by_label }, *command;
		const char *label;
		for (size_t side = 0; side < ARRAY_SIZE(sides); side++)
			json_object_foreach(sides[side], label, command) {
				is_known |= !strcmp(text_member(command, "name"), name);
				suggestion_offer(&suggestion, text_member(command, "name"));
			}
		if (!is_known)
			return fail("neither trace has a command '%s'%s", name,
			            suggestion_hint(&suggestion, ""));
	}
	return true;
}

static void print_table(struct table *table)
{
	(options.markdown ? table_print_markdown : table_print)(table, stdout);
}

static void print_grown_lines(const json_t *lines)
{
	if (!json_array_size(lines))
		return;
	struct table table = { 0 };
	table_cells(&table, "Kernel\tMetric\tLine that grew\tOld\tNew\tSource");
	size_t i;
	const json_t *line;
	json_array_foreach(lines, i, line) {
		table_end_row(&table);
		table_cell(&table, "%s", text_member(line, "name"));
		table_cell(&table, "%s", text_member(line, "metric"));
		table_cell(&table, "%s:%" PRIu64, text_member(line, "file"), count_member(line, "line"));
		table_cell(&table, "%" PRIu64, count_member(line, "old"));
		table_cell(&table, "%" PRIu64, count_member(line, "new"));
		source_cell(&table, text_member(line, "text"));
	}
	putchar('\n');
	print_table(&table);
}

static void print_devices(const char *side, const json_t *devices)
{
	printf("%s%s: ", options.markdown ? "- " : "", side);
	size_t i;
	const json_t *title;
	json_array_foreach(devices, i, title) {
		fputs(i ? "; " : "", stdout);
		(options.markdown ? print_html_text : print_plain_text)(
			stdout, json_is_string(title) ? json_string_value(title) : "");
	}
	putchar('\n');
}

static void print_comparison(struct comparison *comparison)
{
	json_t *old_wall = json_object_get(comparison->old.figures, "wall_ns"),
	       *new_wall = json_object_get(comparison->new.figures, "wall_ns");
	json_t *old_devices = json_object_get(comparison->old.figures, "devices"),
	       *new_devices = json_object_get(comparison->new.figures, "devices");
	if (options.json) {
		print_json(json_pack("{s:O?, s:O?, s:O?, s:O?, s:i, s:O, s:O}", "old_devices", old_devices,
		                     "new_devices", new_devices, "old_wall_ns", old_wall, "new_wall_ns",
		                     new_wall, "regressions", (int)comparison->regressions, "changes",
		                     comparison->changes, "grown_lines", comparison->grown_lines));
		table_clear(&comparison->table);
		return;
	}
	if (json_array_size(old_devices) && json_array_size(new_devices) &&
	    !json_equal(old_devices, new_devices)) {
		print_devices("Old", old_devices);
		print_devices("New", new_devices);
		putchar('\n');
	}
	print_table(&comparison->table);
	print_grown_lines(comparison->grown_lines);
	putchar('\n');
	if (old_wall && new_wall)
		printf("Wall time: %s, then %s.\n", duration_text(json_number_value(old_wall)).text,
		       duration_text(json_number_value(new_wall)).text);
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
	struct comparison comparison = { .changes = json_array(), .grown_lines = json_array() };
	bool ok = read_side(&comparison.old, paths[0]) && read_side(&comparison.new, paths[1]) &&
	          check_gates(&comparison, paths) && check_own_limits(&comparison);
	if (ok) {
		compare_commands(&comparison);
		print_comparison(&comparison);
	}
	json_t *held[] = { comparison.changes,      comparison.grown_lines, comparison.old.figures,
		           comparison.old.by_label, comparison.new.figures, comparison.new.by_label };
	for (size_t i = 0; i < ARRAY_SIZE(held); i++)
		json_decref(held[i]);
	return !ok ? EXIT_TROUBLE : comparison.regressions ? EXIT_REGRESSED : EXIT_SUCCESS;
}

const struct cli_command diff_command = {
	.name = "diff",
	.operands = "OLD NEW",
	.summary = "compare two traces or baselines by kernel, counter and line",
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
