/* The kernel's i915 driver. Only i915.c calls libdrm_intel or makes an ioctl. Errors are errno values. */
#pragma once

#include "intel/address_space.h"

#include <stdbool.h>
#include <stddef.h>

struct i915_facts {
	uint32_t pci_id, revision;
	uint32_t timestamp_hz;
	uint32_t slices; /* Up to the last one that is enabled. */
	uint32_t eus;
	uint32_t megahertz; /* 0 if unknown. */
};

/* Starts zeroed. */
struct i915 {
	struct i915_facts facts;
	char path[32];
	struct lock lock; /* For the rest. */
	int fd;
	struct _drm_intel_bufmgr *manager; /* NULL in a forked child, until it opens the node for itself. */
	struct _drm_intel_context *context;
	unsigned oa_users;
	int oa_stream;
	struct address_space addresses;
};

/* A buffer object. Zeroed, it is none. */
struct bo {
	struct _drm_intel_bo *handle;
	uint64_t address, size;
	char *memory; /* Where the host sees it, if it does. */
	bool owns_memory;
};

/*
 * Opens a render node and reads its facts, without libdrm. ENOTTY if it is another driver's, and
 * EOPNOTSUPP if the kernel lacks what we need. The PCI id is set whenever it could be read.
 */
int i915_open(struct i915 *i915, unsigned minor);
/*
 * With the libraries loaded: makes the context that every queue's batches run in. ENODEV if libdrm does not
 * know the GPU, and EOPNOTSUPP without userptr.
 */
int i915_start(struct i915 *i915);
/* For a node that was not started. */
void i915_close(struct i915 *i915);
void i915_after_fork(struct i915 *i915);
bool i915_read_timestamp(struct i915 *i915, uint64_t *ticks);

/* Zeroed memory that both the host and the GPU see. */
bool bo_create_shared(struct i915 *i915, uint64_t size, struct bo *bo);
/* Memory that only the GPU sees. */
bool bo_create_private(struct i915 *i915, uint64_t size, struct bo *bo);
/* The pages that hold this range of the host's memory. */
bool bo_wrap(struct i915 *i915, char *start, uint64_t size, struct bo *bo);
void bo_destroy(struct i915 *i915, struct bo *bo);

/* A batch lists the other objects that it reaches, and keeps them until it forgets them. */
bool batch_bo_use(struct bo *batch, const struct bo *used);
void batch_bo_forget(struct bo *batch);
int i915_execute(struct i915 *i915, struct bo *batch, size_t bytes);
/* Whether the GPU has done with it, well or badly. */
bool bo_wait(struct bo *bo, uint64_t timeout_ns);

/* Keeps the OA unit counting, for MI_REPORT_PERF_COUNT, until as many stops have followed. */
int i915_start_oa(struct i915 *i915);
void i915_stop_oa(struct i915 *i915);
