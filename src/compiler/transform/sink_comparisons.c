/*
 * Repeats a comparison of strided values beside the branch that uses it. There the emitter can settle it for
 * all lanes by one scalar test.
 *
 *   before:  %c = icmp slt i32 %id, %n   ...   other block:  br i1 %c
 *   after:   other block:  %d = icmp slt i32 %id, %n   br i1 %d
 *
 * Legal because a comparison depends on its operands alone, and those dominate the branch as it does.
 */
#include "compiler/analysis/shapes.h"
#include "compiler/transform/transform.h"

bool sink_comparisons(struct kernel *kernel)
{
	const struct shapes *shapes = current_shapes(kernel);
	bool changed = false;
	vec_for_each(const struct block *, block, &shapes->flow.blocks) {
		LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ir);
		LLVMValueRef compare = block->splits ? LLVMIsAICmpInst(LLVMGetCondition(branch)) : NULL;
		if (!compare || LLVMGetInstructionParent(compare) == block->ir ||
		    shape_of(shapes, LLVMGetOperand(compare, 0)).kind != SHAPE_STRIDED ||
		    shape_of(shapes, LLVMGetOperand(compare, 1)).kind != SHAPE_STRIDED)
			continue;
		LLVMSetCondition(branch, build_copy_of(builder_before(branch), compare));
		changed = true;
	}
	return changed;
}
