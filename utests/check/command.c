/* The options and outputs of chronocl check, and the checker without the tool. */
#include "tool/shell.h"

#include <string.h>

#define SUBJECT TEST_BUILD_DIR "/utests/check/subject"
#define CASES SUBJECT " cases k.cl ''"

static const char two_bugs[] = "float fetch(global float *from, int at)\n"
			       "{\n"
			       "\treturn from[at]; /* {\"\x1b[0m */\n"
			       "}\n"
			       "kernel void first(global float *out, global float *in)\n"
			       "{\n"
			       "\tint i = get_global_id(0);\n"
			       "\tout[i] = fetch(in, i) + fetch(in, i + 2);\n"
			       "}\n"
			       "kernel void second(global float *out)\n"
			       "{\n"
			       "\tout[get_global_id(0) / 2] = get_global_id(0);\n"
			       "}\n";

TEST(a_finding_names_its_calls_item_argument_and_extent)
{
	write_file("k.cl", two_bugs);
	expect(1, "chronocl check --json found -- sh -c \"" CASES " && " CASES "\"");
	assert_has(err, "chronocl: out-of-bounds in kernel first: read of 4 bytes at offset 1024 of argument "
	                "'in', which has 1024 bytes (4 times)\n"
	                "  read of 4 bytes by work-item 254, which is 62 in group 3\n"
	                "    #0 fetch at program.cl:3\n"
	                "         return from[at]; /* {\" [0m */\n"
	                "    #1 first at program.cl:8\n");
	assert_has(err, "chronocl: 2 findings\n");
	json_t *findings = at(sh_json("cat found"), "findings"),
	       *bounds = find(findings, "kind", "out-of-bounds");
	assert_string_equal(text_at(bounds, "argument"), "in");
	assert_true(number_at(bounds, "line") == 3 && number_at(bounds, "stack.1.line") == 8 &&
	            number_at(bounds, "count") == 4);
	assert_true(number_at(bounds, "offset") == 1024 && number_at(bounds, "size") == 1024);
	json_t *race = find(findings, "kernel", "second");
	assert_true(number_at(race, "work_item.global_id.0") ==
	            number_at(race, "other.work_item.global_id.0") + 1);
}

TEST(sarif_names_the_projects_own_file)
{
	write_file("k.cl", two_bugs);
	expect(1, "mkdir 'my kernels' && mv k.cl 'my kernels' && chronocl check --sarif found -- " SUBJECT
	          " cases 'my kernels/k.cl' ''");
	json_t *result = find(at(sh_json("cat found"), "runs.0.results"), "ruleId", "race");
	assert_string_equal(text_at(result, "level"), "error");
	assert_string_equal(text_at(result, "locations.0.physicalLocation.artifactLocation.uri"),
	                    "my%20kernels/k.cl");
	assert_true(number_at(result, "relatedLocations.0.physicalLocation.region.startLine") == 12);
}

TEST(casts_are_judged_in_methods_and_templates)
{
	write_file("k.cl", "namespace words {\n"
	                   "struct reader {\n"
	                   "	uint at(int i) { uchar own[16] = { 1 }; return *(uint *)&own[i]; }\n"
	                   "};\n"
	                   "template <class T> T at(int i) { uchar own[16] = { 1 }; return *(T *)&own[i]; }\n"
	                   "}\n"
	                   "kernel void k(global uint *out, int i)\n"
	                   "{ *out = words::reader().at(i) + words::at<ushort>(i); }\n");
	sh("chronocl check -- chronocl run k.cl -g 1 i=4 --build=-cl-std=CLC++2021");
	expect(1, "chronocl check -- chronocl run k.cl -g 1 i=1 --build=-cl-std=CLC++2021");
	assert_int_equal(occurrences(err, "misaligned in kernel k"), 2);
}

TEST(caches_of_binaries_can_tell_the_builds_apart)
{
	sh("for tool in env 'chronocl check --' 'chronocl profile --lines --'; do $tool " SUBJECT
	   " version; done | sort -u");
	assert_int_equal(occurrences(out, "driver "), 3);
}

TEST(kinds_kernels_and_suppressions_narrow_the_findings)
{
	write_file("k.cl", two_bugs);
	sh("chronocl check --only uninitialised,misaligned -- " CASES);
	expect(1, "chronocl check --kernel 'sec*' --kernel third -- " CASES);
	assert_int_equal(occurrences(err, " in kernel "), 1);
	expect(1, "chronocl check --kernel 'third, sec*' -- " CASES);
	assert_has(err, " in kernel second");
	sh("chronocl check --kernel third -- " CASES);
	assert_has(err, "no kernel of that name");
	write_file("known", "\xef\xbb\xbf# Known\r\n\r\nrace: second # benign\r\n * : program.cl:8\r\n");
	sh("chronocl check --suppressions known -- sh -c \"mkdir elsewhere && cp k.cl elsewhere && cd "
	   "elsewhere && " CASES "\"");
	write_file("known", "# Known\rrace: second\r*: program.cl:8\r");
	sh("chronocl check --suppressions known -- " CASES);
	write_file("known", "race: fetch\nout-of-bounds: second\n");
	expect(1, "chronocl check --suppressions known -- " CASES);
	assert_has(err, "chronocl: 2 findings\n");
	/* What the first kernel has written unchecked still counts. */
	sh("chronocl check --kernel bump -- " SUBJECT " other_words sound");
}

