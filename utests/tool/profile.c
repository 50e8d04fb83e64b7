/* Recording, by the tool and by the library alone. The workload makes its launches and one read. */
#include "tool/shell.h"

#include <signal.h>
#include <string.h>

static json_t *summary_of(const char *traces)
{
	return sh_json("chronocl report --json %s", traces);
}

static unsigned count_of(json_t *summary, const char *name)
{
	return number_at(find(at(summary, "rows"), "name", name), "count");
}

/* The file is strict JSON, each flow joins one call to one command, and a queue's commands do not overlap. */
static void assert_sound_trace(const char *path, unsigned commands)
{
	enum { MOST_COMMANDS = 4096, MOST_QUEUES = 8 };
	unsigned calls[MOST_COMMANDS] = { 0 }, runs[MOST_COMMANDS] = { 0 };
	double called_us[MOST_COMMANDS] = { 0 }, started_us[MOST_COMMANDS] = { 0 },
	       free_us[MOST_QUEUES] = { 0 };
	json_t *events = sh_json("cat %s", path);
	for (size_t i = 0; i < json_array_size(events); i++) {
		json_t *event = json_array_get(events, i);
		size_t flow = json_integer_value(json_object_get(event, "bind_id"));
		assert_true(flow <= commands && flow < MOST_COMMANDS);
		if (json_object_get(event, "flow_out")) {
			calls[flow]++;
			called_us[flow] = number_at(event, "ts");
		} else if (flow) {
			double *queue_free_us = &free_us[(size_t)number_at(event, "tid") % MOST_QUEUES];
			runs[flow]++;
			started_us[flow] = number_at(event, "ts");
			assert_true(started_us[flow] > *queue_free_us - 0.0005);
			*queue_free_us = started_us[flow] + number_at(event, "dur");
		}
	}
	for (unsigned flow = 1; flow <= commands; flow++)
		assert_true(calls[flow] == 1 && runs[flow] == 1 && called_us[flow] <= started_us[flow]);
}

TEST(each_command_of_several_threads_is_there_once_and_the_split_adds_up)
{
	sh("env -u OCL_ICD_VENDORS chronocl profile --json --trace t.json --csv c.csv -- workload threads "
	   "300");
	assert_string_equal(out, "");
	json_t *summary = parse_json(err);
	assert_int_equal(count_of(summary, "grow"), 1500);
	assert_int_equal(count_of(summary, "read buffer"), 5);
	assert_int_equal(number_at(summary, "split_ns.building") + number_at(summary, "split_ns.transfers") +
	                         number_at(summary, "split_ns.kernels") + number_at(summary, "split_ns.rest"),
	                 number_at(summary, "wall_ns"));
	assert_true(json_equal(summary, summary_of("t.json")));
	assert_sound_trace("t.json", 1505);
	sh("wc -l <c.csv && ls");
	assert_string_equal(out, "1506\nc.csv\nt.json\n");
}

/* Viewers misdraw or drop a span that begins inside another on its track, and ends after it. */
static void assert_spans_nest(json_t *events)
{
	for (size_t i = 0; i < json_array_size(events); i++) {
		json_t *one = json_array_get(events, i);
		for (size_t j = 0; json_object_get(one, "dur") && j < json_array_size(events); j++) {
			json_t *other = json_array_get(events, j);
			if (!json_object_get(other, "dur") || !json_equal(at(one, "tid"), at(other, "tid")))
				continue;
			double start_us = number_at(other, "ts") - number_at(one, "ts");
			double end_us = start_us + number_at(other, "dur"), length_us = number_at(one, "dur");
			assert_false(start_us > 0 && start_us < length_us - 0.0005 &&
			             end_us > length_us + 0.0005);
		}
	}
}

TEST(several_threads_compile_on_tracks_where_spans_nest)
{
	enum { THREADS = 4, KERNELS = THREADS * 6 };
	sh("CHRONOCL_CACHE_DIR=$PWD/cache chronocl profile --json --counters flops --trace t.json "
	   "workload compile 1");
	assert_int_equal(number_at(parse_json(err), "builds"), 2 + THREADS + KERNELS);
	assert_sound_trace("t.json", 2 + KERNELS);
	assert_spans_nest(parse_json(out));
	sh("chronocl report --html - t.json");
	assert_int_equal(occurrences(out, ">Thread "), 1 + THREADS);
	unsigned compilers = occurrences(out, ">Compiler ");
	bool in_background = number_at(sh_json("chronocl info --json"), "devices.0.compute_units") > 1;
	assert_in_range(compilers, in_background, KERNELS - 1);
}

