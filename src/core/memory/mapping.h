/* A memory object's open mappings. An address may be mapped many times. */
#pragma once

#include "core/memory/transfer.h"

struct mapping {
	struct surface host;   /* What the application is given. */
	struct surface object; /* The same bytes, unless mem_is_a_copy(). */
	struct extent extent;
	cl_map_flags flags;
};

cl_int mem_add_mapping(struct mem *mem, const struct mapping *mapping);
/* Takes the latest of the address. False if there is none. */
bool mem_remove_mapping(struct mem *mem, const void *address, struct mapping *removed);
