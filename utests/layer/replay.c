/* chronocl capture and chronocl replay. */
#include "tool/shell.h"

#include <stdlib.h>
#include <string.h>

#define CAPTURE "chronocl capture -k k -o c "
#define SAMPLE "\"$PROJECT/utests/layer/version1.capture\""
#define KERNEL(body) "kernel void k(global float *x, local float *t) { int i = get_global_id(0); " body " }"

static void capture_source(const char *source, const char *options)
{
	setenv("SOURCE", source, true);
	setenv("OPTIONS", options, true);
	sh("rm -rf c; " CAPTURE "launches source");
}

static json_t *replay(int status, const char *options)
{
	expect(status, "chronocl replay --json c %s", options);
	return at(parse_json(out), "trials");
}

static void assert_matches(const char *options, size_t outputs)
{
	json_t *trials = replay(0, options);
	assert_string_equal(text_at(trials, "0.status"), "match");
	assert_int_equal(json_array_size(at(trials, "0.outputs")), outputs);
}

static void assert_floats(const char *file, int first, const char *expected)
{
	sh("od -An -tf4 -j%d -N8 c/memory/%s.bin | xargs", 4 * first, file);
	assert_string_equal(out, expected);
}

TEST(every_kind_of_argument_is_saved_with_its_aliases)
{
	sh(CAPTURE "launches arguments && mv c moved && mv moved c && ls -A c");
	assert_string_equal(out, "capture.json\nmemory\nsource\n");
	assert_floats("0-output", 2, "258.5 258.5\n");
	assert_matches("", 5);
	json_t *tallies = find(at(replay(0, ""), "0.outputs"), "name", "tallies");
	assert_string_equal(text_at(tallies, "type"), "tally");
	sh("sed -i 's/big >> 40/big >> 41/' c/source/program.cl");
	tallies = find(at(replay(1, ""), "0.outputs"), "name", "tallies");
	assert_string_equal(text_at(tallies, "first_wrong"), "tallies[0].count is 8, not 10");
	assert_int_equal(number_at(tallies, "wrong"), 256);
}

TEST(a_launch_on_pocl_replays_on_chronocl_and_back)
{
	if (!getenv("POCL"))
		skip_because("there is no PoCL in this build");
	sh(CAPTURE "--driver $POCL launches arguments");
	assert_matches("", 5);
	assert_has(out, "\"ran_on\": \"ChronoCL");
	sh("OCL_ICD_VENDORS=$POCL chronocl replay " SAMPLE);
	assert_has(out, "Replayed on Portable");
}

TEST(the_sample_of_version_1_replays_with_a_profile)
{
	sh("cp -r " SAMPLE " c");
	assert_matches("--lines --repeat 2 --counters flops --trace t.json", 5);
	json_t *kernel = find(at(parse_json(err), "rows"), "name", "k");
	assert_int_equal(number_at(kernel, "count"), 2);
	assert_string_equal(text_at(kernel, "lines.0.file"), "c/source/program.cl");
	sh("chronocl report t.json");
}

TEST(launches_are_counted_over_processes)
{
	setenv("SOURCE", KERNEL("x[i] += 1;"), true);
	sh(CAPTURE "--launch 5 sh -c 'launches source; launches source'");
	assert_floats("0-input", 0, "1 2\n");
	assert_floats("0-output", 0, "2 3\n");
	expect(2, CAPTURE "launches source");
	assert_has(err, "overwrites nothing");
	assert_floats("0-input", 0, "1 2\n");

	expect(1, "chronocl capture -k k -n 4 -o d launches source");
	assert_has(err, "launched k 3 times");
	expect(1, "chronocl capture -k K -o d launches source");
	assert_has(err, "did you mean 'k'?");
	expect(7, "chronocl capture -k k -o d sh -c 'exit 7'");
	sh("test ! -e d && mkdir d && PMIX_RANK=3 chronocl capture -k k -o d/ launches source && test -e "
	   "d.3/capture.json");
}

