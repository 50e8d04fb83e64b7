/*
 * Unrolls a loop in which each work-item walks along a row of its own. Its accesses then have neighbours, and
 * merge-neighbours turns those into one vector for each item.
 *
 *   before:  for (k = 0; k < n; k++) sum += row[k];
 *   after:   for (k = 0; k + 8 <= n; k += 8) { sum += row[k]; ... sum += row[k + 7]; }
 *            and a loop for the rest
 *
 * Legal because unrolling keeps every operation, in its order.
 */
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"

bool unroll_row_walks(struct kernel *kernel)
{
	const struct shapes *shapes = current_shapes(kernel);
	bool any = false;
	vec_for_each(const struct loop *, loop, &shapes->flow.loops) {
		unsigned trips = row_walk_trips(shapes, loop);
		if (trips)
			ask_to_unroll(LLVMGetBasicBlockTerminator(loop->latch->ir), trips);
		any |= trips != 0;
	}
	if (any)
		apply_and_canonicalise(kernel, "function(" UNROLL_PASS ",simplifycfg)");
	return any;
}
