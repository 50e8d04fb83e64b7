/*
 * Settles how the arithmetic of -cl-fast-relaxed-math and its kin is rounded. Left to itself, LLVM would
 * reorder and estimate according to the width and to what it knows of the launch, and a kernel's result
 * would change with the variant that runs. So the one liberty that pays is taken here, and the rest
 * withdrawn.
 *
 *   before:  %q = fdiv reassoc nnan arcp %x, 3.0    %s = fadd reassoc nnan arcp %q, %y
 *   after:   %q = fmul %x, 0.333                    %s = fadd nnan %q, %y
 */
#include "compiler/ir/extras.h"
#include "compiler/lower/lower.h"

#include <math.h>

/* These change no result of a kernel that keeps its promise. */
enum { KEPT_FLAGS = LLVMFastMathNoNaNs | LLVMFastMathNoInfs };

/* The inverse of a constant near either end of the range would overflow, or lose its digits. */
static LLVMValueRef multiply_by_inverse(LLVMValueRef quotient)
{
	LLVMValueRef divisor = LLVMGetOperand(quotient, 1);
	LLVMTypeRef type = LLVMTypeOf(quotient);
	if (!LLVMIsConstant(divisor) || element_type(type) == LLVMHalfType())
		return NULL;
	LLVMValueRef *inverses = NEW(LLVMValueRef, element_count(type));
	for (unsigned i = 0; i < element_count(type); i++) {
		LLVMValueRef element = is_vector(type) ? LLVMGetAggregateElement(divisor, i) : divisor;
		double size =
			LLVMIsAConstantFP(element) ? LLVMConstRealGetDouble(element, &(LLVMBool){ 0 }) : 0;
		if (!(fabs(size) > 0x1p-126 && fabs(size) < 0x1p126))
			return NULL;
		inverses[i] = LLVMConstReal(element_type(type), 1 / size);
	}
	return LLVMBuildFMul(builder_before(quotient), LLVMGetOperand(quotient, 0),
	                     is_vector(type) ? LLVMConstVector(inverses, element_count(type)) : inverses[0],
	                     "");
}

static void settle(LLVMValueRef instruction, LLVMFastMathFlags flags)
{
	drop_rounding_flags(instruction);
	LLVMValueRef product = opcode_of(instruction) == LLVMFDiv && flags & LLVMFastMathAllowReciprocal
	                               ? multiply_by_inverse(instruction)
	                               : NULL;
	if (product) {
		LLVMReplaceAllUsesWith(instruction, product);
		LLVMInstructionEraseFromParent(instruction);
	}
}

bool settle_roundings(struct kernel *kernel)
{
	static const char *const withdrawn[] = { "unsafe-fp-math", "approx-func-fp-math",
		                                 "no-signed-zeros-fp-math", "less-precise-fpmad" };
	bool changed = false;
	for_each_function(function, kernel->ir) {
		for (size_t i = 0; i < ARRAY_SIZE(withdrawn); i++)
			remove_attribute(function, LLVMAttributeFunctionIndex, withdrawn[i]);
		for_each_instruction(instruction, function)
			if (LLVMCanValueUseFastMathFlags(instruction) &&
			    LLVMGetFastMathFlags(instruction) & ~KEPT_FLAGS) {
				settle(instruction, LLVMGetFastMathFlags(instruction));
				changed = true;
			}
	}
	return changed;
}
