/* The two subcommands that are OpenCL programs themselves: run and bench. */
#include "tool/shell.h"

#include <string.h>

static const char kernels[] =
	"kernel void saxpy(float a, global const float *x, global float *y)\n"
	"{ y[get_global_id(0)] += a * x[get_global_id(0)]; }\n"
	"kernel void spin(int forever, global volatile int *x) { while (*x < forever); }\n"
	"typedef long wide;\n"
	"kernel void types(int3 step, global int3 *v, global ulong *u, global wide *w, local int *shared)\n"
	"{\n"
	"	size_t i = get_global_id(0);\n"
	"	shared[i] = i;\n"
	"	barrier(CLK_LOCAL_MEM_FENCE);\n"
	"	v[i] += step * shared[1 - i], u[i] -= 1, w[i] *= 2;\n"
	"}\n";

#define SAXPY "chronocl run k.cl -k saxpy "

TEST(each_set_of_inputs_is_a_run_with_its_own_counters)
{
	write_file("k.cl", kernels);
	json_t *runs = at(sh_json(SAXPY "a=2 x=1,2,3.5 x=range:100 y=ones --counters flops -w 1 -r 3 --json"),
	                  "runs");
	assert_true(json_equal(at(runs, "0.outputs.y"), parse_json("[3.0, 5.0, 8.0]")));
	assert_int_equal(number_at(runs, "0.counters.flops"), 6);
	assert_int_equal(number_at(runs, "1.counters.flops"), 200);
	assert_int_equal(number_at(runs, "1.outputs.y.99"), 199);
	assert_int_equal(number_at(runs, "1.repetitions"), 3);
}

TEST(group_sizes_make_runs_and_build_options_add_up)
{
	write_file("k.cl",
	           "kernel void k(global int *x) { x[get_global_id(0)] = get_local_size(0) * A + B; }");
	sh("chronocl run k.cl -g 4 -l 1 -l 4 -b -DA=10 -b '-D B=3'");
	assert_has(out, "  x = 13 13 13 13\nRun 2: ok, 4 work-items in groups of 4, in ");
	assert_has(out, "  x = 43 43 43 43\n");
	expect(2, "chronocl run k.cl -g 4 -g 8 -g 12 -l 1 -l 4");
	assert_has(err, "--local is given 2 times for 3 runs");
}

TEST(outputs_go_to_files_that_read_back_the_same)
{
	write_file("k.cl", kernels);
	sh(SAXPY "a=0.1 x=random -g 500 -o y=y.txt -o y=y.bin && " SAXPY
	         "a=1 x=@y.txt x=@y.bin -o y=z.bin && "
	         "cmp y.bin z.1.bin && cmp y.bin z.2.bin && wc -c <y.bin");
	assert_has(out, "\n2000\n");
	expect(1, SAXPY "a=1 x=1 -o y=/dev/full");
}

TEST(vectors_wide_integers_typedefs_and_local_arrays_work)
{
	write_file("k.cl", kernels);
	sh("chronocl run k.cl -k types step=1,2,3 v=range:2 u=0,18446744073709551615 "
	   "w:long=-4611686018427387904,1 -l 2");
	assert_has(out, "  v = 1, 3, 5; 3, 4, 5\n  u = 18446744073709551615 18446744073709551614\n"
	                "  w = -9223372036854775808 2\n");
	expect(1, "chronocl run k.cl -k types step=1,2,3 v=range:2 u=-1,1 w:long=1,1 -l 2");
	assert_has(err, "'-1' does not fit the type ulong");
}

TEST(options_are_written_in_the_usual_ways)
{
	write_file("k.cl", kernels);
	write_file("-k.cl", kernels);
	sh("chronocl run -ksaxpy k.cl a=2 --global=2 x=1,2,3 -r 2 && chronocl run --kernel saxpy -- -k.cl "
	   "a=3 x=1");
	assert_has(out, "2 work-items");
	assert_has(out, "  y = 2 4\n");
	assert_has(out, "  y = 3\n");
	static const char *const cases[][2] = {
		{ "--kern saxpy", "no option '--kern'; did you mean '--kernel'?" },
		{ "-z", "no option '-z'" },
		{ "--kernel --json", "--kernel needs NAME" },
		{ "-k", "--kernel needs NAME" },
		{ "--cycles=1", "--cycles takes no value" },
		{ "-help", "did you mean '--help'?" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		expect(2, "chronocl run k.cl %s", cases[i][0]);
		assert_has(err, cases[i][1]);
	}
}

TEST(a_table_makes_room_for_wide_characters)
{
	write_file("k.cl", "kernel void \u8d28\u91cf(global int *x) {}");
	sh("LC_ALL=C chronocl profile -- chronocl run k.cl x=1");
	assert_has(err, "\n(write buffer)      1  ");
	assert_has(err, "\n\u8d28\u91cf                1  ");
}

TEST(a_run_that_crashes_or_times_out_spoils_no_other)
{
	write_file("k.cl", kernels);
	expect(1, SAXPY "a=1 x=1,2,3 -g 4 -g 3 --json");
	assert_string_equal(text_at(parse_json(out), "runs.0.status"), "crashed");
	assert_string_equal(text_at(parse_json(out), "runs.1.status"), "ok");
	expect(1, "chronocl run k.cl -k spin forever=1 forever=0 x=0 --timeout 1");
	assert_has(out, "Run 1: timed out after 1 s\nRun 2: ok");
}

TEST(compiling_does_not_count_towards_the_timeout)
{
	write_file(
		"k.cl",
		"#define X8(s) s s s s s s s s\n"
		"kernel void other(void) {}\n"
		"kernel void slow_to_compile(global float *x) { X8(X8(X8(if (x[1] > 0) *x = sin(*x);))) }\n");
	sh("CHRONOCL_CACHE_DIR=$PWD/cache chronocl run k.cl -k slow_to_compile x=0,0 -g 1 --timeout 0.5");
	assert_has(out, "Run 1: ok");
}

TEST(mistakes_in_a_run_are_named)
{
	static const char *const cases[][2] = {
		{ "k.cl", "several kernels" },
		{ "k.cl -k sapxy", "did you mean 'saxpy'?" },
		{ "k.cl -k spin forver=1", "did you mean 'forever'?" },
		{ "k.cl -k saxpy x=1", "a needs a value" },
		{ "k.cl -k saxpy a=1 a=2 x=1 x=2 x=3", "3 times for 2 runs" },
		{ "k.cl -k saxpy -P 99 instructions", "there is no slot 99" },
		{ "k.cl -k saxpy -P 0", "--pmu needs SLOT EVENT" },
		{ "missing.cl", "cannot read missing.cl" },
		{ "'a \"b\"/bad.cl'", "a \"b\"/bad.cl:2:" },
	};
	write_file("k.cl", kernels);
	sh("mkdir 'a \"b\"' && cd a* && : >own.h && printf '#include \"own.h\"\\nwrong;\\n' >bad.cl");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		expect(2, "chronocl run %s", cases[i][0]);
		assert_has(err, cases[i][1]);
	}
}

