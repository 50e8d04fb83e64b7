#include "compiler/analysis/affine.h"

#include "compiler/ir/extras.h"

static const struct trip_step irregular = { .kind = STEP_IRREGULAR }, steady = { .kind = STEP_STEADY },
			      still = { .kind = STEP_KNOWN };

static bool is_invariant(const struct shapes *shapes, const struct loop *loop, LLVMValueRef value)
{
	return !loop_contains(loop, block_of(&shapes->flow, value));
}

struct trip_step step_per_trip(const struct shapes *shapes, const struct loop *loop, LLVMValueRef value)
{
	if (is_invariant(shapes, loop, value))
		return still;
	const struct trip_step *step = map_get(&shapes->trip_steps, value);
	return step && block_of(&shapes->flow, value)->loop == loop ? *step : irregular;
}

static bool is_still(struct trip_step step)
{
	return step.kind == STEP_KNOWN && !step.constant;
}

static struct trip_step add_steps(struct trip_step a, struct trip_step b, uint64_t times)
{
	b.constant = (int32_t)(b.constant * times);
	if (is_still(a) || is_still(b))
		return is_still(a) ? b : a;
	if (a.kind == STEP_IRREGULAR || b.kind == STEP_IRREGULAR)
		return irregular;
	if (a.kind != STEP_KNOWN || b.kind != STEP_KNOWN || a.factor != b.factor)
		return steady;
	a.constant = (int32_t)((uint32_t)a.constant + b.constant);
	return a;
}

static struct trip_step multiply_step(const struct shapes *shapes, const struct loop *loop,
                                      struct trip_step step, LLVMValueRef factor)
{
	if (step.kind == STEP_IRREGULAR || !is_invariant(shapes, loop, factor) ||
	    !is_uniform(shape_of(shapes, factor)))
		return irregular;
	if (step.kind != STEP_KNOWN || step.factor)
		return steady;
	step.factor = factor;
	return step;
}

/* By how much the value exceeds the phi, if it is the phi plus terms that the loop does not change. */
static struct trip_step growth(const struct shapes *shapes, const struct loop *loop, LLVMValueRef phi,
                               LLVMValueRef value)
{
	enum { LONGEST_CHAIN = 8 };
	struct trip_step step = still;
	for (unsigned length = 0; value != phi; length++) {
		struct linear sum;
		if (length == LONGEST_CHAIN || !split_linear(value, &sum))
			return irregular;
		step = add_steps(step, (struct trip_step){ STEP_KNOWN, 1, NULL }, sum.constant);
		value = NULL;
		for (const struct term *term = sum.terms; term < sum.terms + sum.count; term++) {
			if (!is_invariant(shapes, loop, term->value) && !value && term->factor == 1)
				value = term->value;
			else if (is_integer(LLVMTypeOf(term->value)))
				step = add_steps(step,
				                 multiply_step(shapes, loop,
				                               (struct trip_step){ STEP_KNOWN, 1, NULL },
				                               term->value),
				                 term->factor);
			else
				return irregular;
		}
		if (!value)
			return irregular;
	}
	return step;
}

static struct trip_step find_step(const struct shapes *shapes, const struct loop *loop, LLVMValueRef value)
{
	if (LLVMIsAPHINode(value))
		return LLVMGetInstructionParent(value) == loop->header->ir
		               ? growth(shapes, loop, value, incoming_from(value, loop->latch->ir))
		               : irregular;
	struct linear sum;
	if (split_linear(value, &sum)) {
		struct trip_step step = still;
		for (unsigned i = 0; i < sum.count; i++)
			step = add_steps(step, step_per_trip(shapes, loop, sum.terms[i].value),
			                 sum.terms[i].factor);
		return step;
	}
	if (opcode_of(value) != LLVMMul || !is_integer(LLVMTypeOf(value)))
		return irregular;
	unsigned moving = is_invariant(shapes, loop, LLVMGetOperand(value, 0));
	return multiply_step(shapes, loop, step_per_trip(shapes, loop, LLVMGetOperand(value, moving)),
	                     LLVMGetOperand(value, !moving));
}

void find_trip_steps(struct shapes *shapes)
{
	vec_for_each(const struct block *, block, &shapes->flow.blocks) {
		if (!block->loop->depth)
			continue;
		for_each_instruction_in(instruction, block->ir) {
			struct trip_step step = find_step(shapes, block->loop, instruction);
			if (step.kind != STEP_IRREGULAR)
				map_put(&shapes->trip_steps, instruction, COPY(step));
		}
	}
}

struct affine affine_address(const struct shapes *shapes, LLVMValueRef access)
{
	const struct loop *loop = block_of(&shapes->flow, access)->loop;
	LLVMValueRef pointer = address_of(access);
	return (struct affine){ split_address(pointer), shape_of(shapes, pointer),
		                loop->depth ? step_per_trip(shapes, loop, pointer) : still };
}

uint64_t table_reach(const struct shapes *shapes, LLVMValueRef access)
{
	LLVMValueRef pointer = address_of(access);
	struct address address = split_address(pointer);
	if (!LLVMIsALoadInst(access) || is_vector(LLVMTypeOf(access)) || !address.offset ||
	    !is_uniform(shape_of(shapes, address.base)))
		return 0;
	uint64_t size = stored_size(LLVMTypeOf(access));
	uint64_t bits =
		possible_bits(has_marker(pointer, NARROW_MARKER) ? pointer : LLVMGetOperand(pointer, 0), 1);
	return bits % size ? 0 : bits + size;
}

bool walks_row(const struct shapes *shapes, LLVMValueRef access)
{
	struct trip_step step = affine_address(shapes, access).per_trip;
	return step.kind == STEP_KNOWN && !step.factor &&
	       step.constant == (int64_t)allocated_size(accessed_type(access));
}

enum row_relation relate_rows(const struct shapes *shapes, LLVMValueRef access)
{
	struct address address = split_address(address_of(access));
	if (!shapes->with_rows || !address.offset || !is_uniform(shape_of(shapes, address.base)))
		return ROWS_UNRELATED;
	int64_t step = shape_of(shapes, address.offset).row_step;
	if (!step && LLVMIsALoadInst(access))
		return ROWS_SAME;
	LLVMTypeRef type = accessed_type(access);
	return !is_vector(type) && step == (int64_t)stored_size(type) ? ROWS_ADJACENT : ROWS_UNRELATED;
}
