#include "cli/report/report.h"

#include "cli/command.h"
#include "cli/report/html/html.h"
#include "util/path.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static bool write_output(const char *path, report_writer *writer, struct trace_set *traces,
                         const struct summary *summary)
{
	if (!path)
		return true;
	for (size_t i = 0; i < traces->count; i++)
		if (is_same_file(path, traces->sources[i].path))
			return fail("will not write over %s, which it is reading", path);
	/* Opening empties the file, and a baseline is often the only copy. */
	if (writer == write_baseline && !makes_baseline(summary))
		return false;
	FILE *out = output_open(path);
	if (!out)
		return false;
	bool written = writer(out, traces, summary);
	return output_close(out, path) && written;
}

static bool write_outputs(const struct report_options *options, struct trace_set *traces,
                          const struct summary *summary)
{
	static report_writer *const writers[] = {
		[REPORT_TRACE] = write_merged_trace,  [REPORT_CSV] = write_csv,
		[REPORT_LINES_CSV] = write_lines_csv, [REPORT_HTML] = write_html,
		[REPORT_BASELINE] = write_baseline,
	};
	const char *const *paths = options->files;
	bool ok = true;
	for (size_t i = 0; i < REPORT_FILES; i++) {
		bool is_taken = false;
		for (size_t earlier = 0; paths[i] && earlier < i; earlier++)
			is_taken |= paths[earlier] && !path_is_stream(paths[i]) &&
			            is_same_file(paths[i], paths[earlier]);
		ok &= is_taken ? fail("will not write two outputs to %s", paths[i])
		               : write_output(paths[i], writers[i], traces, summary);
	}
	return ok;
}

static bool wants_peaks(const struct report_options *options, const struct summary *summary)
{
	return options->files[REPORT_HTML] && summary->model && !summary->several_models &&
	       !summary->peaks.flops_per_second &&
	       summary_find_counter(summary, "flops") < summary->counter_count;
}

bool report_traces(char *const *paths, size_t count, const struct report_options *options, FILE *stream)
{
	struct trace_set traces;
	struct summary summary = { 0 };
	bool ok = trace_set_open(&traces, paths, count) && summary_read(&summary, &traces);
	if (ok) {
		if (options->json)
			print_json_to(stream, summary_json(&summary));
		else
			summary_print(&summary, stream);
		if (!options->json && (options->lines || summary.was_sampled))
			lines_print(&summary, stream);
		fflush(stream);
		if (wants_peaks(options, &summary))
			summary.peaks = device_peaks(summary.model);
		ok = write_outputs(options, &traces, &summary);
	}
	summary_free(&summary);
	trace_set_close(&traces);
	return ok;
}

static struct report_options options;

/* The library never overwrites a trace, so the one that the user means may have another name. */
static void mention_siblings(const char *path)
{
	int stem = path_stem_length(path);
	char *pattern = format_text("%.*s.[0-9]*%s", stem, path, path + stem);
	glob_t siblings;
	if (!glob(pattern, 0, NULL, &siblings)) {
		print_message(
			"note: other processes or later runs wrote %s%s; name several traces to merge them",
			siblings.gl_pathv[0], siblings.gl_pathc > 1 ? " and more" : "");
		globfree(&siblings);
	}
	free(pattern);
}

static bool is_standard_output(const char *path)
{
	return path && (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"));
}

static int run_report(int count, char **paths)
{
	unsetenv(TRACE_VARIABLE);
	bool output_taken = false;
	for (int kind = 0; kind < REPORT_FILES; kind++)
		output_taken |= is_standard_output(options.files[kind]);
	if (!report_traces(paths, count, &options, output_taken ? stderr : stdout))
		return EXIT_FAILURE;
	if (count == 1)
		mention_siblings(paths[0]);
	return EXIT_SUCCESS;
}

const struct cli_command report_command = {
	.name = "report",
	.operands = "TRACE...",
	.summary = "summarise, merge and convert saved traces",
	.details = "Several traces are merged onto one timeline. A FILE of - is standard output.\n",
	.example = "chronocl report --html report.html trace.*.json",
	.options = (const struct cli_option[]){ REPORT_OPTIONS(options), { 0 } },
	.min_operands = 1,
	.max_operands = -1,
	.run = run_report,
};
