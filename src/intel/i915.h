/*
 * The kernel's i915 driver. libdrm_intel makes objects and contexts, waits and reads registers. Batches are
 * submitted directly, as it cannot ask for addresses above 4 GiB. Errors are errno values.
 */
#pragma once

#include "intel/address_space.h"

#include <stdbool.h>
#include <stddef.h>

struct i915_facts {
	char driver[16]; /* The kernel driver that has the node. */
	uint32_t pci_id, revision;
	uint32_t timestamp_hz;
	uint32_t slices; /* Up to the last one that is enabled. */
	uint32_t eus, least_subslice_eus;
	uint32_t megahertz; /* 0 if unknown. */
	uint64_t address_range;
};

/* The flexible EU registers that choose what the OA unit counts. */
struct metric_set {
	unsigned count;
	uint32_t registers[4][2]; /* Offset and value. */
};

/* Starts zeroed. */
struct i915 {
	struct i915_facts facts;
	char path[32];
	int first_fd; /* From i915_open(), until a connection takes it. */
	struct address_space addresses;

	struct lock lock;              /* For the rest, and for the handles of objects. */
	struct connection *connection; /* NULL after a ban or a fork, until one is needed. */
	unsigned oa_users;
	int oa_stream;
	const struct metric_set *metrics;
};

/* A buffer object. Zeroed, it is none. */
struct bo {
	struct _drm_intel_bo *handle;
	struct connection *connection; /* That the handle is of. */
	uint64_t address, size;
	char *memory; /* Where the host sees it, if it does. */
	bool owns_memory, owns_address;
};

/* The objects that a batch reaches, with repeats. Starts zeroed; the caller frees `items`. */
struct bo_list {
	struct bo **items;
	size_t count, capacity;
};

/*
 * i915.c. Opens a render node and reads its facts, without libdrm. ENOTTY if it is another driver's, and
 * EOPNOTSUPP if the kernel lacks what we need. The facts that could be read are set either way.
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

/* bo.c. Zeroed memory that both the host and the GPU see. */
bool bo_create_shared(struct i915 *i915, uint64_t size, struct bo *bo);
bool bo_create_for_code(struct i915 *i915, uint64_t size, struct bo *bo);
/* Memory that only the GPU sees, and that keeps nothing from one batch to the next. */
bool bo_create_private(struct i915 *i915, enum zone zone, uint64_t size, struct bo *bo);
/* The pages that hold this range of the host's memory. For the second, no other object may have them. */
bool bo_wrap(struct i915 *i915, char *start, uint64_t size, struct bo *bo);
bool bo_wrap_at_host_address(struct i915 *i915, char *start, uint64_t size, struct bo *bo);
/* False for read-only pages and mappings of devices, which would fail every batch that has them. */
bool bo_can_be_pinned(const struct bo *bo);
void bo_destroy(struct i915 *i915, struct bo *bo);

bool bo_list_add(struct bo_list *list, struct bo *bo);
/* It may reorder the list, which does not have the batch. */
int i915_execute(struct i915 *i915, struct bo *batch, size_t bytes, struct bo_list *list);
/* Whether the GPU has done with the batch, well or badly. */
bool bo_wait(struct bo *batch, uint64_t timeout_ns);

/* oa.c. Keeps the OA unit counting, for MI_REPORT_PERF_COUNT, until as many stops have followed. */
int i915_start_oa(struct i915 *i915, const struct metric_set *metrics);
void i915_stop_oa(struct i915 *i915);
