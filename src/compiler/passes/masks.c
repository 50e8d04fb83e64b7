/*
 * The back end passes a vector of booleans between blocks packed into bytes, which on x86 takes a dozen
 * shuffles each way. Optimisation moves such vectors freely, so this runs last and sends them as masks.
 */
#include "compiler/passes/passes.h"

static bool is_booleans(LLVMValueRef value)
{
	return is_vector(LLVMTypeOf(value)) && element_type(LLVMTypeOf(value)) == LLVMInt1Type();
}

/* A sign test is repeated wherever it is used; the back end folds it into the instruction that uses it. */
static LLVMValueRef mask_of(LLVMValueRef booleans)
{
	LLVMTypeRef type = LLVMVectorType(LLVMInt32Type(), element_count(LLVMTypeOf(booleans)));
	if (LLVMIsAICmpInst(booleans) && LLVMGetICmpPredicate(booleans) == LLVMIntSLT &&
	    LLVMGetOperand(booleans, 1) == LLVMConstNull(type))
		return LLVMGetOperand(booleans, 0);
	return LLVMBuildSExt(builder_after(booleans, NULL), booleans, type, "");
}

static void send_as_mask(LLVMValueRef booleans)
{
	struct vec users = { 0 };
	for_each_use(use, booleans) {
		LLVMValueRef user = LLVMGetUser(use);
		if (LLVMGetInstructionParent(user) != LLVMGetInstructionParent(booleans) &&
		    !LLVMIsAPHINode(user) && !vec_contains(&users, user))
			vec_push(&users, user);
	}
	LLVMValueRef mask = users.count ? mask_of(booleans) : NULL;
	vec_for_each(LLVMValueRef, user, &users) {
		if (opcode_of(user) == LLVMSExt && opcode_of(mask) == LLVMSExt &&
		    LLVMGetOperand(mask, 0) == booleans && LLVMTypeOf(user) == LLVMTypeOf(mask)) {
			LLVMReplaceAllUsesWith(user, mask);
			continue;
		}
		LLVMValueRef test = LLVMBuildICmp(builder_before(user), LLVMIntSLT, mask,
		                                  LLVMConstNull(LLVMTypeOf(mask)), "");
		for (int i = 0; i < LLVMGetNumOperands(user); i++)
			if (LLVMGetOperand(user, i) == booleans)
				LLVMSetOperand(user, i, test);
	}
}

void keep_masks_wide(struct kernel *kernel)
{
	if (kernel->target.has_mask_registers || kernel->scalar_reason)
		return;
	for_each_instruction(instruction, kernel->function)
		if (is_booleans(instruction))
			send_as_mask(instruction);
}
