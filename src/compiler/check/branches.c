/* Conditional code in the middle of a block. */
#include "compiler/check/checker.h"

void move_builder(struct checker *c, LLVMValueRef before)
{
	LLVMPositionBuilderBefore(c->b, before);
	take_location(c->b, c->at);
}

struct branch begin_branch(struct checker *c, LLVMValueRef condition, LLVMValueRef next)
{
	struct branch branch = { .next = next, .jump = next };
	if (condition != const_int(LLVMInt1Type(), true)) {
		LLVMBasicBlockRef after = LLVMGetInstructionParent(next);
		branch.skipped = split_before(next);
		LLVMPositionBuilderAtEnd(c->b, branch.skipped);
		LLVMBasicBlockRef taken = add_block(c->b);
		LLVMBuildCondBr(c->b, condition, taken, after);
		LLVMPositionBuilderAtEnd(c->b, taken);
		branch.jump = LLVMBuildBr(c->b, after);
	}
	move_builder(c, branch.jump);
	return branch;
}

void mark_unlikely(LLVMValueRef branch, unsigned successor)
{
	static const char kind[] = "branch_weights";
	enum { USUAL = 2000 };
	LLVMValueRef weights[] = { LLVMMDString(kind, sizeof kind - 1), const_i32(successor ? USUAL : 1),
		                   const_i32(successor ? 1 : USUAL) };
	set_metadata(branch, "prof", LLVMMDNode(weights, ARRAY_SIZE(weights)));
}

LLVMValueRef branch_result(const struct branch *branch, LLVMValueRef value, LLVMValueRef otherwise)
{
	if (!branch->skipped || value == otherwise)
		return value;
	LLVMBuilderRef builder = LLVMCreateBuilder();
	LLVMPositionBuilderBeforeInstrAndDbgRecords(
		builder, LLVMGetFirstInstruction(LLVMGetInstructionParent(branch->next)));
	LLVMValueRef phi = LLVMBuildPhi(builder, LLVMTypeOf(value), "");
	LLVMDisposeBuilder(builder);
	add_incoming(phi, value, LLVMGetInstructionParent(branch->jump));
	add_incoming(phi, otherwise, branch->skipped);
	return phi;
}
