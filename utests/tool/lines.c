/* The line profile. */
#include "tool/shell.h"

#include <string.h>

#define PLANTED "$PROJECT/utests/tool/planted"
#define RUN_PLANTED "chronocl run " PLANTED ".cl -b \"-I $PROJECT/utests/tool\" in=random:1048576 -k "

static json_t *row_of(json_t *summary, const char *kernel)
{
	return find(at(summary, "rows"), "name", kernel);
}

static json_t *line_of(json_t *row, int number)
{
	size_t i;
	json_t *line;
	json_array_foreach(at(row, "lines"), i, line)
		if (number_at(line, "line") == number)
			return line;
	fail_msg("there is no line %d", number);
	return NULL;
}

static unsigned samples_of(json_t *row)
{
	unsigned samples = 0;
	for (size_t i = 0; i < json_array_size(at(row, "lines")); i++)
		samples +=
			json_integer_value(json_object_get(json_array_get(at(row, "lines"), i), "samples"));
	return samples;
}

/* Repeats the kernel until it has enough samples, however fast the machine is. */
static json_t *sample(const char *wrapper, const char *command, const char *kernel)
{
	enum { ENOUGH = 60, MOST_REPEATS = 4096 };
	for (unsigned repeats = 8;; repeats *= 4) {
		sh("%s chronocl profile --lines --json -- %s%s --repeat %u", wrapper, command, kernel,
		   repeats);
		json_t *summary = parse_json(err);
		if (json_is_null(at(summary, "sampled_by")) &&
		    number_at(row_of(summary, kernel), "total_ns") > 1e8)
			skip_because("neither perf events nor ptrace are allowed here");
		if (samples_of(row_of(summary, kernel)) >= ENOUGH)
			return summary;
		assert_true(repeats < MOST_REPEATS);
	}
}

