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

struct cpu_queue {
	struct task task;
	struct queue *queue;
	_Alignas(CACHE_LINE_BYTES) struct records records;
	uint32_t dwords[BATCH_MAX_COMMANDS * DWORDS_PER_COMMAND];
};

static struct pool *pool_of(const struct queue *queue)
{
	return ((struct cpu_device *)queue->device)->pool;
}

static void run_queue_task(struct task *task, unsigned place)
{
	(void)place;
	queue_run(CONTAINER_OF(task, struct cpu_queue, task)->queue, NULL);
}

static cl_int cpu_queue_init(struct queue *queue)
{
	if (!pool_start(pool_of(queue)))
		return api_error(CL_OUT_OF_RESOURCES, "no worker thread can be started");
	struct cpu_queue *engine = aligned_alloc(_Alignof(struct cpu_queue), sizeof *engine);
	if (!engine)
		return out_of_memory();
	engine->task = (struct task){ .kind = TASK_QUEUE, .work = run_queue_task };
	engine->queue = queue;
	atomic_init(&engine->records.sequence, 0);
	queue->engine = engine;
	queue->batch = (struct batch){ .dwords = engine->dwords, .capacity = ARRAY_SIZE(engine->dwords) };
	queue->records = &engine->records;
	queue->records_address = (uintptr_t)&engine->records;
	return CL_SUCCESS;
}

static void cpu_queue_fini(struct queue *queue)
{
	free(queue->engine);
}

static void cpu_schedule(struct queue *queue)
{
	struct cpu_queue *engine = queue->engine;
	engine->task.threads_wanted = 1;
	pool_submit(pool_of(queue), &engine->task);
}

/* A sub-device runs on its own CPUs only, and the calling thread may be on any. */
static bool cpu_reclaim(struct queue *queue)
{
	struct cpu_queue *engine = queue->engine;
	return atomic_load_explicit(&engine->task.open, memory_order_relaxed) && !queue->device->parent &&
	       thread_stack_left() >= RUNNER_STACK_BYTES && pool_cancel(pool_of(queue), &engine->task);
}

static cl_int cpu_emit(struct queue *queue, struct command *command)
{
	emit_cpu_job(&queue->batch, (uintptr_t)command);
	return command->kind == COMMAND_KERNEL ? cpu_bind_launch(command_launch(command)) : CL_SUCCESS;
}

static void cpu_after_fork(struct device *device)
{
	pool_after_fork(((struct cpu_device *)device)->pool);
	variants_after_fork();
}

static const struct device_ops cpu_ops = {
	.queue_init = cpu_queue_init,
	.queue_fini = cpu_queue_fini,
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
