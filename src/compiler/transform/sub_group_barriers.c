/*
 * Removes the sub-group barriers of a chunk that is a whole sub-group.
 *
 *   before:  store <32 x i32> ...   call void @chronocl.barrier(i32 STATE_SUB_GROUP)   load <32 x i32> ...
 *   after:   store <32 x i32> ...   load <32 x i32> ...
 *
 * Legal because the chunk's lanes run in lockstep, so all have arrived when one has. It follows the
 * vectoriser, so that LLVM sees every lane's accesses before it may move any.
 */
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"

bool drop_sub_group_barriers(struct kernel *kernel)
{
	bool changed = false;
	if (kernel->plan->width != KERNEL_SUB_GROUP_SIZE)
		return false;
	for_each_instruction(call, kernel->entry)
		if (is_barrier(call) && !LLVMIsNull(LLVMGetOperand(call, 0))) {
			LLVMInstructionEraseFromParent(call);
			changed = true;
		}
	return changed;
}
