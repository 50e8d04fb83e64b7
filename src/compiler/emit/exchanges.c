/* The chunk is a sub-group, so an exchange is done in its registers, and the mask says who takes part. */
#include "compiler/emit/emitter.h"
#include "compiler/ir/elementwise.h"
#include "compiler/lower/lower.h"

/* The lanes of a value that follows from the sub-group local id alone, such as `id ^ 1`; or NULL. */
static LLVMValueRef constant_lanes(struct emitter *e, LLVMValueRef value, unsigned depth)
{
	if (LLVMIsAConstantInt(value) || item_param_of(value) == ITEM_LANE)
		return wide_value(e, value);
	if (!depth || !is_integer(LLVMTypeOf(value)) || !is_elementwise(value) || LLVMIsACallInst(value) ||
	    is_division(opcode_of(value)))
		return NULL;
	LLVMValueRef operands[MOST_ELEMENTWISE_OPERANDS] = { NULL };
	for (int i = 0; i < LLVMGetNumOperands(value); i++) {
		operands[i] = constant_lanes(e, LLVMGetOperand(value, i), depth - 1);
		if (!operands[i] || !LLVMIsConstant(operands[i]))
			return NULL;
	}
	return build_elementwise(e->b, value, operands);
}

static bool find_pattern_of(struct emitter *e, LLVMValueRef lane, unsigned *indices)
{
	enum { DEEPEST = 5 };
	LLVMValueRef known = constant_lanes(e, lane, DEEPEST);
	for (unsigned i = 0; known && i < e->lanes; i++) {
		int64_t index;
		if (!LLVMIsConstant(known) || !is_const_int(LLVMGetAggregateElement(known, i), &index))
			return false;
		indices[i] = index & (e->lanes - 1);
	}
	return known;
}

/* Only words can be permuted by a vector of indices on every target. */
static LLVMValueRef permute(struct emitter *e, LLVMValueRef values, LLVMValueRef indices)
{
	const struct target *target = &e->kernel->target;
	LLVMTypeRef type = LLVMTypeOf(values), words = wide_type(e, LLVMInt32Type());
	unsigned bytes = stored_size(element_type(type));
	if (bytes == 8) {
		LLVMValueRef both =
			LLVMBuildBitCast(e->b, values, LLVMVectorType(LLVMInt32Type(), 2 * e->lanes), "");
		LLVMValueRef halves[2];
		for (unsigned i = 0; i < 2; i++)
			halves[i] = build_permutation(target, e->b, build_pick(e->b, both, i, 2, e->lanes),
			                              indices);
		return LLVMBuildBitCast(e->b, build_interleave(e->b, halves, 2), type, "");
	}
	LLVMTypeRef bits = wide_type(e, LLVMIntType(8 * bytes));
	values = LLVMBuildZExtOrBitCast(e->b, LLVMBuildBitCast(e->b, values, bits, ""), words, "");
	values = LLVMBuildTruncOrBitCast(e->b, build_permutation(target, e->b, values, indices), bits, "");
	return LLVMBuildBitCast(e->b, values, type, "");
}

static LLVMValueRef shuffle(struct emitter *e, LLVMValueRef value, LLVMValueRef lane)
{
	if (is_uniform(shape_of(e->shapes, value)))
		return row_value(e, value, 0);
	LLVMValueRef values = LLVMBuildFreeze(e->b, wide_value(e, value), "");
	bool is_shared = is_uniform(shape_of(e->shapes, lane));
	unsigned pattern[KERNEL_SUB_GROUP_SIZE];
	if (!is_shared && find_pattern_of(e, lane, pattern))
		return build_shuffle(e->b, values, NULL, pattern, e->lanes);
	LLVMValueRef index = is_shared ? row_value(e, lane, 0) : wide_value(e, lane);
	if (!LLVMIsAConstantInt(index))
		index = LLVMBuildFreeze(e->b, index, "");
	index = LLVMBuildAnd(e->b, index, const_int(LLVMTypeOf(index), e->lanes - 1), "");
	return is_shared ? LLVMBuildExtractElement(e->b, values, index, "") : permute(e, values, index);
}

void emit_exchange(struct emitter *e, LLVMValueRef exchange)
{
	require(e->lanes == kernel_sub_group_size(e->kernel->info));
	LLVMValueRef value = LLVMGetOperand(exchange, EXCHANGE_VALUE),
		     operand = LLVMGetOperand(exchange, EXCHANGE_OPERAND);
	LLVMValueRef result =
		exchange_kind_of(exchange) == EXCHANGE_SHUFFLE
			? shuffle(e, value, operand)
			: build_collective(e->b, exchange, wide_value(e, value),
	                                   e->mask ? active_lanes(e, e->mask) : NULL, wide_value(e, operand));
	if (is_wide(shape_of(e->shapes, exchange)) && !is_vector(LLVMTypeOf(result)))
		result = build_splat(e->b, result, e->lanes);
	define(e, exchange, (struct parts){ { result } });
}
