/* The command line, and what the tool makes of saved traces. Expected figures follow from the sample. */
#include "tool/shell.h"

#include "trace/record.h"

#include <stdio.h>
#include <string.h>

#define SAMPLE "\"$PROJECT/utests/fuzz/trace/version1.json\""

TEST(every_command_has_help_that_the_manual_and_completion_cover)
{
	write_file("check.bash", "set -e; . \"$PROJECT/src/cli/completion.bash\"\n"
	                         "offers() { COMP_WORDS=(chronocl \"$@\") COMP_CWORD=$#; _chronocl; echo "
	                         "\"${COMPREPLY[@]}\"; }\n"
	                         "manual=$(tr -d '\\\\' <\"$PROJECT/docs/chronocl.1\")\n"
	                         "for command in $(offers ''); do\n"
	                         "  chronocl $command --help | grep -A1 ^Example: | grep -q chronocl\n"
	                         "  for word in \".SS $command\" $(offers $command --); do\n"
	                         "    [[ $manual == *\"$word\"* ]] || echo \"the manual lacks $word\" >&2\n"
	                         "  done\n"
	                         "done\n"
	                         "offers pro; offers diff --f; offers run --counters flops,ex\n");
	sh("bash check.bash");
	assert_string_equal(err, "");
	assert_string_equal(out, "profile\n--fail-above --fail-above-for\nflops,exact\n");
}

