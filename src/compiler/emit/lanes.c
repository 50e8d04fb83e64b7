/* What has no vector form runs in a loop over the active lanes, with its values on the stack. */
#include "compiler/analysis/objects.h"
#include "compiler/emit/emitter.h"

enum { UNROLLED_LANES = 8, LANES_AHEAD = 4 };

struct lane_loop begin_lanes(struct emitter *e)
{
	LLVMValueRef bits = mask_bits(e, e->mask);
	LLVMBasicBlockRef before = LLVMGetInsertBlock(e->b);
	struct lane_loop loop = { .header = add_block(e->b) };
	loop.before = LLVMBuildBr(e->b, loop.header);
	LLVMPositionBuilderAtEnd(e->b, loop.header);
	loop.lane = LLVMBuildPhi(e->b, LLVMInt64Type(), "");
	add_incoming(loop.lane, e->mask ? bits : const_i64(0), before);
	if (e->mask) {
		loop.remaining = loop.lane;
		loop.lane =
			build_intrinsic(e->b, "llvm.cttz", (LLVMTypeRef[]){ LLVMInt64Type() }, 1,
		                        (LLVMValueRef[]){ loop.remaining, const_int(LLVMInt1Type(), true) });
	}
	return loop;
}

/* A vector of odd-sized integers is packed in memory, so those are kept in whole bytes. */
static LLVMTypeRef buffered_type(LLVMTypeRef type)
{
	return is_integer(type) ? LLVMIntType(8 * allocated_size(type)) : type;
}

static LLVMValueRef lane_address(LLVMBuilderRef builder, const struct lane_loop *loop, LLVMValueRef buffer,
                                 LLVMTypeRef type)
{
	return LLVMBuildGEP2(builder, type, buffer, (LLVMValueRef[]){ loop->lane }, 1, "");
}

/* The builder is before the loop; `inside` is in it. */
static LLVMValueRef extract_lane(struct emitter *e, const struct lane_loop *loop, LLVMBuilderRef inside,
                                 LLVMValueRef wide, LLVMTypeRef type)
{
	if (!member_count(type)) {
		LLVMValueRef buffer = take_buffer(e);
		LLVMTypeRef kept = buffered_type(type);
		build_store(e->b, LLVMBuildZExtOrBitCast(e->b, wide, wide_type(e, kept), ""), buffer, 1);
		return LLVMBuildTruncOrBitCast(
			inside, build_load(inside, kept, lane_address(inside, loop, buffer, kept), 1), type,
			"");
	}
	LLVMValueRef whole = LLVMGetPoison(type);
	for (unsigned i = 0; i < member_count(type); i++) {
		LLVMValueRef member =
			extract_lane(e, loop, inside, wide_member(e, wide, type, i), member_type(type, i));
		whole = is_vector(type) ? LLVMBuildInsertElement(inside, whole, member, const_i32(i), "")
		                        : LLVMBuildInsertValue(inside, whole, member, i, "");
	}
	return whole;
}

LLVMValueRef lane_of_wide(struct emitter *e, const struct lane_loop *loop, LLVMValueRef wide,
                          LLVMTypeRef type)
{
	LLVMBuilderRef inside = e->b;
	e->b = builder_before(loop->before);
	LLVMValueRef extracted = extract_lane(e, loop, inside, wide, type);
	e->b = inside;
	return extracted;
}

/*
 * A processor may hold a load back until it knows the addresses of all earlier stores. Each lane would then
 * wait for the one before to load its offset, so the offsets are loaded a few lanes early.
 * The loop does not write their buffer, which has room for the loads past the last lane.
 */
static LLVMValueRef early_offset(struct emitter *e, const struct lane_loop *loop, LLVMValueRef offset)
{
	LLVMBuilderRef inside = e->b, before = e->b = builder_before(loop->before);
	LLVMTypeRef type = LLVMTypeOf(offset);
	LLVMValueRef buffer = take_buffer(e);
	build_store(before, wide_value(e, offset), buffer, 1);
	e->b = inside;
	LLVMValueRef ahead = build_offset(before, buffer, const_i64(LANES_AHEAD * stored_size(type)));
	LLVMValueRef queued = build_load(inside, type, lane_address(inside, loop, ahead, type), 1);
	for (unsigned lane = LANES_AHEAD; lane--;) {
		LLVMValueRef phi = LLVMBuildPhi(builder_before(loop->lane), type, "");
		add_incoming(phi,
		             build_load(before, type,
		                        build_offset(before, buffer, const_i64(lane * stored_size(type))), 1),
		             LLVMGetInstructionParent(loop->before));
		add_incoming(phi, queued, loop->header);
		queued = phi;
	}
	return queued;
}