TEST(mistakes_in_the_options_are_named)
{
	expect(2, "chronocl check --only races -- true");
	assert_has(err, "did you mean 'race'?");
	write_file("known", "race: a\r\nraces: b\r\n");
	expect(2, "chronocl check --suppressions known -- true");
	assert_has(err, "line 2 of known does not begin with a kind");
	expect(2, "printf 'r\\0a\\0' >known && chronocl check --suppressions known -- true");
	assert_has(err, "UTF-16");
	expect(2, "echo 'race: a' | chronocl check --suppressions /dev/stdin -- true");
	assert_has(err, "not a regular file");
	expect(2, "chronocl check --timeout 0 -- true");
	expect(1, "chronocl check --json no/such/folder -- true");
}

TEST(the_exit_status_is_the_commands_unless_a_finding_fails_it)
{
	expect(7, "chronocl check -- sh -c 'exit 7'");
	assert_has(err, "no kernel was launched");
	expect(127, "chronocl check -- no-such-program");
	sh("chronocl check -- " SUBJECT " kept_event");
	assert_has(err, "chronocl: 0 findings, and 1 that does not fail the run");
	expect(1, "chronocl check -- sh -c '" SUBJECT " other_words; true'");
}

TEST(the_variable_checks_without_the_tool)
{
	write_file("k.cl", two_bugs);
	sh("CHRONOCL_CHECK=out-of-bounds " CASES);
	assert_string_equal(out, "0\n0\n");
	assert_int_equal(occurrences(err, "chronocl: out-of-bounds in kernel first: "), 1);
	assert_has(err, "chronocl: 2 times in all: out-of-bounds in kernel first at line 3\n");
	assert_null(strstr(err, "race"));
	sh("CHRONOCL_CHECK=0 " SUBJECT " other_words");
	assert_string_equal(err, "");
}

TEST(a_timeout_names_the_loop_that_does_not_end)
{
	write_file("k.cl", "kernel void spin(global int *words, int n)\n"
	                   "{\n"
	                   "\tfor (uchar k = 0; k < n; k++)\n"
	                   "\t\tfor (int step = 0; step < n; step++)\n"
	                   "\t\t\twords[get_global_id(0)] += step;\n"
	                   "}\n"
	                   "kernel void quick(global int *words) { words[get_global_id(0)] = 1; }\n");
	for (int all = 0; all < 2; all++) {
		expect(1, "chronocl check --only %s --timeout 0.5 --kernel spin -- " CASES,
		       all ? "all" : "out-of-bounds");
		assert_has(err, "chronocl: timeout in kernel spin: ");
		assert_has(err, "#0 spin at program.cl:3\n");
		assert_string_equal(out, "-5\n0\n");
	}
}

TEST(gdb_stops_in_the_kernel_at_the_first_finding)
{
	skip_if_emulated("has no ptrace");
#ifdef __SANITIZE_ADDRESS__
	skip_because("the leak checker cannot run under a debugger");
#endif
	write_file("k.cl", two_bugs);
	expect(1, "echo backtrace | chronocl check --gdb -- " CASES);
	assert_has(out, "#0  chronocl_finding");
	assert_has(strstr(out, "#0  chronocl_finding"), "program.cl:3");
	assert_null(strstr(err, "in kernel second"));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(a_finding_names_its_calls_item_argument_and_extent),
		SHELL_TEST(sarif_names_the_projects_own_file),
		SHELL_TEST(casts_are_judged_in_methods_and_templates),
		SHELL_TEST(caches_of_binaries_can_tell_the_builds_apart),
		SHELL_TEST(kinds_kernels_and_suppressions_narrow_the_findings),
		SHELL_TEST(mistakes_in_the_options_are_named),
		SHELL_TEST(the_exit_status_is_the_commands_unless_a_finding_fails_it),
		SHELL_TEST(the_variable_checks_without_the_tool),
		SHELL_TEST(a_timeout_names_the_loop_that_does_not_end),
		SHELL_TEST(gdb_stops_in_the_kernel_at_the_first_finding),
	};
	return run_cl_tests(tests, argc, argv);
}
