/* An Intel GPU as a device, and the parts of its device_ops. */
#pragma once

#include "core/queue/queue.h"
#include "intel/generation.h"
#include "intel/i915.h"

enum {
	GPU_MAX_GROUP_SIZE = 256,
	GPU_SLM_BYTES = 64 << 10,
	GPU_PRINTF_BYTES = 4 << 20, /* The compiler builds this limit into kernels. */
	GPU_CACHE_LINE_BYTES = 64,
};

struct gpu_device {
	struct device base;
	struct device_clock clock;
	const struct product *product;
	struct lock transfer_lock;
	struct executable *transfer_kernels; /* Built for the first copy or fill. */
	struct i915 i915;
};

static inline struct gpu_device *gpu_of(const struct device *device)
{
	return (struct gpu_device *)device;
}

static inline struct bo *gpu_bo_of(const struct gpu_device *gpu, struct mem *mem)
{
	return mem_root(mem)->attachments[gpu->base.index];
}

/* Of a byte of the memory object, or of one that a pointer into it was moved to. */
static inline uint64_t gpu_address_of(const struct gpu_device *gpu, struct mem *mem, const void *byte)
{
	return gpu_bo_of(gpu, mem)->address + ((uintptr_t)byte - (uintptr_t)gpu_bo_of(gpu, mem)->memory);
}

/* The GPU's L3 writes back whole lines, which would undo the host's writes to the rest of such a line. */
static inline bool may_write_shared_line(struct mem *mem)
{
	const struct mem *root = mem_root(mem);

	return !(mem->flags & CL_MEM_READ_ONLY) && root->data == root->host_ptr &&
	       ((uintptr_t)root->data | root->size) % GPU_CACHE_LINE_BYTES;
}

/* counters.c */
const struct counter_ops *gpu_counter_ops(const struct generation *generation);

/* info.c */
void gpu_describe(struct gpu_device *gpu);

/* stream.c */
cl_int gpu_stream_init(struct stream *stream);
void gpu_stream_fini(struct stream *stream);
void gpu_schedule(struct stream *stream);
bool gpu_reclaim(struct stream *stream);
void gpu_begin_batch(struct submission *submission);
void gpu_begin_command(struct submission *submission);
cl_int gpu_submit(struct submission *submission);
cl_int gpu_wait(struct submission *submission);

/* transfer.c */
bool gpu_leaves_to_host(const struct command *command);
cl_int gpu_emit_transfer(struct submission *submission, const struct command *command);
