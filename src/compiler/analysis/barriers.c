#include "compiler/analysis/barriers.h"

struct barrier_splits find_barrier_splits(const struct flow *flow)
{
	/* By index: a bit for each barrier that may be the first from the block's start. */
	uint64_t *ahead = NEW(uint64_t, flow->blocks.count);
	bool *has_barrier = NEW(bool, flow->blocks.count);
	unsigned count = 0;
	vec_for_each(const struct block *, block, &flow->blocks)
		for_each_instruction_in(instruction, block->ir) {
			if (!is_barrier(instruction) || has_barrier[block->index])
				continue;
			if (count == 64)
				return (struct barrier_splits){ true, true };
			has_barrier[block->index] = true;
			ahead[block->index] = UINT64_C(1) << count++;
		}
	for (bool changed = count; changed;) {
		changed = false;
		for (unsigned i = flow->blocks.count; i--;) {
			const struct block *block = flow->blocks.items[i];
			for (unsigned s = 0; !has_barrier[i] && s < block->successor_count; s++) {
				changed |= (ahead[block->successors[s]->index] & ~ahead[i]) != 0;
				ahead[i] |= ahead[block->successors[s]->index];
			}
		}
	}
	struct barrier_splits splits = { 0 };
	vec_for_each(const struct block *, block, &flow->blocks) {
		uint64_t one = block->splits ? ahead[block->successors[0]->index] : 0,
			 other = block->splits ? ahead[block->successors[1]->index] : 0;
		splits.some_return |= !one != !other;
		splits.barriers_differ |= one && other && one != other;
	}
	return splits;
}
