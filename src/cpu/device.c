#include "cpu/device.h"

#include "batch/packets.h"
#include "core/platform.h"
#include "cpu/counters.h"
#include "cpu/launch.h"
#include "cpu/program.h"
#include "util/affinity.h"
#include "util/thread.h"

#include <stdlib.h>

enum {
	DWORDS_PER_COMMAND = 32,
	/* An application's thread with less stack than this leaves its queue to the pool. */
	RUNNER_STACK_BYTES = 256 << 10,
};

struct cpu_stream {
	struct task task;
	struct stream *stream;
	_Alignas(CACHE_LINE_BYTES) struct records records;
	uint32_t dwords[BATCH_MAX_COMMANDS * DWORDS_PER_COMMAND];
};

static struct pool *pool_of(const struct stream *stream)
{
	return ((struct cpu_device *)stream->queue->device)->pool;
}

static void run_stream_task(struct task *task, unsigned place)
{
	(void)place;
	stream_run(CONTAINER_OF(task, struct cpu_stream, task)->stream, NULL);
}

static unsigned cpu_most_streams(const struct device *device)
{
	return device->info.max_compute_units;
}

static cl_int cpu_stream_init(struct stream *stream)
{
	if (!pool_start(pool_of(stream)))
		return api_error(CL_OUT_OF_RESOURCES, "no worker thread can be started");
	struct cpu_stream *engine = aligned_alloc(_Alignof(struct cpu_stream), sizeof *engine);
	if (!engine)
		return out_of_memory();
	engine->task = (struct task){ .kind = TASK_QUEUE, .work = run_stream_task };
	engine->stream = stream;
	atomic_init(&engine->records.sequence, 0);
	stream->engine = engine;
	stream->batch = (struct batch){ .dwords = engine->dwords, .capacity = ARRAY_SIZE(engine->dwords) };
	stream->records = &engine->records;
	stream->records_address = (uintptr_t)&engine->records;
	return CL_SUCCESS;
}

static void cpu_stream_fini(struct stream *stream)
{
	free(stream->engine);
}

static void cpu_schedule(struct stream *stream)
{
	struct cpu_stream *engine = stream->engine;
	engine->task.threads_wanted = 1;
	pool_submit(pool_of(stream), &engine->task);
}

/* A sub-device runs on its own CPUs only, and the calling thread may be on any. */
static bool cpu_reclaim(struct stream *stream)
{
	struct cpu_stream *engine = stream->engine;
	return atomic_load_explicit(&engine->task.open, memory_order_relaxed) &&
	       !stream->queue->device->parent && thread_stack_left() >= RUNNER_STACK_BYTES &&
	       pool_cancel(pool_of(stream), &engine->task);
}

static cl_int cpu_emit(struct stream *stream, struct command *command)
{
	emit_cpu_job(&stream->batch, (uintptr_t)command);
	return command->kind == COMMAND_KERNEL ? cpu_bind_launch(command_launch(command)) : CL_SUCCESS;
}

static void cpu_after_fork(struct device *device)
{
	pool_after_fork(((struct cpu_device *)device)->pool);
	variants_after_fork();
}

static const struct device_ops cpu_ops = {
	.most_streams = cpu_most_streams,
	.stream_init = cpu_stream_init,
	.stream_fini = cpu_stream_fini,
	.schedule = cpu_schedule,
	.reclaim = cpu_reclaim,
	.catch_up = variants_catch_up,
	.emit = cpu_emit,
	.execute = cpu_execute,
	.after_fork = cpu_after_fork,
};

void cpu_driver_start(void)
{
	static struct device_clock host_clock;
	static struct cpu_device root;
	root.base.ops = &cpu_ops;
	root.base.program_ops = &cpu_program_ops;
	root.base.counter_ops = &cpu_counter_ops;
	root.base.clock = &host_clock;
	cpu_describe(&root.base.info);
	root.base.partition_ops = &cpu_partition_ops;
	root.cpus = *process_cpus();
	root.pool = pool_create(root.base.info.max_compute_units, &root.cpus);
	if (root.pool)
		platform_add_device(&root.base);
}
