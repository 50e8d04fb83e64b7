#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The work-items of a launch. Unused dimensions have size 1 and offset 0. */
struct ndrange {
	uint64_t global_size[3];
	uint64_t global_offset[3];
	uint64_t group_count[3]; /* Rounded up: the last group may be smaller. */
	uint32_t local_size[3];
	uint32_t work_dim;
};

static inline bool range_is_empty(const struct ndrange *range)
{
	return !range->global_size[0] || !range->global_size[1] || !range->global_size[2];
}
