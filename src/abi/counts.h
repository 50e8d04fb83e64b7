/* What a counting variant adds up. */
#pragma once

#include <stdbool.h>

/* A warp is so many neighbours in a row, which the counters take to run in lockstep. */
enum { KERNEL_WARP_SIZE = 32 };

/* Identifier, name, unit, whether it is the same at any width, description. */
#define KERNEL_COUNT_LIST(X)                                                                             \
	X(WORK_ITEMS, "work-items", "count", true, "Work-items that ran")                                \
	X(WORK_GROUPS, "work-groups", "count", true, "Work-groups that ran")                             \
	X(BARRIERS, "barriers", "count", true, "Barriers reached, by each work-item")                    \
	X(GLOBAL_LOAD_BYTES, "global-load-bytes", "bytes", true, "Loads from global memory")             \
	X(GLOBAL_STORE_BYTES, "global-store-bytes", "bytes", true, "Stores to global memory")            \
	X(LOCAL_LOAD_BYTES, "local-load-bytes", "bytes", true, "Loads from local memory")                \
	X(LOCAL_STORE_BYTES, "local-store-bytes", "bytes", true, "Stores to local memory")               \
	X(ATOMICS, "atomics", "count", true, "Atomic operations")                                        \
	X(FLOPS, "flops", "count", true, "Floating-point operations; a fused multiply-add is 2")         \
	X(IMAGE_LOAD_BYTES, "image-load-bytes", "bytes", true, "Pixels read from images")                \
	X(IMAGE_STORE_BYTES, "image-store-bytes", "bytes", true, "Pixels written to images")             \
	X(INTEGER_OPS, "integer-ops", "count", true, "Integer operations")                               \
	X(WEIGHTED_OPS, "weighted-ops", "count", true, "All operations by their cost; an addition is 1") \
	X(CACHE_LINES, "cache-lines", "count", true,                                                     \
	  "64-byte lines in each access by 32 neighbouring items")                                       \
	X(WASTED_OPS, "wasted-ops", "count", true,                                                       \
	  "Weighted operations that items sit out while their neighbours work")                          \
	X(ACTIVE_LANES, "simd-active-lanes", "count", false,                                             \
	  "SIMD lanes that did work, over all instructions")                                             \
	X(ISSUED_LANES, "simd-issued-lanes", "count", false,                                             \
	  "SIMD lanes, working or idle, over all instructions")

#define AS_KERNEL_COUNT(id, ...) KERNEL_COUNT_##id,
enum kernel_count { KERNEL_COUNT_LIST(AS_KERNEL_COUNT) KERNEL_COUNTS };

/* It has a value only if the chunks are warps. */
static inline bool count_needs_warps(enum kernel_count count)
{
	return count == KERNEL_COUNT_CACHE_LINES || count == KERNEL_COUNT_WASTED_OPS;
}
