#include "cli/run/launch.h"

#include "cli/counters.h"
#include "cli/driver.h"
#include "cli/isolated.h"
#include "cli/run/arguments.h"
#include "cli/samples.h"
#include "cli/values/values_output.h"
#include "util/cl_status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PREVIEW_VALUES = 8 };

struct launch {
	const struct run_request *request;
	const struct run_options *options;
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	cl_program program;
	cl_kernel kernel;
	char *source, *build_options, *kernel_name;
	struct arguments arguments;

	struct samples durations, counts[MAX_CHOSEN_COUNTERS + 1];
	cl_counter_value_chronocl counters[MAX_CHOSEN_COUNTERS + 1];
	cl_uint counter_count;
};

static bool choose_slot(struct counter_choice *choice, cl_device_id device, const struct words *slots,
                        size_t index)
{
	const char *slot_text = slots->items[index], *event = slots->items[index + 1];
	cl_uint slot_count = hardware_slots(device);
	uint64_t slot, earlier, raw;
	if (!slot_count)
		return fail("there is no slot %s: the device has no hardware counters here; 'chronocl "
		            "counters' says why",
		            slot_text);
	if (!parse_count(slot_text, &slot) || slot >= slot_count)
		return fail("there is no slot %s: the slots are 0 to %u", slot_text, slot_count - 1);
	for (size_t i = 0; i < index; i += 2)
		if (parse_count(slots->items[i], &earlier) && earlier == slot)
			return fail("slot %s is given twice", slot_text);
	char *name = parse_count(event, &raw) ? format_text("r%" PRIx64, raw) : format_text("%s", event);
	bool ok = choose_counter(choice, device, name);
	free(name);
	return ok;
}

static bool open_queue(struct launch *launch)
{
	const struct run_options *options = launch->options;
	launch->device = open_device(options->device);
	if (!launch->device)
		return false;
	struct counter_choice choice = { .cycles = options->cycles };
	for (size_t i = 0; i < options->slots.count; i += 2)
		if (!choose_slot(&choice, launch->device, &options->slots, i))
			return false;
	if (options->counters && !choose_counters(&choice, launch->device, options->counters))
		return false;
	cl_int error;
	launch->context = clCreateContext(NULL, 1, &launch->device, NULL, NULL, &error);
	if (!succeeded(error, "create a context"))
		return false;
	launch->queue = create_profiling_queue(launch->context, launch->device);
	return launch->queue && set_queue_counters(launch->queue, launch->device, &choice);
}

static bool build(struct launch *launch)
{
	const char *path = launch->request->path;
	launch->source = source_with_name(path, launch->request->source_code);
	char *options = options_for_file(path);
	for (size_t i = 0; i < launch->options->build_options.count; i++) {
		char *longer = format_text("%s %s", options, launch->options->build_options.items[i]);
		free(options);
		options = longer;
	}
	launch->program = build_program(launch->context, launch->source, options);
	launch->build_options = options;
	return launch->program;
}

static void explain_missing_kernel(const struct launch *launch, char *names)
{
	const char *path = launch->request->path, *wanted = launch->options->kernel;
	struct suggestion suggestion = { .wanted = wanted };
	if (!*names) {
		print_message("%s has no kernel", path);
	} else if (!wanted) {
		print_message("%s has several kernels; choose one with --kernel: %s", path, names);
	} else {
		char *all = format_text("; it has %s", names);
		for (char *name; (name = strsep(&names, ";"));)
			suggestion_offer(&suggestion, name);
		const char *hint = suggestion_hint(&suggestion, "");
		print_message("%s has no kernel '%s'%s", path, wanted, *hint ? hint : all);
		free(all);
	}
}