TEST(gpu_commands_are_on_the_hosts_timeline)
{
	if (!HAS_SIMULATED_GPU)
		skip_because("this build has no simulated GPU");
	sh("chronocl sim chronocl profile --trace t.json workload plain 20");
	assert_sound_trace("t.json", 21);
	assert_int_equal(occurrences(out, "\"flow_in\":true,\"args\":{\"device\":\"gpu\""), 21);
	json_t *run = find(parse_json(out), "cat", "run");
	assert_float_equal(number_at(summary_of("t.json"), "wall_ns") / 1e3 / number_at(run, "dur"), 1, 0.02);
}

TEST(builds_are_counted_with_their_cache_hits)
{
	for (int hits = 0; hits <= 2; hits += 2) {
		sh("CHRONOCL_CACHE_DIR=$PWD/cache chronocl profile --json workload plain 1");
		assert_int_equal(number_at(parse_json(err), "builds"), 2);
		assert_int_equal(number_at(parse_json(err), "cache_hits"), hits);
	}
}

TEST(counters_reach_every_output_and_gate_a_change)
{
	skip_if_emulated("has no perf events");
	sh("chronocl profile --counters exact,task-clock --trace t.json --csv c.csv workload plain 3");
	json_t *row = find(at(summary_of("t.json"), "rows"), "name", "grow");
	assert_int_equal(number_at(row, "counters.flops"), 3 * 64);
	assert_int_equal(number_at(row, "counters.global-store-bytes"), 3 * 64 * 4);
	sh("head -n 1 c.csv");
	assert_has(out, ",work-items,");
	assert_has(out, ",task-clock\n");

	sh("export CHRONOCL_COUNTERS=exact; for run in a:3 b:3 c:4; do CHRONOCL_TRACE=${run%%:*} workload "
	   "plain ${run#*:}; done");
	sh("chronocl diff --fail-above 0 a b");
	expect(1, "chronocl diff --fail-above 33 a c");
}

TEST(a_launch_has_its_sizes_and_program_and_rows_split_by_shape)
{
	write_file("k.cl", "kernel void k(global int *a, int n, global char *b) { *a = n + N; }");
	sh("chronocl profile --trace t.json --counters work-items chronocl run k.cl a=zeros:5 n=1 b=zeros:3 "
	   "-b '-D N=2' -g 64x2 "
	   "-l 4x2 -l 16x1");
	assert_has(err, "\n  k 64x2/4x2  ");
	json_t *events = sh_json("cat t.json"), *launch = find(events, "cat", "kernel");
	assert_string_equal(text_at(launch, "args.global_size"), "64x2");
	assert_int_equal(occurrences(out, "\"local_size\":\"4x2\""), 1);
	assert_string_equal(text_at(launch, "args.buffer_sizes"), "20,3");
	assert_string_equal(text_at(launch, "args.program"),
	                    text_at(find(events, "name", "build"), "args.program"));
	assert_has(text_at(find(events, "name", "build"), "args.options"), "-D N=2");
	assert_int_equal(number_at(find(events, "ph", "C"), "args.work-items"), 128);
	assert_true(number_at(find(events, "ph", "C"), "ts") == number_at(launch, "ts"));
	json_t *shapes = at(find(at(summary_of("t.json"), "rows"), "name", "k"), "shapes");
	assert_int_equal(number_at(find(shapes, "name", "64x2/16x1"), "counters.work-items"), 128);
}

TEST(a_counter_that_the_library_lacks_gives_one_warning)
{
	sh("CHRONOCL_COUNTERS=nonesuch,flops CHRONOCL_TRACE=t.json workload threads 1");
	assert_int_equal(occurrences(err, "\n"), 1);
	assert_has(err, "nonesuch");
	assert_int_equal(number_at(find(at(summary_of("t.json"), "rows"), "name", "grow"), "counters.flops"),
	                 5 * 64);
}

