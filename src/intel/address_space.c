#include "intel/address_space.h"

#include "util/macros.h"

/* Small offsets from a null pointer reach nothing, and the kernel keeps the last page. */
enum { FIRST_PAGE = 256, END_PAGE = GPU_PAGES - 1 };

/* An unused page follows each object, so that a kernel that runs off its end harms no other. */
static uint64_t pages_for(uint64_t size)
{
	return size / GPU_PAGE_BYTES + 1;
}

/* The first page from this one on that is taken, or free; otherwise the limit or beyond. */
static uint64_t next_page(const struct address_space *space, uint64_t page, uint64_t limit, bool taken)
{
	while (page < limit) {
		uint64_t word = space->taken[page / 64], found = (taken ? word : ~word) >> page % 64;

		if (found)
			return page + __builtin_ctzll(found);
		page = align_up(page + 1, 64);
	}
	return page;
}

static void flip(struct address_space *space, uint64_t first, uint64_t count)
{
	for (uint64_t page = first; page < first + count; page++)
		space->taken[page / 64] ^= UINT64_C(1) << page % 64;
}

uint64_t address_space_take(struct address_space *space, uint64_t size)
{
	uint64_t count = pages_for(size), address = 0;

	lock_acquire(&space->lock);
	uint64_t first = space->first_free =
		next_page(space, max_u64(space->first_free, FIRST_PAGE), END_PAGE, false);
	while (!address && first + count <= END_PAGE) {
		uint64_t obstacle = next_page(space, first, first + count, true);

		if (obstacle >= first + count) {
			flip(space, first, count);
			address = first * GPU_PAGE_BYTES;
		}
		first = next_page(space, obstacle, END_PAGE, false);
	}
	lock_release(&space->lock);
	return address;
}

void address_space_give_back(struct address_space *space, uint64_t address, uint64_t size)
{
	lock_acquire(&space->lock);
	flip(space, address / GPU_PAGE_BYTES, pages_for(size));
	space->first_free = min_u64(space->first_free, address / GPU_PAGE_BYTES);
	lock_release(&space->lock);
}