TEST(headers_come_along)
{
	sh("mkdir -p 'my inc/deep' other; echo '#include \"deep/a.h\"' >'my inc/a.h';"
	   "printf '#pragma once\\r\\n#include \"../a.h\"\\r\\n#define A 2\\r\\n' >'my inc/deep/a.h';"
	   "echo '#define B 3' >other/b.h; echo '#define C 4' >c.h");
	capture_source("#define Q2(x) #x\n#define Q(x) Q2(x)\n#include <a.h>\n # include "
	               "Q(DIR/b.h)\n#include \"c.h\" // C\n"
	               "#if 0\n#include <absent.h>\n#endif\n" KERNEL("x[i] = A * B * C;"),
	               "-I \"my inc\" -I. -D DIR=other");
	assert_floats("0-output", 0, "24 24\n");
	sh("rm -r 'my inc' other c.h; mkdir 'a b'; cp -r c 'a b'; chronocl replay 'a b/c'");
	sh("rm c/source/b.h");
	expect(2, "chronocl replay c");
	assert_has(err, "c/source/b.h");
}

TEST(linked_programs_svm_and_gated_launches_replay)
{
	static const char *const cases[][3] = { { "linked", "0", "2997 2997\n" },
		                                { "svm", "99", "99 200\n" },
		                                { "gated", "1", "2 4\n" } };
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		sh("rm -rf c; " CAPTURE "launches %s", cases[i][0]);
		assert_floats("0-output", (int)strtol(cases[i][1], NULL, 10), cases[i][2]);
		assert_matches("", 1);
	}
}

TEST(spirv_is_saved_with_its_constants)
{
	/* kernel void k(global uint *x) { *x = CONSTANT_9; } */
	static const uint32_t words[] = {
		0x07230203, 0x10000, 0,       9, 0,       0x20011, 4, 0x20011, 6,       0x3000e, 2,
		2,          0x4000f, 6,       1, 'k',     0x40047, 6, 1,       9,       0x20013, 2,
		0x40015,    3,       32,      0, 0x40020, 4,       5, 3,       0x40021, 5,       2,
		4,          0x40032, 3,       6, 5,       0x50036, 2, 1,       0,       5,       0x30037,
		4,          7,       0x200f8, 8, 0x3003e, 7,       6, 0x100fd, 0x10038,
	};
	FILE *file = fopen("k.spv", "w");
	assert_true(file && fwrite(words, sizeof words, 1, file) && !fclose(file));
	sh(CAPTURE "launches spirv && cmp k.spv c/source/program.spv");
	assert_matches("", 1);
	sh("sed -i 's/4d000000/4e000000/' c/capture.json");
	assert_has(text_at(replay(1, ""), "0.outputs.0.first_wrong"), "[0] is 78, not 77");
}

TEST(a_cached_binary_leads_back_to_its_source_or_to_advice)
{
	sh(CAPTURE "launches cached");
	assert_matches("", 1);
	expect(1, "rm -r c; " CAPTURE "launches cached");
	assert_has(err, "--refuse-binaries");
	sh(CAPTURE "--refuse-binaries launches cached");
	assert_matches("", 1);
}

TEST(a_launch_that_crashes_leaves_its_inputs)
{
	setenv("SOURCE", KERNEL("if (x[1]) *(volatile global int *)(long)x[8] = i;"), true);
	expect(139, CAPTURE "launches source");
	assert_has(err, "did not finish");
	assert_string_equal(text_at(replay(1, ""), "0.status"), "crashed");
	write_file("c/source/program.cl", KERNEL("x[i] = 1;"));
	assert_string_equal(text_at(replay(1, ""), "0.status"), "unchecked");
}

TEST(the_tolerance_follows_the_typical_size_and_no_outlier)
{
	capture_source(KERNEL("x[i] = i == 0 ? 1e30f : i == 1 ? NAN : i == 2 ? TINY : 100 + ERROR;"),
	               "-DTINY=0 -DERROR=0");
	assert_matches("-D TINY=1e-4f -D ERROR=1e-3f", 1);
	assert_int_equal(number_at(replay(1, "-D ERROR=0.1f"), "0.outputs.0.wrong"), 253);
	assert_matches("-D ERROR=0.1f --tolerance 0.01", 1);
	assert_string_equal(text_at(replay(1, "-D TINY=NAN"), "0.outputs.0.first_wrong"),
	                    "x[2] is nan, not 0");
	replay(1, "-D ERROR=1e-3f --type x=int");
	assert_matches("-D ERROR=1e-3f --type x=int --integer-tolerance 1e-4", 1);
	expect(2, "chronocl replay c --type y=int");

	capture_source(KERNEL("((global ulong *)x)[i] = SUM;"), "-DSUM=-1000");
	replay(1, "-D SUM=-2000 --type x=ulong --integer-tolerance 1e-4");
}

