/* chronocl diff, and baselines. */
#include "tool/shell.h"

#include <signal.h>
#include <string.h>

#define SAMPLE "\"$PROJECT/utests/fuzz/trace/version1.json\""

TEST(diff_judges_counters_and_not_noise)
{
	sh("cp " SAMPLE " old && sed 's/199.999/399.999/; s/100.001/300.001/' old >slower && sed "
	   "'9s/300000/306000/' old >more");
	sh("chronocl diff --fail-above 0 old slower");
	expect(1, "chronocl diff --fail-above 50 --on time old slower");
	sh("chronocl diff --fail-above 1 old more && chronocl diff --fail-above 0 more old");
	expect(1, "chronocl diff --fail-above 0.9 --json old more");
	json_t *change = find(at(parse_json(out), "changes"), "metric", "flops");
	assert_true(number_at(change, "change_percent") == 1 && json_is_true(at(change, "regressed")));
	expect(1, "sed s/scale/renamed/ old >renamed && chronocl diff --fail-above 0 old renamed");
}

/* A trace with one command of that kind and name for each of the times, in microseconds. */
static void write_commands(const char *path, const char *kind, const char *name, const char *times)
{
	sh("{ head -n 2 " SAMPLE "; for us in %s; do "
	   "echo '{\"cat\":\"%s\",\"name\":\"%s\",\"args\":{\"bytes\":64},\"dur\":'$us'},'; done; "
	   "echo '{\"cat\":\"exit\"}]'; } >%s",
	   times, kind, name, path);
}

TEST(diff_compares_medians_within_their_spread)
{
	write_commands("old", "kernel", "k", "90 100 100 120 130");
	write_commands("outlier", "kernel", "k", "50 50 50 50 900");
	write_commands("jittery", "kernel", "k", "90 110 125 130 140");
	write_commands("slower", "kernel", "k", "90 125 125 130 140");
	sh("chronocl diff --fail-above 5 old outlier");
	assert_has(out, "-50.0%");
	sh("chronocl diff --fail-above 5 old jittery");
	assert_has(out, "100 us \u00b110%  125 us \u00b18%  noise");
	expect(1, "chronocl diff --fail-above 5 old slower");
}

TEST(diff_judges_transfers_takes_limits_by_name_and_writes_markdown)
{
	write_commands("old", "transfer", "a|*b", "10 10");
	write_commands("more", "transfer", "a|*b", "10 10 10");
	expect(1, "chronocl diff --fail-above 5 --markdown old more");
	assert_has(out, "| Change | Verdict |\n|---|---|--:|--:|--:|---|\n"
	                "| (a\\|\\*b) | count | 2 | 3 | +50.0% | REGRESSED |\n"
	                "| (a\\|\\*b) | transfer-bytes | 128 | 192 | +50.0% | REGRESSED |\n\n");
	sh("chronocl diff --fail-above 5 --fail-above-for 'a|*b' 50 old more");
	expect(1, "chronocl diff --fail-above-for 'a|*b' 49 old more");
	expect(2, "chronocl diff --fail-above-for 'a|b' 50 old more");
	assert_has(err, "did you mean 'a|*b'?");
	expect(2, "chronocl diff --fail-above-for 'a|*b' much old more");
}

TEST(diff_does_not_pass_what_it_cannot_judge)
{
	expect(2, "head -n 9 " SAMPLE " >cut && chronocl diff --fail-above 5 " SAMPLE " cut");
	assert_has(err, "cut off");
	expect(2, "sed s/\\\"flops\\\"/\\\"other\\\"/ " SAMPLE
	          " >other && chronocl diff --fail-above 5 " SAMPLE " other");
	assert_has(err, "lacks the counter flops");
	expect(2, "sed '9{p; s/scale/other/}' " SAMPLE " >two && sed '10s/flops/lost/' two >lost && "
	          "chronocl diff --fail-above 5 two lost");
	assert_has(err, "lacks the counter flops for other");
	expect(2, "sed '9s/\"device\"/\"status\":-5,&/' " SAMPLE
	          " >failed && chronocl diff --fail-above 5 " SAMPLE " failed");
	assert_has(err, "more commands failed");
	expect(2, "chronocl diff --on flop " SAMPLE " other");
	assert_has(err, "did you mean 'flops'?");
}

