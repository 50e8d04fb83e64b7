/* An Intel GPU as a device, and the parts of its device_ops. */
#pragma once

#include "core/queue.h"
#include "intel/generation.h"
#include "intel/i915.h"

enum {
	GPU_MAX_GROUP_SIZE = 256, /* 32 threads at SIMD8, which every subslice holds. */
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

extern const struct counter_ops gpu_counter_ops;

/* info.c */
void gpu_describe(struct gpu_device *gpu);
/* OpenCL C that undefines the macros of what the compiler offers and the device does not. */
extern const char gpu_absent_features[];

/* stream.c */
cl_int gpu_stream_init(struct stream *stream);
void gpu_stream_fini(struct stream *stream);
void gpu_schedule(struct stream *stream);
bool gpu_reclaim(struct stream *stream);
cl_int gpu_execute(struct stream *stream);

/* transfer.c */
bool gpu_leaves_to_host(const struct command *command);
cl_int gpu_emit_transfer(struct stream *stream, const struct command *command);
