/* chronocl replay: runs each trial in a process of its own, and ranks them. */
#include "cli/installed.h"
#include "cli/isolated.h"
#include "cli/output.h"
#include "cli/profile/profile.h"
#include "cli/replay/print.h"
#include "cli/replay/sweep.h"
#include "cli/text_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* With an option of `profile`, the tool profiles a copy of itself. This keeps that copy from doing so too. */
#define INNER_VARIABLE "CHRONOCL_REPLAY_IS_PROFILED"
#define SAMPLED_SECONDS 0.3
enum { MAX_LAUNCHES = 10000000, SWEEP_REPETITIONS = 5, SIZES_BYTES = 3 * 21 };

static struct replay_options options = { .tolerance.real = NAN };
static struct profile_options profile;

static json_t *sizes_json(const struct range *range)
{
	const uint64_t sizes[] = { range->size[0], range->size[1], range->size[2] };
	char text[SIZES_BYTES];
	return json_text(range->dimensions ? trace_join_numbers(text, sizes, range->dimensions, 'x')
	                                   : "auto");
}

static json_t *defines_json(const struct words *defines)
{
	char *line = format_text("%s", "");
	for (size_t i = 0; i < defines->count; i++) {
		char *longer = format_text("%s%s%s", line, i ? " " : "", defines->items[i]);
		free(line);
		line = longer;
	}
	json_t *text = json_text(line);
	free(line);
	return text;
}

/* NULL if no trial can run. A sanitizer or the checker may fail the process of a trial that went well. */
static json_t *run_trial(const struct trial *trial, bool *process_failed)
{
	int status;
	json_t *figures;
	if (!run_isolated(trial_run, trial, profile.report.json, &status, &figures))
		return NULL;
	json_t *result = json_pack("{s:n, s:o, s:o, s:s}", "rank", "local_size", sizes_json(&trial->local),
	                           "defines", defines_json(&trial->defines), "status", "failed");
	json_object_update(result, figures);
	*process_failed |= figures && status;
	if (!figures && WIFSIGNALED(status)) {
		char *sentence = death_sentence(status, options.timeout_seconds);
		json_put(result, "status", json_text(death_word(status)));
		json_put(result, "message", json_text(sentence));
		free(sentence);
	}
	json_decref(figures);
	if (strcmp(text_member(result, "status"), "impossible") != 0)
		return result;
	json_decref(result);
	return NULL;
}

struct outcome {
	json_t *result;
	size_t index;
	bool is_ranked;
};

static int best_first(const void *left, const void *right)
{
	const struct outcome *a = left, *b = right;
	uint64_t a_ns = a->is_ranked ? count_member(a->result, "median_ns") : UINT64_MAX,
		 b_ns = b->is_ranked ? count_member(b->result, "median_ns") : UINT64_MAX;
	return a_ns != b_ns ? (a_ns > b_ns) - (a_ns < b_ns) : (a->index > b->index) - (a->index < b->index);
}

static void report(const struct saved_launch *launch, struct outcome *outcomes, size_t count)
{
	qsort(outcomes, count, sizeof *outcomes, best_first);
	char *origin = format_text("%s on %s", launch->driver, launch->device);
	json_t *trials = json_array(),
	       *replay = json_pack("{s:s, s:o, s:o, s:n, s:o}", "kernel", launch->kernel, "global_size",
	                           sizes_json(&launch->global), "captured_on", json_text(origin), "ran_on",
	                           "trials", trials);
	free(origin);
	for (size_t i = 0; i < count; i++) {
		json_t *result = outcomes[i].result, *ran_on = json_object_get(result, "ran_on");
		if (outcomes[i].is_ranked)
			json_put(result, "rank", json_count(i + 1));
		if (ran_on)
			json_object_set(replay, "ran_on", ran_on);
		json_object_del(result, "ran_on");
		json_array_append(trials, result);
	}
	if (profile.report.json) {
		print_json(replay);
	} else {
		print_replay(replay);
		json_decref(replay);
	}
}

