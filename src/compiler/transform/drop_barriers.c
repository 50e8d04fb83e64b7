/*
 * Removes the sub-group barriers of a chunk that is a whole sub-group, and all those of one that is a whole
 * work-group. Values then stay in registers.
 *
 *   before:  store <32 x i32> ...   call void @chronocl.barrier(i32 STATE_SUB_GROUP)   load <32 x i32> ...
 *   after:   store <32 x i32> ...   load <32 x i32> ...
 *
 * Legal because the chunk's lanes run in lockstep, so all have arrived when one has. It follows the
 * vectoriser, so that LLVM sees every lane's accesses before it may move any.
 */
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"

static bool drop_barriers(struct kernel *kernel, bool of_groups_too)
{
	bool changed = false;
	for_each_instruction(call, kernel->entry)
		if (is_barrier(call) && (of_groups_too || !LLVMIsNull(LLVMGetOperand(call, 0)))) {
			LLVMInstructionEraseFromParent(call);
			changed = true;
		}
	return changed;
}

bool drop_sub_group_barriers(struct kernel *kernel)
{
	return kernel->plan->width == KERNEL_SUB_GROUP_SIZE && drop_barriers(kernel, false);
}

bool drop_group_barriers(struct kernel *kernel)
{
	const uint32_t *size = kernel->variant.local_size;
	const struct plan *plan = kernel->plan;
	return size[2] == 1 && size[0] <= plan->width / plan_groups(plan) && size[1] <= plan->rows &&
	       drop_barriers(kernel, true);
}
