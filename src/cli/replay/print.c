#include "cli/replay/print.h"

#include "cli/output.h"
#include "cli/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SMALL_ERROR 1e-3

static bool has_status(const json_t *trial, const char *status)
{
	return !strcmp(text_member(trial, "status"), status);
}

static struct short_text time_text(const json_t *trial, const char *key)
{
	return json_object_get(trial, key) ? duration_text(count_member(trial, key))
	                                   : (struct short_text){ "-" };
}

static void print_outputs(const json_t *outputs)
{
	struct table table = { 0 };
	bool has_untyped = false;
	double worst = 0;
	size_t i;
	const json_t *output;
	json_array_foreach(outputs, i, output) {
		const json_t *error = json_object_get(output, "largest_error");
		const char *type = text_member(output, "type");
		has_untyped |= !*type && count_member(output, "wrong");
		if (count_member(output, "wrong"))
			worst = fmax(worst, json_is_number(error) ? json_number_value(error) : INFINITY);
		if (!i)
			table_cells(&table, "Output\tType\tNumbers\tWrong\tLargest error\tFirst wrong");
		table_end_row(&table);
		table_cell(&table, "%s", text_member(output, "name"));
		table_cell(&table, "%s", *type ? type : "bytes");
		table_cell(&table, "%" PRIu64, count_member(output, "numbers"));
		table_cell(&table, "%" PRIu64, count_member(output, "wrong"));
		table_cell(&table, json_is_number(error) ? "%.2g" : "infinite", json_number_value(error));
		table_cell(&table, "%s",
		           count_member(output, "wrong") ? text_member(output, "first_wrong") : "-");
	}
	fputs(table.count ? "\n" : "", stdout);
	table_print(&table, stdout);
	if (worst > 0 && worst < SMALL_ERROR)
		puts("\nThe errors are small. If they are rounding, allow them with --tolerance, or for "
		     "fixed-point numbers --integer-tolerance.");
	if (has_untyped)
		puts("\nMemory of an unknown type is compared byte by byte; --type NAME=float states its "
		     "type.");
}

static const char *verdict(const json_t *trial)
{
	if (has_status(trial, "match"))
		return json_array_size(json_object_get(trial, "outputs"))
		               ? "outputs match"
		               : "memory is unchanged, as in the capture";
	if (has_status(trial, "differ"))
		return "outputs differ";
	if (has_status(trial, "unchecked"))
		return "ran, but the capture has no outputs to compare";
	return *text_member(trial, "message") ? text_member(trial, "message") : "failed";
}

static void print_single(const json_t *trial)
{
	printf("Groups of %s: %s%s%s", text_member(trial, "local_size"),
	       style(stdout, has_status(trial, "match") ? STYLE_GOOD : STYLE_BAD), verdict(trial),
	       style(stdout, STYLE_PLAIN));
	uint64_t repetitions = count_member(trial, "repetitions");
	if (repetitions)
		printf(", in %s", time_text(trial, "median_ns").text);
	else if (json_object_get(trial, "outputs"))
		fputs("; the time is unavailable, as the driver's stamps are bad", stdout);
	if (repetitions > 1)
		printf(" (median of %" PRIu64 ", from %s to %s)", repetitions,
		       time_text(trial, "min_ns").text, time_text(trial, "max_ns").text);
	putchar('\n');
	print_outputs(json_object_get(trial, "outputs"));
}

static const char *first_wrong(const json_t *trial)
{
	size_t i;
	const json_t *output;
	json_array_foreach(json_object_get(trial, "outputs"), i, output) {
		if (*text_member(output, "first_wrong"))
			return text_member(output, "first_wrong");
	}
	return "";
}

static void print_ranking(const json_t *trials)
{
	struct table table = { 0 };
	const json_t *trial, *best = json_array_get(trials, 0);
	bool has_defines = *text_member(best, "defines");
	table_cells(&table, has_defines ? "Rank\tGroup\tMacros" : "Rank\tGroup");
	table_cells(&table, "Median\tMin\tMax\tOver best\tResult");
	size_t i;
	json_array_foreach(trials, i, trial) {
		uint64_t rank = count_member(trial, "rank");
		table_end_row(&table);
		table_cell(&table, rank ? "%" PRIu64 : "-", rank);
		table_cell(&table, "%s", text_member(trial, "local_size"));
		if (has_defines)
			table_cell(&table, "%s", text_member(trial, "defines"));
		table_cell(&table, "%s", time_text(trial, "median_ns").text);
		table_cell(&table, "%s", time_text(trial, "min_ns").text);
		table_cell(&table, "%s", time_text(trial, "max_ns").text);
		table_cell(&table, rank ? "%.2fx" : "-",
		           (double)count_member(trial, "median_ns") /
		                   max_u64(count_member(best, "median_ns"), 1));
		table_cell(&table, "%s%s%s", verdict(trial), *first_wrong(trial) ? ": " : "",
		           first_wrong(trial));
	}
	putchar('\n');
	table_print(&table, stdout);
}

void print_replay(const json_t *replay)
{
	char *heading = format_text("%s, %s work-items, captured on %s", text_member(replay, "kernel"),
	                            text_member(replay, "global_size"), text_member(replay, "captured_on"));
	print_plain_text(stdout, heading);
	free(heading);
	if (*text_member(replay, "ran_on"))
		printf("\nReplayed on %s", text_member(replay, "ran_on"));
	putchar('\n');
	const json_t *trials = json_object_get(replay, "trials");
	if (json_array_size(trials) == 1)
		print_single(json_array_get(trials, 0));
	else
		print_ranking(trials);
}
