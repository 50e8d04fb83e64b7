/* The exact counters of a chunk. Those of warps come from here alone, since the chunk is then the warp. */
#include "compiler/analysis/objects.h"
#include "compiler/emit/emitter.h"
#include "compiler/lower/lower.h"

enum { LINE_SHIFT = 6, LINE_BYTES = 1 << LINE_SHIFT, NO_LINE = -1, PIECE = 8 };

/* Of the lanes that have a work-item. */
static LLVMValueRef count_idle_lanes(struct emitter *e)
{
	if (!e->mask)
		return const_i64(0);
	if (e->idle_count)
		return e->idle_count;
	LLVMValueRef present =
		LLVMBuildZExt(e->b, LLVMGetParam(e->function, ITEM_ROW_LEFT), LLVMInt64Type(), "");
	return e->idle_count = LLVMBuildSub(e->b, present, count_active_lanes(e), "");
}

void emit_count(struct emitter *e, LLVMValueRef call)
{
	LLVMValueRef slot = LLVMGetOperand(call, 0), amount = LLVMGetOperand(call, 1), total;
	enum kernel_count kind = LLVMConstIntGetZExtValue(slot) % KERNEL_COUNTS;
	if (is_uniform(shape_of(e->shapes, amount))) {
		bool counts_all = !e->mask || kind == KERNEL_COUNT_ISSUED_LANES;
		LLVMValueRef lanes = kind == KERNEL_COUNT_WASTED_OPS ? count_idle_lanes(e)
		                     : counts_all                    ? const_i64(e->lanes)
		                                                     : count_active_lanes(e);
		total = LLVMBuildMul(e->b, lanes, row_value(e, amount, 0), "");
	} else {
		LLVMValueRef amounts = wide_value(e, amount);
		LLVMTypeRef type = LLVMTypeOf(amounts);
		if (e->mask)
			amounts = LLVMBuildSelect(e->b, active_lanes(e, e->mask), amounts,
			                          LLVMConstNull(type), "");
		total = build_intrinsic(e->b, "llvm.vector.reduce.add", &type, 1, &amounts);
	}
	build_call(e->b, LLVMGetCalledValue(call), (LLVMValueRef[]){ slot, total });
}

static LLVMValueRef as_bits(LLVMBuilderRef b, LLVMValueRef booleans)
{
	return LLVMBuildBitCast(b, booleans, LLVMIntType(KERNEL_WARP_SIZE), "");
}

static void return_count(LLVMBuilderRef b, LLVMValueRef booleans)
{
	LLVMValueRef bits = as_bits(b, booleans);
	LLVMTypeRef type = LLVMTypeOf(bits);
	LLVMBuildRet(b, build_intrinsic(b, "llvm.ctpop", &type, 1, &bits));
}

/* Which lanes have a line that no lane before them has. In memory, shifting the lanes costs nothing. */
static LLVMValueRef find_first_visits(LLVMBuilderRef b, LLVMValueRef lines)
{
	LLVMTypeRef piece = LLVMVectorType(LLVMInt32Type(), PIECE);
	LLVMValueRef room = build_entry_alloca(builder_function(b),
	                                       LLVMArrayType2(LLVMInt32Type(), PIECE + KERNEL_WARP_SIZE));
	LLVMSetVolatile(build_store(b, const_int(piece, NO_LINE), room, 4), true);
	LLVMSetVolatile(build_store(b, lines, build_offset(b, room, const_i64(4 * PIECE)), 4), true);
	LLVMValueRef are_first[KERNEL_WARP_SIZE / PIECE];
	for (unsigned start = 0; start < KERNEL_WARP_SIZE; start += PIECE) {
		LLVMValueRef own = build_slice(b, lines, start, PIECE),
			     seen = LLVMBuildICmp(b, LLVMIntEQ, own, const_int(piece, NO_LINE), "");
		for (unsigned from = 1; from < PIECE + start; from++) {
			LLVMValueRef earlier =
				build_load(b, piece, build_offset(b, room, const_i64(4 * from)), 4);
			seen = LLVMBuildOr(b, seen, LLVMBuildICmp(b, LLVMIntEQ, own, earlier, ""), "");
		}
		are_first[start / PIECE] = LLVMBuildNot(b, seen, "");
	}
	return build_concat(b, are_first, ARRAY_SIZE(are_first));
}

