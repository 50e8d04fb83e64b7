#include "layer/handle_map.h"

#include <stdint.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

/* Free if it has no value. Collisions go to the next free slot. */
struct handle_slot {
	const void *handle;
	void *value;
};

static size_t find(const struct handle_map *map, const void *handle)
{
	size_t index = (uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15) >> 32;
	while (map->slots[index &= map->capacity - 1].value && map->slots[index].handle != handle)
		index++;
	return index;
}

void *handle_map_get(const struct handle_map *map, const void *handle)
{
	return map->count ? map->slots[find(map, handle)].value : NULL;
}

static bool grow(struct handle_map *map)
{
	struct handle_map larger = { .capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY,
		                     .count = map->count };
	if (!(larger.slots = calloc(larger.capacity, sizeof *larger.slots)))
		return false;
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].value)
			larger.slots[find(&larger, map->slots[i].handle)] = map->slots[i];
	free(map->slots);
	*map = larger;
	return true;
}

/* Those after it may have been pushed past it, so they are placed again. */
static void remove_at(struct handle_map *map, size_t index)
{
	map->slots[index].value = NULL;
	map->count--;
	while (map->slots[index = (index + 1) & (map->capacity - 1)].value) {
		struct handle_slot moved = map->slots[index];
		map->slots[index].value = NULL;
		map->slots[find(map, moved.handle)] = moved;
	}
}

bool handle_map_set(struct handle_map *map, const void *handle, void *value)
{
	bool is_known = handle_map_get(map, handle);
	if (!value) {
		if (is_known)
			remove_at(map, find(map, handle));
		return true;
	}
	if (!is_known && 2 * (map->count + 1) > map->capacity && !grow(map))
		return false;
	map->slots[find(map, handle)] = (struct handle_slot){ handle, value };
	map->count += !is_known;
	return true;
}