TEST(the_html_report_has_a_roofline_with_measured_peaks)
{
	/* An output must not change what is timed. */
	sh("chronocl profile --html r.html --trace t.json workload plain 3 && ! grep -q counters t.json && "
	   "cat r.html");
	assert_has(out, "The roofline needs the counters");
	sh("chronocl profile --counters exact --html r.html workload plain 3 && cat r.html");
	assert_has(out, "Peaks: ");
	/* Each of 64 floats is read and written, but the buffer has only 256 bytes. */
	assert_has(out, "at 0.25 FLOP per byte");
	sh("chronocl profile --counters exact --html again.html workload plain 3 && grep Peaks: r.html >a && "
	   "grep Peaks: again.html | sed 's/.*Peaks/Peaks/' | grep -Ff - a");
}

TEST(the_program_keeps_its_streams_status_and_signals)
{
	expect(7, "echo in | chronocl profile sh -c 'cat; echo \"$1\" >&2; exit 7' sh --json");
	assert_string_equal(out, "in\n");
	assert_true(!strncmp(err, "--json\n", 7));
	assert_has(err, "No process recorded any use of ChronoCL");
	sh("ls /proc/self/fd >a && chronocl profile --trace t ls /proc/self/fd >b && cmp a b");
	expect(127, "chronocl profile no-such-program");
	assert_has(err, "cannot run no-such-program");
	expect(126, "chronocl profile ./a");
	skip_if_emulated("handles some signals itself");
	sh("show='grep -E ^Sig(Blk|Ign) /proc/self/status'; env --ignore-signal=CHLD,HUP $show >a && "
	   "env --ignore-signal=CHLD,HUP chronocl profile $show >b && cmp a b");
}

TEST(a_signal_reaches_the_program_and_the_summary_still_comes)
{
	expect(128 + SIGINT, "mkfifo ready; env --default-signal=INT chronocl profile --trace t.json "
	                     "workload wait 5 >ready & "
	                     "read -r line <ready; kill -INT $!; wait $!");
	assert_has(err, "6 commands");
	assert_sound_trace("t.json", 6);
}

TEST(a_killed_process_leaves_a_whole_file)
{
	expect(128 + SIGKILL, "CHRONOCL_TRACE=t.json workload die 500");
	assert_sound_trace("t.json", 501);
	assert_true(json_is_false(at(summary_of("t.json"), "complete")));
}

TEST(fork_doubles_no_record)
{
	skip_if_emulated("aborts if the child of a threaded process starts a thread");
	/* A child has lost what the parent's threads held, and the leak checker would say so. */
	sh("ASAN_OPTIONS=detect_leaks=0 CHRONOCL_TRACE=t.json workload fork 200 && ls | wc -l");
	assert_string_equal(out, "2\n");
	assert_sound_trace("t.json", 401);
	assert_int_equal(count_of(summary_of("t.*.json"), "grow"), 200);
	assert_true(json_is_true(at(summary_of("t*.json"), "complete")));
}

TEST(exit_leaves_a_whole_trace)
{
	sh("CHRONOCL_TRACE=atexit.json workload atexit 10");
	assert_sound_trace("atexit.json", 22);
	sh("CHRONOCL_TRACE=last.json workload last 10");
	assert_sound_trace("last.json", 22);
	sh_json("CHRONOCL_TRACE=busy.json workload busy 2000 && cat busy.json");
	assert_in_range(count_of(summary_of("busy.json"), "grow"), 2000, 4000);
	assert_true(json_is_true(at(summary_of("atexit.json busy.json"), "complete")));
}

TEST(the_program_may_change_its_directory_and_close_every_descriptor)
{
	sh("CHRONOCL_TRACE=t.json workload move 1000");
	assert_sound_trace("t.json", 2002);
}

TEST(failed_commands_and_sub_devices_are_marked)
{
	sh("chronocl profile workload fail 1");
	assert_has(err, "grow failed 1 time.");
	sh("test $(nproc) = 1 || chronocl profile --csv - workload part 0 | grep ^marker,sync,cpu:[0-9]");
}