/* i32 (<32 x i32> lines): how many different ones there are. Mostly they ascend, which makes that quick. */
static LLVMValueRef line_counter(LLVMModuleRef ir)
{
	LLVMTypeRef type = LLVMVectorType(LLVMInt32Type(), KERNEL_WARP_SIZE);
	LLVMValueRef function = declare_function(ir, "chronocl.count_lines",
	                                         LLVMFunctionType(LLVMInt32Type(), &type, 1, false));
	if (!LLVMIsDeclaration(function))
		return function;
	LLVMSetLinkage(function, LLVMInternalLinkage);
	add_frame_attributes(function);
	LLVMBuilderRef b = builder_in(LLVMAppendBasicBlock(function, ""));
	unsigned indices[KERNEL_WARP_SIZE];
	for (unsigned lane = 0; lane < KERNEL_WARP_SIZE; lane++)
		indices[lane] = lane ? lane - 1 : KERNEL_WARP_SIZE;
	LLVMValueRef lines = LLVMGetParam(function, 0),
		     before = build_shuffle(b, lines, const_int(type, NO_LINE), indices, KERNEL_WARP_SIZE);
	LLVMBasicBlockRef unsorted = add_block(b), sorted = add_block(b);
	LLVMBuildCondBr(b,
	                LLVMBuildIsNull(b, as_bits(b, LLVMBuildICmp(b, LLVMIntSLT, lines, before, "")), ""),
	                sorted, unsorted);
	LLVMPositionBuilderAtEnd(b, sorted);
	return_count(b, LLVMBuildICmp(b, LLVMIntSGT, lines, before, ""));
	LLVMPositionBuilderAtEnd(b, unsorted);
	return_count(b, find_first_visits(b, lines));
	return function;
}

/* Lines are told apart by the low 32 bits of their addresses. */
static LLVMValueRef count_any_lines(struct emitter *e, LLVMValueRef pointer)
{
	LLVMTypeRef words = wide_type(e, LLVMInt32Type());
	struct address address = split_address(pointer);
	LLVMValueRef low;
	if (address.offset && is_uniform(shape_of(e->shapes, address.base))) {
		LLVMValueRef base =
			build_offset(e->b, row_value(e, address.base, 0), const_i64(address.constant));
		low = LLVMBuildAdd(
			e->b, build_splat(e->b, LLVMBuildPtrToInt(e->b, base, LLVMInt32Type(), ""), e->lanes),
			wide_value(e, address.offset), "");
	} else {
		low = LLVMBuildPtrToInt(e->b, wide_value(e, pointer), words, "");
	}
	LLVMValueRef lines = LLVMBuildLShr(e->b, low, const_int(words, LINE_SHIFT), "");
	if (e->mask)
		lines = LLVMBuildSelect(e->b, active_lanes(e, e->mask), lines, const_int(words, NO_LINE), "");
	return LLVMBuildZExt(e->b, build_call(e->b, line_counter(e->kernel->ir), &lines), LLVMInt64Type(),
	                     "");
}

static LLVMValueRef count_lines(struct emitter *e, LLVMValueRef pointer)
{
	struct shape shape = shape_of(e->shapes, pointer);
	if (is_uniform(shape))
		return const_i64(1);
	if (shape.kind != SHAPE_STRIDED || e->mask)
		return count_any_lines(e, pointer);
	if (shape.stride >= LINE_BYTES || shape.stride <= -LINE_BYTES)
		return const_i64(e->lanes);
	int64_t span = shape.stride * (e->lanes - 1);
	LLVMValueRef lowest = build_offset(e->b, row_value(e, pointer, 0), const_i64(span < 0 ? span : 0));
	LLVMValueRef skew = LLVMBuildAnd(e->b, LLVMBuildPtrToInt(e->b, lowest, LLVMInt64Type(), ""),
	                                 const_i64(LINE_BYTES - 1), "");
	return LLVMBuildLShr(e->b,
	                     LLVMBuildAdd(e->b, skew, const_i64((span < 0 ? -span : span) + LINE_BYTES), ""),
	                     const_i64(LINE_SHIFT), "");
}

void emit_cache_line_count(struct emitter *e, LLVMValueRef access)
{
	LLVMValueRef pointer = address_of(access);
	enum address_space space = pointer_space(pointer);
	if (space != SPACE_GLOBAL && space != SPACE_CONSTANT)
		return;
	require(e->lanes == KERNEL_WARP_SIZE && e->rows == 1);
	uint64_t lines_each = divide_up(stored_size(accessed_type(access)), LINE_BYTES);
	build_count(e->b, KERNEL_COUNT_CACHE_LINES,
	            LLVMBuildMul(e->b, count_lines(e, pointer), const_i64(lines_each), ""));
}