TEST(the_gate_sees_cost_and_not_the_size_of_groups)
{
	write_file("k.cl", "kernel void k(global float *out, global const float *in) {"
	                   "uint i = get_global_id(0), h = i; float v = in[i]; if (i >= 1000) return; "
	                   "CHANGE; out[i] = v; }");
	static const char record[] = "CHRONOCL_COUNTERS=exact CHRONOCL_TRACE=%s chronocl run k.cl "
				     "in=ones:65536 %s -b '-D \"CHANGE=%s\"'";
	static const char *const slower[] = { "v = in[i * 64]", "v = pow(v, v)", "v = v / in[0]",
		                              "while (h & 7) h++; v += h" };
	sh(record, "old", "-g 1000 -l 250", "v = v * v");
	sh(record, "regrouped", "-g 1008 -l 16", "v *= v");
	sh("chronocl diff --fail-above 5 old regrouped");
	for (size_t i = 0; i < ARRAY_SIZE(slower); i++) {
		sh(record, "new", "-g 1000 -l 250", slower[i]);
		expect(1, "chronocl diff --fail-above 5 old new");
		sh("rm new");
	}
}

TEST(a_crash_inside_a_script_does_not_pass_the_gate)
{
	sh("chronocl profile --counters flops --trace whole workload plain 3");
	expect(128 + SIGKILL,
	       "chronocl profile --counters flops --trace crashed sh -c 'workload die 1; exit $?'");
	expect(2, "chronocl diff --fail-above 0 whole crashed");
	assert_has(err, "crashed is cut off");
	sh("chronocl profile --counters flops --trace excused sh -c 'workload die 3; true'");
	sh("chronocl diff --fail-above 0 whole excused");
}

static void record_edit(const char *name, const char *above, const char *statement)
{
	sh("printf 'kernel void k(global float *out, global const float *in)\\n{\\n%s\\tfloat v = "
	   "in[get_global_id(0)];\\n"
	   "\\t%s\\n\\tout[get_global_id(0)] = v + 1;\\n}\\n' >k.cl && chronocl profile --lines --counters "
	   "exact --trace "
	   "%s --baseline %s.base chronocl run k.cl in=ones:1024",
	   above, statement, name, name);
}

TEST(the_line_that_grew_is_named_wherever_the_others_have_moved)
{
	record_edit("old", "", "v = v * v;");
	record_edit("edited", "", "v = pow(v, v);");
	record_edit("moved", "\\n\\n", "v = pow(v, v);");
	expect(1, "chronocl diff --fail-above 5 --json old edited");
	json_t *lines = at(parse_json(out), "grown_lines");
	assert_int_equal(json_array_size(lines), 1);
	assert_int_equal(number_at(lines, "0.line"), 4);
	assert_int_equal(number_at(lines, "0.old"), 1024);
	assert_int_equal(number_at(lines, "0.new"), 40 * 1024);
	expect(1, "chronocl diff --fail-above 5 --markdown old.base moved");
	assert_has(out, "| k | weighted-ops | k.cl\\:6 | 0 | 40960 | v = pow(v, v); |\n\n");
	sh("chronocl diff --fail-above 0 edited moved");
	assert_null(strstr(out, "Line that grew"));
}

