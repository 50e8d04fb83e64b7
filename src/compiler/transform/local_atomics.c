/*
 * Makes the atomics on local memory plain accesses, which take no bus lock.
 *
 *   before:  %old = atomicrmw add ptr addrspace(3) %p, i32 1
 *   after:   %old = load i32, %p   %new = add i32 %old, 1   store i32 %new, %p
 *
 * Legal because one thread runs a whole work-group, and by now its lanes make their atomics one after
 * another.
 */
#include "compiler/analysis/objects.h"
#include "compiler/transform/transform.h"

static void unlock(LLVMValueRef atomic)
{
	LLVMBuilderRef builder = builder_before(atomic);
	LLVMValueRef address = address_of(atomic), operand = LLVMGetOperand(atomic, 1);
	unsigned alignment = LLVMGetAlignment(atomic);
	LLVMValueRef old = build_load(builder, LLVMTypeOf(operand), address, alignment), result = old, stored;
	if (LLVMIsAAtomicRMWInst(atomic)) {
		stored = build_update(builder, LLVMGetAtomicRMWBinOp(atomic), old, operand);
		if (!stored)
			return;
	} else {
		LLVMValueRef equal = LLVMBuildICmp(builder, LLVMIntEQ, old, operand, "");
		stored = LLVMBuildSelect(builder, equal, LLVMGetOperand(atomic, 2), old, "");
		result = LLVMBuildInsertValue(builder, LLVMGetPoison(LLVMTypeOf(atomic)), old, 0, "");
		result = LLVMBuildInsertValue(builder, result, equal, 1, "");
	}
	build_store(builder, stored, address, alignment);
	replace_and_erase(atomic, result);
}

bool unlock_local_atomics(struct kernel *kernel)
{
	bool changed = false;
	for_each_item_instruction(atomic, kernel->ir) {
		if (!is_atomic_access(atomic) || pointer_space(address_of(atomic)) != SPACE_LOCAL)
			continue;
		if (LLVMIsALoadInst(atomic) || LLVMIsAStoreInst(atomic))
			LLVMSetOrdering(atomic, LLVMAtomicOrderingNotAtomic);
		else
			unlock(atomic);
		changed = true;
	}
	return changed;
}
