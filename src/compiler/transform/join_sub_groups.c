/*
 * Makes a chunk several neighbouring sub-groups of one row. The emitter then does each exchange once for
 * each.
 *
 *   before:  use %lane                use %sub_group
 *   after:   use (%lane & 15)         use (%sub_group + %lane / 16)
 *
 * Legal because sub-groups are promised no order among themselves, and a kernel that may wait for one runs
 * alone. The same items still meet at an exchange: blocks run in one fixed order under masks, so the lanes of
 * a sub-group that are active in a block do not depend on the lanes beside them. The kernel has no calls,
 * which would pass the two parameters on.
 */
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"

bool join_sub_groups(struct kernel *kernel)
{
	if (!kernel->plan->joined_sub_groups)
		return false;
	LLVMValueRef lane = LLVMGetParam(kernel->entry, ITEM_LANE),
		     first = LLVMGetParam(kernel->entry, ITEM_SUB_GROUP);
	LLVMBuilderRef b = builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel->entry)));
	unsigned size = kernel_sub_group_size(kernel->info);
	remove_attribute(kernel->entry, ITEM_LANE + 1, "range");

	/* The new instructions use the parameters too, and so get their operands last. */
	LLVMValueRef local_id = LLVMBuildAnd(b, lane, const_i32(size - 1), "");
	LLVMReplaceAllUsesWith(lane, local_id);
	LLVMSetOperand(local_id, 0, lane);
	LLVMValueRef id =
		LLVMBuildNUWAdd(b, first, LLVMBuildLShr(b, lane, const_i32(__builtin_ctz(size)), ""), "");
	LLVMReplaceAllUsesWith(first, id);
	LLVMSetOperand(id, 0, first);
	return true;
}
