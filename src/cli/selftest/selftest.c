/* chronocl selftest: checks results and timing on each device, and writes a report. */
#include "cli/command.h"
#include "cli/driver.h"
#include "cli/info.h"
#include "cli/output.h"
#include "cli/selftest/worker.h"
#include "util/file.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define DEFAULT_PATH "chronocl-selftest.json"

enum { MOST_CHECKS = 64, REPORT_VERSION = 1 };

static const struct check *const tables[] = { memory_checks, kernel_checks, image_checks, scheduling_checks,
	                                      timing_checks };

static bool as_json;
static const char *chosen_path;
static uint64_t timeout_s = 60;

struct selftest {
	const struct check *checks[MOST_CHECKS];
	size_t check_count;
	bool are_named;
	json_t *report;
	const char *path; /* NULL once it could not be written. */
	unsigned counts[CHECK_SKIPPED + 1];
};

static bool is_listed(const char *name, char **names)
{
	while (*names && strcmp(*names, name) != 0)
		names++;
	return *names;
}

static bool is_known(const char *name)
{
	struct suggestion suggestion = { .wanted = name };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct check *check = tables[i]; check->name; check++) {
			if (!strcmp(check->name, name))
				return true;
			suggestion_offer(&suggestion, check->name);
		}
	}
	return fail("there is no check called '%s'%s", name, suggestion_hint(&suggestion, ""));
}

static bool choose_checks(struct selftest *test, char **names)
{
	for (char **name = names; *name; name++)
		if (!is_known(*name))
			return false;
	test->are_named = *names;
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct check *check = tables[i]; check->name; check++)
			if (!*names || is_listed(check->name, names))
				test->checks[test->check_count++] = check;
	return true;
}

/* The kernel's settings that decide when a GPU is reset or may be counted, where they can be read. */
static json_t *i915_settings(void)
{
	static const char *const patterns[] = { "/sys/module/i915/parameters/request_timeout_ms",
		                                "/sys/module/i915/parameters/enable_guc",
		                                "/sys/class/drm/card*/engine/rcs0/*_ms",
		                                "/proc/sys/dev/i915/perf_stream_paranoid" };
	json_t *settings = json_object();
	glob_t found = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		glob(patterns[i], i ? GLOB_APPEND : 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct blob text;

		if (!file_read_path(found.gl_pathv[i], &text))
			continue;
		json_put(settings, basename(found.gl_pathv[i]), json_integer(strtoll(text.data, NULL, 10)));
		free(text.data);
	}
	globfree(&found);
	return settings;
}

/* Before each check and through to the disk, so that the file names one that froze the machine. */
static void save(struct selftest *test, const struct check *running)
{
	json_object_set_new(test->report, "failed", json_integer(test->counts[CHECK_FAILED]));
	json_object_set_new(test->report, "running", json_text(running ? running->name : NULL));
	if (!test->path || (running && path_is_stream(test->path)))
		return;
	FILE *file = output_open(test->path);
	if (file) {
		print_json_to(file, json_incref(test->report));
		if (!fflush(file))
			fsync(fileno(file));
	}
	if (!file || !output_close(file, test->path))
		test->path = NULL;
}

static void print_verdict(const char *name, const struct verdict *verdict)
{
	static const char *const words[] = { "ok", "FAILED", "skipped" };
	static const enum style styles[] = { STYLE_GOOD, STYLE_BAD, STYLE_PLAIN };

	printf("  %-20s%s%s%s%s", name, style(stdout, styles[verdict->outcome]), words[verdict->outcome],
	       style(stdout, STYLE_PLAIN), *verdict->detail ? ": " : "");
	print_plain_text(stdout, verdict->detail);
	putchar('\n');
	fflush(stdout);
}

