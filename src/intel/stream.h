/* A stream's memory on the GPU, and what its batch has set so far. */
#pragma once

#include "intel/device.h"

struct gpu_stream {
	struct stream *stream;
	struct gpu_device *gpu;
	atomic_int request; /* For its thread. */
	struct bo commands, state, records;
	/* For all of the GPU's threads. They only grow. */
	struct bo scratch, private_memory;

	size_t state_used;
	uint32_t snapshots[BATCH_MAX_COMMANDS][2]; /* Offsets in the state heap. */
	uint32_t scratch_bytes;                    /* For each thread. */
	bool has_walker, bypasses_l3;
};
