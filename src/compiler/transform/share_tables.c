/*
 * Lets all lanes use one copy of a private array of constants.
 *
 *   before:  %t = alloca [2 x i32]                      store 3, %t   store 5, %t + 4   load %t + 4 * i
 *   after:   %t = alloca [2 x i32], !chronocl.shared    the same
 *
 * Legal if one block makes all the stores, of constants and to fixed places. Lanes pass through a block
 * together, so after it the array is the same for each, and a lane that has not passed it may not read it.
 */
#include "compiler/analysis/objects.h"
#include "compiler/transform/transform.h"

static bool is_at_fixed_place(LLVMValueRef pointer)
{
	for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0))
		for (int i = 1; i < LLVMGetNumOperands(pointer); i++)
			if (!LLVMIsAConstant(LLVMGetOperand(pointer, i)))
				return false;
	return true;
}

static bool is_constant_table(LLVMValueRef array)
{
	struct vec pointers = { 0 };
	LLVMBasicBlockRef filler = NULL;
	vec_push(&pointers, array);
	vec_for_each(LLVMValueRef, pointer, &pointers)
		for_each_use(use, pointer) {
			LLVMValueRef user = LLVMGetUser(use);
			if (LLVMIsAGetElementPtrInst(user)) {
				vec_push(&pointers, user);
			} else if (LLVMIsAStoreInst(user)) {
				if (!LLVMIsAConstant(LLVMGetOperand(user, 0)) ||
				    !is_at_fixed_place(pointer) ||
				    (filler && filler != LLVMGetInstructionParent(user)))
					return false;
				filler = LLVMGetInstructionParent(user);
			} else if (!LLVMIsALoadInst(user)) {
				return false;
			}
		}
	return true;
}

bool share_tables(struct kernel *kernel)
{
	bool changed = false;
	for_each_item_instruction(array, kernel->ir)
		if (LLVMIsAAllocaInst(array) && is_constant_table(array)) {
			set_marker(array, SHARED_TABLE_MARKER);
			changed = true;
		}
	return changed;
}
