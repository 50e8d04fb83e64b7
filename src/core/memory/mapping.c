#include "core/memory/mapping.h"

#include <stdlib.h>

static bool make_room_for_mapping(struct mem *mem)
{
	if (mem->map_count < mem->map_capacity)
		return true;
	size_t capacity = max_u64(2 * mem->map_capacity, 4);
	struct mapping *mappings = reallocarray(mem->mappings, capacity, sizeof *mappings);
	if (!mappings)
		return false;
	mem->mappings = mappings;
	mem->map_capacity = capacity;
	return true;
}

cl_int mem_add_mapping(struct mem *mem, const struct mapping *mapping)
{
	lock_acquire(&mem->lock);
	bool has_room = make_room_for_mapping(mem);
	if (has_room)
		mem->mappings[mem->map_count++] = *mapping;
	lock_release(&mem->lock);
	return has_room ? CL_SUCCESS : out_of_memory();
}

bool mem_remove_mapping(struct mem *mem, const void *address, struct mapping *removed)
{
	lock_acquire(&mem->lock);
	size_t after = mem->map_count;
	while (after && mem->mappings[after - 1].host.address != address)
		after--;
	if (after) {
		*removed = mem->mappings[after - 1];
		/* Which of two mappings of one address is meant cannot be told, so neither's writes may be
		 * lost. */
		for (size_t i = 0; i < after - 1; i++)
			if (mem->mappings[i].host.address == address)
				mem->mappings[i].flags |= removed->flags;
		mem->mappings[after - 1] = mem->mappings[--mem->map_count];
	}
	lock_release(&mem->lock);
	return after;
}
