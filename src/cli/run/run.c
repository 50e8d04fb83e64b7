/* Each set of inputs runs in a process of its own, so a crash or an endless loop spoils no other. */
#include "cli/counters.h"
#include "cli/driver.h"
#include "cli/isolated.h"
#include "cli/run/launch.h"
#include "cli/text_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { MAX_LAUNCHES = 10000000 };

static struct run_options options = { .repetitions = 1 };

struct inputs {
	struct assignment *all;
	size_t count, run_count;
};

static bool parse_assignment(const char *word, struct assignment *assignment)
{
	const char *equals = strchr(word, '=');
	if (!equals || equals == word || !equals[1])
		return fail("an argument is given as NAME=VALUES, not '%s'", word);
	char *type = format_text("%.*s", (int)(equals - word), word);
	assignment->name = strsep(&type, ":");
	assignment->type = type;
	assignment->source = equals + 1;
	return true;
}

/* How often the name of an assignment comes before `end`. */
static size_t occurrences(const struct inputs *inputs, size_t index, size_t end)
{
	size_t count = 0;
	for (size_t i = 0; i < end; i++)
		count += !strcmp(inputs->all[i].name, inputs->all[index].name);
	return count;
}

static bool count_runs(struct inputs *inputs, const char *name, size_t times)
{
	if (times > 1 && inputs->run_count > 1 && times != inputs->run_count)
		return fail("%s is given %zu times for %zu runs; give it once, or once for each", name, times,
		            inputs->run_count);
	inputs->run_count = max_u64(inputs->run_count, times);
	return true;
}

static bool parse_inputs(struct inputs *inputs, char **words)
{
	for (; *words; words++)
		if (!parse_assignment(*words, APPEND(inputs->all, inputs->count)))
			return false;
	for (size_t i = 0; i < inputs->count; i++)
		if (!count_runs(inputs, inputs->all[i].name, occurrences(inputs, i, inputs->count)))
			return false;
	return count_runs(inputs, "--global", options.global_sizes.count) &&
	       count_runs(inputs, "--local", options.local_sizes.count);
}

static int launch_as_child(const void *request, json_t *result)
{
	return launch_run(request, result);
}

static char *describe_status(int status)
{
	if (WIFEXITED(status))
		return format_text(WEXITSTATUS(status) == RUN_OK ? "ok" : "failed");
	return death_sentence(status, options.timeout_seconds);
}

/* Adds the run's result to the list, unless no run is possible. */
static enum run_outcome run_once(const struct run_request *request, json_t *results)
{
	int status;
	json_t *figures;
	/* What the kernel prints must not break the JSON. */
	if (!run_isolated(launch_as_child, request, options.json, &status, &figures))
		return RUN_IMPOSSIBLE;
	enum run_outcome outcome = WIFEXITED(status) ? WEXITSTATUS(status) : RUN_FAILED;
	if (outcome != RUN_IMPOSSIBLE) {
		char *message = describe_status(status);
		const char *word = WIFEXITED(status) ? message : death_word(status);
		json_t *result = json_pack("{s:i, s:s, s:s}", "run", (int)request->number, "status", word,
		                           "message", message);
		json_object_update(result, figures);
		json_array_append_new(results, result);
		free(message);
	}
	json_decref(figures);
	return outcome;
}

static struct short_text time_member(const json_t *result, const char *key)
{
	return duration_text(count_member(result, key));
}

static void print_members(json_t *object, const char *between)
{
	for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
		const json_t *value = json_object_iter_value(at);
		printf("  %s%s", json_object_iter_key(at), between);
		if (json_is_number(value))
			printf("%lld\n", json_integer_value(value));
		else
			puts(json_is_string(value) ? json_string_value(value) : "not measured");
	}
}

static void print_result(const struct run_request *request, const json_t *result, bool ok)
{
	const char *driver = json_string_value(json_object_get(result, "ran_on"));
	if (driver && request->number == 1)
		printf("%s\n", driver);
	printf("Run %zu: %s%s%s", request->number, style(stdout, ok ? STYLE_GOOD : STYLE_BAD),
	       text_member(result, "message"), style(stdout, STYLE_PLAIN));
	if (json_object_get(result, "median_ns")) {
		json_int_t items = json_integer_value(json_object_get(result, "work_items"));
		printf(", %lld work-item%s", items, plural(items));
		if (options.local_sizes.count > 1)
			printf(" in groups of %s,", request->local_size);
		printf(" in %s", time_member(result, "median_ns").text);
		if (options.repetitions > 1)
			printf(" (median of %ju, from %s to %s)", (uintmax_t)options.repetitions,
			       time_member(result, "min_ns").text, time_member(result, "max_ns").text);
	}
	putchar('\n');
	print_members(json_object_get(result, "counters"), ": ");
	print_members(json_object_get(result, "outputs"), " = ");
}

static const char *word_for_run(const struct words *words, size_t run)
{
	return words->count ? words->items[words->count > 1 ? run : 0] : NULL;
}

static void choose_inputs(struct run_request *request, const struct inputs *inputs, struct assignment *chosen)
{
	size_t run = request->number - 1;
	request->global_size = word_for_run(&options.global_sizes, run);
	request->local_size = word_for_run(&options.local_sizes, run);
	request->assignments = chosen;
	request->assignment_count = 0;
	for (size_t i = 0; i < inputs->count; i++)
		if (occurrences(inputs, i, inputs->count) == 1 || occurrences(inputs, i, i) == run)
			chosen[request->assignment_count++] = inputs->all[i];
}

