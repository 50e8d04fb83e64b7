/*
 * Seeded random kernels whose result is defined whatever order the work-items run in:
 *
 *   kernel void k(global uint *out, global const uint *in, global uint *sums, uint n)
 *
 * Each item owns RANDOM_OUTPUTS elements of out.
 */
#pragma once

#include "util/random.h"

#include <stdbool.h>

enum {
	RANDOM_OUTPUTS = 35,
	RANDOM_INPUTS = 1 << 16,
	RANDOM_SUMS = 16,
	RANDOM_MAX_GROUP = 256,
	RANDOM_MAX_ITEMS = 2048
};

/* Without groups the kernel knows only global ids, so the compiler may merge its groups. The caller frees. */
char *random_kernel(struct rng *rng, bool uses_groups);
