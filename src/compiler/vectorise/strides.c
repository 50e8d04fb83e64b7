/*
 * Loops that step through memory. Two kinds are common in kernels written for GPUs, and slow on a CPU as
 * they stand: each work-item walks along a row of its own, or all of them leap a long way in each trip.
 */
#include "compiler/vectorise/steps.h"

#include <stdlib.h>

enum {
	WALK_BYTES = 32,
	MOST_WALK_TRIPS = 16,
	LONGEST_WALK_BODY = 48,
	/* Hardware prefetchers follow shorter steps, but stop at the end of a page. */
	SHORTEST_LEAP = 512,
	LEAPS_AHEAD = 4,
};

struct stepper {
	const struct shapes *shapes;
	const struct loop *loop;
	LLVMBuilderRef builder;
};

static bool is_invariant(const struct stepper *at, LLVMValueRef value)
{
	return !LLVMIsAInstruction(value) || !loop_contains(at->loop, block_of(&at->shapes->flow, value));
}

static LLVMValueRef low_word(const struct stepper *at, LLVMValueRef value)
{
	if (!value || !is_invariant(at, value) || !is_uniform(shape_of(at->shapes, value)))
		return NULL;
	return LLVMBuildIntCast2(at->builder, value, LLVMInt32Type(), true, "");
}

static LLVMValueRef other_operand(LLVMValueRef instruction, LLVMValueRef operand)
{
	bool is_first = LLVMGetOperand(instruction, 0) == operand;
	return is_first || LLVMGetOperand(instruction, 1) == operand ? LLVMGetOperand(instruction, is_first)
	                                                             : NULL;
}

static LLVMValueRef induction_step(const struct stepper *at, LLVMValueRef phi)
{
	if (LLVMGetInstructionParent(phi) != at->loop->header->ir)
		return NULL;
	LLVMValueRef next = incoming_from(phi, at->loop->latch->ir);
	return opcode_of(next) == LLVMAdd ? low_word(at, other_operand(next, phi)) : NULL;
}

/* How much an integer grows in each trip, as a uniform i32; or NULL. */
static LLVMValueRef build_step(const struct stepper *at, LLVMValueRef value)
{
	if (is_invariant(at, value))
		return const_i32(0);
	if (LLVMIsAPHINode(value))
		return induction_step(at, value);
	LLVMOpcode opcode = opcode_of(value);
	if (opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt)
		return build_step(at, LLVMGetOperand(value, 0));
	if (opcode != LLVMAdd && opcode != LLVMMul)
		return NULL;
	bool swap = is_invariant(at, LLVMGetOperand(value, 0));
	LLVMValueRef a = build_step(at, LLVMGetOperand(value, swap)), b = LLVMGetOperand(value, !swap);
	b = opcode == LLVMAdd ? build_step(at, b) : low_word(at, b);
	return a && b ? LLVMBuildBinOp(at->builder, opcode, a, b, "") : NULL;
}

/* Unused arithmetic is left behind for the next clean-up. */
static LLVMValueRef step_in(const struct shapes *shapes, const struct loop *loop, LLVMValueRef value)
{
	const struct block *preheader = shapes->flow.blocks.items[loop->header->index - 1];
	struct stepper at = { shapes, loop, builder_before(LLVMGetBasicBlockTerminator(preheader->ir)) };
	return value ? build_step(&at, value) : NULL;
}

static LLVMValueRef step_of(const struct shapes *shapes, const struct loop *loop, LLVMValueRef access)
{
	return step_in(shapes, loop, split_address(address_of(access)).offset);
}

bool is_induction(const struct shapes *shapes, const struct loop *loop, LLVMValueRef phi)
{
	return step_in(shapes, loop, phi) ||
	       opcode_of(incoming_from(phi, loop->latch->ir)) == LLVMGetElementPtr;
}

bool moves_steadily(const struct shapes *shapes, const struct loop *loop, LLVMValueRef access)
{
	return step_of(shapes, loop, access);
}

bool walks_row(const struct shapes *shapes, const struct loop *loop, LLVMValueRef access)
{
	return step_of(shapes, loop, access) == const_i32(allocated_size(accessed_type(access)));
}

/* The number of trips to do at once, or 0 if the loop walks no row. */
static unsigned walk_trips(const struct shapes *shapes, const struct loop *loop)
{
	unsigned length = 0, trips = 0;
	if (loop->latch != loop->header || loop->divergent)
		return 0;
	for_each_instruction_in(instruction, loop->header->ir) {
		if (++length > LONGEST_WALK_BODY || orders_memory(instruction))
			return 0;
		if (!may_have_neighbours(shapes, instruction))
			continue;
		uint64_t size = stored_size(accessed_type(instruction));
		if (walks_row(shapes, loop, instruction))
			trips = min_u64(WALK_BYTES / size, MOST_WALK_TRIPS);
	}
	return trips;
}

bool unroll_row_walks(const struct shapes *shapes)
{
	bool any = false;
	vec_for_each(const struct loop *, loop, &shapes->flow.loops) {
		unsigned trips = walk_trips(shapes, loop);
		if (trips)
			ask_to_unroll(LLVMGetBasicBlockTerminator(loop->latch->ir), trips);
		any |= trips != 0;
	}
	if (any)
		run_passes(shapes->kernel->ir, &shapes->kernel->target,
		           "function(" UNROLL_PASS ",simplifycfg)");
	return any;
}

static void prefetch_ahead(const struct shapes *shapes, const struct loop *loop, LLVMValueRef access)
{
	LLVMValueRef address = address_of(access);
	struct shape shape = shape_of(shapes, address);
	if (shape.kind != SHAPE_STRIDED || shape.stride != (int64_t)allocated_size(accessed_type(access)) ||
	    pointer_space(address) != SPACE_GLOBAL)
		return;
	LLVMValueRef step = step_of(shapes, loop, access);
	int64_t constant;
	if (!step || (is_const_int(step, &constant) && labs(constant) < SHORTEST_LEAP))
		return;
	LLVMBuilderRef builder = builder_before(access);
	LLVMValueRef ahead = LLVMBuildMul(builder, LLVMBuildSExt(builder, step, LLVMInt64Type(), ""),
	                                  const_i64(LEAPS_AHEAD), "");
	enum { FOR_READING = 0, ALL_CACHES = 3, DATA = 1 };
	build_intrinsic(builder, "llvm.prefetch", (LLVMTypeRef[]){ LLVMTypeOf(address) }, 1,
	                (LLVMValueRef[]){ build_offset(builder, address, ahead), const_i32(FOR_READING),
	                                  const_i32(ALL_CACHES), const_i32(DATA) });
}

void prefetch_leaps(const struct shapes *shapes)
{
	struct map seen = { 0 };
	vec_for_each(const struct block *, block, &shapes->flow.blocks)
		for_each_instruction_in(instruction, block->ir) {
			if (!block->loop->depth || !is_plain_access(instruction))
				continue;
			/* Accesses that differ by a constant mostly share their lines. */
			LLVMValueRef address = address_of(instruction);
			if (map_add(&seen,
			            split_address(address).constant ? LLVMGetOperand(address, 0) : address))
				prefetch_ahead(shapes, block->loop, instruction);
		}
}
