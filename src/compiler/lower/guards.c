/*
 * In OpenCL C, dividing by zero, or the most negative integer by -1, gives some value. In LLVM it is
 * undefined and the processor may trap, so a divisor of 0 or -1 becomes 1 before anything is optimised.
 */
#include "compiler/lower/lower.h"

/* The test is of the divisor alone, so one that all lanes share stays so. */
static void guard(LLVMValueRef division, bool is_signed)
{
	LLVMValueRef divisor = LLVMGetOperand(division, 1);
	int64_t constant;
	if (is_const_int(divisor, &constant) && constant > 0)
		return;
	LLVMTypeRef type = LLVMTypeOf(divisor);
	LLVMBuilderRef builder = builder_before(division);
	LLVMValueRef may_trap = LLVMBuildIsNull(builder, divisor, "");
	LLVMValueRef negates =
		is_signed ? LLVMBuildICmp(builder, LLVMIntEQ, divisor, const_int(type, -1), "") : NULL;
	if (negates)
		may_trap = LLVMBuildOr(builder, may_trap, negates, "");
	LLVMSetOperand(division, 1, LLVMBuildSelect(builder, may_trap, const_int(type, 1), divisor, ""));
	if (opcode_of(division) == LLVMSDiv) {
		LLVMValueRef quotient = build_copy_of(builder, division);
		replace_and_erase(
			division,
			LLVMBuildSelect(builder, negates, LLVMBuildNeg(builder, quotient, ""), quotient, ""));
	}
}

void guard_divisions(LLVMModuleRef ir)
{
	for_each_function(function, ir)
		for_each_instruction(instruction, function) {
			LLVMOpcode opcode = opcode_of(instruction);
			if (is_division(opcode))
				guard(instruction, opcode == LLVMSDiv || opcode == LLVMSRem);
		}
}

bool add_guards(struct kernel *kernel)
{
	guard_divisions(kernel->ir);
	return true;
}
