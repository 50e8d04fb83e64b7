/* The GPUs that the driver knows, and how their generations differ. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct generation {
	unsigned number; /* 9, 11 or 12. */
	/* Thread ids are sparse, as if every slice had this many threads. Scratch space goes by them. */
	unsigned thread_ids_per_slice;
	unsigned base_address_dwords;
	uint32_t l3_control; /* With shared local memory; 0 where the kernel's setting stays. */
	uint32_t urb_entry_size;
	uint32_t uncached_mocs; /* An index in the kernel's table of cache policies. */
	uint32_t l3_bytes;      /* Of a GT2 part. */
	bool has_fp64;
};

struct product {
	uint16_t first_id, last_id;
	const char *name;
	const char *ocloc_device;
	const char *target; /* For program binaries. */
	const struct generation *generation;
};

/* NULL for a GPU that the driver cannot run. */
const struct product *product_find(uint32_t pci_id);
