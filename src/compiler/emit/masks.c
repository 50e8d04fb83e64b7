/* Without mask registers a mask is a vector of words, because LLVM would pack booleans into bytes. */
#include "compiler/emit/emitter.h"

#include <stdlib.h>

LLVMTypeRef mask_type(const struct emitter *e)
{
	return LLVMVectorType(e->kernel->target.has_mask_registers ? LLVMInt1Type() : LLVMInt32Type(),
	                      e->lanes);
}

LLVMValueRef active_lanes(struct emitter *e, LLVMValueRef mask)
{
	if (e->kernel->target.has_mask_registers)
		return mask;
	if (opcode_of(mask) == LLVMSExt)
		return LLVMGetOperand(mask, 0);
	LLVMValueRef active = LLVMBuildICmp(e->b, LLVMIntSLT, mask, LLVMConstNull(LLVMTypeOf(mask)), "");
	map_put(&e->masks, active, mask);
	return active;
}

static LLVMValueRef bits_of(struct emitter *e, LLVMValueRef mask)
{
	return LLVMBuildBitCast(e->b, active_lanes(e, mask), LLVMIntType(element_count(LLVMTypeOf(mask))),
	                        "");
}

LLVMValueRef mask_bits(struct emitter *e, LLVMValueRef mask)
{
	if (!mask)
		return const_i64(UINT64_MAX >> (64 - e->lanes));
	return LLVMBuildZExtOrBitCast(e->b, bits_of(e, mask), LLVMInt64Type(), "");
}

/* Combines the registers of a mask first, so that only one leaves the vector unit. */
static LLVMValueRef folded_bits(struct emitter *e, LLVMValueRef mask, LLVMOpcode operation)
{
	unsigned count = element_count(LLVMTypeOf(mask));
	for (; count * 4 > e->kernel->target.register_bytes; count /= 2)
		mask = LLVMBuildBinOp(e->b, operation, build_slice(e->b, mask, 0, count / 2),
		                      build_slice(e->b, mask, count / 2, count / 2), "");
	return bits_of(e, mask);
}

LLVMValueRef any_lane(struct emitter *e, LLVMValueRef mask)
{
	return LLVMBuildIsNotNull(e->b, folded_bits(e, mask, LLVMOr), "");
}

LLVMValueRef all_lanes(struct emitter *e, LLVMValueRef mask)
{
	LLVMValueRef bits = folded_bits(e, mask, LLVMAnd);
	return LLVMBuildICmp(e->b, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "");
}

LLVMValueRef is_all_zero(struct emitter *e, LLVMValueRef vector)
{
	for (unsigned half; stored_size(LLVMTypeOf(vector)) > e->kernel->target.register_bytes;) {
		half = element_count(LLVMTypeOf(vector)) / 2;
		vector = LLVMBuildOr(e->b, build_slice(e->b, vector, 0, half),
		                     build_slice(e->b, vector, half, half), "");
	}
	LLVMTypeRef bits = LLVMIntType(element_count(LLVMTypeOf(vector)));
	return LLVMBuildIsNull(e->b, LLVMBuildBitCast(e->b, LLVMBuildIsNotNull(e->b, vector, ""), bits, ""),
	                       "");
}

LLVMValueRef row_is_active(struct emitter *e, unsigned row)
{
	if (!e->mask || e->rows == 1)
		return const_int(LLVMInt1Type(), true);
	return any_lane(e, build_slice(e->b, e->mask, row * e->width, e->width));
}

LLVMValueRef count_active_lanes(struct emitter *e)
{
	if (!e->active_count) {
		LLVMValueRef bits = mask_bits(e, e->mask);
		e->active_count =
			build_intrinsic(e->b, "llvm.ctpop", (LLVMTypeRef[]){ LLVMInt64Type() }, 1, &bits);
	}
	return e->active_count;
}

