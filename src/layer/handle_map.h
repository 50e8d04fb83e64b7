/* A hash table from OpenCL handles to whatever is known of them. The caller does any locking. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
struct handle_map {
	struct handle_slot *slots;
	size_t capacity, count;
};

void *handle_map_get(const struct handle_map *map, const void *handle);
/* A value of NULL removes the handle, which cannot fail. False if there is no memory. */
bool handle_map_set(struct handle_map *map, const void *handle, void *value);
