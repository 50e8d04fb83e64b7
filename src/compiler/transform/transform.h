/*
 * The rewrites that only make a kernel faster. Each file opens with the reason why its rewrite is legal, and
 * utests/compiler/steps has its tests. pipeline.c gives their order.
 */
#pragma once

#include "compiler/ir/build.h"
#include "compiler/kernel.h"

step_fn inline_calls, forward_volatile_values, tag_accesses, optimise_item, mark_deferred_additions;

/* Before the vectoriser. These find the IR in canonical form, and leave it so. */
step_fn join_sub_groups, split_vectors, expand_copies, share_tables, interleave_private_memory,
	interleave_local_memory;
step_fn narrow_addresses, unroll_row_walks, merge_neighbours, split_shared_loads, prefetch_ahead, pace_chunks,
	sink_comparisons;

step_fn drop_group_barriers, optimise_scalar, sum_deferred_additions, unlock_local_atomics, test_extremes;
step_fn optimise_group, keep_masks_wide, fuse_ternary_logic;

/* Marks an atomic addition that may be put off. */
#define DEFERRED_MARKER "chronocl.deferred"

/* deferred_sums.c: around a thread's work-groups. */
void begin_deferred_sums(const struct kernel *kernel, LLVMBuilderRef b, LLVMValueRef table);
void end_deferred_sums(const struct kernel *kernel, LLVMBuilderRef b, LLVMValueRef table);
