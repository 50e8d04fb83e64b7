/* Each stream has a thread that submits its batches and sleeps in the kernel until they are done. */
#include "intel/stream.h"

#include "util/thread.h"

#include <errno.h>
#include <stdlib.h>

enum { COMMAND_BYTES = 64 << 10, STATE_BYTES = 256 << 10, RUNNER_STACK_BYTES = 256 << 10 };
/* While a batch runs, its finished commands are looked for at intervals that double between these. */
enum { FIRST_WAIT_NS = 1000 * 1000, LONGEST_WAIT_NS = 16 * FIRST_WAIT_NS };
enum request { REQUEST_NONE, REQUEST_RUN, REQUEST_END };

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
	struct bo *const all[] = { &engine->commands, &engine->state, &engine->records, &engine->scratch,
		                   &engine->private_memory };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		bo_destroy(&engine->gpu->i915, all[i]);
}

static bool needs_stall_before_writes(const struct gpu_device *gpu)
{
	unsigned generation = gpu->product->generation->number;

	return generation == 9 || (generation == 12 && gpu->i915.facts.revision == 0);
}

cl_int gpu_stream_init(struct stream *stream)
{
	struct gpu_stream *engine = calloc(1, sizeof *engine);

	if (!engine)
		return out_of_memory();
	engine->stream = stream;
	engine->gpu = gpu_of(stream->queue->device);

	struct i915 *i915 = &engine->gpu->i915;
	if (!bo_create_shared(i915, COMMAND_BYTES, &engine->commands) ||
	    !bo_create_shared(i915, STATE_BYTES, &engine->state) ||
	    !bo_create_shared(i915, sizeof(struct records), &engine->records) ||
	    !thread_start("chronocl-gpu", NULL, serve_stream, engine)) {
		free_objects(engine);
		free(engine);
		return api_error(CL_OUT_OF_RESOURCES,
		                 "there is no GPU memory or no thread for another queue");
	}
	stream->engine = engine;
	stream->batch = (struct batch){
		.dwords = (uint32_t *)engine->commands.memory,
		.capacity = COMMAND_BYTES / sizeof(uint32_t),
		.stalls_before_writes = needs_stall_before_writes(engine->gpu),
	};
	stream->records = (struct records *)engine->records.memory;
	stream->records_address = engine->records.address;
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

/* A batch that hangs is ended by the kernel. The core then sees that its sequence numbers are missing. */
cl_int gpu_execute(struct stream *stream)
{
	struct gpu_stream *engine = stream->engine;
	struct bo *commands = &engine->commands;
	int error = ENOMEM;

	if (batch_bo_use(commands, &engine->state) && batch_bo_use(commands, &engine->records))
		error = i915_execute(&engine->gpu->i915, commands, stream->batch.used * sizeof(uint32_t));
	for (uint64_t wait_ns = FIRST_WAIT_NS; !error && !bo_wait(commands, wait_ns);
	     wait_ns = min_u64(2 * wait_ns, LONGEST_WAIT_NS))
		stream_retire(stream);
	batch_bo_forget(commands);
	return error ? api_error(CL_OUT_OF_RESOURCES, "i915 refused a batch: %s", strerrordesc_np(error))
	             : CL_SUCCESS;
}
