/* The CPU device's command streamer. Its addresses are the host's, and its timestamp is the host's clock. */
#include "batch/packets.h"
#include "check/check.h"
#include "core/queue/launch.h"
#include "cpu/counters.h"
#include "cpu/device.h"
#include "cpu/job.h"
#include "cpu/launch.h"
#include "cpu/processor.h"
#include "util/float_mode.h"
#include "util/host_time.h"

enum {
	/* A transfer up to this size stays on one thread. */
	TRANSFER_GRAIN_BYTES = 128 << 10,
	NATIVE_STACK_BYTES = 1 << 20,
};

/* The job for any command but a kernel, which brings its own. */
struct command_job {
	struct cpu_job base;
	struct command *command;
	bool streaming;
};

static void run_command_part(const struct cpu_job *base, struct cpu_worker *worker, uint64_t first,
                             uint64_t end)
{
	(void)worker;
	const struct command_job *job = (const struct command_job *)base;
	command_run_on_host(job->command, first, end, job->streaming);
	if (job->streaming)
		processor_drain_stores(); /* Kernels drain their own. */
	/* A native kernel may have changed it. */
	if (job->command->kind == COMMAND_CALL)
		float_mode_set(FLOAT_MODE_DEFAULT);
}

static bool run_command(const struct runner *runner, struct queue *queue, struct command *command,
                        struct counts *counts)
{
	if (command->kind == COMMAND_KERNEL && checks_are_on())
		return cpu_run_checked(runner, queue, command, counts);
	if (command->kind == COMMAND_KERNEL)
		return job_run(runner, (const struct cpu_job *)command_launch(command)->encoding, counts);
	size_t bytes = command_bytes(command);
	struct command_job job = {
		.base = { .run = run_command_part,
		          .units = max_u64(bytes, 1),
		          .grain = TRANSFER_GRAIN_BYTES,
		          .stack_bytes = command->kind == COMMAND_CALL ? NATIVE_STACK_BYTES : 0 },
		.command = command,
		/* What would not stay in the cache anyway need not be read into it first. */
		.streaming = bytes >= runner->device->base.info.global_mem_cache_size / 2,
	};
	return job_run(runner, &job.base, counts);
}

/* A job ends, and drains its stores, before the next packet starts: stalls and flushes always hold. */
static void write_post_sync(struct pipe_control packet)
{
	if (packet.post_sync) {
		uint64_t value = packet.post_sync == POST_SYNC_TIMESTAMP ? host_time_ns() : packet.immediate;
		atomic_store_explicit((_Atomic uint64_t *)(uintptr_t)packet.address, value,
		                      memory_order_release);
	}
}

/* A batch's claim on a CPU. */
struct claim {
	struct pool *pool;
	bool held;
	struct run_slot slot;
};

static void release_claim(struct claim *claim)
{
	if (claim->held)
		pool_release_slot(claim->pool, claim->slot);
	claim->held = false;
}

/* Runs before each command's first packet. The application's own code may block, and so gets no slot. */
static void claim_for_next_command(struct claim *claim, const struct submission *submission)
{
	if (submission->retired == submission->count)
		return;
	enum command_kind kind = submission->commands[submission->retired]->kind;
	if (claim->held && (kind == COMMAND_CALL || run_slot_is_due(pool_slots(claim->pool), claim->slot)))
		release_claim(claim);
	if (!claim->held && kind != COMMAND_CALL && kind != COMMAND_NOTHING) {
		claim->slot = pool_acquire_slot(claim->pool);
		claim->held = true;
	}
}

static void run_pipe_control(struct submission *submission, struct claim *claim, struct pipe_control packet)
{
	write_post_sync(packet);
	if (packet.flags & PIPE_NOTIFY) {
		/* The last command's retirement runs destructor callbacks, which may block. */
		if (submission->retired + 1 == submission->count)
			release_claim(claim);
		submission_retire(submission);
		claim_for_next_command(claim, submission);
	}
}

/* Returns the counts that jobs add to from here on. */
static struct counts *run_snapshot(struct cpu_snapshot packet, struct first_snapshot *first)
{
	struct counts *counts = (struct counts *)(uintptr_t)packet.address;
	cpu_take_snapshot(counts, packet.is_last ? SNAPSHOT_AFTER : SNAPSHOT_BEFORE, first);
	return packet.is_last ? NULL : counts;
}

static cl_int run_packets(struct submission *submission, const struct runner *runner, struct claim *claim)
{
	struct counts *counts = NULL;
	struct first_snapshot first;
	claim_for_next_command(claim, submission);
	for (const uint32_t *packet = submission->batch.dwords;; packet += packet_dwords(*packet)) {
		switch (packet_opcode(*packet)) {
		case PIPE_CONTROL: run_pipe_control(submission, claim, unpack_pipe_control(packet)); break;
		case CPU_SNAPSHOT: counts = run_snapshot(unpack_cpu_snapshot(packet), &first); break;
		case CPU_JOB:
			if (!run_command(runner, submission->stream->queue,
			                 (struct command *)(uintptr_t)qword_at(packet + 1), counts))
				return api_error(
					CL_OUT_OF_RESOURCES,
					"the host has no room for a kernel's local or private memory");
			break;
		case MI_BATCH_BUFFER_END: return CL_SUCCESS;
		default: return api_error(CL_INVALID_OPERATION, "the CPU device has no packet %#x", *packet);
		}
	}
}

cl_int cpu_execute(struct submission *submission)
{
	struct runner runner = runner_begin((struct cpu_device *)submission->stream->queue->device);
	struct claim claim = { .pool = runner.device->pool };
	cl_int error = run_packets(submission, &runner, &claim);
	release_claim(&claim);
	runner_end(&runner);
	return error;
}
