/* What chronocl check finds in kernels and in the host, and what it leaves alone. */
#include "tool/shell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUBJECT TEST_BUILD_DIR "/utests/check/subject"

static bool names(json_t *side, unsigned line)
{
	return json_integer_value(json_object_get(side, "line")) == line;
}

/* Removes the findings that begin at the line, and returns whether any has it on either side. */
static bool account_for(json_t *findings, json_t *all, const char *kind, unsigned line)
{
	bool is_named = false;
	size_t i;
	json_t *finding;
	json_array_foreach(all, i, finding)
		is_named |= !strcmp(text_at(finding, "kind"), kind) &&
		            (names(finding, line) || names(at(finding, "other"), line));
	for (i = json_array_size(findings); i--;)
		if (!strcmp(text_at(json_array_get(findings, i), "kind"), kind) &&
		    names(json_array_get(findings, i), line))
			json_array_remove(findings, i);
	return is_named;
}

static void judge_cases(const char *name, const char *settings, const char *options)
{
	expect(1,
	       "cp '" TEST_SOURCE_DIR "'/* . && %s chronocl check --json found -- " SUBJECT
	       " cases %s.cl '-w %s'",
	       settings, name, options);
	json_t *all = at(sh_json("cat found"), "findings"), *left = json_copy(all);
	sh("cat %s.cl", name);
	char *source = strdup(out), *rest = source;
	unsigned missed = 0, number = 0;
	for (char *line;
	     (line = strsep(&rest, "\n")) && (strstr(options, "CL3.0") || strncmp(line, "#if", 3) != 0);) {
		const char *mark = strstr(line, " // ");
		number++;
		if (mark && !account_for(left, all, mark + 4, number)) {
			print_error("nothing names %s.cl:%u: %s\n", name, number, line);
			missed++;
		}
	}
	free(source);
	size_t unexpected = json_array_size(left);
	if (unexpected)
		json_dumpf(left, stderr, JSON_INDENT(1));
	json_decref(left);
	assert_int_equal(missed, 0);
	assert_int_equal(unexpected, 0);
}

static void judge_in_each_mode(const char *name)
{
	judge_cases(name, "", "-cl-std=CL3.0");
	judge_cases(name, "", "-g -cl-opt-disable");
}

TEST(bad_accesses_are_found_and_no_others)
{
	judge_in_each_mode("accesses");
}

TEST(uses_of_uninitialised_values_are_found_and_no_others)
{
	judge_in_each_mode("values");
}

TEST(races_and_divergent_barriers_are_found_and_no_others)
{
	judge_in_each_mode("groups");
}

TEST(the_hosts_mistakes_are_found_and_no_others)
{
	static const struct {
		const char *scene, *kind, *words;
		unsigned count;
	} cases[] = {
		{ "two_queues", "missing-dependency", "read by clEnqueueReadBuffer", 1 },
		{ "same_words", "missing-dependency", "bytes 0 to 3 of a memory object of 1024 bytes", 1 },
		{ "marker_for_barrier", "missing-dependency", "written by clEnqueueWriteBuffer", 1 },
		{ "flush_for_finish", "missing-dependency", "written by kernel fill through 'a'", 1 },
		{ "early_user_event", "missing-dependency", "#0 early_user_event at ", 1 },
		{ "still_mapped", "missing-dependency", "mapped for writing by clEnqueueMapBuffer", 1 },
		{ "command_buffer", "missing-dependency", "written by clEnqueueCommandBufferKHR", 1 },
		{ "half_written", "uninitialised", "bytes 512 to 1023 of its 1024", 1 },
		{ "other_words", "uninitialised", "in kernel bump", 1 },
		{ "released_argument", "out-of-bounds", "argument 'a' is used after its release", 1 },
		{ "freed_allocation", "out-of-bounds", "of a shared allocation, which has been freed", 2 },
		{ "inside_allocation", "out-of-bounds", "at offset -4 of argument 'a', which has 1024 bytes",
		  2 },
		{ "unwritten_device_memory", "uninitialised", "in kernel bump", 1 },
		{ "past_shared_memory", "out-of-bounds", "at offset 1024 of argument 'a'", 1 },
		{ "stale_address", "out-of-bounds", "which has been freed", 1 },
		{ "failed_call", "api-error", "clEnqueueReadBuffer gave CL_INVALID_VALUE: ", 1 },
		{ "kept_event", "leak", "an event was never released (3 times)", 1 },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		sh("chronocl check -- " SUBJECT " %s sound", cases[i].scene);
		assert_true(!strncmp(err, "chronocl: 0 findings", strlen("chronocl: 0 findings")));
		expect(1, "chronocl check --only %s -- " SUBJECT " %s", cases[i].kind, cases[i].scene);
		assert_has(err, cases[i].words);
		char heading[64];
		snprintf(heading, sizeof heading, "chronocl: %s", cases[i].kind);
		assert_int_equal(occurrences(err, heading), cases[i].count);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(bad_accesses_are_found_and_no_others),
		SHELL_TEST(uses_of_uninitialised_values_are_found_and_no_others),
		SHELL_TEST(races_and_divergent_barriers_are_found_and_no_others),
		SHELL_TEST(the_hosts_mistakes_are_found_and_no_others),
	};
	return run_cl_tests(tests, argc, argv);
}