TEST(commands_that_overlap_keep_their_times_on_tracks_of_their_own)
{
	sh("nproc");
	if (!strcmp(out, "1\n"))
		skip_because("the machine has one CPU");
	sh("chronocl profile --trace t.json --html t.html workload overlap 0 && grep 'Queue 2, stream 2' "
	   "t.html");
	json_t *events = sh_json("cat t.json"), *event, *calls[2];
	assert_has(out, "Queue 2 on cpu, stream 2");
	size_t i, count = 0;
	json_array_foreach(events, i, event)
		if (!strcmp(text_at(event, "name"), "native kernel"))
			calls[count++ % 2] = event;
	assert_true(count == 2);
	assert_true(number_at(calls[0], "tid") != number_at(calls[1], "tid"));
	for (i = 0; i < 2; i++)
		assert_true(number_at(calls[i], "ts") <
		            number_at(calls[!i], "ts") + number_at(calls[!i], "dur"));
}

TEST(each_replayed_command_is_in_the_trace_with_its_counts)
{
	sh("chronocl profile --counters flops --trace t.json workload replay 3");
	assert_int_equal(count_of(summary_of("t.json"), "grow"), 9);
	sh("cat t.json");
	assert_int_equal(occurrences(out, "\"counters\":{\"flops\":64}"), 9);
	assert_int_equal(occurrences(out, "command buffer"), 0);
}

TEST(processes_and_ranks_do_not_overwrite_each_other)
{
	sh(": >t.json; export CHRONOCL_TRACE=t.json; workload plain 1 & workload plain 2; wait; workload "
	   "plain 4");
	assert_int_equal(count_of(summary_of("t*.json"), "grow"), 7);
	summary_of("t.json");
	assert_has(err, "other processes or later runs");
	sh("for rank in 0 1; do OMPI_COMM_WORLD_RANK=$rank chronocl profile --trace r.json sh -c "
	   "'workload plain 1; workload plain 2' & done; wait");
	json_t *summary = summary_of("r.0.json r.1.json");
	assert_int_equal(number_at(summary, "processes"), 4);
	assert_int_equal(count_of(summary, "grow"), 6);
}

TEST(a_trace_that_cannot_be_written_gives_one_warning)
{
	static const char *const commands[] = {
		"CHRONOCL_TRACE=missing/t.json",
		"CHRONOCL_TRACE=/dev/full",
		"CHRONOCL_TRACE=.",
		"ulimit -f 256; CHRONOCL_TRACE=t.json",
	};
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		sh("%s workload plain 2000", commands[i]);
		assert_int_equal(occurrences(err, "chronocl: "), 1);
		assert_has(err, "cannot write");
	}
	sh_json("cat t.json");
	assert_in_range(number_at(summary_of("t.json"), "commands"), 0, 2000);
}

TEST(a_file_that_the_tool_cannot_write_fails_a_run_that_succeeded)
{
	static const char *const options[] = { "--trace", "--csv", "--html" };
	static const char *const paths[] = { "missing/file", "/dev/full" };
	for (size_t i = 0; i < ARRAY_SIZE(options) * ARRAY_SIZE(paths); i++) {
		const char *option = options[i / ARRAY_SIZE(paths)], *path = paths[i % ARRAY_SIZE(paths)];
		expect(1,
		       "TMPDIR=. chronocl profile --counters work-items %s %s sh -c 'workload plain 3 && "
		       "echo ran'",
		       option, path);
		assert_has(out, "ran");
		assert_int_equal(occurrences(err, "cannot write"), 1);
	}
	expect(7, "chronocl profile --csv missing/file sh -c 'exit 7'");
}

/* The Khronos loader takes nothing but a folder in that variable. */
TEST(the_readme_names_the_driver_as_both_loaders_take_it)
{
	sh("ln -s '" TEST_BUILD_DIR
	   "' build && eval \"export $(grep -o '^OCL_ICD_VENDORS=[^ ]*' \"$PROJECT/README.md\")\" && "
	   "test -d \"$OCL_ICD_VENDORS\" && workload plain 1; status=$?; rm build; exit $status");
}

TEST(sycl_is_shown_the_device_unless_the_user_has_chosen)
{
	sh("env -u SYCL_DEVICE_ALLOWLIST -u ONEAPI_DEVICE_SELECTOR chronocl profile -- "
	   "printenv SYCL_DEVICE_ALLOWLIST ONEAPI_DEVICE_SELECTOR");
	assert_string_equal(out, "\nopencl:*\n");
	sh("ONEAPI_DEVICE_SELECTOR=opencl:cpu chronocl check -- printenv ONEAPI_DEVICE_SELECTOR");
	assert_string_equal(out, "opencl:cpu\n");
}

