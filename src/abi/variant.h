/*
 * A kernel's machine code is specialised for a class of launches: a variant. The runtime treats a variant as
 * plain bytes, to compare, to hash, and to pass to chronocl-cc as text.
 */
#pragma once

#include "abi/kernel_info.h"
#include "abi/launch.h"

#include <stdbool.h>
#include <stddef.h>

enum {
	VARIANT_MOST_LANES = 64,
	VARIANT_MOST_ROWS = 4,
	VARIANT_MOST_GROUPS = 32,
	VARIANT_MAX_CONSTANTS = 16,
	VARIANT_TEXT_BYTES = 320,
	/* Below this, ids and offsets into a buffer fit 31 bits with room to spare. */
	VARIANT_HUGE_SIZE = 0x7f000000,
};

struct kernel_variant {
	uint32_t flags;     /* enum variant_flag */
	uint32_t max_width; /* No wider chunk is of use. */
	uint32_t max_rows;  /* So many rows divide every group. */
	uint32_t forced_width;
	/* The size of every group, or zeroes if the code is to run any. */
	uint32_t local_size[3];
	/* With a size: so many neighbouring groups can run in lanes and leave work for all threads; or 0. */
	uint32_t max_groups;
	/* The formats of the first images and the bits of the first samplers, in argument order. */
	uint32_t constants[VARIANT_MAX_CONSTANTS];
};

enum variant_flag {
	/* Chunks may span groups. The kernel cannot tell, or the groups are one item wide. */
	VARIANT_MERGED = 1 << 0,
	VARIANT_RAGGED = 1 << 1,    /* A row may end within a chunk. */
	VARIANT_HUGE = 1 << 2,      /* An id or a buffer's size nears 2^31. */
	VARIANT_STREAMING = 1 << 3, /* What the launch writes will have left the caches when it ends. */
	VARIANT_COUNTING = 1 << 4,
	/* The rows do not line up with the sub-groups, so a group runs as one row, by local linear id. */
	VARIANT_FLAT = 1 << 5,
	VARIANT_LARGE_BUFFERS = 1 << 6, /* They do not fit the caches of one core. */
	VARIANT_OVERLAPPING = 1 << 7,   /* Two arguments may meet, or one is shared with the host. */
	VARIANT_TRANSPOSED = 1 << 8,    /* Dimension 0 has changed places with kernel_dense_dimension(). */
	VARIANT_REFERENCE = 1 << 9,     /* One item at a time, in order, with no transform. */
	VARIANT_GENERAL = 1 << 10,      /* It stands in for others, and so must never be taken for one. */
	VARIANT_WARPS = 1 << 11,        /* It counts, and each chunk is a warp. */
	/* See abi/check.h. The rest need the first, which tests each access against its object. */
	VARIANT_CHECKED = 1 << 12,
	VARIANT_CHECKS_ALIGNMENT = 1 << 13,
	VARIANT_CHECKS_LOOPS = 1 << 14,
	/* The rest need this: it runs one group at a time, in chunks of one row, and tells of barriers. */
	VARIANT_CHECKS_BY_GROUP = 1 << 15,
	VARIANT_CHECKS_VALUES = 1 << 16,
	VARIANT_CHECKS_ACCESSES = 1 << 17, /* It tells of those to watched objects. */
	VARIANT_CHECKS_RACES = 1 << 18,    /* And of those to local memory, and of what orders them. */
};

void variant_format(const struct kernel_variant *variant, char text[VARIANT_TEXT_BYTES]);
bool variant_parse(struct kernel_variant *variant, const char *text);
