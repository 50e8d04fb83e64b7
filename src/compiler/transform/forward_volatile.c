/*
 * Lets LLVM keep in a register a volatile integer variable that is written once. Kernels declare their ids so
 * to steer one GPU compiler, and the shape of such a value would be lost in memory.
 *
 *   before:  %v = alloca i32    store volatile i32 %id, ptr %v    %x = load volatile i32, ptr %v
 *   after:   the same without `volatile`
 *
 * Legal because the variable's address is used for nothing else, so only its work-item can reach it. Those
 * that are written again, as a delay loop's counter is, and those that hold floating-point numbers, which
 * keep roundings apart, stay as they are.
 */
#include "compiler/transform/transform.h"

static bool is_written_once(LLVMValueRef variable)
{
	unsigned stores = 0;
	for_each_use(use, variable) {
		LLVMValueRef user = LLVMGetUser(use);
		if (starts_with(callee_name(user), "llvm.lifetime."))
			continue;
		if (!address_of(user) || is_atomic_access(user) || !is_integer(accessed_type(user)))
			return false;
		stores += LLVMIsAStoreInst(user) != NULL;
	}
	return stores == 1;
}

bool forward_volatile_values(struct kernel *kernel)
{
	bool changed = false;
	for_each_item_instruction(variable, kernel->ir) {
		if (!LLVMIsAAllocaInst(variable) || !is_integer(LLVMGetAllocatedType(variable)) ||
		    !is_written_once(variable))
			continue;
		for_each_use(use, variable)
			if (address_of(LLVMGetUser(use)) && LLVMGetVolatile(LLVMGetUser(use))) {
				LLVMSetVolatile(LLVMGetUser(use), false);
				changed = true;
			}
	}
	return changed;
}