TEST(unified_memory_and_the_titles_of_kernels_are_in_the_trace)
{
	sh("chronocl profile --trace usm.json -- " TEST_BUILD_DIR "/utests/programs/test_usm 'each_kind*'");
	json_t *summary = summary_of("usm.json");
	assert_int_equal(count_of(summary, "fill USM"), 6);
	assert_int_equal(count_of(summary, "copy USM"), 3);
	assert_int_equal(count_of(summary, "migrate USM"), 3);
	sh("chronocl profile --trace named.json -- " TEST_BUILD_DIR
	   "/utests/programs/test_languages '*symbol*'");
	assert_int_equal(count_of(summary_of("named.json"), "blur::lambda::rows"), 1);
}

TEST(counting_raises_the_limit_on_descriptors)
{
	sh("ulimit -Sn 100; ulimit -Hn 200; chronocl profile sh -c 'ulimit -n'; chronocl profile --counters "
	   "flops sh -c 'ulimit -n'");
	assert_string_equal(out, "100\n200\n");
}

TEST(a_lack_of_descriptors_is_named_and_costs_only_the_perf_events)
{
	if (!json_is_true(at(find(at(sh_json("chronocl counters --json"), "counters"), "name", "task-clock"),
	                     "available")))
		skip_because("task-clock is not available");
	/* libpfm4 ignores case, so these are 17 names of one event: more than half of the limit. */
	sh("list=flops; for i in $(seq 17); do list=$list,$(echo perf::perf_count_sw_task_clock | sed "
	   "\"s/[a-z]/\\U&/$i\"); done; "
	   "ulimit -n 32; CHRONOCL_COUNTERS=$list CHRONOCL_TRACE=t.json workload plain 3");
	assert_has(err, "ulimit -n");
	assert_int_equal(number_at(find(at(summary_of("t.json"), "rows"), "name", "grow"), "counters.flops"),
	                 3 * 64);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(each_command_of_several_threads_is_there_once_and_the_split_adds_up),
		SHELL_TEST(several_threads_compile_on_tracks_where_spans_nest),
		SHELL_TEST(gpu_commands_are_on_the_hosts_timeline),
		SHELL_TEST(builds_are_counted_with_their_cache_hits),
		SHELL_TEST(counters_reach_every_output_and_gate_a_change),
		SHELL_TEST(a_launch_has_its_sizes_and_program_and_rows_split_by_shape),
		SHELL_TEST(a_counter_that_the_library_lacks_gives_one_warning),
		SHELL_TEST(the_html_report_has_a_roofline_with_measured_peaks),
		SHELL_TEST(the_program_keeps_its_streams_status_and_signals),
		SHELL_TEST(a_signal_reaches_the_program_and_the_summary_still_comes),
		SHELL_TEST(a_killed_process_leaves_a_whole_file),
		SHELL_TEST(fork_doubles_no_record),
		SHELL_TEST(exit_leaves_a_whole_trace),
		SHELL_TEST(the_program_may_change_its_directory_and_close_every_descriptor),
		SHELL_TEST(failed_commands_and_sub_devices_are_marked),
		SHELL_TEST(commands_that_overlap_keep_their_times_on_tracks_of_their_own),
		SHELL_TEST(each_replayed_command_is_in_the_trace_with_its_counts),
		SHELL_TEST(processes_and_ranks_do_not_overwrite_each_other),
		SHELL_TEST(a_trace_that_cannot_be_written_gives_one_warning),
		SHELL_TEST(a_file_that_the_tool_cannot_write_fails_a_run_that_succeeded),
		SHELL_TEST(the_readme_names_the_driver_as_both_loaders_take_it),
		SHELL_TEST(sycl_is_shown_the_device_unless_the_user_has_chosen),
		SHELL_TEST(unified_memory_and_the_titles_of_kernels_are_in_the_trace),
		SHELL_TEST(counting_raises_the_limit_on_descriptors),
		SHELL_TEST(a_lack_of_descriptors_is_named_and_costs_only_the_perf_events),
	};
	return run_cl_tests(tests, argc, argv);
}
