/* The GPU's addresses. Every object is pinned where we say. */
#pragma once

#include "util/lock.h"

#include <stdbool.h>
#include <stdint.h>

enum { GPU_PAGE_BYTES = 4096, ADDRESS_ORDERS = 42 };

/* That of Jasper Lake, the smallest. */
#define LEAST_ADDRESS_RANGE (UINT64_C(1) << 36)

enum zone {
	ZONE_CODE, /* Code and scratch space have 32-bit offsets from the origin. */
	ZONE_DATA,
	ZONES,
};

/* A buddy allocator for each zone. */
struct address_space {
	uint64_t origin, end;
	struct lock lock;
	/*
	 * By the logarithm of their size: the free blocks, for tsearch(), and one that has never been
	 * used.
	 */
	void *free_blocks[ZONES][ADDRESS_ORDERS];
	uint64_t fresh_blocks[ZONES][ADDRESS_ORDERS];
};

/* `range` is how many addresses the GPU has. */
void address_space_init(struct address_space *space, uint64_t range);
/* Whether an object may lie at the address that its memory has on the host. */
bool address_space_leaves_free(const struct address_space *space, uint64_t address, uint64_t size);

/* Room for whole pages, or 0. */
uint64_t address_space_take(struct address_space *space, enum zone zone, uint64_t size);
void address_space_give_back(struct address_space *space, uint64_t address, uint64_t size);

/* Whether the GPU has every address that the host's processes have. */
static inline bool range_covers_the_host(uint64_t range)
{
	return range >= UINT64_C(1) << 47;
}
