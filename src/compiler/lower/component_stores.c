/*
 * For `p->y = x` clang loads the whole vector and stores it back, which would undo what another work-item has
 * meanwhile written to p->z. So only the components that the source names are stored.
 *
 *   before:  %v = load <4 x float>, %p   %w = insertelement %v, %x, 1   store %w, %p
 *   after:   store float %x, %p + 4
 *
 * Legal because the item itself writes nothing between the load and the store, so the other components would
 * get the values that they have.
 */
#include "compiler/item.h"
#include "compiler/lower/lower.h"

static LLVMValueRef operation_before(LLVMValueRef instruction)
{
	do
		instruction = LLVMGetPreviousInstruction(instruction);
	while (instruction && !address_of(instruction) && !LLVMIsAFenceInst(instruction) &&
	       (!LLVMIsACallInst(instruction) || is_count(instruction)));
	return instruction;
}

static bool writes_back(LLVMValueRef store)
{
	LLVMValueRef update = LLVMGetOperand(store, 0);
	if (!LLVMIsAInsertElementInst(update) && !LLVMIsAShuffleVectorInst(update))
		return false;
	LLVMValueRef old = LLVMGetOperand(update, 0);
	return LLVMIsALoadInst(old) && address_of(old) == address_of(store) &&
	       LLVMTypeOf(old) == LLVMTypeOf(update) && old == operation_before(store);
}

static void store_component(LLVMBuilderRef builder, LLVMValueRef store, LLVMValueRef value,
                            LLVMValueRef index)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	index = LLVMBuildZExtOrBitCast(builder, index, LLVMInt64Type(), "");
	LLVMValueRef address = LLVMBuildGEP2(builder, type, address_of(store), &index, 1, "");
	LLVMSetVolatile(
		build_store(builder, value, address, min_u64(stored_size(type), LLVMGetAlignment(store))),
		LLVMGetVolatile(store));
}

static void erase_if_unused(LLVMValueRef instruction)
{
	if (!LLVMGetFirstUse(instruction))
		LLVMInstructionEraseFromParent(instruction);
}

static void narrow(LLVMValueRef store)
{
	LLVMBuilderRef builder = builder_before(store);
	LLVMValueRef update = LLVMGetOperand(store, 0), old = LLVMGetOperand(update, 0);
	if (LLVMIsAInsertElementInst(update))
		store_component(builder, store, LLVMGetOperand(update, 1), LLVMGetOperand(update, 2));
	int count = element_count(LLVMTypeOf(old));
	for (int i = 0; LLVMIsAShuffleVectorInst(update) && i < count; i++) {
		int source = LLVMGetMaskValue(update, i);
		if (source >= 0 && source != i)
			store_component(builder, store,
			                LLVMBuildExtractElement(builder,
			                                        LLVMGetOperand(update, source / count),
			                                        const_i32(source % count), ""),
			                const_i32(i));
	}
	LLVMInstructionEraseFromParent(store);
	erase_if_unused(update);
	erase_if_unused(old);
}

/* The reference mode runs one item at a time. Other drivers do lose such writes, so the checker sees a race.
 */
bool store_components(struct kernel *kernel)
{
	if (has_flag(kernel, VARIANT_REFERENCE | VARIANT_CHECKS_RACES))
		return false;
	bool changed = false;
	for_each_function(function, kernel->ir)
		for_each_instruction(store, function)
			if (LLVMIsAStoreInst(store) && declared_space(address_of(store)) != SPACE_PRIVATE &&
			    writes_back(store)) {
				narrow(store);
				changed = true;
			}
	return changed;
}
