/* The layer's records of other drivers. $STAND_IN, $POCL and $INTEL_GPU name them, and $LAYER the layer. */
#include "tool/shell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ON_STAND_IN "chronocl profile --driver $STAND_IN "

static void need(const char *driver)
{
	if (!getenv(driver))
		skip_because("there is no %s in this build", driver);
}

/* Runs a command that ends in `chronocl profile`, and gives the summary. */
static json_t *profile(const char *tool, const char *program)
{
	sh("%s --trace t.json -- %s", tool, program);
	return sh_json("chronocl report --json t.json");
}

static json_t *row(json_t *summary, const char *name)
{
	return find(at(summary, "rows"), "name", name);
}

/* The commands of a trace, by the order of their calls. Each has one call. */
static size_t commands_of(const char *path, json_t **commands, size_t room)
{
	json_t *events = sh_json("cat %s", path), *event;
	size_t i, calls = 0, count = 0;
	memset(commands, 0, room * sizeof *commands);
	json_array_foreach(events, i, event) {
		calls += json_object_get(event, "flow_out") != NULL;
		if (!json_object_get(event, "flow_in"))
			continue;
		size_t flow = number_at(event, "bind_id");
		assert_in_range(flow, 1, room);
		assert_null(commands[flow - 1]);
		commands[flow - 1] = event;
		count++;
	}
	assert_int_equal(calls, count);
	return count;
}

static double argument(json_t *event, const char *key)
{
	return json_number_value(json_object_get(json_object_get(event, "args"), key));
}

TEST(every_kind_of_command_is_recorded_as_the_driver_itself_records_it)
{
	sh("STAND_IN_TRUTH=truth.json OCL_ICD_VENDORS=$STAND_IN OPENCL_LAYERS=$LAYER CHRONOCL_TRACE=t.json "
	   "commands kinds");
	json_t *seen[29], *truth[29];
	assert_int_equal(commands_of("t.json", seen, 29), 29);
	assert_int_equal(commands_of("truth.json", truth, 29), 29);
	for (size_t i = 0; i < 29; i++) {
		assert_string_equal(text_at(seen[i], "name"), text_at(truth[i], "name"));
		assert_string_equal(text_at(seen[i], "cat"), text_at(truth[i], "cat"));
		assert_int_equal(argument(seen[i], "bytes"), argument(truth[i], "bytes"));
		assert_float_equal(number_at(seen[i], "dur"), number_at(truth[i], "dur"),
		                   0.01 + number_at(truth[i], "dur") / 100);
	}
}

TEST(extensions_are_recorded_or_named)
{
	json_t *summary = profile(ON_STAND_IN, "commands extensions");
	assert_int_equal(number_at(summary, "commands"), 5);
	sh("grep -q 'copy USM.*\"bytes\":77' t.json");
	assert_true(number_at(row(summary, "command buffer"), "total_ns") > 0);
	assert_int_equal(number_at(row(summary, "barrier"), "bad_stamps"), 2);
	assert_has(text_at(summary, "notices.0"), "clEnqueueMysterySTANDIN");
}

static void assert_same_appearances(const char *driver, const char *option)
{
	sh("OCL_ICD_VENDORS=%s commands appearances", driver);
	const char *plain = out;
	assert_has(plain, "stamp: -7");
	sh("chronocl profile --driver %s %s -- commands appearances", driver, option);
	assert_string_equal(out, plain);
	assert_has(err, ", 6 commands");
}

TEST(the_program_cannot_tell)
{
	assert_same_appearances("$STAND_IN", "");
	assert_int_equal(number_at(profile(ON_STAND_IN, "commands early"), "commands"), 1);
}

TEST(the_commands_of_several_threads_are_there_once)
{
	json_t *summary = profile(ON_STAND_IN, "workload threads 300"), *commands[1505];
	assert_int_equal(number_at(row(summary, "grow"), "count"), 1500);
	assert_int_equal(json_object_size(at(summary, "bad_stamps")), 0);
	assert_int_equal(commands_of("t.json", commands, ARRAY_SIZE(commands)), 1505);
}

TEST(what_has_finished_is_kept_however_the_program_ends)
{
	assert_int_equal(number_at(profile(ON_STAND_IN, "commands stuck"), "commands"), 3000);
	static const char *const scenarios[] = { "atexit", "last", "fail" };
	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++) {
		char program[32];
		snprintf(program, sizeof program, "workload %s 5", scenarios[i]);
		double native = number_at(profile("chronocl profile", program), "commands");
		assert_int_equal(number_at(profile(ON_STAND_IN, program), "commands"), native);
	}
	expect(137, ON_STAND_IN "workload die 5");
	assert_has(err, ", 6 commands");
}

