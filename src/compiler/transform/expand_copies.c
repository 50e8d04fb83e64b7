/*
 * Writes a copy or a fill of a known size as loads and stores, which have vector forms. A call would be made
 * for each lane.
 *
 *   before:  call @llvm.memcpy(ptr align 4 %to, ptr align 4 %from, i64 8)
 *   after:   store (load i32, %from), %to     store (load i32, %from + 4), %to + 4
 *
 * Legal because the two sides of a memcpy are either the same or apart. A memmove is left alone, as is a
 * volatile copy.
 */
#include "compiler/analysis/objects.h"
#include "compiler/lower/lower.h"
#include "compiler/transform/transform.h"

enum { MOST_UNROLLED_PIECES = 16 };

static void move_piece(LLVMBuilderRef builder, LLVMValueRef call, LLVMTypeRef type, LLVMValueRef offset)
{
	LLVMValueRef source = LLVMGetOperand(call, 1), value;
	unsigned size = stored_size(type);
	if (LLVMIsAMemSetInst(call))
		value = LLVMBuildMul(builder, LLVMBuildZExtOrBitCast(builder, source, type, ""),
		                     const_int(type, 0x0101010101010101), "");
	else
		value = build_load(builder, type, build_offset(builder, source, offset), size);
	build_store(builder, value, build_offset(builder, LLVMGetOperand(call, 0), offset), size);
}

static uint64_t param_alignment(LLVMValueRef call, unsigned param)
{
	LLVMAttributeRef align =
		LLVMGetCallSiteEnumAttribute(call, param + 1, LLVMGetEnumAttributeKindForName("align", 5));
	return align ? LLVMGetEnumAttributeValue(align) : 1;
}

static bool expand(LLVMValueRef call)
{
	int64_t size;
	bool is_copy = LLVMIsAMemCpyInst(call);
	if (LLVMIsAMemMoveInst(call) || !LLVMIsNull(LLVMGetOperand(call, 3)) ||
	    !is_const_int(LLVMGetOperand(call, 2), &size))
		return false;
	uint64_t bits = size | 4 | param_alignment(call, 0) | (is_copy ? param_alignment(call, 1) : 0);
	int64_t piece = bits & -bits;
	LLVMTypeRef type = LLVMIntType(8 * piece);
	if (size <= MOST_UNROLLED_PIECES * piece) {
		for (int64_t at = 0; at < size; at += piece)
			move_piece(builder_before(call), call, type, const_i64(at));
	} else if (is_private(LLVMGetOperand(call, 0)) || (is_copy && is_private(LLVMGetOperand(call, 1)))) {
		LLVMBuilderRef builder = builder_in(split_before(call));
		take_location(builder, call);
		struct counted_loop loop = begin_loop(builder, LLVMInt64Type());
		move_piece(builder, call, type, loop.index);
		end_loop(builder, loop, const_i64(piece), const_i64(size));
		LLVMBuildBr(builder, LLVMGetInstructionParent(call));
	} else {
		return false;
	}
	LLVMInstructionEraseFromParent(call);
	return true;
}

bool expand_copies(struct kernel *kernel)
{
	struct vec calls = { 0 };
	for_each_item_instruction(instruction, kernel->ir)
		if (LLVMIsAMemIntrinsic(instruction))
			vec_push(&calls, instruction);
	bool changed = false;
	vec_for_each(LLVMValueRef, call, &calls)
		changed |= expand(call);
	if (changed)
		tidy_up(kernel);
	return changed;
}
