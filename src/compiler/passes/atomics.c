/*
 * Avoids bus locks. One thread runs a whole work-group, so local memory needs none; and a minimum or maximum
 * that would change nothing is only a load.
 */
#include "compiler/passes/passes.h"

static LLVMValueRef updated(LLVMBuilderRef builder, LLVMAtomicRMWBinOp operation, LLVMValueRef old,
                            LLVMValueRef operand)
{
	LLVMIntPredicate keeps_old;
	switch (operation) {
	case LLVMAtomicRMWBinOpXchg: return operand;
	case LLVMAtomicRMWBinOpAdd: return LLVMBuildAdd(builder, old, operand, "");
	case LLVMAtomicRMWBinOpSub: return LLVMBuildSub(builder, old, operand, "");
	case LLVMAtomicRMWBinOpAnd: return LLVMBuildAnd(builder, old, operand, "");
	case LLVMAtomicRMWBinOpOr: return LLVMBuildOr(builder, old, operand, "");
	case LLVMAtomicRMWBinOpXor: return LLVMBuildXor(builder, old, operand, "");
	case LLVMAtomicRMWBinOpMax: keeps_old = LLVMIntSGT; break;
	case LLVMAtomicRMWBinOpMin: keeps_old = LLVMIntSLT; break;
	case LLVMAtomicRMWBinOpUMax: keeps_old = LLVMIntUGT; break;
	case LLVMAtomicRMWBinOpUMin: keeps_old = LLVMIntULT; break;
	default: return NULL;
	}
	return LLVMBuildSelect(builder, LLVMBuildICmp(builder, keeps_old, old, operand, ""), old, operand,
	                       "");
}

static void unlock(LLVMValueRef atomic)
{
	LLVMBuilderRef builder = builder_before(atomic);
	LLVMValueRef address = address_of(atomic), operand = LLVMGetOperand(atomic, 1);
	unsigned alignment = LLVMGetAlignment(atomic);
	LLVMValueRef old = build_load(builder, LLVMTypeOf(operand), address, alignment), result = old, stored;
	if (LLVMIsAAtomicRMWInst(atomic)) {
		stored = updated(builder, LLVMGetAtomicRMWBinOp(atomic), old, operand);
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

static void test_first(LLVMValueRef atomic)
{
	LLVMBasicBlockRef after = LLVMGetInstructionParent(atomic), before = split_before(atomic);
	LLVMBuilderRef builder = builder_in(before);
	LLVMValueRef old =
		build_load(builder, LLVMTypeOf(atomic), address_of(atomic), LLVMGetAlignment(atomic));
	LLVMSetOrdering(old, LLVMAtomicOrderingMonotonic);
	LLVMValueRef wanted = updated(builder, LLVMGetAtomicRMWBinOp(atomic), old, LLVMGetOperand(atomic, 1));
	LLVMBasicBlockRef changing = add_block(builder);
	LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntEQ, wanted, old, ""), after, changing);
	LLVMPositionBuilderAtEnd(builder, changing);
	LLVMValueRef locked = build_copy_of(builder, atomic);
	LLVMBuildBr(builder, after);
	LLVMValueRef result = LLVMBuildPhi(builder_before(atomic), LLVMTypeOf(atomic), "");
	add_incoming(result, old, before);
	add_incoming(result, locked, changing);
	replace_and_erase(atomic, result);
}

static bool is_relaxed_extreme(LLVMValueRef atomic)
{
	return LLVMIsAAtomicRMWInst(atomic) && LLVMGetOrdering(atomic) == LLVMAtomicOrderingMonotonic &&
	       LLVMGetAtomicRMWBinOp(atomic) >= LLVMAtomicRMWBinOpMax &&
	       LLVMGetAtomicRMWBinOp(atomic) <= LLVMAtomicRMWBinOpUMin;
}

void avoid_bus_locks(struct kernel *kernel)
{
	for_each_instruction(instruction, kernel->function) {
		LLVMValueRef address = address_of(instruction);
		if (!address || is_plain_access(instruction))
			continue;
		if (pointer_space(address) != SPACE_LOCAL) {
			if (is_relaxed_extreme(instruction))
				test_first(instruction);
		} else if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
			LLVMSetOrdering(instruction, LLVMAtomicOrderingNotAtomic);
		} else {
			unlock(instruction);
		}
	}
}