/* A strided value that does not wrap lies between its first and its last lane. */
static LLVMValueRef test_comparison(struct emitter *e, LLVMValueRef compare, bool outcome, unsigned row)
{
	LLVMValueRef left = LLVMGetOperand(compare, 0), right = LLVMGetOperand(compare, 1);
	LLVMTypeRef type = LLVMTypeOf(left);
	struct shape a = shape_of(e->shapes, left), b = shape_of(e->shapes, right);
	int64_t stride = a.stride ? a.stride : b.stride;
	if (a.kind != SHAPE_STRIDED || b.kind != SHAPE_STRIDED || (a.stride && b.stride) ||
	    !is_integer(type) || LLVMGetIntTypeWidth(type) < 32 || stride > UINT16_MAX ||
	    stride < -UINT16_MAX)
		return NULL;
	LLVMValueRef first = row_value(e, a.stride ? left : right, row),
		     fixed = row_value(e, a.stride ? right : left, row);
	LLVMValueRef last = LLVMBuildAdd(e->b, first, const_int(type, stride * (e->width - 1)), "");
	LLVMValueRef low = stride > 0 ? first : last, high = stride > 0 ? last : first;

	LLVMIntPredicate predicate = LLVMGetICmpPredicate(compare);
	if (predicate == LLVMIntEQ || predicate == LLVMIntNE) {
		if ((predicate == LLVMIntEQ) == outcome)
			return const_int(LLVMInt1Type(), false);
		return LLVMBuildICmp(e->b, LLVMIntUGT, LLVMBuildSub(e->b, fixed, low, ""),
		                     const_int(type, labs(stride) * (e->width - 1)), "");
	}
	bool is_less = predicate == LLVMIntULT || predicate == LLVMIntULE || predicate == LLVMIntSLT ||
	               predicate == LLVMIntSLE;
	LLVMValueRef hardest = (is_less == outcome) == (a.stride != 0) ? high : low;
	LLVMValueRef holds =
		LLVMBuildICmp(e->b, predicate, a.stride ? hardest : fixed, a.stride ? fixed : hardest, "");
	if (!outcome)
		holds = LLVMBuildNot(e->b, holds, "");
	if (is_item_index(a.stride ? left : right))
		return holds;
	return LLVMBuildAnd(
		e->b, holds,
		LLVMBuildICmp(e->b, predicate >= LLVMIntSGT ? LLVMIntSLE : LLVMIntULE, low, high, ""), "");
}

static LLVMValueRef test_row(struct emitter *e, LLVMValueRef condition, bool outcome, LLVMBasicBlockRef block,
                             unsigned row)
{
	if (is_same_in_row(shape_of(e->shapes, condition))) {
		LLVMValueRef value = LLVMBuildFreeze(e->b, row_value(e, condition, row), "");
		return outcome ? value : LLVMBuildNot(e->b, value, "");
	}
	/* Only within the block are the operands at hand. */
	if (!LLVMIsAInstruction(condition) || LLVMGetInstructionParent(condition) != block)
		return NULL;
	if (LLVMIsAICmpInst(condition)) {
		LLVMValueRef test = test_comparison(e, condition, outcome, row);
		return test ? LLVMBuildFreeze(e->b, test, "") : NULL;
	}
	LLVMValueRef operands[2];
	LLVMOpcode opcode = logical_operands(condition, operands);
	LLVMValueRef a = opcode ? test_row(e, operands[0], outcome, block, row) : NULL;
	LLVMValueRef b = a ? test_row(e, operands[1], outcome, block, row) : NULL;
	return b ? LLVMBuildBinOp(e->b, (opcode == LLVMAnd) == outcome ? LLVMAnd : LLVMOr, a, b, "") : NULL;
}

LLVMValueRef test_all_lanes(struct emitter *e, LLVMValueRef condition, bool outcome, LLVMBasicBlockRef block)
{
	LLVMValueRef all = test_row(e, condition, outcome, block, 0);
	for (unsigned row = 1; all && row < e->rows; row++)
		all = LLVMBuildAnd(e->b, all, test_row(e, condition, outcome, block, row), "");
	return all;
}
