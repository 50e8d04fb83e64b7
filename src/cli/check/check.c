/*
 * The library does the checking. Each process of the command appends its findings to one log, for this to
 * fold.
 */
#include "check/findings/suppressions.h"
#include "cli/check/findings.h"
#include "cli/child.h"
#include "cli/command.h"
#include "cli/driver.h"
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
	const char *only, *json, *sarif, *suppressions;
	struct words kernels;
	double timeout;
	bool gdb;
} options = { .timeout = NAN };

static bool choose(struct kind_choice *choice)
{
	const char *list = options.only ? options.only : "1", *unknown = choose_kinds(list, choice);
	setenv(CHECK_VARIABLE, list, true);
	if (!unknown)
		return true;
	char *word = format_text("%.*s", (int)strcspn(unknown, ", "), unknown);
	struct suggestion suggestion = { .wanted = word };
	for (int kind = 0; kind < CHOSEN_KINDS; kind++)
		suggestion_offer(&suggestion, finding_kinds[kind].name);
	print_message("there is no kind '%s' for --only%s", word, suggestion_hint(&suggestion, ""));
	free(word);
	return false;
}

/* The command may change its folder. */
static bool pass_on_suppressions(struct suppressions *suppressions)
{
	const char *path = options.suppressions ? options.suppressions : getenv(CHECK_SUPPRESSIONS_VARIABLE);
	char message[1024];
	if (!path || (!*path && !options.suppressions))
		return true;
	if (!suppressions_load(suppressions, path, message, sizeof message))
		return fail("%s", message);
	char *whole = realpath(path, NULL);
	setenv(CHECK_SUPPRESSIONS_VARIABLE, whole ? whole : path, true);
	free(whole);
	return true;
}

static bool pass_on_limits(void)
{
	char *patterns = NULL;
	for (size_t i = 0; i < options.kernels.count; i++) {
		char *longer = format_text("%s%s%s", patterns ? patterns : "", patterns ? "," : "",
		                           options.kernels.items[i]);
		free(patterns);
		patterns = longer;
	}
	if (patterns)
		setenv(CHECK_KERNELS_VARIABLE, patterns, true);
	free(patterns);
	if (isnan(options.timeout))
		return true;
	char *seconds = format_text("%g", options.timeout);
	setenv(CHECK_TIMEOUT_VARIABLE, seconds, true);
	free(seconds);
	return options.timeout > 0 || fail("--timeout takes a time above 0");
}

static char *make_log(void)
{
	const char *folder = getenv("TMPDIR");
	char *name = format_text("%s/chronocl-check-XXXXXX", folder && *folder ? folder : P_tmpdir),
	     *path = NULL;
	int fd = mkstemp(name);
	if (fd < 0 || !(path = realpath(name, NULL)))
		print_message("cannot make a file for the findings, such as %s: %s", name, strerror(errno));
	if (fd >= 0)
		close(fd);
	free(name);
	return path;
}

static char **under_gdb(int count, char **command)
{
	static char *const before[] = {
		"gdb", "-q",  "-ex",   "set breakpoint pending on", "-ex", "tbreak chronocl_finding",
		"-ex", "run", "--args"
	};
	char **words = allocate(ARRAY_SIZE(before) + count + 1, sizeof *words);
	memcpy(mempcpy(words, before, sizeof before), command, count * sizeof *words);
	setenv(CHECK_ECHO_VARIABLE, "1", true);
	return words;
}

/* Now that the host's functions have names, more may match. */
static void drop_suppressed(struct findings *findings, const struct suppressions *suppressions)
{
	size_t kept = 0;
	for (size_t i = 0; i < findings->count; i++)
		if (!is_suppressed(suppressions, &findings->all[i]))
			findings->all[kept++] = findings->all[i];
	findings->count = kept;
}

