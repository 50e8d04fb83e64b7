/*
 * Removes the barriers of a chunk that is a whole work-group. Values then stay in registers.
 *
 *   before:  store <32 x i32> ...   call void @chronocl.barrier(i32 0)   load <32 x i32> ...
 *   after:   store <32 x i32> ...   load <32 x i32> ...
 *
 * Legal because the chunk's lanes run in lockstep, so all have arrived when one has. It follows the
 * vectoriser, so that LLVM sees every lane's accesses before it may move any.
 */
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"

bool drop_group_barriers(struct kernel *kernel)
{
	const struct plan *plan = kernel->plan;
	if (box_size(kernel, 2) != 1 || box_size(kernel, 0) > plan->width / plan_groups(plan) ||
	    box_size(kernel, 1) > plan->rows)
		return false;
	bool changed = false;
	for_each_instruction(call, kernel->entry)
		if (is_barrier(call)) {
			LLVMInstructionEraseFromParent(call);
			changed = true;
		}
	return changed;
}