static void assert_planted_lines_found(const char *wrapper)
{
	static const char *const causes[][2] = {
		{ "costly", "calls tgamma, a costly builtin" },
		{ "scatter", "scattered access" },
		{ "diverge", "divergent loop" },
		{ "widen", "double precision" },
		{ "contend", "contended atomics" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
		const char *kernel = causes[i][0];
		json_t *summary = sample(wrapper, RUN_PLANTED, kernel), *row = row_of(summary, kernel);
		if (*wrapper)
			assert_string_equal(text_at(summary, "sampled_by"), "ptrace");
		sh("grep -n 'slow: %s' " PLANTED ".cl " PLANTED ".h | tr -d '\\n'", kernel);
		char found[512];
		snprintf(found, sizeof found, "%s:%.0f:%s", text_at(row, "lines.0.file"),
		         number_at(row, "lines.0.line"), text_at(row, "lines.0.text"));
		assert_string_equal(found, out);
		assert_string_equal(text_at(row, "lines.0.function"), i ? kernel : "shade");
		assert_has(text_at(row, "advice.0"), causes[i][1]);
		assert_has(text_at(row, "advice.0"), text_at(row, "lines.0.file"));
	}
}

TEST(the_planted_line_is_the_top_one_and_the_advice_names_its_cause)
{
	assert_planted_lines_found("");
}

TEST(so_it_is_where_perf_events_are_refused)
{
	skip_if_emulated("has no seccomp");
	assert_planted_lines_found("refuse perf");
}

TEST(where_nothing_can_sample_the_reason_is_given_and_no_zeroes)
{
	skip_if_emulated("has no seccomp");
	/* LeakSanitizer needs ptrace itself. */
	sh("LSAN_OPTIONS=detect_leaks=0 refuse both chronocl profile --lines-csv l.csv --counters flops "
	   "-- " RUN_PLANTED "contend -r 8");
	assert_has(err, "Time could not be sampled: perf events are refused");
	sh("cat l.csv");
	assert_has(out, "kernel,file,line,samples,flops\n");
	assert_has(out, ",45,,8388608\n");
}

TEST(a_thread_that_is_stopped_for_samples_gets_all_its_signals)
{
	skip_if_emulated("has no seccomp");
	sh("refuse perf chronocl profile --lines --json workload signalled 1");
	assert_string_equal(out, "20000 signals\n");
}

static void write_counted_kernel(void)
{
	write_file("k.cl", "\xef\xbb\xbfkernel void k(global float *out, global const float *in)\r\n"
	                   "{\r\n"
	                   "	int i = get_global_id(0);\r\n"
	                   "	float x = in[16 * i];\r\n"
	                   "	for (int k = 0; k < i % 4; k++)\r\n"
	                   "		x = x * x + 1.0f; // caf\xe9\r\n"
	                   "#line 100\r\n"
	                   "	out[i] = x + in[0];\r\n"
	                   "}");
}

TEST(each_line_has_its_own_counts_and_they_add_up)
{
	write_counted_kernel();
	sh("chronocl profile --lines --counters exact --json chronocl run k.cl -g 256 in=ones:4096 -r 2");
	json_t *row = row_of(parse_json(err), "k"), *load = line_of(row, 4), *body = line_of(row, 6);
	assert_int_equal(number_at(load, "executions"), 512);
	assert_int_equal(number_at(load, "counters.global-load-bytes"), 2048);
	assert_int_equal(number_at(load, "counters.cache-lines"), 512);
	assert_int_equal(number_at(line_of(row, 5), "executions"), 512 + 768);
	assert_int_equal(number_at(body, "executions"), 768);
	assert_int_equal(number_at(body, "counters.flops"), 2 * 768);
	assert_int_equal(number_at(body, "counters.wasted-ops"), 2 * 768);
	assert_true(number_at(body, "lane_use") == 0.5);
	assert_string_equal(text_at(body, "text"), "\t\tx = x * x + 1.0f; // caf\xef\xbf\xbd");
	assert_string_equal(text_at(load, "accesses"), "strided load");
	assert_string_equal(text_at(line_of(row, 100), "accesses"), "scalar load, consecutive store");
	assert_string_equal(text_at(line_of(row, 100), "text"), "\tout[i] = x + in[0];");

	const char *name;
	json_t *total;
	json_object_foreach(at(row, "counters"), name, total) {
		json_int_t sum = 0;
		for (size_t i = 0; i < json_array_size(at(row, "lines")); i++)
			sum += json_integer_value(
				json_object_get(at(json_array_get(at(row, "lines"), i), "counters"), name));
		assert_int_equal(sum, strcmp(name, "work-groups") ? json_integer_value(total) : 0);
	}
}

TEST(a_trace_has_the_source_only_if_lines_were_asked_for)
{
	write_counted_kernel();
	sh("chronocl profile --counters exact --trace t.json --html r.html chronocl run k.cl -g 256 "
	   "in=ones:4096");
	sh("! grep -F 'x * x' t.json r.html && chronocl report --lines t.json");
	assert_has(out, "\nk.cl:6 ");
	sh("chronocl profile --lines --counters exact --trace u.json chronocl run k.cl -g 256 in=ones:4096");
	sh("chronocl report u.json && chronocl report --trace v.json u.json >/dev/null && cmp u.json v.json");
	assert_has(out, "k: ");
	sh("grep -cF 'x * x' u.json");
}

TEST(advice_names_too_few_groups_and_a_scalar_kernel)
{
	skip_if_emulated("cannot be sampled");
	if (number_at(sh_json("chronocl info --json"), "devices.0.compute_units") < 2)
		skip_because("one group is enough for one compute unit");
	write_file("k.cl",
	           "kernel void k(global uint *out) { uint x = *out; for (int i = 0; i < 9000000; i++) "
	           "x = (x ^ x >> 7) * 5 + 1; *out = x; }");
	sh("chronocl profile --lines chronocl run k.cl -g 1");
	assert_has(err, "too few work-groups: 1 for ");
	assert_has(err, "It runs scalar");
}

TEST(a_kernel_that_returns_to_scalar_code_has_its_lines)
{
	write_file("k.cl", "kernel void k(global uchar *out, global const uchar *table)\n{\n"
	                   "	out[get_global_id(0)] = table[table[get_global_id(0)]];\n"
	                   "	while (!*(volatile global uchar *)table);\n}");
	sh("chronocl profile --lines --counters flops,global-store-bytes --json chronocl run k.cl "
	   "table=ones:256");
	json_t *row = row_of(parse_json(err), "k");
	assert_has(text_at(row, "not_vectorised"), "may wait");
	assert_int_equal(number_at(line_of(row, 3), "counters.global-store-bytes"), 256);
	assert_string_equal(text_at(line_of(row, 3), "accesses"), "scalar load, scalar store");
}

TEST(a_perf_event_is_sampled_by_line)
{
	sh("chronocl counters --json");
	if (!json_is_true(at(find(at(parse_json(out), "counters"), "name", "task-clock"), "available")))
		skip_because("perf events are not allowed here");
	sh("chronocl profile --lines --counters task-clock --json " RUN_PLANTED "contend -r 16");
	json_t *row = row_of(parse_json(err), "contend");
	double share = number_at(row, "lines.0.counters.task-clock") / number_at(row, "counters.task-clock");
	assert_true(share > 0.3 && share < 1.5);
}

TEST(a_program_that_caches_binaries_is_told_of_another_driver)
{
	sh("workload version 1");
	const char *plain = out;
	sh("chronocl profile workload version 1");
	assert_string_equal(out, plain);
	sh("chronocl profile --lines workload version 1");
	assert_string_not_equal(out, plain);
}

TEST(lines_do_not_change_the_machine_code)
{
	skip_if_emulated("runs code that this machine's objdump cannot read");
	sh("cc=$(dirname $(which chronocl))/../libexec/chronocl/chronocl-cc; for k in costly scatter diverge "
	   "widen "
	   "contend; do for o in --explain --lines; do $cc build -o m $o " PLANTED
	   ".cl -- -I$PROJECT/utests/tool && "
	   "$cc kernel -o so $o --name $k --variant 1.40.1 m && objdump -d --no-show-raw-insn --no-addresses "
	   "so | "
	   "sed -E 's/-*0x[0-9a-f]*\\(%%rip\\)//; s/ # .*//; s/(adrp|\\[x[0-9]+, #).*//' >code$o || exit; "
	   "done; grep -c ret code--lines && cmp "
	   "code--* || exit; "
	   "done");
}

TEST(a_kernel_that_crashes_or_hangs_is_named)
{
	write_file("k.cl", "kernel void wild(global int *out) { out[1L << 40] = 1; }\n"
	                   "kernel void endless(volatile global int *out) { while (!*out); }");
	expect(1, "chronocl profile --trace t.json chronocl run k.cl -k wild -g 1");
	assert_has(err, "wild was still running at the end");
	assert_true(json_is_true(at(row_of(sh_json("chronocl report --json t.json"), "wild"), "unfinished")));
	expect(1, "chronocl profile --lines chronocl run k.cl -k endless -g 1 --timeout 0.3");
	assert_has(err, "endless was still running at the end");
	sh("chronocl profile workload plain 3");
	assert_null(strstr(err, "still running"));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(the_planted_line_is_the_top_one_and_the_advice_names_its_cause),
		SHELL_TEST(so_it_is_where_perf_events_are_refused),
		SHELL_TEST(where_nothing_can_sample_the_reason_is_given_and_no_zeroes),
		SHELL_TEST(a_thread_that_is_stopped_for_samples_gets_all_its_signals),
		SHELL_TEST(each_line_has_its_own_counts_and_they_add_up),
		SHELL_TEST(a_trace_has_the_source_only_if_lines_were_asked_for),
		SHELL_TEST(advice_names_too_few_groups_and_a_scalar_kernel),
		SHELL_TEST(a_kernel_that_returns_to_scalar_code_has_its_lines),
		SHELL_TEST(a_perf_event_is_sampled_by_line),
		SHELL_TEST(a_program_that_caches_binaries_is_told_of_another_driver),
		SHELL_TEST(lines_do_not_change_the_machine_code),
		SHELL_TEST(a_kernel_that_crashes_or_hangs_is_named),
	};
	return run_cl_tests(tests, argc, argv);
}
