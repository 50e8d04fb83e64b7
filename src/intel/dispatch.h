/* The GPGPU pipeline's state, and running a kernel on it. */
#pragma once

#include "abi/launch.h"
#include "intel/program.h"
#include "intel/stream.h"

enum { GPU_MAX_SCRATCH_BYTES = 2 << 20 };

struct dispatch {
	const struct gpu_executable *executable;
	uint32_t kernel_index;
	const struct kernel_launch *range;
	/* As in struct launch. A pointer that has no memory object is taken as a GPU address. */
	const char *arguments;
	struct mem *const *mems;
	const struct bo *printf_buffer;
};

/* Starts a batch with all the state that a kernel without scratch space needs. */
void gpu_begin(struct stream *stream);
cl_int emit_dispatch(struct gpu_stream *engine, const struct dispatch *dispatch);

/* Room in the batch's state heap, at a multiple of 64 bytes. NULL if it is full. */
char *state_allocate(struct gpu_stream *engine, size_t size, uint32_t *offset);

/* The kernel's own shared local memory, then that of its arguments. */
uint64_t dispatch_slm_bytes(const struct gpu_kernel *kernel, const struct kernel_launch *range);
