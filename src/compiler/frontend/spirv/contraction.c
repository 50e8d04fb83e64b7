/*
 * Fuses the products and sums that the producer has allowed to be contracted, as clang does in source. Later
 * steps fuse nothing, so that all variants of a kernel round alike.
 *
 *   before:  %p = fmul contract float %a, %b     %s = fsub contract float %p, %c
 *   after:   %n = fneg float %c                  %s = call float @llvm.fmuladd(float %a, float %b, float %n)
 */
#include "compiler/frontend/spirv/spirv.h"
#include "compiler/ir/build.h"

static bool may_contract(LLVMValueRef value, LLVMOpcode opcode)
{
	return opcode_of(value) == opcode && LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract;
}

/* A product from another block may have been moved out of a loop, and should stay there. */
static bool may_fuse(LLVMValueRef product, LLVMValueRef sum)
{
	return may_contract(product, LLVMFMul) && !LLVMGetNextUse(LLVMGetFirstUse(product)) &&
	       LLVMGetInstructionParent(product) == LLVMGetInstructionParent(sum);
}

static void fuse(LLVMValueRef sum, unsigned side)
{
	LLVMValueRef product = LLVMGetOperand(sum, side);
	LLVMValueRef args[] = { LLVMGetOperand(product, 0), LLVMGetOperand(product, 1),
		                LLVMGetOperand(sum, !side) };
	LLVMBuilderRef builder = builder_before(sum);
	take_location(builder, sum);
	if (opcode_of(sum) == LLVMFSub) {
		LLVMValueRef *subtracted = &args[side ? 0 : 2];
		*subtracted = LLVMBuildFNeg(builder, *subtracted, "");
	}
	LLVMTypeRef type = LLVMTypeOf(sum);
	replace_and_erase(sum, build_intrinsic(builder, "llvm.fmuladd", &type, 1, args));
	LLVMInstructionEraseFromParent(product);
}

void contract_products(LLVMModuleRef ir)
{
	for_each_function(function, ir)
		for_each_instruction(sum, function) {
			if (!may_contract(sum, LLVMFAdd) && !may_contract(sum, LLVMFSub))
				continue;
			if (may_fuse(LLVMGetOperand(sum, 0), sum))
				fuse(sum, 0);
			else if (may_fuse(LLVMGetOperand(sum, 1), sum))
				fuse(sum, 1);
		}
}
