/* A chunk has whole sub-groups, so an exchange is done in its registers, and the mask says who takes part. */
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
	enum { DEEPEST = 6 };
	LLVMValueRef known = constant_lanes(e, lane, DEEPEST);
	unsigned size = kernel_sub_group_size(e->kernel->info);
	for (unsigned i = 0; known && i < e->lanes; i++) {
		int64_t index;
		if (!LLVMIsConstant(known) || !is_const_int(LLVMGetAggregateElement(known, i), &index))
			return false;
		indices[i] = i / size * size + (index & (size - 1));
	}
	return known;
}

/* Only words can be permuted by a vector of indices on every target. */
static LLVMValueRef permute(struct emitter *e, LLVMValueRef values, LLVMValueRef indices)
{
	const struct target *target = &e->kernel->target;
	LLVMTypeRef type = LLVMTypeOf(values);
	unsigned bytes = stored_size(element_type(type)), count = element_count(type);
	if (bytes == 8) {
		LLVMValueRef both =
			LLVMBuildBitCast(e->b, values, LLVMVectorType(LLVMInt32Type(), 2 * count), "");
		LLVMValueRef halves[2];
		for (unsigned i = 0; i < 2; i++)
			halves[i] =
				build_permutation(target, e->b, build_pick(e->b, both, i, 2, count), indices);
		return LLVMBuildBitCast(e->b, build_interleave(e->b, halves, 2), type, "");
	}
	LLVMTypeRef bits = LLVMVectorType(LLVMIntType(8 * bytes), count);
	values = LLVMBuildZExtOrBitCast(e->b, LLVMBuildBitCast(e->b, values, bits, ""), LLVMTypeOf(indices),
	                                "");
	values = LLVMBuildTruncOrBitCast(e->b, build_permutation(target, e->b, values, indices), bits, "");
	return LLVMBuildBitCast(e->b, values, type, "");
}

/* The lanes of a wide value that belong to the sub-group at lane `first`. */
static LLVMValueRef in_sub_group(struct emitter *e, LLVMValueRef wide, unsigned first)
{
	return build_slice(e->b, wide, first, kernel_sub_group_size(e->kernel->info));
}

static LLVMValueRef shuffle(struct emitter *e, LLVMValueRef values, LLVMValueRef lane, unsigned first)
{
	bool is_shared = is_uniform(shape_of(e->shapes, lane));
	LLVMValueRef index = is_shared ? row_value(e, lane, 0) : in_sub_group(e, wide_value(e, lane), first);
	if (!LLVMIsAConstantInt(index))
		index = LLVMBuildFreeze(e->b, index, "");
	index = LLVMBuildAnd(e->b, index, const_int(LLVMTypeOf(index), element_count(LLVMTypeOf(values)) - 1),
	                     "");
	values = LLVMBuildFreeze(e->b, values, "");
	return is_shared ? LLVMBuildExtractElement(e->b, values, index, "") : permute(e, values, index);
}

/* A scalar if all of the sub-group's items get the same. */
static LLVMValueRef exchange_within(struct emitter *e, LLVMValueRef exchange, unsigned first)
{
	LLVMValueRef values = in_sub_group(e, wide_value(e, LLVMGetOperand(exchange, EXCHANGE_VALUE)), first),
		     operand = LLVMGetOperand(exchange, EXCHANGE_OPERAND);
	if (exchange_kind_of(exchange) == EXCHANGE_SHUFFLE)
		return shuffle(e, values, operand, first);
	return build_collective(e->b, exchange, values,
	                        e->mask ? in_sub_group(e, active_lanes(e, e->mask), first) : NULL,
	                        in_sub_group(e, wide_value(e, operand), first));
}

static LLVMValueRef exchange_result(struct emitter *e, LLVMValueRef exchange)
{
	LLVMValueRef value = LLVMGetOperand(exchange, EXCHANGE_VALUE),
		     lane = LLVMGetOperand(exchange, EXCHANGE_OPERAND);
	bool is_shuffle = exchange_kind_of(exchange) == EXCHANGE_SHUFFLE,
	     varies = is_wide(shape_of(e->shapes, exchange));
	unsigned size = kernel_sub_group_size(e->kernel->info), pattern[VARIANT_MOST_LANES];
	if (is_shuffle && is_uniform(shape_of(e->shapes, value)))
		return varies ? wide_value(e, value) : row_value(e, value, 0);
	if (!varies) {
		require(e->lanes == size);
		return exchange_within(e, exchange, 0);
	}
	if (is_shuffle && find_pattern_of(e, lane, pattern))
		return build_shuffle(e->b, LLVMBuildFreeze(e->b, wide_value(e, value), ""), NULL, pattern,
		                     e->lanes);
	LLVMValueRef results[VARIANT_MOST_LANES / KERNEL_SMALLEST_SUB_GROUP];
	for (unsigned i = 0; i < e->lanes / size; i++) {
		results[i] = exchange_within(e, exchange, i * size);
		if (!is_vector(LLVMTypeOf(results[i])))
			results[i] = build_splat(e->b, results[i], size);
	}
	return build_concat(e->b, results, e->lanes / size);
}

void emit_exchange(struct emitter *e, LLVMValueRef exchange)
{
	require(e->lanes == kernel_sub_group_size(e->kernel->info) * max_u64(e->plan->joined_sub_groups, 1));
	define(e, exchange, (struct parts){ { exchange_result(e, exchange) } });
}
