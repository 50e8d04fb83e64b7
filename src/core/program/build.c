/* Builds, compiles and links a program for each of its devices, and keeps the logs. */
#include "core/program/program.h"
#include "trace/writer.h"

#include <stdlib.h>

static void show_log(const struct build_log *log)
{
	const char *text = (const char *)log->text.data;
	for (size_t at = 0, length; debug_enabled(DEBUG_BUILD) && at < log->text.size; at += length + 1) {
		const char *end = memchr(text + at, '\n', log->text.size - at);
		length = end ? (size_t)(end - text) - at : log->text.size - at;
		debug_print(DEBUG_BUILD, "%.*s", (int)length, text + at);
	}
}

void build_add_late_log(struct build *build, struct build_log *log, bool failed)
{
	if (!log->text.data)
		return;
	struct program *program = build->program;
	show_log(log);
	lock_acquire(&program->lock);
	write_bytes(&build->log, log->text.data, log->text.size);
	lock_release(&program->lock);
	write_string(&log->text, "");
	if (failed && !log->text.failed)
		context_notify(program->context, (const char *)log->text.data);
	free(log->text.data);
	log->text = (struct byte_writer){ 0 };
}

/* One device's share of an order. */
struct job {
	struct program *program;
	struct build *build;
	const struct build_order *order;
	const struct options *options;
	struct code *code;
	struct build_log log;
};

