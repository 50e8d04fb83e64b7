/* The GPUs that the driver knows, and how they differ. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A generation's Core parts, or its Atom parts. */
struct generation {
	unsigned number; /* 9, 11 or 12. */
	unsigned threads_per_eu;
	/* Thread ids are sparse, as if every slice had this many threads. Scratch space goes by them. */
	unsigned thread_ids_per_slice;
	unsigned base_address_dwords;
	uint32_t l3_control; /* With shared local memory; 0 where the kernel's setting stays. */
	uint32_t urb_entry_size;
	uint32_t mocs_without_l3; /* An index in the kernel's table of cache policies. */
	uint32_t l3_bytes;        /* Of a common part. */
	/* What to write where, for threads to take turns; 0 where Intel promises no independent progress. */
	uint32_t round_robin_register, round_robin_value;
	bool has_fp64, has_int64_atomics;
	/* On Gen9 they need a switch in the L3 around each kernel, during which it cannot be preempted. */
	bool has_read_write_images;
};

enum workaround {
	/* Wa_14014966230: a PIPE_CONTROL that writes needs a stalling one before it. All of Gen9 does too. */
	WORKAROUND_STALL_BEFORE_WRITES = 1 << 0,
	/* Barriers are switched to compute after each PIPELINE_SELECT. */
	WORKAROUND_BARRIER_MODE = 1 << 1,
};

struct product {
	uint32_t first_id, last_id;
	const char *name;
	const char *ocloc_device;
	const char *target; /* For program binaries. */
	const struct generation *generation;
	unsigned workarounds;
};

/* NULL for a GPU that the driver cannot run. */
const struct product *product_find(uint32_t pci_id);
