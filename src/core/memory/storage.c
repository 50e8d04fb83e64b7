#include "core/memory/storage.h"

#include "util/host_tsan.h"
#include "util/macros.h"
#include "util/slab.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	/* Buffers that all start on a huge page would compete for the same cache sets, element by element. */
	STAGGER_BYTES = 4096 + 5 * 128,
	STAGGERS = 16,
	LARGEST_SPARE_BYTES = 33 << 20,
};

/*
 * Array libraries make and drop buffers of one size all the time, and new pages have to be faulted in. So the
 * last few mappings are kept, each with its size in its first word.
 */
static _Atomic(size_t *) spares[4];

static size_t *swap_spare(unsigned slot, size_t *block)
{
	host_tsan_release(&spares[slot]);
	size_t *displaced = atomic_exchange(&spares[slot], block);
	host_tsan_acquire(&spares[slot]);
	return displaced;
}

static void put_spare(unsigned slot, size_t *block)
{
	size_t *displaced = swap_spare(slot, block);
	if (displaced)
		munmap(displaced, *displaced);
}

static void *take_spare(size_t bytes)
{
	for (unsigned slot = 0; slot < ARRAY_SIZE(spares); slot++) {
		size_t *block = swap_spare(slot, NULL);
		if (block && *block == bytes)
			return block;
		if (block)
			put_spare(slot, block);
	}
	return NULL;
}

static void keep_or_unmap(size_t *block, size_t bytes)
{
	static atomic_uint turn;
	if (bytes < HUGE_PAGE_BYTES || bytes > LARGEST_SPARE_BYTES) {
		munmap(block, bytes);
		return;
	}
	*block = bytes;
	put_spare(atomic_fetch_add(&turn, 1) % ARRAY_SIZE(spares), block);
}

/* The first zero_bytes of the result read as zeros. */
static char *map_block(struct storage *storage, size_t size, size_t zero_bytes)
{
	size_t bytes = align_up(size, getpagesize());
	void *block = take_spare(bytes);
	if (block)
		memset(block, 0, zero_bytes);
	else if (size <= SIZE_MAX / 2)
		block = map_at_huge_page(bytes);
	*storage = (struct storage){ block, block ? bytes : 0 };
	return block;
}

void *storage_map(struct storage *storage, size_t size)
{
	return map_block(storage, size, 0);
}

static void *allocate(struct storage *storage, size_t size, size_t alignment, bool zeroed)
{
	static atomic_uint turn;
	*storage = (struct storage){ 0 };
	if (size > SIZE_MAX / 2)
		return NULL;
	size = align_up(size, alignment);
	if (size < HUGE_PAGE_BYTES) {
		/* With aligned_alloc, glibc maps and unmaps a few hundred KiB every time. */
		size_t bytes = size + alignment - 1;
		storage->block = zeroed ? calloc(1, bytes) : malloc(bytes);
		return (void *)align_up((uintptr_t)storage->block, alignment);
	}
	size_t stagger = atomic_fetch_add(&turn, 1) % STAGGERS * STAGGER_BYTES;
	size_t lead = align_up(STAGGERS * STAGGER_BYTES, getpagesize()) + align_up(alignment, getpagesize());
	char *block = map_block(storage, lead + size, zeroed ? stagger + alignment + size : 0);
	return block ? (void *)align_up((uintptr_t)block + stagger, alignment) : NULL;
}

void *storage_alloc(struct storage *storage, size_t size, size_t alignment)
{
	return allocate(storage, size, alignment, false);
}

void *storage_alloc_zeroed(struct storage *storage, size_t size, size_t alignment)
{
	return allocate(storage, size, alignment, true);
}

void storage_free(struct storage *storage)
{
	if (storage->mapped_bytes)
		keep_or_unmap(storage->block, storage->mapped_bytes);
	else
		free(storage->block);
	*storage = (struct storage){ 0 };
}