static void test_device(struct selftest *test, cl_device_id device)
{
	static const struct verdict unnamed = {
		CHECK_SKIPPED, "it freezes the display for a while, so it runs only if named"
	};
	struct worker worker = { .device = device };
	json_t *description = device_json(device), *results = json_array();

	json_object_set_new(description, "checks", results);
	json_array_append_new(json_object_get(test->report, "devices"), description);
	for (size_t i = 0; i < test->check_count; i++) {
		const struct check *check = test->checks[i];

		save(test, check);
		struct verdict verdict = check->only_if_named && !test->are_named
		                                 ? unnamed
		                                 : worker_run(&worker, check, timeout_s);
		test->counts[verdict.outcome]++;
		json_array_append_new(results, json_pack("{s:s, s:b, s:b, s:o}", "name", check->name,
		                                         "passed", verdict.outcome != CHECK_FAILED, "skipped",
		                                         verdict.outcome == CHECK_SKIPPED, "detail",
		                                         json_text(verdict.detail)));
		if (!as_json)
			print_verdict(check->name, &verdict);
	}
	worker_stop(&worker);
}

static void begin_report(struct selftest *test, cl_platform_id platform)
{
	struct utsname names = { 0 };

	uname(&names);
	char *system = format_text("%s %s, %s", names.sysname, names.release, names.machine);
	test->report = platform_json(platform, json_array());
	json_object_set_new(test->report, "format", json_integer(REPORT_VERSION));
	json_object_set_new(test->report, "system", json_text(system));
	json_object_set_new(test->report, "i915", i915_settings());
	if (!as_json)
		printf("ChronoCL %s self-test on %s\n", CHRONOCL_VERSION, system);
	free(system);
}

static void print_ending(const struct selftest *test, cl_platform_id platform)
{
	print_missing_devices(platform);
	printf("\n%u passed, %u failed, %u skipped\n", test->counts[CHECK_PASSED], test->counts[CHECK_FAILED],
	       test->counts[CHECK_SKIPPED]);
	if (test->path && !path_is_stream(test->path))
		printf("The report is in %s\n", test->path);
}

static int run(int operand_count, char **operands)
{
	struct selftest test = { .path = chosen_path ? chosen_path : DEFAULT_PATH };
	cl_device_id devices[MAX_DEVICES];

	(void)operand_count;
	if (!choose_checks(&test, operands))
		return EXIT_USAGE;
	cl_platform_id platform = open_platform();
	if (!platform)
		return EXIT_FAILURE;
	cl_uint count = find_devices(platform, devices);
	begin_report(&test, platform);
	for (cl_uint i = 0; i < count; i++) {
		if (!as_json) {
			print_device(i, devices[i]);
			putchar('\n');
		}
		fflush(stdout);
		test_device(&test, devices[i]);
	}
	save(&test, NULL);
	if (as_json)
		print_json(json_incref(test.report));
	else
		print_ending(&test, platform);
	json_decref(test.report);
	return count && !test.counts[CHECK_FAILED] && (test.path || !chosen_path) ? EXIT_SUCCESS
	                                                                          : EXIT_FAILURE;
}

static void list_checks(void)
{
	puts("\nChecks:");
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		int column = 0;

		for (const struct check *check = tables[i]; check->name; check++)
			column = column > 70 ? printf("\n  %s", check->name)
			                     : column + printf(column ? " %s" : "  %s", check->name);
		putchar('\n');
	}
}

const struct cli_command selftest_command = {
	.name = "selftest",
	.operands = "[CHECK]...",
	.summary = "check results and timing on each device",
	.details = "The report names the hardware, the kernel's version and i915's limits, and\n"
		   "nothing else of the machine. So it can be attached to a bug report.\n",
	.example = "CHRONOCL_DEVICES=cpu,intel chronocl selftest",
	.options =
		(const struct cli_option[]){ { "output", 'o', OPTION_TEXT, &chosen_path, "FILE",
	                                       "where to write the report (default " DEFAULT_PATH ")", 0, 0 },
	                                     { "timeout", 0, OPTION_COUNT, &timeout_s, "S",
	                                       "give a check up after this many seconds (default 60)", 1,
	                                       3600 },
	                                     JSON_OPTION(as_json),
	                                     { 0 } },
	.max_operands = -1,
	.more_help = list_checks,
	.run = run,
};
