/* Atomics that a chunk makes with fewer bus locks than it has lanes. */
#include "compiler/analysis/reorder.h"
#include "compiler/emit/access.h"
#include "compiler/transform/transform.h"

/* The intrinsic that combines the lanes' operands, and the operand that changes nothing. */
static const char *find_reduction(LLVMValueRef atomic, LLVMValueRef *neutral)
{
	LLVMTypeRef type = LLVMTypeOf(atomic);
	if (!is_integer(type))
		return NULL;
	uint64_t lowest = UINT64_MAX << (LLVMGetIntTypeWidth(type) - 1);
	*neutral = const_int(type, 0);
	switch (LLVMGetAtomicRMWBinOp(atomic)) {
	case LLVMAtomicRMWBinOpAdd:
	case LLVMAtomicRMWBinOpSub: return "llvm.vector.reduce.add";
	case LLVMAtomicRMWBinOpOr: return "llvm.vector.reduce.or";
	case LLVMAtomicRMWBinOpXor: return "llvm.vector.reduce.xor";
	case LLVMAtomicRMWBinOpUMax: return "llvm.vector.reduce.umax";
	case LLVMAtomicRMWBinOpAnd: *neutral = const_int(type, -1); return "llvm.vector.reduce.and";
	case LLVMAtomicRMWBinOpUMin: *neutral = const_int(type, -1); return "llvm.vector.reduce.umin";
	case LLVMAtomicRMWBinOpMax: *neutral = const_int(type, lowest); return "llvm.vector.reduce.smax";
	case LLVMAtomicRMWBinOpMin: *neutral = const_int(type, ~lowest); return "llvm.vector.reduce.smin";
	default: return NULL;
	}
}

/* For each lane, the sum of the lanes before it. */
static LLVMValueRef sums_before(struct emitter *e, LLVMValueRef operands)
{
	LLVMValueRef sums = operands, zero = LLVMConstNull(LLVMTypeOf(operands));
	for (unsigned distance = 1; distance < e->lanes; distance *= 2) {
		LLVMValueRef shift = const_steps(LLVMInt32Type(), e->lanes, e->lanes - distance, 1);
		sums = LLVMBuildAdd(e->b, sums, LLVMBuildShuffleVector(e->b, zero, sums, shift, ""), "");
	}
	return LLVMBuildSub(e->b, sums, operands, "");
}

/* Where all lanes update one address, one atomic does. No thread can tell it from theirs in a quick row. */
void emit_combined_atomic(struct emitter *e, LLVMValueRef atomic)
{
	LLVMValueRef neutral;
	const char *reduction = find_reduction(atomic, &neutral);
	LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
	bool is_sum = operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpSub;
	require(is_uniform(shape_of(e->shapes, address_of(atomic))) && reduction &&
	        (is_sum || !LLVMGetFirstUse(atomic)));

	LLVMValueRef operands = wide_value(e, LLVMGetOperand(atomic, 1));
	if (e->mask)
		operands = LLVMBuildSelect(e->b, active_lanes(e, e->mask), operands,
		                           build_splat(e->b, neutral, e->lanes), "");
	LLVMValueRef total =
		build_intrinsic(e->b, reduction, (LLVMTypeRef[]){ LLVMTypeOf(operands) }, 1, &operands);
	LLVMValueRef old = LLVMBuildAtomicRMW(e->b, operation, row_value(e, address_of(atomic), 0), total,
	                                      LLVMGetOrdering(atomic), false);
	if (has_marker(atomic, DEFERRED_MARKER))
		set_marker(old, DEFERRED_MARKER);
	if (LLVMGetFirstUse(atomic))
		define_wide(e, atomic,
		            LLVMBuildBinOp(e->b, operation == LLVMAtomicRMWBinOpAdd ? LLVMAdd : LLVMSub,
		                           build_splat(e->b, old, e->lanes), sums_before(e, operands), ""));
}

/*
 * A lane whose update would store what it reads is done once it has read: see transform/test_extremes.c. A
 * gather reads each aligned element in one piece, and those lanes count as having come first.
 */
void emit_filtered_atomic(struct emitter *e, LLVMValueRef atomic)
{
	require(is_relaxed_extreme(atomic) && !LLVMGetFirstUse(atomic));
	LLVMValueRef seen;
	struct access access = { .instruction = atomic,
		                 .pointer = address_of(atomic),
		                 .element = LLVMTypeOf(atomic),
		                 .size = stored_size(LLVMTypeOf(atomic)),
		                 .components = 1,
		                 .lanes = e->lanes,
		                 .loaded = &seen };
	access_by_gather(e, &access);
	LLVMValueRef wanted = build_update(e->b, LLVMGetAtomicRMWBinOp(atomic), seen,
	                                   wide_value(e, LLVMGetOperand(atomic, 1)));
	LLVMValueRef mask = e->mask,
		     changing = to_stored(
			     e, LLVMBuildFreeze(e->b, LLVMBuildICmp(e->b, LLVMIntNE, wanted, seen, ""), ""));
	e->mask = mask ? LLVMBuildAnd(e->b, mask, changing, "") : changing;
	LLVMValueRef any = any_lane(e, e->mask);
	LLVMBasicBlockRef after = add_block(e->b), some = add_block(e->b);
	LLVMBuildCondBr(e->b, any, some, after);
	LLVMPositionBuilderAtEnd(e->b, some);
	emit_for_each_lane(e, atomic);
	LLVMBuildBr(e->b, after);
	LLVMPositionBuilderAtEnd(e->b, after);
	e->mask = mask;
}
