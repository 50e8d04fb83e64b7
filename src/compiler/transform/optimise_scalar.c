/*
 * A work-item that runs by itself may still have loops and arithmetic that fill the registers, so LLVM's own
 * vectorisers work along it.
 *
 *   before:  for (k = 0; k < n; k++) out[k] = 2 * in[k];
 *   after:   for (k = 0; k + 8 <= n; k += 8) out[k .. k + 7] = 2 * in[k .. k + 7];   and a loop for the rest
 *
 * Legal as any of LLVM's optimisations of one item is: see optimise.c.
 */
#include "compiler/ir/passes.h"
#include "compiler/transform/transform.h"

/* The same address, from the same object, in that object's own address space. */
static LLVMValueRef without_casts(struct map *known, LLVMValueRef pointer)
{
	if (LLVMIsAAddrSpaceCastInst(pointer))
		return without_casts(known, LLVMGetOperand(pointer, 0));
	if (!LLVMIsAGetElementPtrInst(pointer))
		return pointer;
	if (!map_get(known, pointer)) {
		int count = LLVMGetNumOperands(pointer) - 1;
		LLVMValueRef base = without_casts(known, LLVMGetOperand(pointer, 0)), indices[count + 1];
		for (int i = 0; i < count; i++)
			indices[i] = LLVMGetOperand(pointer, i + 1);
		map_put(known, pointer,
		        base == LLVMGetOperand(pointer, 0)
		                ? pointer
		                : LLVMBuildGEPWithNoWrapFlags(
					  builder_before(pointer), LLVMGetGEPSourceElementType(pointer), base,
					  indices, count, "", LLVMGEPGetNoWrapFlags(pointer)));
	}
	return map_get(known, pointer);
}

bool optimise_scalar(struct kernel *kernel)
{
	/* LLVM 19's SLP vectoriser makes invalid code if it gathers from one object in two address spaces. */
	struct map known = { 0 };
	for_each_item_instruction(access, kernel->ir)
		if (is_plain_access(access))
			LLVMSetOperand(access, address_index(access),
			               without_casts(&known, address_of(access)));
	return apply_passes(kernel, "function(loop(indvars),loop-vectorize," INSTCOMBINE
	                            ",simplifycfg,slp-vectorizer," INSTCOMBINE ")");
}
