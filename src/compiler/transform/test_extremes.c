/*
 * Loads before an atomic minimum or maximum, and takes the bus lock only if the value would change.
 *
 *   before:  %old = atomicrmw max ptr %p, i32 %x monotonic
 *   after:   %old = load atomic i32, %p monotonic   if (%x > %old) %old = atomicrmw max ...
 *
 * Legal only for the relaxed order: such an update that stores what it read synchronises with nothing, so no
 * thread can tell it from a load.
 */
#include "compiler/analysis/reorder.h"
#include "compiler/transform/transform.h"

static void test_first(LLVMValueRef atomic)
{
	LLVMBasicBlockRef after = LLVMGetInstructionParent(atomic), before = split_before(atomic);
	LLVMBuilderRef builder = builder_in(before);
	take_location(builder, atomic);
	LLVMValueRef old =
		build_load(builder, LLVMTypeOf(atomic), address_of(atomic), LLVMGetAlignment(atomic));
	LLVMSetOrdering(old, LLVMAtomicOrderingMonotonic);
	LLVMValueRef wanted =
		build_update(builder, LLVMGetAtomicRMWBinOp(atomic), old, LLVMGetOperand(atomic, 1));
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

bool test_extremes(struct kernel *kernel)
{
	bool changed = false;
	for_each_item_instruction(atomic, kernel->ir)
		if (is_relaxed_extreme(atomic)) {
			test_first(atomic);
			changed = true;
		}
	return changed;
}
