/* A chunk calls the checker's hook once for all its lanes. */
#include "compiler/check/check.h"
#include "compiler/emit/emitter.h"

static LLVMValueRef chunk_operand(void *emitter, LLVMValueRef check, enum check_operand operand,
                                  LLVMValueRef lanes)
{
	struct emitter *e = emitter;
	LLVMValueRef value = LLVMGetOperand(check, operand);
	if (operand != CHECK_CONTEXT)
		return wide_value(e, value);
	/* Lanes that run together have come through the same calls. */
	if (is_uniform(shape_of(e->shapes, value)))
		return row_value(e, value, 0);
	LLVMValueRef first = build_intrinsic(e->b, "llvm.cttz", (LLVMTypeRef[]){ LLVMInt64Type() }, 1,
	                                     (LLVMValueRef[]){ lanes, const_int(LLVMInt1Type(), true) });
	return LLVMBuildExtractElement(e->b, wide_value(e, value), first, "");
}

void emit_check(struct emitter *e, LLVMValueRef check)
{
	LLVMValueRef when = LLVMGetOperand(check, CHECK_WHEN), lanes;
	if (LLVMIsNull(when))
		return;
	if (is_uniform(shape_of(e->shapes, when))) {
		lanes = LLVMBuildSelect(e->b, row_value(e, when, 0), mask_bits(e, e->mask), const_i64(0), "");
	} else {
		LLVMValueRef mask = to_stored(e, LLVMBuildFreeze(e->b, wide_value(e, when), ""));
		lanes = mask_bits(e, e->mask ? LLVMBuildAnd(e->b, mask, e->mask, "") : mask);
	}
	build_hook_call(e->kernel, e->b, check, lanes, chunk_operand, e);
}