static int run_trials(const struct saved_launch *launch, const struct sweep *sweep)
{
	bool is_sweep = sweep->trial_count > 1;
	options.warm_up = is_sweep;
	if (!options.repetitions) {
		options.repetitions = is_sweep ? SWEEP_REPETITIONS : 1;
		options.least_seconds =
			profile.report.lines || profile.report.files[REPORT_LINES_CSV] ? SAMPLED_SECONDS : 0;
	}
	/* Otherwise a short trial would time the code that stands in until its own is compiled. */
	setenv("CHRONOCL_CPU_AWAIT_VARIANTS", "1", false);

	struct trial trial = { launch, &options,
		               .defines.items = allocate(sweep->macro_count, sizeof(char *)) };
	struct outcome *outcomes = allocate(sweep->trial_count, sizeof *outcomes);
	bool any_matches = false, process_failed = false;
	size_t count = 0;
	for (; count < sweep->trial_count; count++) {
		progress("Trying", count, sweep->trial_count);
		sweep_choose(sweep, count, &trial);
		json_t *result = run_trial(&trial, &process_failed);
		if (!result)
			break;
		bool matches = !strcmp(text_member(result, "status"), "match");
		outcomes[count] =
			(struct outcome){ result, count, matches && json_object_get(result, "median_ns") };
		any_matches |= matches;
	}
	bool is_whole = count == sweep->trial_count;
	if (is_whole)
		report(launch, outcomes, count);
	while (count)
		json_decref(outcomes[--count].result);
	free(outcomes);
	free(trial.defines.items);
	return !is_whole ? EXIT_USAGE : any_matches && !process_failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int profile_self(const char *kernel)
{
	struct blob line;
	char *self = installed_tool();
	if (!self || !read_binary_file("/proc/self/cmdline", &line)) {
		free(self);
		return EXIT_FAILURE;
	}
	char **words = allocate(line.size + 2, sizeof *words), **word = words;
	for (char *at = line.data; at < (char *)line.data + line.size; at += strlen(at) + 1)
		*word++ = at;
	words[0] = self;
	setenv(INNER_VARIABLE, "1", true);
	char *title = format_text("replay of %s", kernel);
	int status = profile_run(words, title, &profile);
	free(title);
	free(words);
	free(line.data);
	free(self);
	return status;
}

static bool check_types(void)
{
	for (size_t i = 0; i < options.types.count; i++) {
		const char *equals = strchr(options.types.items[i], '=');
		struct value_type type = value_type_named(equals ? equals + 1 : "");
		bool is_known = type.numbers;
		value_type_free(&type);
		if (!is_known)
			return fail("--type takes an argument and a built-in type, as in out=float, not '%s'",
			            options.types.items[i]);
	}
	return true;
}

static int run_replay(int count, char **operands)
{
	(void)count;
	char *folder = format_text("%s", operands[0]);
	for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';)
		folder[--length] = '\0';
	struct saved_launch launch;
	struct sweep sweep = { 0 };
	int status = EXIT_USAGE;
	if (saved_launch_read(&launch, folder) && check_types() && sweep_plan(&sweep, &options, &launch)) {
		if (profile_is_wanted(&profile) && !getenv(INNER_VARIABLE))
			status = profile_self(launch.kernel);
		else if (choose_driver(profile.driver))
			status = run_trials(&launch, &sweep);
	}
	sweep_free(&sweep);
	saved_launch_free(&launch);
	free(folder);
	return status;
}

const struct cli_command replay_command = {
	.name = "replay",
	.operands = "FOLDER",
	.summary = "run a captured launch on any driver, and compare its outputs",
	.details = "Several sizes or values make a sweep, which ranks the trials whose outputs match.\n"
		   "With an option of 'chronocl profile', its summary follows on standard error.\n"
		   "The exit status is 1 if no trial matches, and 2 if the capture cannot be read.\n",
	.example = "chronocl replay blur.capture --local all -D TILE=8,16,32",
	.options =
		(const struct cli_option[]){
			{ "local", 'l', OPTION_LIST, &options.local_sizes, "SIZES",
	                  "try this work-group, as 16x8, or 'auto' or 'all'; repeatable", 0, 0 },
			{ "define", 'D', OPTION_LIST, &options.defines, "NAME=LIST",
	                  "try these values of a macro, as TILE=8,16; repeatable", 0, 0 },
			{ "build", 'b', OPTION_LIST, &options.build_options, "OPTIONS",
	                  "add OpenCL build options", 0, 0 },
			{ "tolerance", 0, OPTION_NUMBER, &options.tolerance.real, "ERROR",
	                  "relative error allowed in real numbers (default 1e-4 for float)", 0, 0 },
			{ "integer-tolerance", 0, OPTION_NUMBER, &options.tolerance.integer, "ERROR",
	                  "the same for integers, such as fixed-point sums (default 0)", 0, 0 },
			{ "type", 0, OPTION_LIST, &options.types, "NAME=TYPE",
	                  "compare an argument as this type; repeatable", 0, 0 },
			{ "repeat", 'r', OPTION_COUNT, &options.repetitions, "N",
	                  "measured launches (default 1, or 5 in a sweep)", 1, MAX_LAUNCHES },
			{ "timeout", 't', OPTION_NUMBER, &options.timeout_seconds, "SECONDS",
	                  "stop a trial if a launch takes longer", 0, 0 },
			DEVICE_OPTION(options.device),
			PROFILE_OPTIONS(profile),
			{ 0 },
		},
	.min_operands = 1,
	.max_operands = 1,
	.run = run_replay,
};