/* Those that fail the run come last, where a reader of the output looks first. Returns their number. */
static size_t print_findings(const struct findings *findings, const struct kind_choice *choice)
{
	size_t counts[2] = { 0 };
	for (int fails = 0; fails < 2; fails++) {
		for (size_t i = 0; i < findings->count; i++) {
			if (finding_fails(findings, &findings->all[i]) != fails)
				continue;
			counts[fails]++;
			finding_print(stderr, &findings->all[i]);
			fputc('\n', stderr);
		}
	}
	uint32_t of_kernels = choice->reported & ((1u << FINDING_API_ERROR) - 1);
	char *others =
		format_text(", and %zu that %s not fail the run", counts[0], counts[0] == 1 ? "does" : "do");
	print_message("%zu finding%s%s%s", counts[1], plural(counts[1]), counts[0] ? others : "",
	              findings->has_checked_launch || !of_kernels ? ""
	              : getenv(CHECK_KERNELS_VARIABLE)            ? "; no kernel of that name was launched"
	                                               : "; no kernel was launched on ChronoCL's CPU device");
	free(others);
	return counts[1];
}

static bool write_document(const char *path, json_t *document)
{
	FILE *stream = output_open(path);
	if (!stream) {
		json_decref(document);
		return false;
	}
	print_json_to(stream, document);
	return output_close(stream, path);
}

/* False if the run is to fail. */
static bool report(const char *log, const struct kind_choice *choice, const struct suppressions *suppressions)
{
	struct findings findings = { .failing = choice->failing };
	bool passes = findings_read(&findings, log);
	find_host_lines(&findings);
	drop_suppressed(&findings, suppressions);
	passes &= !print_findings(&findings, choice);
	if (options.json)
		passes &= write_document(options.json, findings_as_json(&findings));
	if (options.sarif) {
		find_source_files(&findings);
		passes &= write_document(options.sarif, findings_as_sarif(&findings));
	}
	findings_free(&findings);
	return passes;
}

static int run_check(int count, char **command)
{
	struct kind_choice choice;
	struct suppressions suppressions = { 0 };
	if (!choose(&choice) || !pass_on_limits() || !pass_on_suppressions(&suppressions))
		return EXIT_USAGE;
	char *log = point_loader_at_library() ? make_log() : NULL;
	int status = 0;
	bool passes = log;
	if (log) {
		setenv(CHECK_LOG_VARIABLE, log, true);
		char **debugger = options.gdb ? under_gdb(count, command) : NULL;
		if (child_run(debugger ? debugger : command, NULL, &status)) {
			signal(SIGPIPE, SIG_IGN);
			signal(SIGXFSZ, SIG_IGN);
			passes = report(log, &choice, &suppressions);
		}
		unlink(log);
		free(debugger);
	}
	free(log);
	suppressions_free(&suppressions);
	return !status && !passes ? EXIT_FAILURE : child_mirror_status(status);
}

const struct cli_command check_command = {
	.name = "check",
	.operands = "-- COMMAND [ARGUMENT]...",
	.summary = "run a program on ChronoCL and find the bugs in its kernels and calls",
	.details = "The kinds are out-of-bounds, misaligned, read-only, race, divergent-barrier,\n"
		   "uninitialised, missing-dependency, api-error and leak. The last two fail the\n"
		   "run only if --only names them. Findings go to standard error. The exit status\n"
		   "is the command's; but if that is 0 and there are findings, it is 1.\n",
	.example = "chronocl check --sarif findings.sarif -- pytest",
	.options =
		(const struct cli_option[]){
			{ "only", 0, OPTION_TEXT, &options.only, "LIST", "look for these kinds alone", 0, 0 },
			{ "kernel", 0, OPTION_LIST, &options.kernels, "PATTERN",
	                  "check only kernels that match, as 'blur*'", 0, 0 },
			{ "suppressions", 0, OPTION_TEXT, &options.suppressions, "FILE",
	                  "leave out findings, by lines such as 'race: blur'", 0, 0 },
			{ "json", 0, OPTION_TEXT, &options.json, "FILE", "write the findings as JSON", 0, 0 },
			{ "sarif", 0, OPTION_TEXT, &options.sarif, "FILE", "write them for code scanning", 0,
	                  0 },
			{ "timeout", 0, OPTION_NUMBER, &options.timeout, "SECONDS",
	                  "end a launch that takes longer, and name its line", 0, 0 },
			{ "gdb", 0, OPTION_FLAG, &options.gdb, NULL,
	                  "run the command in gdb, and stop at the first finding", 0, 0 },
			{ 0 },
		},
	.min_operands = 1,
	.max_operands = -1,
	.wraps_command = true,
	.run = run_check,
};
