#include "cli/replay/trial.h"

#include "cli/driver.h"
#include "cli/isolated.h"
#include "cli/samples.h"
#include "util/cl_status.h"
#include "util/host_time.h"

#include <stdlib.h>

/* Restoring the inputs can take far longer than the kernel. */
enum { LONGEST_EXTRA_SECONDS = 3 };

struct timing {
	struct samples durations;
	uint64_t launches, total_ns;
};

static bool open_stage(struct stage *stage, json_t *result)
{
	if (!(stage->device = open_device(stage->trial->options->device)))
		return false;
	char *title = device_title(stage->device);
	json_put(result, "ran_on", json_text(title));
	free(title);
	cl_int error;
	stage->context = clCreateContext(NULL, 1, &stage->device, NULL, NULL, &error);
	return succeeded(error, "create a context") &&
	       (stage->queue = create_profiling_queue(stage->context, stage->device));
}

static bool give_reason(json_t *result, const char *what, cl_int error)
{
	char *reason = format_text("%s: %s", what, cl_status_name(error));
	json_put(result, "message", json_text(reason));
	free(reason);
	return false;
}

static bool launch_once(const struct stage *stage, struct timing *timing, json_t *result)
{
	const struct replay_options *options = stage->trial->options;
	const struct range *global = &stage->launch->global, *local = &stage->trial->local;
	cl_event event;
	cl_int status =
		clEnqueueNDRangeKernel(stage->queue, stage->kernel, global->dimensions, stage->launch->offset,
	                               global->size, local->dimensions ? local->size : NULL, 0, NULL, &event);
	if (status)
		return give_reason(result, "refused", status);
	status = wait_for_launch(event, options->timeout_seconds, !timing->launches);
	if (timing->launches++ >= options->warm_up && !status && event_has_times(event)) {
		samples_add(&timing->durations, event_duration_ns(event));
		timing->total_ns += event_duration_ns(event);
	}
	clReleaseEvent(event);
	return !status || give_reason(result, "failed", status);
}

static bool wants_more(const struct replay_options *options, const struct timing *timing, uint64_t start_ns)
{
	return timing->launches < options->warm_up + options->repetitions ||
	       (timing->total_ns < options->least_seconds * NS_PER_SECOND &&
	        host_time_ns() - start_ns < LONGEST_EXTRA_SECONDS * NS_PER_SECOND);
}

/* Every launch starts from the saved inputs and is judged, since a race may spoil only some. */
static const char *repeat(const struct stage *stage, const struct outputs *outputs, struct timing *timing,
                          json_t *result)
{
	const struct replay_options *options = stage->trial->options;
	bool matches = true;
	for (uint64_t start_ns = host_time_ns(); wants_more(options, timing, start_ns);) {
		if (!restore_inputs(stage) || !launch_once(stage, timing, result))
			return "failed";
		/* Those beyond the count that was asked for are only there to be sampled. */
		if (!matches || !stage->launch->is_finished ||
		    timing->launches > options->warm_up + options->repetitions)
			continue;
		if (!read_results(stage))
			return "failed";
		matches = outputs_judge(outputs, stage, result);
	}
	return !stage->launch->is_finished ? "unchecked" : matches ? "match" : "differ";
}

static void add_times(struct timing *timing, json_t *result)
{
	samples_sort(&timing->durations);
	json_put(result, "repetitions", json_count(timing->durations.count));
	if (!timing->durations.count)
		return;
	json_put(result, "min_ns", json_count(samples_percentile(&timing->durations, 0)));
	json_put(result, "median_ns", json_count(samples_percentile(&timing->durations, 50)));
	json_put(result, "max_ns", json_count(samples_percentile(&timing->durations, 100)));
}

static const char *run_on(struct stage *stage, json_t *result)
{
	if (!open_stage(stage, result))
		return "impossible";
	if (!(stage->kernel = build_kernel(stage))) {
		json_put(result, "message", json_text("does not build"));
		return "failed";
	}
	if (!bind_arguments(stage))
		return "failed";
	struct outputs outputs = { 0 };
	struct timing timing = { 0 };
	const char *status =
		outputs_find(&outputs, stage) ? repeat(stage, &outputs, &timing, result) : "impossible";
	add_times(&timing, result);
	samples_free(&timing.durations);
	outputs_free(&outputs);
	return status;
}

int trial_run(const void *request, json_t *result)
{
	const struct trial *trial = request;
	struct stage stage = { .trial = trial, .launch = trial->launch };
	json_put(result, "status", json_text(run_on(&stage, result)));
	if (stage.kernel)
		clReleaseKernel(stage.kernel);
	release_memory(&stage);
	if (stage.queue)
		clReleaseCommandQueue(stage.queue);
	if (stage.context)
		clReleaseContext(stage.context);
	return EXIT_SUCCESS;
}
