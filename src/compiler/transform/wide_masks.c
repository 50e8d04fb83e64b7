/*
 * Without mask registers, the back end passes a vector of booleans between blocks packed into bytes, at a
 * dozen shuffles each way. Optimisation moves such vectors freely, so this runs last and sends them as words.
 *
 *   before:  %b = icmp <8 x i32> ...                      other block:  select <8 x i1> %b
 *   after:   %m = sext <8 x i1> %b to <8 x i32>           other block:  %c = icmp slt %m, 0   select %c
 *
 * Legal because a boolean's extension is negative exactly if it is true.
 */
#include "compiler/transform/transform.h"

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

static bool send_as_mask(LLVMValueRef booleans)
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
	return users.count;
}

bool keep_masks_wide(struct kernel *kernel)
{
	bool changed = false;
	if (kernel->target.has_mask_registers)
		return false;
	for_each_function(function, kernel->ir)
		for_each_instruction(instruction, function)
			changed |= is_booleans(instruction) && send_as_mask(instruction);
	return changed;
}
