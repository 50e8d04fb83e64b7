#include "intel/address_space.h"

#include "util/macros.h"

#include <search.h>

/* Small offsets from a null pointer reach nothing. */
enum { FIRST_ORDER = 20, CODE_ORDER = 32 };

/* Linux puts programs and their heaps far below these addresses, and mappings far above. */
#define APART_FROM_THE_HOST (UINT64_C(1) << 41)

/*
 * Each block is as large as all before it. The kernel may keep the last page, so half the range is left
 * out.
 */
void address_space_init(struct address_space *space, uint64_t range)
{
	uint64_t origin = range_covers_the_host(range) ? APART_FROM_THE_HOST : 0;
	uint64_t size = origin ? APART_FROM_THE_HOST : LEAST_ADDRESS_RANGE / 2;

	*space = (struct address_space){ .origin = origin, .end = origin + size };
	for (unsigned order = FIRST_ORDER; UINT64_C(1) << order < size; order++)
		space->fresh_blocks[order < CODE_ORDER ? ZONE_CODE : ZONE_DATA][order] =
			origin + (UINT64_C(1) << order);
}

bool address_space_leaves_free(const struct address_space *space, uint64_t address, uint64_t size)
{
	return address + size <= space->origin || address >= space->end;
}

/* An unused page follows each object, so that a kernel that runs off its end harms no other. */
static unsigned order_for(uint64_t size)
{
	return 64 - __builtin_clzll(size + GPU_PAGE_BYTES - 1);
}

static int by_value(const void *left, const void *right)
{
	return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

/* If the host has no memory to list it, the block is lost. */
static void add_block(void **blocks, uint64_t address)
{
	tsearch((void *)(uintptr_t)address, blocks, by_value);
}

static bool remove_block(void **blocks, uint64_t address)
{
	return *blocks && tdelete((void *)(uintptr_t)address, blocks, by_value);
}

static uint64_t take_block(struct address_space *space, enum zone zone, unsigned order)
{
	void **blocks = &space->free_blocks[zone][order];
	uint64_t address = *blocks ? *(const uintptr_t *)*blocks : space->fresh_blocks[zone][order];

	if (!remove_block(blocks, address))
		space->fresh_blocks[zone][order] = 0;
	return address;
}

uint64_t address_space_take(struct address_space *space, enum zone zone, uint64_t size)
{
	unsigned wanted = order_for(size), order = wanted;
	uint64_t address = 0;

	lock_acquire(&space->lock);
	while (order < ADDRESS_ORDERS && !(address = take_block(space, zone, order)))
		order++;
	while (address && order-- > wanted)
		add_block(&space->free_blocks[zone][order], address + (UINT64_C(1) << order));
	lock_release(&space->lock);
	return address;
}

void address_space_give_back(struct address_space *space, uint64_t address, uint64_t size)
{
	void **blocks = space->free_blocks[(address - space->origin) >> CODE_ORDER ? ZONE_DATA : ZONE_CODE];
	unsigned order = order_for(size);

	lock_acquire(&space->lock);
	for (; remove_block(&blocks[order], address ^ UINT64_C(1) << order); order++)
		address &= ~(UINT64_C(1) << order);
	add_block(&blocks[order], address);
	lock_release(&space->lock);
}
