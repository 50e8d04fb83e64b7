#include "cpu/device.h"

#include "batch/packets.h"
#include "core/platform.h"
#include "cpu/counters.h"
#include "cpu/launch.h"
#include "cpu/program.h"
#include "util/affinity.h"
#include "util/spin.h"
#include "util/thread.h"

#include <stdlib.h>

enum {
	DWORDS_PER_COMMAND = 32,
	/* An application's thread with less stack than this leaves its queue to the pool. */
	RUNNER_STACK_BYTES = 256 << 10,
	BRIEF_COMMAND_NS = 3000,
	LONGEST_GATHERING_NS = 50 * 1000,
};

/* The commands that a worker collected last. */
struct collection {
	unsigned count;
	unsigned enqueued; /* The queue's count at the time. */
	uint64_t at_ns;
};

struct cpu_stream {
	struct task task;
	_Alignas(CACHE_LINE_BYTES) struct submission submission;
	struct collection last;
	struct records records;
	uint32_t dwords[BATCH_MAX_COMMANDS * DWORDS_PER_COMMAND];
};

static struct pool *pool_of(const struct stream *stream)
{
	return ((struct cpu_device *)stream->queue->device)->pool;
}

static void run_stream_task(struct task *task, unsigned place)
{
	(void)place;
	struct cpu_stream *engine = CONTAINER_OF(task, struct cpu_stream, task);
	engine->last.at_ns = 0;
	stream_run(engine->submission.stream, NULL);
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
	engine->last = (struct collection){ 0 };
	engine->submission = (struct submission){
		.stream = stream,
		.batch = { .dwords = engine->dwords, .capacity = ARRAY_SIZE(engine->dwords) },
		.records = &engine->records,
		.records_address = (uintptr_t)&engine->records,
	};
	stream->engine = engine;
	stream->ring[0] = &engine->submission;
	stream->most_in_flight = 1;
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

/*
 * A worker that keeps up with a burst of brief commands would take them a few at a time, and each time cost
 * the enqueuing thread several cache misses. So it lets a batch gather, unless somebody waits.
 */
static void let_a_burst_gather(struct stream *stream)
{
	struct queue *queue = stream->queue;
	struct collection *last = &((struct cpu_stream *)stream->engine)->last;
	struct spin spin = { .now_ns = host_time_ns() };
	unsigned enqueued = atomic_load_explicit(&queue->enqueued, memory_order_relaxed);
	if (enqueued != last->enqueued &&
	    spin.now_ns - last->at_ns <=
	            min_u64((uint64_t)last->count * BRIEF_COMMAND_NS, LONGEST_GATHERING_NS)) {
		while (!atomic_load_explicit(&queue->waiters, memory_order_relaxed) && spin_on(&spin) &&
		       spin.now_ns - last->at_ns < LONGEST_GATHERING_NS)
			;
		enqueued = atomic_load_explicit(&queue->enqueued, memory_order_relaxed);
	}
	*last = (struct collection){ enqueued - last->enqueued, enqueued, spin.now_ns };
}

static cl_int cpu_emit(struct submission *submission, struct command *command)
{
	emit_cpu_job(&submission->batch, (uintptr_t)command);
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
	.before_collecting = let_a_burst_gather,
	.emit = cpu_emit,
	.wait = cpu_execute,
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