static cl_program_binary_type result_type(const struct job *job)
{
	if (job->order->step == STEP_COMPILE)
		return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
	return options_have(job->options, "-create-library") ? CL_PROGRAM_BINARY_TYPE_LIBRARY
	                                                     : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

static cl_int translate(struct job *job, enum input_form form, const struct span *inputs, unsigned count)
{
	struct device *device = job->build->device;
	const struct build_request request = {
		.step = form == INPUT_CODE ? STEP_LINK : job->order->step,
		.result_type = result_type(job),
		.options = job->options,
		.form = form,
		.inputs = inputs,
		.input_count = count,
		.headers = job->order->headers,
		.header_count = job->order->header_count,
	};
	struct blob bytes = { 0 };
	cl_int err = device->program_ops->translate(device_root(device), &request, &bytes, &job->log);
	if (!err)
		err = code_create(device, request.result_type, bytes, &job->code, &job->log);
	return err == CL_INVALID_BINARY ? CL_BUILD_PROGRAM_FAILURE : err;
}

/* Makes no code, and no error, for a device that none of the inputs was compiled for. */
static cl_int link_inputs(struct job *job)
{
	const struct build_order *order = job->order;
	struct code **codes = calloc(order->input_count, sizeof *codes);
	struct span *inputs = calloc(order->input_count, sizeof *inputs);
	unsigned found = 0;
	for (unsigned i = 0; codes && inputs && i < order->input_count; i++) {
		struct code *code =
			program_linkable_code(program_from_handle(order->inputs[i]), job->build->device);
		if (code) {
			codes[found] = code;
			inputs[found++] = blob_span(code->bytes);
		}
	}
	cl_int err = CL_SUCCESS;
	if (!codes || !inputs)
		err = out_of_memory();
	else if (found == order->input_count)
		err = translate(job, INPUT_CODE, inputs, found);
	else if (found)
		err = api_error(CL_INVALID_OPERATION, "only %u of the inputs are objects or libraries",
		                found);
	while (found)
		code_unref(codes[--found]);
	free(codes);
	free(inputs);
	return err;
}

static cl_int build_binary(struct job *job)
{
	struct code *code = job->build->code;
	if (!code->executable)
		return translate(job, INPUT_CODE, (struct span[]){ blob_span(code->bytes) }, 1);
	if (!code->ops->renew) {
		code_ref(code);
		job->code = code;
		return CL_SUCCESS;
	}
	struct blob bytes = { 0 };
	cl_int err = code->ops->renew(blob_span(code->bytes), &bytes, &job->log);
	return err ? err : code_create(job->build->device, code->type, bytes, &job->code, &job->log);
}

static cl_int make_code(struct job *job)
{
	const struct program *program = job->program;
	struct span source = blob_span(program->specialised.data ? program->specialised : program->source);
	switch (program->origin) {
	case PROGRAM_FROM_SOURCE: return translate(job, INPUT_SOURCE, &source, 1);
	case PROGRAM_FROM_SPIRV: return translate(job, INPUT_SPIRV, &source, 1);
	case PROGRAM_FROM_BINARY: return build_binary(job);
	default: return link_inputs(job);
	}
}

static void publish(struct job *job, char *options, cl_int err)
{
	struct build *build = job->build;
	lock_acquire(&job->program->lock);
	struct build before = *build;
	build->status = err ? CL_BUILD_ERROR : job->code ? CL_BUILD_SUCCESS : CL_BUILD_NONE;
	build->options = options;
	build->uniform_groups = !err && options_have(job->options, "-cl-uniform-work-group-size");
	build->log = job->log.text;
	/* A binary is all that its program has to try again with. */
	if (err && job->program->origin == PROGRAM_FROM_BINARY)
		before.code = NULL;
	else
		build->code = job->code;
	lock_release(&job->program->lock);
	code_unref(before.code);
	free(before.options);
	free(before.log.data);
}

/* verdict is that on the options. */
static cl_int run_job(struct job *job, cl_int verdict)
{
	static const char *const step_names[] = {
		[STEP_BUILD] = "build", [STEP_COMPILE] = "compile", [STEP_LINK] = "link"
	};
	uint64_t start_ns = trace_begin();
	char *options = strdup(job->order->options ? job->order->options : "");
	cl_int err = options ? verdict : out_of_memory();
	if (!err)
		err = make_code(job);
	else if (err != CL_OUT_OF_HOST_MEMORY)
		log_error(&job->log, "%s", job->options->complaint);
	trace_build(start_ns, (struct trace_record){ .name = step_names[job->order->step],
	                                             .cached = !job->log.ran_tool,
	                                             .program = job->code ? job->code->id : NULL,
	                                             .options = options && *options ? options : NULL });
	show_log(&job->log);
	publish(job, options, err);
	return err;
}

/* A build for a device is one for its sub-devices too. */
static bool is_ordered(struct program *program, const struct build *build, struct device_list devices)
{
	bool ordered = !devices.count;
	for (cl_uint i = 0; !ordered && i < devices.count; i++) {
		const struct device *named = device_from_handle(devices.handles[i]);
		ordered = program_find_build(program, named) == build;
		for (const struct device *whole = build->device->parent; whole; whole = whole->parent)
			ordered |= whole == named;
	}
	return ordered;
}

static cl_int begin_build(struct program *program, struct device_list devices)
{
	cl_int err = CL_SUCCESS;
	lock_acquire(&program->lock);
	if (program->building)
		err = api_error(CL_INVALID_OPERATION, "another thread is building the program");
	else if (program->kernel_count)
		err = api_error(CL_INVALID_OPERATION, "the program still has %u kernels",
		                program->kernel_count);
	else
		program->building = true;
	for (cl_uint i = 0; !err && i < program->device_count; i++)
		if (is_ordered(program, &program->builds[i], devices))
			program->builds[i].status = CL_BUILD_IN_PROGRESS;
	lock_release(&program->lock);
	return err;
}

cl_int program_build(struct program *program, const struct build_order *order)
{
	cl_int err = begin_build(program, order->devices);
	if (err)
		return err;
	struct options options;
	cl_int verdict = options_parse(&options, order->options, order->step);
	for (cl_uint i = 0; i < program->device_count; i++) {
		struct job job = {
			.program = program, .build = &program->builds[i], .order = order, .options = &options
		};
		cl_int result =
			job.build->status == CL_BUILD_IN_PROGRESS ? run_job(&job, verdict) : CL_SUCCESS;
		err = err ? err : result;
	}
	if (*options.complaint)
		debug_print(DEBUG_API, "invalid options: %s", options.complaint);
	lock_acquire(&program->lock);
	program->building = false;
	lock_release(&program->lock);
	options_finish(&options);
	return err;
}