TEST(bad_stamps_are_marked_and_counted_and_in_no_time)
{
	static const char *const kinds[] = { "zero", "reversed", "wrapped", "other-clock", "missing" };
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		sh("STAND_IN_STAMPS=%s " ON_STAND_IN "--trace t.json --csv c.csv workload plain 3", kinds[i]);
		assert_has(err, "gave 3 commands bad stamps");
		json_t *summary = sh_json("chronocl report --json t.json");
		assert_int_equal(number_at(at(summary, "bad_stamps"), kinds[i]), 3);
		assert_int_equal(number_at(row(summary, "grow"), "count"), 3);
		assert_true(json_is_null(at(row(summary, "grow"), "total_ns")));
		assert_int_equal(number_at(summary, "split_ns.kernels"), 0);
		assert_true(json_is_number(at(row(summary, "read buffer"), "total_ns")));
		sh("grep -c '^grow,.*,,,$' c.csv");
		assert_string_equal(out, "3\n");
	}
	sh("chronocl profile --trace good.json workload plain 3; chronocl diff good.json t.json");
	assert_has(out, "unavailable");
	assert_has(out, "New: Stand-in");
	expect(2, "chronocl diff --fail-above 5 good.json t.json");
	assert_has(err, "no times for grow");
	write_file("k.cl", "kernel void k(global int *x) { *x = 1; }");
	expect(1, "STAND_IN_STAMPS=reversed chronocl run --driver $STAND_IN k.cl x=1");
	assert_has(err, "cannot time the kernel");
}

/* Uncorrected, the last launch would be 10 ms from its place, and so outside its life. */
TEST(a_drifting_clock_is_followed)
{
	enum { LAUNCHES = 40 };
	for (int drift = -50; drift <= 50; drift += 100) {
		sh("rm -f *.json; STAND_IN_DRIFT=%d OCL_ICD_VENDORS=$STAND_IN OPENCL_LAYERS=$LAYER "
		   "CHRONOCL_TRACE=t.json "
		   "commands spaced",
		   drift);
		json_t *commands[LAUNCHES], *event;
		assert_int_equal(commands_of("t.json", commands, LAUNCHES), LAUNCHES);
		json_t *events = parse_json(out);
		size_t i;
		json_array_foreach(events, i, event) {
			if (!json_object_get(event, "flow_out"))
				continue;
			json_t *command = commands[(size_t)number_at(event, "bind_id") - 1];
			double queued_us = number_at(command, "ts") - argument(command, "queued_ns") / 1e3;
			assert_null(json_object_get(at(command, "args"), "bad_stamps"));
			assert_true(queued_us > number_at(event, "ts") - 0.01 &&
			            queued_us < number_at(event, "ts") + number_at(event, "dur") + 0.01);
		}
	}
}

static void assert_driver(const char *tool, const char *driver)
{
	json_t *summary = profile(tool, "workload plain 2");
	assert_int_equal(json_array_size(at(summary, "devices")), 1);
	assert_string_equal(text_at(summary, "devices.0.driver"), driver);
	assert_int_equal(number_at(summary, "commands"), 3);
	assert_int_equal(number_at(summary, "processes"), 1);
}

TEST(the_users_choice_of_driver_stands)
{
	sh("mkdir vendors; echo $STAND_IN >vendors/a.icd; printf '\\357\\273\\277%%s\\r\\n' $STAND_IN "
	   ">saved.icd");
	assert_driver("env -u OCL_ICD_VENDORS chronocl profile", "ChronoCL");
	assert_driver("OCL_ICD_VENDORS=$PWD/vendors chronocl profile", "Stand-in");
	assert_driver("env -u OCL_ICD_VENDORS OPENCL_VENDOR_PATH=$PWD/vendors chronocl profile", "Stand-in");
	assert_driver("OCL_ICD_VENDORS=$PWD/vendors chronocl profile --driver chronocl", "ChronoCL");
	assert_driver("chronocl profile --driver vendors", "Stand-in");
	assert_driver("chronocl profile --driver saved.icd", "Stand-in");
	sh("chronocl profile --driver installed sh -c 'echo \"[$OCL_ICD_VENDORS]\"'");
	assert_string_equal(out, "[]\n");
	expect(2, "chronocl profile --driver absent.icd true");
	assert_has(err, "absent.icd");

	sh(ON_STAND_IN "--lines --counters flops workload plain 1");
	assert_has(err, "unavailable on Stand-in");
	assert_int_equal(occurrences(err, "from the cache"), 0);
	assert_string_equal(text_at(sh_json("chronocl info --json --driver vendors"), "devices.0.driver"),
	                    "Stand-in");
	write_file("k.cl", "kernel void k(global int *x) { *x += 1; }");
	sh("chronocl run --driver vendors k.cl x=4 && chronocl bench gemv --driver vendors -m 8 -n 8");
	assert_int_equal(occurrences(out, "Stand-in"), 2);
	assert_has(out, "x = 5");
}