static bool create_kernel(struct launch *launch, json_t *result)
{
	size_t size = 0;
	clGetProgramInfo(launch->program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
	char *names = allocate(size + 1, 1);
	clGetProgramInfo(launch->program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
	const char *name = launch->options->kernel ? launch->options->kernel : names;
	launch->kernel_name = format_text("%s", name);
	cl_int error;
	launch->kernel = clCreateKernel(launch->program, name, &error);
	if (error == CL_INVALID_KERNEL_NAME)
		explain_missing_kernel(launch, names);
	else if (succeeded(error, "create the kernel"))
		json_put(result, "kernel", json_text(name));
	free(names);
	return launch->kernel;
}

/* The argument that NAME or NAME=FILE asks for. */
static const struct argument *output_argument(const struct launch *launch, const char *output)
{
	char *name = format_text("%.*s", (int)strcspn(output, "="), output);
	const struct argument *argument = arguments_find(&launch->arguments, name);
	free(name);
	if (!argument || argument->kind == ARGUMENT_BUFFER || argument->kind == ARGUMENT_IMAGE)
		return argument;
	print_message("%s is not a buffer or an image, so it cannot be an output", argument->name);
	return NULL;
}

static bool prepare(struct launch *launch, json_t *result)
{
	if (!open_queue(launch) || !build(launch) || !create_kernel(launch, result))
		return false;
	if (!device_is_own(launch->device)) {
		char *title = device_title(launch->device);
		json_put(result, "ran_on", json_text(title));
		free(title);
	}
	const struct kernel_source source = { launch->context, launch->device, launch->source,
		                              launch->build_options, launch->kernel_name };
	bool ok = parse_range("--local", launch->request->local_size, &launch->arguments.local) &&
	          arguments_describe(&launch->arguments, launch->kernel, &source, launch->request);
	for (size_t i = 0; ok && i < launch->options->outputs.count; i++)
		ok = output_argument(launch, launch->options->outputs.items[i]);
	return ok;
}

static void keep_measurements(struct launch *launch, cl_event event)
{
	samples_add(&launch->durations, event_duration_ns(event));
	launch->counter_count = read_event_counters(event, launch->counters);
	for (cl_uint i = 0; i < launch->counter_count; i++)
		if (launch->counters[i].value != CL_COUNTER_NO_VALUE_CHRONOCL)
			samples_add(&launch->counts[i], launch->counters[i].value);
}

static bool launch_once(struct launch *launch, bool is_first, bool measured)
{
	const struct range *global = &launch->arguments.global, *local = &launch->arguments.local;
	cl_event event;
	cl_int status =
		clEnqueueNDRangeKernel(launch->queue, launch->kernel, global->dimensions, NULL, global->size,
	                               local->dimensions ? local->size : NULL, 0, NULL, &event);
	if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE)
		return fail("--local must divide --global, and suit the kernel and the device: %s",
		            cl_status_name(status));
	if (!succeeded(status, "launch the kernel"))
		return false;
	status = wait_for_launch(event, launch->options->timeout_seconds, is_first);
	bool has_times = status || event_has_times(event);
	if (status == CL_COMPLETE && measured)
		keep_measurements(launch, event);
	clReleaseEvent(event);
	return succeeded(status, "run the kernel") &&
	       (has_times || fail("cannot time the kernel: " NO_TIMES));
}

/* Every launch starts from the same inputs, so the results are those of one. */
static bool repeat(struct launch *launch)
{
	uint64_t total = launch->options->warm_up + launch->options->repetitions;
	bool ok = true;
	for (uint64_t i = 0; ok && i < total; i++) {
		progress("Running", i, total);
		ok = arguments_write(&launch->arguments, launch->queue) &&
		     launch_once(launch, !i, i >= launch->options->warm_up);
	}
	progress_end();
	return ok && arguments_read(&launch->arguments, launch->queue);
}

static void add_figures(struct launch *launch, json_t *result)
{
	samples_sort(&launch->durations);
	json_put(result, "work_items", json_count(launch->arguments.global.items));
	json_put(result, "repetitions", json_count(launch->durations.count));
	json_put(result, "min_ns", json_count(samples_percentile(&launch->durations, 0)));
	json_put(result, "median_ns", json_count(samples_percentile(&launch->durations, 50)));
	json_put(result, "max_ns", json_count(samples_percentile(&launch->durations, 100)));
	json_t *counters = json_object();
	for (cl_uint i = 0; i < launch->counter_count; i++) {
		struct samples *counts = &launch->counts[i];
		char *name =
			counter_text(launch->device, launch->counters[i].counter, CL_COUNTER_NAME_CHRONOCL);
		samples_sort(counts);
		json_put(counters, name,
		         counts->count ? json_count(samples_percentile(counts, 50)) : json_null());
		free(name);
	}
	json_put(result, "counters", counters);
}

/* For the screen, the values are one line of text. */
static json_t *shown_values(const struct launch *launch, const struct values *values, size_t limit)
{
	if (launch->options->json)
		return values_json(values, limit);
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	if (out) {
		values_print(out, values, limit);
		if (values->count > limit)
			fprintf(out, " ... (%zu in all; --output shows them)", values->count);
		fclose(out);
	}
	json_t *line = json_text(text);
	free(text);
	return line;
}

static bool save_output(const struct launch *launch, const struct argument *argument, const char *path)
{
	size_t per_line = argument->image.size.dimensions > 1 ? argument->image.size.size[0] : 1;
	if (launch->request->run_count == 1 || path_is_stream(path))
		return values_save(&argument->values, path, per_line);
	char *numbered = numbered_path(path, launch->request->number);
	bool ok = values_save(&argument->values, numbered, per_line);
	free(numbered);
	return ok;
}

static bool deliver_outputs(const struct launch *launch, json_t *result)
{
	const struct words *outputs = &launch->options->outputs;
	json_t *shown = json_object();
	bool ok = true;
	for (size_t i = 0; i < outputs->count; i++) {
		const struct argument *argument = output_argument(launch, outputs->items[i]);
		const char *equals = strchr(outputs->items[i], '=');
		if (equals)
			ok &= save_output(launch, argument, equals + 1);
		else
			json_put(shown, argument->name, shown_values(launch, &argument->values, SIZE_MAX));
	}
	for (cl_uint i = 0; !outputs->count && i < launch->arguments.count; i++) {
		const struct argument *argument = &launch->arguments.list[i];
		if (argument->is_writable)
			json_put(shown, argument->name,
			         shown_values(launch, &argument->values,
			                      launch->options->json ? SIZE_MAX : PREVIEW_VALUES));
	}
	json_put(result, "outputs", shown);
	return ok;
}

static void launch_free(struct launch *launch)
{
	if (launch->queue)
		clReleaseCommandQueue(launch->queue);
	if (launch->kernel)
		clReleaseKernel(launch->kernel);
	if (launch->program)
		clReleaseProgram(launch->program);
	arguments_free(&launch->arguments);
	free(launch->source);
	free(launch->build_options);
	free(launch->kernel_name);
	if (launch->context)
		clReleaseContext(launch->context);
	samples_free(&launch->durations);
	for (size_t i = 0; i < ARRAY_SIZE(launch->counts); i++)
		samples_free(&launch->counts[i]);
}

enum run_outcome launch_run(const struct run_request *request, json_t *result)
{
	struct launch launch = { .request = request, .options = request->options };
	enum run_outcome outcome = prepare(&launch, result) ? RUN_FAILED : RUN_IMPOSSIBLE;
	if (outcome != RUN_IMPOSSIBLE &&
	    parse_range("--global", request->global_size, &launch.arguments.global) &&
	    arguments_bind(&launch.arguments, launch.context, launch.kernel) && repeat(&launch)) {
		add_figures(&launch, result);
		outcome = deliver_outputs(&launch, result) ? RUN_OK : RUN_FAILED;
	}
	launch_free(&launch);
	return outcome;
}
