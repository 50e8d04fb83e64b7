/*
 * Each stream has a thread that submits its batches and sleeps in the kernel until they are done.
 *
 * i915 cancels a batch 20 s after it was submitted, whatever it waited for meanwhile, and nobody can know how
 * long kernels will take. So each command checks a flag first. Once a batch has been in flight for a while
 * the thread clears the flag, the batches end at the next command, and what is left is submitted afresh.
 */
#include "intel/stream.h"

#include "intel/packets.h"
#include "intel/state.h"
#include "util/host_time.h"
#include "util/thread.h"

#include <errno.h>
#include <stdlib.h>

enum { LONGEST_IN_FLIGHT_NS = 500 * 1000 * 1000 };
enum { COMMAND_BYTES = 64 << 10, RUNNER_STACK_BYTES = 256 << 10 };
/* While a batch runs, its finished commands are looked for at intervals that double between these. */
enum { FIRST_WAIT_NS = 1000 * 1000, LONGEST_WAIT_NS = 16 * FIRST_WAIT_NS };
enum request { REQUEST_NONE, REQUEST_RUN, REQUEST_END };

/* What the GPU writes for one batch. */
struct progress {
	_Alignas(GPU_CACHE_LINE_BYTES) _Atomic uint32_t begun; /* How many commands. */
	struct records records;
};

struct control {
	_Atomic uint32_t may_go_on;
	struct progress batches[STREAM_MAX_SUBMISSIONS];
};

static struct control *control_of(const struct gpu_stream *engine)
{
	return (struct control *)engine->control.memory;
}

static uint64_t control_address(const struct gpu_stream *engine, const void *member)
{
	return engine->control.address + ((const char *)member - engine->control.memory);
}

static bool take_run_request(struct gpu_stream *engine)
{
	int expected = REQUEST_RUN;

	bool taken = atomic_compare_exchange_strong(&engine->request, &expected, REQUEST_NONE);
	host_tsan_acquire(&engine->request);
	return taken;
}

static void serve_stream(void *argument)
{
	struct gpu_stream *engine = argument;

	while (engine->request != REQUEST_END) {
		if (take_run_request(engine))
			stream_run(engine->stream, NULL);
		else
			futex_wait(&engine->request, REQUEST_NONE);
	}
	host_tsan_acquire(&engine->request);
	free(engine);
}

static void post_request(struct gpu_stream *engine, enum request request)
{
	host_tsan_release(&engine->request);
	engine->request = request;
	futex_wake(&engine->request, 1);
}

static void free_objects(struct gpu_stream *engine)
{
	struct i915 *i915 = &engine->gpu->i915;

	for (size_t i = 0; i < ARRAY_SIZE(engine->batches); i++) {
		bo_destroy(i915, &engine->batches[i].commands);
		bo_destroy(i915, &engine->batches[i].state);
		free(engine->batches[i].objects.items);
	}
	bo_destroy(i915, &engine->control);
	bo_destroy(i915, &engine->scratch);
	bo_destroy(i915, &engine->private_memory);
}

static bool needs_stall_before_writes(const struct gpu_device *gpu)
{
	unsigned generation = gpu->product->generation->number;

	return generation == 9 || (generation == 12 && gpu->i915.facts.revision == 0) ||
	       gpu->product->workarounds & WORKAROUND_STALL_BEFORE_WRITES;
}

static bool create_batch(struct gpu_stream *engine, unsigned index)
{
	struct gpu_batch *batch = &engine->batches[index];

	if (!bo_create_shared(&engine->gpu->i915, COMMAND_BYTES, &batch->commands) ||
	    !bo_create_shared(&engine->gpu->i915, STATE_HEAP_BYTES, &batch->state))
		return false;
	batch->gpu = engine->gpu;
	batch->engine = engine;
	batch->progress = &control_of(engine)->batches[index];
	batch->base = (struct submission){
		.stream = engine->stream,
		.batch = { .dwords = (uint32_t *)batch->commands.memory,
		           .capacity = COMMAND_BYTES / sizeof(uint32_t),
		           .stalls_before_writes = needs_stall_before_writes(engine->gpu) },
		.records = &batch->progress->records,
		.records_address = control_address(engine, &batch->progress->records),
	};
	engine->stream->ring[index] = &batch->base;
	return true;
}

