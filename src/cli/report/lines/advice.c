/*
 * The compiler says what may make a line slow. It is named only where the samples or the counts bear it out.
 */
#include "abi/lines.h"
#include "cli/report/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of the kernel, for all the lines that share a cause. */
static const double least_share = 0.2;
static const double good_lane_use = 0.75, poor_lane_use = 0.5;
enum { FEWEST_SAMPLES = 5, SHORTEST_TO_SPREAD_NS = 50000 };

static bool is_in_divergent_loop(const struct line_row *line)
{
	return line->facts & LINE_IN_UNEVEN_LOOP && !(line_lane_use(line) >= good_lane_use);
}

static bool is_under_divergent_branch(const struct line_row *line)
{
	return !(line->facts & (LINE_IN_UNEVEN_LOOP | LINE_ONLY_DECLARES)) &&
	       line_lane_use(line) < poor_lane_use;
}

static bool scatters(const struct line_row *line)
{
	return line->facts & LINE_SCATTERS;
}

static bool widens(const struct line_row *line)
{
	return line->facts & LINE_WIDENS;
}

static bool has_atomics(const struct line_row *line)
{
	return line->facts & LINE_HAS_ATOMICS;
}

static bool only_declares(const struct line_row *line)
{
	return line->facts & LINE_ONLY_DECLARES;
}

static bool calls_costly(const struct line_row *line)
{
	return line->costly && !strstr(line->costly, "division");
}

/* Most lines divide somewhere, and any other cause is the likelier. */
static bool divides(const struct line_row *line)
{
	return line->costly && !calls_costly(line) && !line->facts;
}

static const struct cause {
	bool (*applies)(const struct line_row *);
	const char *before_name, *finding,
		*remedy; /* With a text before it, the line's costly operation is named. */
} causes[] = {
	{ has_atomics, NULL, "has contended atomics: the cores take turns at a cache line of global memory",
	  "Add up in private or local memory first, and make one atomic for each group." },
	{ widens, NULL, "widens floats and computes in double precision",
	  "If that is an accident, write constants as 0.5f and use M_PI_F." },
	{ calls_costly, "calls ", ", a costly builtin",
	  "Compute it once outside the loop, or use a product or a native_ function where that is exact "
	  "enough." },
	{ scatters, NULL, "makes a scattered access: neighbouring work-items use global memory far apart",
	  "Lay the data out so that get_global_id(0) steps through consecutive elements." },
	{ is_in_divergent_loop, NULL,
	  "is in a divergent loop: each work-item has its own number of trips, and lanes that have finished "
	  "sit idle",
	  "Give neighbouring work-items similar amounts of work." },
	{ is_under_divergent_branch, NULL, "is under a divergent branch, which few of the lanes take",
	  "Group the work-items that take it." },
	{ only_declares, NULL, "stands for the loops over work-items and for what is saved at barriers",
	  "Give each work-item more to do, or use fewer barriers." },
	{ divides, "does a costly ", "",
	  "Divide by a constant, or multiply by an inverse that is computed once." },
};

struct finding {
	const struct cause *cause;
	const struct line_row *line; /* The hottest that has the cause. */
	double line_share, share;
};

static struct finding find(const struct summary *summary, const struct kernel_lines *lines,
                           const struct cause *cause)
{
	struct finding finding = { .cause = cause };
	for (size_t i = 0; i < lines->count; i++) {
		double share = line_share(&summary->line_counters, lines, lines->rows[i]);
		if (!lines->rows[i]->file || !cause->applies(lines->rows[i]))
			continue;
		finding.share += share;
		if (share > finding.line_share) {
			finding.line = lines->rows[i];
			finding.line_share = share;
		}
	}
	return finding;
}

/* What the counters add to the finding, for the caller to free. */
static char *evidence(const struct summary *summary, const struct finding *finding)
{
	const struct line_row *line = finding->line;
	bool (*applies)(const struct line_row *) = finding->cause->applies;
	uint64_t count;
	if ((applies == is_in_divergent_loop || applies == is_under_divergent_branch) && line->issued_lanes)
		return format_text(" (%.0f%% of the lanes work)", 100 * line_lane_use(line));
	if (applies == scatters && line->executions &&
	    line_counter(&summary->line_counters, line, "cache-lines", &count))
		return format_text(" (%.0f cache lines for 32 items)", 32.0 * count / line->executions);
	if (applies == has_atomics && line_counter(&summary->line_counters, line, "atomics", &count))
		return format_text(" (%s atomics)", amount_text(count).text);
	return format_text("%s", "");
}

static char *sentence(const struct summary *summary, const struct kernel_lines *lines,
                      const struct finding *finding)
{
	const struct cause *cause = finding->cause;
	char *place = line_place(finding->line), *measured = evidence(summary, finding);
	char *text = format_text(
		"%s, with %.0f%% of the %s, %s%s%s%s. %s", place, 100 * finding->line_share,
		lines->samples ? "time" : "operations", cause->before_name ? cause->before_name : "",
		cause->before_name ? finding->line->costly : "", cause->finding, measured, cause->remedy);
	free(place);
	free(measured);
	return text;
}

static int hottest_first(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;
	return a->line_share != b->line_share ? (a->line_share < b->line_share ? 1 : -1)
	                                      : (int)(a->cause - b->cause);
}

char **kernel_advice(const struct summary *summary, const struct summary_row *row)
{
	char **advice = NULL;
	size_t count = 0;
	const struct kernel_lines *lines = &row->lines;
	struct finding findings[ARRAY_SIZE(causes)];
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		findings[i] = find(summary, lines, &causes[i]);
	qsort(findings, ARRAY_SIZE(findings), sizeof *findings, hottest_first);
	for (size_t i = 0; i < ARRAY_SIZE(findings) && !(lines->samples && lines->samples < FEWEST_SAMPLES);
	     i++)
		if (findings[i].line && findings[i].share >= least_share)
			*APPEND(advice, count) = sentence(summary, lines, &findings[i]);

	const struct few_groups *few = &row->few_groups;
	if (few->total_ns > row->total_ns / 2 && few->total_ns > few->launches * SHORTEST_TO_SPREAD_NS)
		*APPEND(advice, count) =
			format_text("%.0f%% of the time is in launches with too few work-groups: %" PRIu64
		                    " for %" PRIu64 " compute units. Use smaller groups, or more work-items.",
		                    100.0 * few->total_ns / row->total_ns, few->groups, few->compute_units);
	if (row->scalar_reason)
		*APPEND(advice, count) =
			format_text("It runs scalar, one work-item at a time: %s.", row->scalar_reason);
	if (lines->count && !lines->rows[0]->file)
		*APPEND(advice, count) = format_text(
			"It came from a binary or from SPIR-V without lines. Have the program build it from "
			"source, as by emptying the program's own cache.");
	*APPEND(advice, count) = NULL;
	return advice;
}