static int run_all(const char *path, const char *source_code, const struct inputs *inputs)
{
	struct run_request request = {
		.options = &options, .path = path, .source_code = source_code, .run_count = inputs->run_count
	};
	struct assignment *chosen = allocate(inputs->count, sizeof *chosen);
	json_t *results = json_array();
	enum run_outcome outcome = RUN_OK;
	bool all_ok = true;
	for (size_t run = 0; run < inputs->run_count && outcome != RUN_IMPOSSIBLE; run++) {
		request.number = run + 1;
		choose_inputs(&request, inputs, chosen);
		outcome = run_once(&request, results);
		all_ok &= outcome == RUN_OK;
		if (outcome != RUN_IMPOSSIBLE && !options.json)
			print_result(&request, json_array_get(results, run), outcome == RUN_OK);
	}
	if (outcome != RUN_IMPOSSIBLE && options.json)
		print_json(json_pack("{s:O}", "runs", results));
	json_decref(results);
	free(chosen);
	return all_ok ? EXIT_SUCCESS : outcome == RUN_IMPOSSIBLE ? EXIT_USAGE : EXIT_FAILURE;
}

static int run_kernel_file(int count, char **operands)
{
	(void)count;
	struct inputs inputs = { .run_count = 1 };
	char *source_code = choose_driver(options.driver) && parse_inputs(&inputs, operands + 1)
	                            ? read_text_file(operands[0])
	                            : NULL;
	int status = source_code ? run_all(operands[0], source_code, &inputs) : EXIT_USAGE;
	free(source_code);
	for (size_t i = 0; i < inputs.count; i++)
		free(inputs.all[i].name);
	free(inputs.all);
	return status;
}

static void print_slot_range(void)
{
	cl_device_id device = open_device(options.device);
	cl_uint slots = device ? hardware_slots(device) : 0;
	if (slots)
		printf("\nOn this device SLOT is 0 to %u.\n", slots - 1);
	else
		puts("\nThis device has no hardware counters here, so no SLOT is valid.");
}

const struct cli_command run_command = {
	.name = "run",
	.operands = "FILE.cl [NAME=VALUES]...",
	.summary = "run one kernel, with no host code",
	.details =
		"VALUES are numbers (1,2,3), a text file (@x.csv), some of its columns (@x.csv:a,b), a "
		"NumPy\n"
		"or raw file (@x.npy, @x.bin), or zeros, ones, range or random, with :COUNT or one for each\n"
		"work-item. A struct takes its members in order. What the kernel may write starts as zeros.\n"
		"A local array takes its length, and a sampler modes, as in s=linear,repeat,normalized.\n"
		"NAME:TYPE=VALUES states a type, or an image's size and format, as in in:64x32:rgba:unorm8.\n"
		"Giving a NAME, --global or --local several times makes several runs.\n",
	.example = "chronocl run saxpy.cl a=2 x=1,2,3 x=random:1000 y=ones --counters exact",
	.options =
		(const struct cli_option[]){
			{ "kernel", 'k', OPTION_TEXT, &options.kernel, "NAME",
	                  "run this kernel, if the file has several", 0, 0 },
			{ "global", 'g', OPTION_LIST, &options.global_sizes, "SIZES",
	                  "work-items, as 1024 or 64x32 (default: an input's length)", 0, 0 },
			{ "local", 'l', OPTION_LIST, &options.local_sizes, "SIZES", "work-items in a group",
	                  0, 0 },
			{ "output", 'o', OPTION_LIST, &options.outputs, "NAME[=FILE]",
	                  "show all of a buffer or image, or save it; repeatable", 0, 0 },
			{ "build", 'b', OPTION_LIST, &options.build_options, "OPTIONS",
	                  "OpenCL build options, as '-D N=4'; several add up", 0, 0 },
			{ "counters", 0, OPTION_TEXT, &options.counters, "LIST",
	                  "count these, as in flops,task-clock or exact", 0, 0 },
			{ "pmu", 'P', OPTION_PAIRS, &options.slots, "SLOT EVENT",
	                  "count a hardware event, by name or raw number; repeatable", 0, 0 },
			{ "cycles", 'C', OPTION_FLAG, &options.cycles, NULL,
	                  "count cycles, which takes no slot", 0, 0 },
			{ "timeout", 't', OPTION_NUMBER, &options.timeout_seconds, "SECONDS",
	                  "stop a run if a launch takes longer", 0, 0 },
			{ "warmup", 'w', OPTION_COUNT, &options.warm_up, "N",
	                  "launches before measuring (default 0)", 0, MAX_LAUNCHES },
			{ "repeat", 'r', OPTION_COUNT, &options.repetitions, "N",
	                  "measured launches (default 1)", 1, MAX_LAUNCHES },
			DRIVER_OPTION(options.driver),
			DEVICE_OPTION(options.device),
			JSON_OPTION(options.json),
			{ 0 },
		},
	.min_operands = 1,
	.max_operands = -1,
	.more_help = print_slot_range,
	.run = run_kernel_file,
};