TEST(ranks_are_named_and_compared)
{
	json_t *summary = profile(ON_STAND_IN "--html r.html",
	                          "sh -c 'PMIX_RANK=0 workload plain 1; PMIX_RANK=1 workload plain 200'");
	assert_int_equal(number_at(summary, "ranks.0.commands"), 2);
	assert_int_equal(number_at(summary, "ranks.1.commands"), 201);
	double first_ns = number_at(summary, "ranks.0.kernels_ns"),
	       second_ns = number_at(summary, "ranks.1.kernels_ns");
	assert_float_equal(number_at(summary, "imbalance.0.imbalance_percent"),
	                   100 * (fmax(first_ns, second_ns) / ((first_ns + second_ns) / 2) - 1), 0.01);
	assert_int_equal(number_at(summary, "imbalance.1.slowest_rank"), second_ns > first_ns);
	sh("grep -q 'Rank 1: Queue 1 on cpu' t.json && grep -q 'Rank 0: Queue 1' r.html && chronocl report "
	   "t.json");
	assert_has(out, "Slowest rank");
}

TEST(pocl_is_recorded_and_looks_the_same)
{
	need("POCL");
	json_t *summary = profile("chronocl profile --driver $POCL", "commands kinds");
	assert_int_equal(number_at(summary, "commands"), 29);
	assert_string_equal(text_at(summary, "devices.0.driver"), "Portable Computing Language");
	assert_true(number_at(row(summary, "grow"), "total_ns") > 0);
	assert_same_appearances("$POCL", "");
	assert_int_equal(
		number_at(profile("chronocl profile --driver $POCL", "commands callbacks"), "commands"), 300);
}

TEST(preloading_records_once_with_or_without_the_loaders_layers)
{
	need("POCL");
	assert_same_appearances("$POCL", "--preload");
	sh("OCL_ICD_VENDORS=$POCL LD_PRELOAD=$LAYER CHRONOCL_TRACE=t.json commands kinds");
	assert_int_equal(number_at(sh_json("chronocl report --json t.json"), "commands"), 29);
}

TEST(chronocl_beside_pocl_is_recorded_once)
{
	need("POCL");
	sh("mkdir both; cp $POCL $OCL_ICD_VENDORS both");
	json_t *summary = profile("chronocl profile --driver both",
	                          "sh -c 'PLATFORM=0 commands kinds; PLATFORM=1 commands kinds'");
	assert_int_equal(number_at(summary, "commands"), 2 * 29);
	assert_int_equal(number_at(summary, "processes"), 2);
	assert_int_equal(json_array_size(at(summary, "devices")), 2);
}

TEST(intels_gpu_driver_is_recorded_on_the_simulator)
{
	need("INTEL_GPU");
	json_t *summary = profile("chronocl sim -- chronocl profile --driver $INTEL_GPU", "workload plain 3");
	assert_has(text_at(summary, "devices.0.device"), "Graphics");
	assert_int_equal(number_at(summary, "commands"), 4);
	assert_true(number_at(row(summary, "grow"), "total_ns") > 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(every_kind_of_command_is_recorded_as_the_driver_itself_records_it),
		SHELL_TEST(extensions_are_recorded_or_named),
		SHELL_TEST(the_program_cannot_tell),
		SHELL_TEST(the_commands_of_several_threads_are_there_once),
		SHELL_TEST(what_has_finished_is_kept_however_the_program_ends),
		SHELL_TEST(bad_stamps_are_marked_and_counted_and_in_no_time),
		SHELL_TEST(a_drifting_clock_is_followed),
		SHELL_TEST(the_users_choice_of_driver_stands),
		SHELL_TEST(ranks_are_named_and_compared),
		SHELL_TEST(pocl_is_recorded_and_looks_the_same),
		SHELL_TEST(preloading_records_once_with_or_without_the_loaders_layers),
		SHELL_TEST(chronocl_beside_pocl_is_recorded_once),
		SHELL_TEST(intels_gpu_driver_is_recorded_on_the_simulator),
	};
	return run_cl_tests(tests, argc, argv);
}