TEST(a_sweep_ranks_only_the_right_results)
{
	capture_source(KERNEL("int l = get_local_id(0); t[l] = i; barrier(CLK_LOCAL_MEM_FENCE); x[i] = t[l ^ "
	                      "8] + BIAS;"),
	               "-D BIAS=0 -Werror");
	json_t *trials = replay(0, "-l 16 -l 64 -l 1000000 -D BIAS=0,1,oops");
	assert_int_equal(json_array_size(trials), 9);
	for (size_t i = 0; i < 9; i++) {
		json_t *trial = json_array_get(trials, i);
		assert_int_equal(json_integer_value(at(trial, "rank")), i < 2 ? i + 1 : 0);
		assert_int_equal(!strcmp(text_at(trial, "status"), "match"), i < 2);
		assert_true(i >= 2 || !strcmp(text_at(trial, "defines"), "BIAS=0"));
	}
	assert_true(number_at(trials, "0.median_ns") <= number_at(trials, "1.median_ns"));
	assert_has(err, "c/source/program.cl:1");
	expect(2, "chronocl replay c -l all -D A=$(seq -s, 30) -D B=$(seq -s, 30)");
	assert_has(err, "more than 4096 trials");
	expect(2, "chronocl replay c -l 16,32");
}

TEST(damage_is_named_and_an_editors_habits_are_no_damage)
{
	static const char *const cases[][2] = {
		{ "rm c/memory/0-output.bin", "c/memory/0-output.bin" },
		{ "truncate -s 9 c/memory/0-input.bin", "0-input.bin has 9 bytes" },
		{ "echo x | dd of=c/memory/3-input.bin conv=notrunc", "3-input.bin has changed" },
		{ "rm c/source/program.cl", "c/source/program.cl" },
		{ "rm c/capture.json", "c/capture.json" },
		{ "truncate -s 200 c/capture.json", "c/capture.json, line" },
		{ "sed -i 's/version\": 1/version\": 2/' c/capture.json", "newer" },
		{ "sed -i 's/\"memory\": 1/\"memory\": 9/' c/capture.json", "capture.json: arguments[1]" },
		{ "sed -i 's/\"origin\": 2048/\"origin\": 4000/' c/capture.json", "capture.json: memory[1]" },
		{ "sed -i 's,source/program,../program,' c/capture.json", "within the folder" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		expect(2, "rm -rf c; cp -r " SAMPLE " c; %s; chronocl replay c", cases[i][0]);
		assert_has(err, cases[i][1]);
	}
	sh("rm -rf c; cp -r " SAMPLE
	   " c; sed -i 's/$/\\r/; 1s/^/\\xef\\xbb\\xbf/' c/capture.json c/source/program.cl");
	assert_matches("", 5);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(every_kind_of_argument_is_saved_with_its_aliases),
		SHELL_TEST(a_launch_on_pocl_replays_on_chronocl_and_back),
		SHELL_TEST(the_sample_of_version_1_replays_with_a_profile),
		SHELL_TEST(launches_are_counted_over_processes),
		SHELL_TEST(headers_come_along),
		SHELL_TEST(linked_programs_svm_and_gated_launches_replay),
		SHELL_TEST(spirv_is_saved_with_its_constants),
		SHELL_TEST(a_cached_binary_leads_back_to_its_source_or_to_advice),
		SHELL_TEST(a_launch_that_crashes_leaves_its_inputs),
		SHELL_TEST(the_tolerance_follows_the_typical_size_and_no_outlier),
		SHELL_TEST(a_sweep_ranks_only_the_right_results),
		SHELL_TEST(damage_is_named_and_an_editors_habits_are_no_damage),
	};
	return run_cl_tests(tests, argc, argv);
}
