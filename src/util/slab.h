/*
 * Small blocks of one size. An application may hold tens of thousands of events, and from malloc each
 * page of them would cost a fault; here all but the first few come in huge pages.
 */
#pragma once

#include "util/list.h"
#include "util/lock.h"

enum { HUGE_PAGE_BYTES = 2 << 20, SLAB_BLOCK_BYTES = 2 * CACHE_LINE_BYTES };

/* Starts zeroed. Thread-safe. */
struct slab {
	struct lock lock;
	unsigned chunk_count;
	struct list with_room;
};

/* NULL if out of memory. */
void *slab_alloc(struct slab *slab);
void slab_free(struct slab *slab, void *block);

/* Zeroed memory that starts on a huge page, for munmap() to free; or NULL. bytes is whole pages. */
void *map_at_huge_page(size_t bytes);