TEST(mistakes_on_the_command_line_are_named)
{
	static const char *const cases[][2] = {
		{ "porfile", "did you mean 'profile'?" },
		{ "report --htlm x t", "did you mean '--html'?" },
		{ "run -kernel k f.cl", "did you mean '--kernel'?" },
		{ "report t --csv", "--csv needs FILE" },
		{ "report --json=1 t", "--json takes no value" },
		{ "diff one", "diff needs OLD NEW" },
		{ "diff a b c", "does not expect 'c'" },
		{ "diff a b --fail-above nan", "takes a number" },
		{ "bench gemv --rows -1", "from 1 to" },
		{ "counters flosp", "did you mean 'flops'?" },
		{ "profile --counters task-clok true", "did you mean 'task-clock'?" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		expect(2, "chronocl %s", cases[i][0]);
		assert_has(err, cases[i][1]);
	}
}

TEST(counters_lists_the_directory)
{
	json_t *counters = at(sh_json("chronocl counters --json"), "counters");
	assert_true(json_is_true(at(find(counters, "name", "flops"), "exact")));
	json_t *cycles = find(counters, "name", "cycles");
	assert_true(json_is_true(at(cycles, "available")) == !*text_at(cycles, "reason"));
	sh("chronocl counters");
	assert_has(out, "task-clock");
	sh("chronocl counters exact page-faults");
	assert_true(strstr(out, "\nflops ") && strstr(out, "\npage-faults ") && !strstr(out, "task-clock"));
	expect(1, "chronocl counters --device 9");
}

TEST(version_1_splits_overlapping_time_once)
{
	json_t *summary = sh_json("chronocl report --json " SAMPLE);
	assert_int_equal(number_at(summary, "wall_ns"), 1000000);
	assert_int_equal(number_at(summary, "split_ns.building"), 250000);
	assert_int_equal(number_at(summary, "split_ns.transfers"), 100000);
	assert_int_equal(number_at(summary, "split_ns.kernels"), 249999);
	assert_int_equal(number_at(summary, "split_ns.rest"), 400001);
	assert_int_equal(number_at(summary, "cache_hits"), 1);
	assert_int_equal(number_at(summary, "rows.0.count"), 3);
	assert_int_equal(number_at(summary, "rows.0.median_ns"), 100001);
	assert_int_equal(number_at(summary, "rows.0.p95_ns"), 199999);
	assert_int_equal(number_at(summary, "rows.0.mean_delay_ns"), 3000);
	assert_true(number_at(summary, "rows.0.gflop_per_s") == 2 &&
	            number_at(summary, "rows.0.gb_per_s") == 4);
	assert_true(number_at(summary, "rows.1.gb_per_s") == 4 &&
	            json_is_null(at(summary, "rows.1.gflop_per_s")));
	sh("chronocl report " SAMPLE);
	assert_has(out, "scale was not vectorised: its loops are irreducible\nscale failed 1 time.");
	assert_null(strchr(out, '\033'));
}

/* In the sample, the rest is from 0 to 100 us, 300 to 350, and 749.999 to 1000. */
TEST(calls_explain_the_rest)
{
	write_file("calls", "{\"cat\":\"call\",\"name\":\"Across\",\"ts\":90,\"dur\":230},\n"
	                    "{\"cat\":\"call\",\"name\":\"Across\",\"ts\":740,\"dur\":20},\n"
	                    "{\"cat\":\"call\",\"name\":\"Within\",\"ts\":510,\"dur\":100},\n"
	                    "{\"cat\":\"call\",\"name\":\"Whole\",\"ts\":0,\"dur\":1000},\n");
	sh("sed '2r calls' " SAMPLE " >t.json");
	json_t *calls = at(sh_json("chronocl report --json t.json"), "calls");
	assert_int_equal(number_at(calls, "0.rest_ns"), 400001);
	assert_int_equal(number_at(calls, "1.rest_ns"), 10000 + 20000 + 10001);
	assert_int_equal(number_at(calls, "1.total_ns"), 250000);
	assert_int_equal(number_at(find(calls, "name", "Within"), "rest_ns"), 0);
	sh("chronocl report t.json");
	assert_has(out, "\nAcross ");
	assert_null(strstr(out, "Within"));
}

TEST(version_1_converts_to_csv_html_and_itself)
{
	sh("chronocl report --csv - --html r.html --trace t.json " SAMPLE " && cmp t.json " SAMPLE);
	assert_string_equal(out, "name,type,device,queued_ns,submit_ns,start_ns,end_ns,flops,global-load-"
	                         "bytes,global-store-bytes\n"
	                         "write buffer,transfer,cpu,341000,349000,350000,450000,,,\n"
	                         "scale,kernel,cpu,496000,498000,500000,600001,300000,450000,150000\n"
	                         "scale,kernel,cpu:1,548000,550000,550000,749999,300000,450000,150000\n"
	                         "scale,kernel,cpu,799000,,,,,,\n"
	                         "marker,sync,cpu,900000,900000,900000,900050,,,\n");
	const char *csv = out;
	sh("chronocl report --csv /dev/stdout " SAMPLE " | cat");
	assert_string_equal(out, csv);
	expect(1, "chronocl report --csv both --html ./both " SAMPLE);
	assert_has(err, "will not write two outputs to ./both");
	sh("cat both");
	assert_string_equal(out, csv);
	sh("cat r.html");
	assert_has(out, "Peaks: 100 GFLOP/s, 20 GB/s");
	assert_has(out, "scale: 2 GFLOP/s at 0.5 FLOP per byte");
	assert_has(out, "Queue 2 on cpu:1");
	assert_null(strstr(out, "http:"));
}

TEST(the_roofline_names_what_it_leaves_out)
{
	sh("sed 's/\"flops\":300000/\"flops\":300000000/' " SAMPLE
	   " >t.json && chronocl report --html - t.json");
	assert_has(out, "scale is left out: faster than the roofs allow");
	sh("sed 's/\"flops\":300000/\"flops\":0/' " SAMPLE " >t.json && chronocl report --html - t.json");
	assert_has(out, "scale is left out: no floating-point arithmetic");
}

TEST(many_unordered_spans_agree_with_a_count_of_each_microsecond)
{
	enum { SPANS = 3000, WALL_US = 200000, LONGEST_US = 100 };
	static bool busy[WALL_US];
	unsigned lengths[LONGEST_US] = { 0 }, busy_us = 0, median_us = 0;
	struct rng rng = { 5 };
	sh("head -n 2 " SAMPLE " >t.json");
	FILE *file = fopen("t.json", "a");
	assert_non_null(file);
	for (int i = 0; i < SPANS; i++) {
		unsigned start = rng_below(&rng, WALL_US - LONGEST_US), length = rng_below(&rng, LONGEST_US);
		fprintf(file, "{\"cat\":\"kernel\",\"name\":\"k\",\"ts\":%u,\"dur\":%ue-1},\n", start,
		        length * 10);
		memset(busy + start, true, length);
		lengths[length]++;
	}
	fputs("{\"cat\":\"later\",\"new\":[1,{\"a\":null}]}]", file);
	fclose(file);
	for (int i = 0; i < WALL_US; i++)
		busy_us += busy[i];
	for (unsigned seen = lengths[0]; seen < SPANS / 2;)
		seen += lengths[++median_us];
	json_t *summary = sh_json("chronocl report --json t.json");
	assert_int_equal(number_at(summary, "split_ns.kernels"), busy_us * 1000);
	assert_int_equal(number_at(summary, "rows.0.median_ns"), median_us * 1000);
}

TEST(numbers_of_every_length_are_written_as_they_were_read)
{
	struct rng rng = { 9 };
	sh("head -n 2 " SAMPLE " >t.json");
	FILE *file = fopen("t.json", "a");
	assert_non_null(file);
	for (int i = 0; i < 4096; i++)
		fprintf(file,
		        "%s{\"ph\":\"X\",\"cat\":\"sync\",\"name\":\"s\",\"pid\":70,\"tid\":1,\"ts\":%d.%03d,"
		        "\"dur\":0.000,"
		        "\"args\":{\"counters\":{\"n\":%ju}}}",
		        i ? ",\n" : "", i * 100000, i % 1000, (uintmax_t)(rng_next(&rng) >> i % 64));
	fputs("\n]\n", file);
	fclose(file);
	sh("chronocl report --trace copy.json t.json && cmp t.json copy.json");
}

TEST(traces_merge_by_their_origins_and_keep_their_ids_apart)
{
	sh("sed s/1700000000000000001/1700000000000500001/ " SAMPLE " >later.json");
	json_t *summary = sh_json("chronocl report --json --trace both.json later.json " SAMPLE);
	assert_int_equal(number_at(summary, "wall_ns"), 1500000);
	assert_int_equal(number_at(summary, "commands"), 10);
	assert_true(json_equal(summary, sh_json("chronocl report --json both.json")));
	sh_json("cat both.json");
	assert_int_equal(occurrences(out, "\"bind_id\":1,"), 2);
	assert_int_equal(occurrences(out, "\"cat\":\"exit\",\"name\":\"exit\",\"pid\":70,"), 1);
}

TEST(a_trace_cut_anywhere_gives_the_commands_before_the_cut)
{
	sh("cat " SAMPLE);
	const char *whole = out;
	for (size_t size = 0; size < strlen(whole) - 2; size += size < 100 ? 60 : 83) {
		json_t *summary =
			sh_json("head -c %zu " SAMPLE " >t.json && chronocl report --json t.json", size);
		unsigned whole_commands = 0;
		for (const char *at = whole; (at = strstr(at, "flow_in")); at++)
			whole_commands += (size_t)(strstr(at, "},\n") - whole) < size;
		assert_int_equal(number_at(summary, "commands"), whole_commands);
		assert_true(json_is_false(at(summary, "complete")));
	}
	sh("{ head -c 1400 " SAMPLE "; printf '     \\n]\\n'; } >t.json && chronocl report t.json");
	assert_has(out, "cut off");
}

TEST(what_is_not_a_sound_trace_is_refused)
{
	static const char *const cases[][2] = {
		{ "echo hello", "not a ChronoCL trace" },
		{ "echo '[{\"ph\":\"X\"}]'", "not a ChronoCL trace" },
		{ "sed 's/version\":1/version\":2/' " SAMPLE, "newer than this release" },
		{ "sed '5s/ts\"/ts/' " SAMPLE, "line 5" },
		{ "sed '5s/200.000/1e300/' " SAMPLE, "line 5: a number is too large" },
		{ "cat " SAMPLE " " SAMPLE, "more after the end" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		expect(1, "%s >t.json && chronocl report t.json", cases[i][0]);
		assert_has(err, cases[i][1]);
	}
	expect(1, "chronocl report missing.json");
	expect(1, "chronocl report --csv /dev/full " SAMPLE);
	expect(1, "cp " SAMPLE " t.json && chronocl report --trace ./t.json t.json");
	sh("cmp t.json " SAMPLE);
}

TEST(many_compilers_leave_the_timeline_room_for_the_queues)
{
	sh("{ head -n 2 " SAMPLE "; for i in $(seq 64); do "
	   "echo \"{\\\"cat\\\":\\\"build\\\",\\\"tid\\\":$((%d + i)),\\\"dur\\\":9},\"; done; "
	   "tail -n +3 " SAMPLE "; } >t.json && chronocl report --html - t.json",
	   TRACE_FIRST_COMPILER_TRACK);
	assert_has(out, ">Compiler 1<");
	assert_has(out, ">Queue 2 on cpu:1<");
	assert_has(out, "do not fit here");
}

TEST(names_stay_text)
{
	write_file("edit.sed", "s|\"scale\"|\"=a,\\\\\"<b>\\\\u001b\\\\ud83d\\\\ude00\xff\"|");
	json_t *summary = sh_json("LC_ALL=C sed -f edit.sed " SAMPLE
	                          " >t.json && chronocl report --json --csv c --html h t.json");
	assert_string_equal(text_at(summary, "rows.0.name"), "=a,\"<b>\033\xf0\x9f\x98\x80\xef\xbf\xbd");
	sh("cat c h && chronocl report t.json");
	assert_has(out, "\n\"'=a,\"\"<b>");
	assert_has(out, "<td>=a,&#34;&#60;b&#62;");
	assert_has(out, "\n=a,\"<b>?");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(every_command_has_help_that_the_manual_and_completion_cover),
		SHELL_TEST(mistakes_on_the_command_line_are_named),
		SHELL_TEST(counters_lists_the_directory),
		SHELL_TEST(version_1_splits_overlapping_time_once),
		SHELL_TEST(calls_explain_the_rest),
		SHELL_TEST(version_1_converts_to_csv_html_and_itself),
		SHELL_TEST(the_roofline_names_what_it_leaves_out),
		SHELL_TEST(many_unordered_spans_agree_with_a_count_of_each_microsecond),
		SHELL_TEST(numbers_of_every_length_are_written_as_they_were_read),
		SHELL_TEST(traces_merge_by_their_origins_and_keep_their_ids_apart),
		SHELL_TEST(a_trace_cut_anywhere_gives_the_commands_before_the_cut),
		SHELL_TEST(what_is_not_a_sound_trace_is_refused),
		SHELL_TEST(many_compilers_leave_the_timeline_room_for_the_queues),
		SHELL_TEST(names_stay_text),
	};
	return run_cl_tests(tests, argc, argv);
}
