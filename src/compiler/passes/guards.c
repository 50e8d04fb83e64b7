/*
 * In OpenCL C, dividing by zero, or the most negative integer by -1, gives some value. In LLVM it is
 * undefined and on x86 it traps, so such a divisor becomes 1 before anything is optimised.
 */
#include "compiler/passes/passes.h"

static void guard(LLVMValueRef division, bool is_signed)
{
	LLVMValueRef dividend = LLVMGetOperand(division, 0), divisor = LLVMGetOperand(division, 1);
	int64_t constant;
	if (is_const_int(divisor, &constant) && constant > 0)
		return;
	LLVMTypeRef type = LLVMTypeOf(divisor);
	LLVMBuilderRef builder = builder_before(division);
	LLVMValueRef traps = LLVMBuildIsNull(builder, divisor, "");
	if (is_signed) {
		LLVMValueRef lowest =
			const_int(type, UINT64_MAX << (LLVMGetIntTypeWidth(element_type(type)) - 1));
		LLVMValueRef overflows =
			LLVMBuildAnd(builder, LLVMBuildICmp(builder, LLVMIntEQ, dividend, lowest, ""),
		                     LLVMBuildICmp(builder, LLVMIntEQ, divisor, const_int(type, -1), ""), "");
		traps = LLVMBuildOr(builder, traps, overflows, "");
	}
	LLVMSetOperand(division, 1, LLVMBuildSelect(builder, traps, const_int(type, 1), divisor, ""));
}

void guard_divisions(struct kernel *kernel)
{
	for_each_function(function, kernel->ir)
		for_each_instruction(instruction, function) {
			LLVMOpcode opcode = opcode_of(instruction);
			if (opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMUDiv ||
			    opcode == LLVMURem)
				guard(instruction, opcode == LLVMSDiv || opcode == LLVMSRem);
		}
}