TEST(an_endless_file_ends_when_memory_does)
{
	skip_if_emulated("needs more memory than that itself");
#ifdef __SANITIZE_ADDRESS__
	skip_because("the sanitizer needs more address space than the limit leaves");
#endif
	expect(2, "ulimit -v 100000; timeout 60 chronocl run /dev/zero");
	assert_has(err, "cannot read /dev/zero");
}

TEST(hardware_events_are_counted_where_there_are_slots)
{
	write_file("k.cl", kernels);
	if (!number_at(sh_json("chronocl counters --json"), "hardware_slots")) {
		expect(2, SAXPY "a=1 x=1 --cycles");
		assert_has(err, "cycles is not available");
		skip_because("the machine has no PMU");
	}
	json_t *result = sh_json(SAXPY "a=1 x=ones:100000 -P 0 instructions -C --json");
	assert_true(number_at(result, "runs.0.counters.instructions") > 1000);
	assert_true(number_at(result, "runs.0.counters.cycles") > 1000);
}

TEST(gemv_divides_uneven_rows_and_times_seven_phases)
{
	json_t *result = sh_json("chronocl bench gemv -m 1009 -n 77 -r 3 --inside load --json");
	json_t *parts = at(result, "sub_devices");
	size_t count = json_array_size(parts), rows = 0;
	for (size_t i = 0; i < count; i++) {
		assert_in_range(number_at(json_array_get(parts, i), "rows"), 1009 / count, 1009 / count + 1);
		rows += number_at(json_array_get(parts, i), "rows");
	}
	assert_int_equal(rows, 1009);
	assert_int_equal(json_object_size(at(result, "phases")), 7);
	assert_int_equal(number_at(result, "phases.load.times"), 3);
	assert_int_equal(number_at(result, "phases.alloc.times"), 1);
	assert_float_equal(number_at(result, "rates.kernel.mop_per_s") *
	                           number_at(result, "phases.kernel.mean_ns") / 1e3,
	                   2 * 1009 * 77, 1);
}

TEST(gemv_repeats_any_choice_of_phases)
{
	static const char *const choices[] = { "alloc", "free", "alloc,load,free" };
	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		sh("chronocl bench gemv -m 5 -n 3 -s 1 -w 0 -r 4 --lines --inside %s", choices[i]);
		assert_int_equal(occurrences(out, " check=ok\n"), 4);
		assert_null(strstr(out, "nan"));
	}
	sh("chronocl bench gemv -m 1 -n 1");
	assert_has(out, "write+kernel+read");
	expect(1, "chronocl bench gemv --sub-devices 4096");
	assert_has(err, "at most");
	expect(1, "chronocl bench gemv -m 16000000 -n 1000000");
	expect(2, "chronocl bench gemv --inside kernel");
	expect(2, "chronocl bench gemm");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(each_set_of_inputs_is_a_run_with_its_own_counters),
		SHELL_TEST(group_sizes_make_runs_and_build_options_add_up),
		SHELL_TEST(outputs_go_to_files_that_read_back_the_same),
		SHELL_TEST(vectors_wide_integers_typedefs_and_local_arrays_work),
		SHELL_TEST(options_are_written_in_the_usual_ways),
		SHELL_TEST(a_table_makes_room_for_wide_characters),
		SHELL_TEST(a_run_that_crashes_or_times_out_spoils_no_other),
		SHELL_TEST(compiling_does_not_count_towards_the_timeout),
		SHELL_TEST(mistakes_in_a_run_are_named),
		SHELL_TEST(an_endless_file_ends_when_memory_does),
		SHELL_TEST(hardware_events_are_counted_where_there_are_slots),
		SHELL_TEST(gemv_divides_uneven_rows_and_times_seven_phases),
		SHELL_TEST(gemv_repeats_any_choice_of_phases),
	};
	return run_cl_tests(tests, argc, argv);
}