cl_int gpu_stream_init(struct stream *stream)
{
	struct gpu_stream *engine = calloc(1, sizeof *engine);

	if (!engine)
		return out_of_memory();
	engine->stream = stream;
	engine->gpu = gpu_of(stream->queue->device);

	bool created = bo_create_shared(&engine->gpu->i915, sizeof(struct control), &engine->control);
	for (unsigned i = 0; created && i < STREAM_MAX_SUBMISSIONS; i++)
		created = create_batch(engine, i);
	if (!created || !thread_start("chronocl-gpu", NULL, serve_stream, engine)) {
		free_objects(engine);
		free(engine);
		return api_error(CL_OUT_OF_RESOURCES,
		                 "there is no GPU memory or no thread for another queue");
	}
	stream->engine = engine;
	stream->most_in_flight = STREAM_MAX_SUBMISSIONS - 1;
	return CL_SUCCESS;
}

void gpu_stream_fini(struct stream *stream)
{
	free_objects(stream->engine);
	post_request(stream->engine, REQUEST_END);
}

void gpu_schedule(struct stream *stream)
{
	post_request(stream->engine, REQUEST_RUN);
}

bool gpu_reclaim(struct stream *stream)
{
	return thread_stack_left() >= RUNNER_STACK_BYTES && take_run_request(stream->engine);
}

void gpu_begin_batch(struct submission *submission)
{
	struct gpu_batch *batch = gpu_batch_of(submission);
	const struct stream *stream = submission->stream;

	batch->progress->begun = 0;
	if ((batch->follows_another = stream->in_flight)) {
		/* The kernel runs this batch even if it has reset the one before. */
		const struct submission *before = stream_submission(stream, stream->in_flight - 1);

		emit_end_unless_above(&submission->batch,
		                      control_address(batch->engine, &before->records->finished),
		                      before->count - 1);
	} else {
		control_of(batch->engine)->may_go_on = true;
	}
	state_begin(batch);
}

/* The first command in flight always runs, so a queue gets on however long others make it wait. */
void gpu_begin_command(struct submission *submission)
{
	const struct gpu_batch *batch = gpu_batch_of(submission);
	const struct gpu_stream *engine = batch->engine;

	if (submission->count || batch->follows_another)
		emit_end_unless_above(&submission->batch,
		                      control_address(engine, &control_of(engine)->may_go_on), 0);
	emit_store_dword(&submission->batch, control_address(engine, &batch->progress->begun),
	                 submission->count + 1);
}

cl_int gpu_submit(struct submission *submission)
{
	struct gpu_batch *batch = gpu_batch_of(submission);
	int error = ENOMEM;

	if (bo_list_add(&batch->objects, &batch->state) &&
	    bo_list_add(&batch->objects, &batch->engine->control))
		error = i915_execute(&batch->gpu->i915, &batch->commands,
		                     submission->batch.used * sizeof(uint32_t), &batch->objects);
	batch->submitted_ns = host_time_ns();
	batch->wait_ns = FIRST_WAIT_NS;
	return error ? api_error(CL_OUT_OF_RESOURCES, "i915 refused a batch: %s", strerrordesc_np(error))
	             : CL_SUCCESS;
}

cl_int gpu_wait(struct submission *submission)
{
	struct gpu_batch *batch = gpu_batch_of(submission);

	if (!bo_wait(&batch->commands, batch->wait_ns)) {
		batch->wait_ns = min_u64(2 * batch->wait_ns, LONGEST_WAIT_NS);
		if (host_time_ns() - batch->submitted_ns > LONGEST_IN_FLIGHT_NS)
			control_of(batch->engine)->may_go_on = false;
		return BATCH_RUNNING;
	}
	uint64_t finished = submission->records->finished;
	if (finished == submission->count)
		return CL_SUCCESS;
	if (batch->progress->begun == finished && (finished || batch->follows_another))
		return BATCH_INTERRUPTED;
	context_notify(submission->stream->queue->context,
	               "i915 reset the GPU: a kernel faulted, ran for longer than "
	               "i915.request_timeout_ms (20 s), or had a work-group that kept another client "
	               "waiting for preempt_timeout_ms (640 ms before Gen12)");
	return CL_OUT_OF_RESOURCES;
}
