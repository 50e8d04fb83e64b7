#include "util/slab.h"

#include "util/macros.h"

#include <stdlib.h>
#include <sys/mman.h>

void *map_at_huge_page(size_t bytes)
{
	char *start = mmap(NULL, bytes + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
	                   -1, 0);
	if (start == MAP_FAILED)
		return NULL;
	size_t lead = -(uintptr_t)start % HUGE_PAGE_BYTES;
	if (lead)
		munmap(start, lead);
	munmap(start + lead + bytes, HUGE_PAGE_BYTES - lead);
	madvise(start + lead, bytes, MADV_HUGEPAGE);
	return start + lead;
}

/* AddressSanitizer finds leaks and stale uses only in what comes from malloc. */
#ifdef __SANITIZE_ADDRESS__
enum { USES_MALLOC = true };
#else
enum { USES_MALLOC = false };
#endif

/* Enough for most programs, which then pay for no huge page. */
enum { FIRST_CHUNK_BYTES = 128 << 10 };

/* The first block of a chunk. A chunk starts on a huge page, so a block's address leads to it. */
struct chunk {
	struct list link;
	void **freed; /* Each holds the next. */
	size_t bytes, untouched_offset, live;
};

static bool is_full(const struct chunk *chunk)
{
	return !chunk->freed && chunk->untouched_offset == chunk->bytes;
}

static struct chunk *chunk_with_room(struct slab *slab)
{
	if (!slab->chunk_count)
		list_init(&slab->with_room);
	if (!list_is_empty(&slab->with_room))
		return CONTAINER_OF(slab->with_room.next, struct chunk, link);
	size_t bytes = slab->chunk_count ? HUGE_PAGE_BYTES : FIRST_CHUNK_BYTES;
	struct chunk *chunk = map_at_huge_page(bytes);
	if (!chunk)
		return NULL;
	*chunk = (struct chunk){ .bytes = bytes, .untouched_offset = SLAB_BLOCK_BYTES };
	list_append(&slab->with_room, &chunk->link);
	slab->chunk_count++;
	return chunk;
}

static void *take_block(struct chunk *chunk)
{
	void *block = chunk->freed;
	if (block) {
		chunk->freed = *chunk->freed;
	} else {
		block = (char *)chunk + chunk->untouched_offset;
		chunk->untouched_offset += SLAB_BLOCK_BYTES;
	}
	chunk->live++;
	if (is_full(chunk))
		list_remove(&chunk->link);
	return block;
}

void *slab_alloc(struct slab *slab)
{
	if (USES_MALLOC)
		return malloc(SLAB_BLOCK_BYTES);
	lock_acquire(&slab->lock);
	struct chunk *chunk = chunk_with_room(slab);
	void *block = chunk ? take_block(chunk) : NULL;
	lock_release(&slab->lock);
	return block;
}

void slab_free(struct slab *slab, void *block)
{
	if (USES_MALLOC) {
		free(block);
		return;
	}
	struct chunk *chunk = (struct chunk *)((uintptr_t)block & -(uintptr_t)HUGE_PAGE_BYTES);
	lock_acquire(&slab->lock);
	if (is_full(chunk))
		list_append(&slab->with_room, &chunk->link);
	*(void **)block = chunk->freed;
	chunk->freed = block;
	/* Two chunks stay, so that use near the first one's limit does not map and unmap all the time. */
	bool unmaps = !--chunk->live && chunk->bytes == HUGE_PAGE_BYTES && slab->chunk_count > 2;
	if (unmaps) {
		list_remove(&chunk->link);
		slab->chunk_count--;
	}
	lock_release(&slab->lock);
	if (unmaps)
		munmap(chunk, HUGE_PAGE_BYTES);
}