LLVMValueRef lane_value(struct emitter *e, const struct lane_loop *loop, LLVMValueRef value)
{
	struct shape shape = shape_of(e->shapes, value);
	LLVMTypeRef type = LLVMTypeOf(value);
	if (is_uniform(shape))
		return row_value(e, value, 0);
	if (shape.kind == SHAPE_STRIDED && e->rows == 1) {
		LLVMValueRef first = row_value(e, value, 0),
			     distance = LLVMBuildMul(e->b, loop->lane, const_i64(shape.stride), "");
		return is_pointer(type) ? build_offset(e->b, first, distance)
		                        : LLVMBuildAdd(e->b, first,
		                                       LLVMBuildTruncOrBitCast(e->b, distance, type, ""), "");
	}
	struct address address = is_pointer(type) ? split_address(value) : (struct address){ 0 };
	if (address.offset) {
		LLVMValueRef base =
			build_offset(e->b, lane_value(e, loop, address.base), const_i64(address.constant));
		bool is_early = loop->is_brief && !e->mask && e->plan->unrolls_lane_loops &&
		                e->lanes > LANES_AHEAD && is_wide(shape_of(e->shapes, address.offset));
		return build_offset(e->b, base,
		                    (is_early ? early_offset : lane_value)(e, loop, address.offset));
	}
	LLVMBuilderRef inside = e->b;
	e->b = builder_before(loop->before);
	LLVMValueRef wide = wide_value(e, value);
	e->b = inside;
	return lane_of_wide(e, loop, wide, type);
}

static void keep_result(struct emitter *e, struct lane_loop *loop, LLVMValueRef result)
{
	LLVMTypeRef type = LLVMTypeOf(result);
	if (!is_vector(type) && !is_aggregate(type)) {
		LLVMValueRef buffer = take_buffer(e);
		vec_push(&loop->results, buffer);
		build_store(e->b, LLVMBuildZExtOrBitCast(e->b, result, buffered_type(type), ""),
		            lane_address(e->b, loop, buffer, buffered_type(type)), 1);
	}
	for (unsigned i = 0; i < member_count(type); i++)
		keep_result(e, loop,
		            is_vector(type) ? LLVMBuildExtractElement(e->b, result, const_i32(i), "")
		                            : LLVMBuildExtractValue(e->b, result, i, ""));
}

static LLVMValueRef collect_results(struct emitter *e, struct lane_loop *loop, LLVMTypeRef type)
{
	if (!is_vector(type) && !is_aggregate(type)) {
		LLVMValueRef kept =
			build_load(e->b, wide_type(e, buffered_type(type)), vec_pop(&loop->results), 1);
		return LLVMBuildTruncOrBitCast(e->b, kept, wide_type(e, type), "");
	}
	LLVMValueRef *members = NEW(LLVMValueRef, member_count(type));
	for (unsigned i = member_count(type); i--;)
		members[i] = collect_results(e, loop, member_type(type, i));
	return join_members(e, type, members);
}

LLVMValueRef end_lanes(struct emitter *e, struct lane_loop *loop, LLVMValueRef result)
{
	if (result)
		keep_result(e, loop, result);
	if (loop->remaining) {
		LLVMValueRef rest = LLVMBuildAnd(e->b, loop->remaining,
		                                 LLVMBuildSub(e->b, loop->remaining, const_i64(1), ""), "");
		add_incoming(loop->remaining, rest, LLVMGetInsertBlock(e->b));
		LLVMBasicBlockRef after = add_block(e->b);
		LLVMBuildCondBr(e->b, LLVMBuildIsNotNull(e->b, rest, ""), loop->header, after);
		LLVMPositionBuilderAtEnd(e->b, after);
	} else {
		LLVMBasicBlockRef last = LLVMGetInsertBlock(e->b);
		end_loop(e->b, (struct counted_loop){ loop->lane, loop->header }, const_i64(1),
		         const_i64(e->lanes));
		if (loop->is_brief && e->plan->unrolls_lane_loops)
			ask_to_unroll(LLVMGetBasicBlockTerminator(last), UNROLLED_LANES);
	}
	return result ? collect_results(e, loop, LLVMTypeOf(result)) : NULL;
}

LLVMValueRef emit_for_each_lane(struct emitter *e, LLVMValueRef instruction)
{
	struct lane_loop loop = begin_lanes(e);
	loop.is_brief = address_of(instruction) && pointer_space(address_of(instruction)) == SPACE_LOCAL;
	LLVMValueRef copy = LLVMInstructionClone(instruction);
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		LLVMSetOperand(copy, i, lane_value(e, &loop, LLVMGetOperand(instruction, i)));
	LLVMInsertIntoBuilder(e->b, copy);
	bool is_used = !is_void(LLVMTypeOf(instruction)) && LLVMGetFirstUse(instruction);
	return end_lanes(e, &loop, is_used ? copy : NULL);
}