TEST(a_baseline_changes_only_with_the_work)
{
	record_edit("one", "", "v = v * v;");
	record_edit("two", "", "v = v * v;");
	sh("cmp one.base two.base && ! grep -F 'v * v' one.base && chronocl diff --fail-above 0 one.base "
	   "two");
	sh("sed 's/$/\\r/; 1s/^/\\xef\\xbb\\xbf/' one.base >saved && chronocl diff --fail-above 0 saved "
	   "two.base");
	expect(2, "chronocl diff --on time one.base two");
	assert_has(err, "one.base has no times");
	expect(2, "sed 's/version\": 1/version\": 2/' one.base >later && chronocl diff later two");
	assert_has(err, "newer than this release");
	expect(2, "echo '{}' >empty && chronocl diff empty two");
	assert_has(err, "neither a ChronoCL trace nor a baseline");
}

TEST(a_run_that_makes_no_baseline_leaves_the_old_one)
{
	sh("cp $PROJECT/utests/tool/baseline1.json old");
	expect(1, "head -n 9 " SAMPLE " >cut && chronocl report --baseline old cut");
	assert_has(err, "the trace is cut off, so it makes no baseline");
	expect(1, "TMPDIR=. chronocl profile --baseline old true");
	assert_has(err, "the trace has no commands");
	sh("cmp $PROJECT/utests/tool/baseline1.json old");
}

TEST(a_version_1_baseline_is_read)
{
	sh("cp $PROJECT/utests/tool/baseline1.json old && chronocl diff --fail-above 0 old old");
	expect(1, "sed 's/\"flops\": 1024/\"flops\": 4096/; s/\"flops\": 2048/\"flops\": 5120/' old >new && "
	          "chronocl diff --fail-above 0 --json old new");
	assert_int_equal(number_at(parse_json(out), "grown_lines.0.new"), 4096);
}

TEST(an_edited_baseline_needs_plain_figures)
{
	static const char *const figures[] = { "-2048", "\"2048\"", "null" };
	sh("cp $PROJECT/utests/tool/baseline1.json old");
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		sh("sed 's/\"flops\": 2048/\"flops\": %s/' old >edited", figures[i]);
		expect(2, "chronocl diff --fail-above 0 edited old");
		assert_has(err, "edited is damaged");
	}
}

TEST(times_are_compared_for_each_shape_of_launch)
{
	static const char write[] =
		"{ head -n 2 " SAMPLE "; for launch in 8:10 8:11 8:10 64:%d 64:%d 64:%d; do echo "
		"'{\"cat\":\"kernel\",\"name\":\"k\",\"dur\":'${launch#*:}',\"args\":{\"global_size\":\"'${"
		"launch%%:*}'\","
		"\"local_size\":\"4\"}},'; done; echo '{\"cat\":\"exit\"}]'; } >%s";
	sh(write, 100, 101, 102, "old");
	sh(write, 200, 201, 202, "new");
	expect(1, "chronocl diff --fail-above 5 --json old new");
	assert_int_equal(number_at(parse_json(out), "regressions"), 1);
	assert_string_equal(text_at(parse_json(out), "changes.1.shape"), "64/4");
	assert_int_equal(number_at(parse_json(out), "changes.1.new"), 201000);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(diff_judges_counters_and_not_noise),
		SHELL_TEST(diff_compares_medians_within_their_spread),
		SHELL_TEST(diff_judges_transfers_takes_limits_by_name_and_writes_markdown),
		SHELL_TEST(diff_does_not_pass_what_it_cannot_judge),
		SHELL_TEST(the_gate_sees_cost_and_not_the_size_of_groups),
		SHELL_TEST(a_crash_inside_a_script_does_not_pass_the_gate),
		SHELL_TEST(the_line_that_grew_is_named_wherever_the_others_have_moved),
		SHELL_TEST(a_baseline_changes_only_with_the_work),
		SHELL_TEST(a_run_that_makes_no_baseline_leaves_the_old_one),
		SHELL_TEST(a_version_1_baseline_is_read),
		SHELL_TEST(an_edited_baseline_needs_plain_figures),
		SHELL_TEST(times_are_compared_for_each_shape_of_launch),
	};
	return run_cl_tests(tests, argc, argv);
}
