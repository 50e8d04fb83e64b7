/*
 * The GPU's addresses. Every object is pinned where we say. libdrm_intel cannot ask for 48-bit addresses,
 * so all of them lie below 4 GiB.
 */
#pragma once

#include "util/lock.h"

#include <stdint.h>

enum { GPU_PAGE_BYTES = 4096, GPU_PAGES = 1 << 20 };

/* Starts zeroed. */
struct address_space {
	struct lock lock;
	uint32_t first_free; /* No page below it is. */
	uint64_t taken[GPU_PAGES / 64];
};

/* The lowest room for whole pages, or 0. */
uint64_t address_space_take(struct address_space *space, uint64_t size);
void address_space_give_back(struct address_space *space, uint64_t address, uint64_t size);
