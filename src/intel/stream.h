/* A stream's memory on the GPU, and what each of its batches has set so far. */
#pragma once

#include "intel/device.h"

struct snapshot_place {
	uint32_t offset;  /* In the state heap. */
	uint64_t threads; /* The batch's count at that point. */
};

struct gpu_batch {
	struct submission base;
	struct gpu_device *gpu;
	struct gpu_stream *engine;
	struct bo commands, state;
	struct bo_list objects; /* Besides the commands. */
	struct progress *progress;
	bool follows_another;
	uint64_t submitted_ns, wait_ns;

	size_t surfaces_used, state_used;
	struct snapshot_place snapshots[BATCH_MAX_COMMANDS][2];
	uint64_t threads;       /* Of all its walkers. */
	uint32_t scratch_bytes; /* For each thread. */
	bool bypasses_l3, splits_fused_eus;
};

struct gpu_stream {
	struct stream *stream;
	struct gpu_device *gpu;
	atomic_int request; /* For its thread. */
	struct bo control;  /* A struct control. */
	/* For all of the GPU's threads. They only grow. */
	struct bo scratch, private_memory;
	struct gpu_batch batches[STREAM_MAX_SUBMISSIONS];
};

static inline struct gpu_batch *gpu_batch_of(struct submission *submission)
{
	return (struct gpu_batch *)submission;
}
