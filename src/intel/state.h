/* The GPGPU pipeline's state in a batch, and the heap that holds what its packets point at. */
#pragma once

#include "intel/stream.h"

enum { STATE_HEAP_BYTES = 256 << 10, STATE_ALIGNMENT = 64, MOCS_CACHED = 2 };

/* Starts a batch with all the state that a plain kernel needs. */
void state_begin(struct gpu_batch *batch);

/* Room in the heap, at a multiple of STATE_ALIGNMENT. NULL if it is full. */
char *state_allocate(struct gpu_batch *batch, size_t size, uint32_t *offset);
/* The same, in the part that a binding table's 16-bit offset reaches. */
char *state_allocate_for_surfaces(struct gpu_batch *batch, size_t size, uint32_t *offset);

/* What a kernel needs of the pipeline. */
struct pipeline_needs {
	uint32_t scratch_bytes, private_bytes; /* For each thread. */
	bool bypasses_l3, splits_fused_eus;
	bool reads_images;
};

/* Emits the changes, before the kernel's walkers. */
cl_int state_prepare(struct gpu_batch *batch, const struct pipeline_needs *needs);

/* Lists an object that the batch reaches. */
static inline cl_int state_use(struct gpu_batch *batch, struct bo *bo)
{
	return bo_list_add(&batch->objects, bo) ? CL_SUCCESS : out_of_memory();
}
