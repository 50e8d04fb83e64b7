/*
 * How an address changes from one row of a chunk to the next. Lanes that lie far apart may still have the
 * same addresses in every row, as in a product with a transposed matrix, or adjacent ones, as in a
 * transposition.
 */
#include "compiler/vectorise/steps.h"

/* A step modulo 2^32, or this. */
#define NO_STEP INT64_MAX

struct stepper {
	const struct shapes *shapes;
	struct map steps;
	unsigned budget;
};

static int64_t step_of(struct stepper *stepper, LLVMValueRef value);

static void note(struct stepper *stepper, LLVMValueRef value, int64_t step)
{
	int64_t *kept = NEW(int64_t, 1);
	*kept = step;
	map_put(&stepper->steps, value, kept);
}

/* A loop's variable keeps the step that it starts with, if a trip then gives the same. */
static int64_t step_of_phi(struct stepper *stepper, LLVMValueRef phi)
{
	const struct block *block = block_of(&stepper->shapes->flow, phi);
	if (!is_header(block) || block->loop->divergent)
		return NO_STEP;
	unsigned back = LLVMGetIncomingBlock(phi, 1) == block->loop->latch->ir;
	int64_t step = step_of(stepper, LLVMGetIncomingValue(phi, !back));
	note(stepper, phi, step);
	if (step_of(stepper, LLVMGetIncomingValue(phi, back)) == step)
		return step;
	stepper->budget = 0; /* What was found meanwhile rests on a wrong guess. */
	return NO_STEP;
}

static int64_t step_of_arithmetic(struct stepper *stepper, LLVMValueRef value)
{
	int64_t steps[2] = { 0 }, constant;
	bool all_same = true;
	for (int i = 0; i < LLVMGetNumOperands(value); i++) {
		int64_t step = step_of(stepper, LLVMGetOperand(value, i));
		if (step == NO_STEP)
			return NO_STEP;
		steps[i > 0] = step;
		all_same &= !step;
	}
	if (all_same || LLVMTypeOf(value) != LLVMInt32Type())
		return all_same ? 0 : NO_STEP;
	LLVMOpcode opcode = opcode_of(value);
	if (opcode == LLVMAdd || opcode == LLVMSub)
		return (int32_t)(opcode == LLVMAdd ? steps[0] + steps[1] : steps[0] - steps[1]);
	if ((opcode != LLVMMul && opcode != LLVMShl) || !is_const_int(LLVMGetOperand(value, 1), &constant))
		return NO_STEP;
	return (int32_t)((uint64_t)steps[0] *
	                 (opcode == LLVMMul ? (uint64_t)constant : UINT64_C(1) << (constant & 31)));
}

static int64_t step_of(struct stepper *stepper, LLVMValueRef value)
{
	const struct kernel *kernel = stepper->shapes->kernel;
	struct shape shape = shape_of(stepper->shapes, value);
	if (shape.kind == SHAPE_STRIDED && !shape.by_row)
		return 0;
	if (LLVMIsAArgument(value))
		return value == item_param(kernel, ITEM_LANE) ? NO_STEP : 1;
	if (!stepper->budget || (address_of(value) && !is_plain_access(value)) ||
	    (LLVMIsACallInst(value) && !is_pure_call(value)))
		return NO_STEP;
	if (!map_get(&stepper->steps, value)) {
		stepper->budget--;
		note(stepper, value,
		     LLVMIsAPHINode(value) ? step_of_phi(stepper, value)
		                           : step_of_arithmetic(stepper, value));
	}
	return *(int64_t *)map_get(&stepper->steps, value);
}

enum row_relation relate_rows(const struct shapes *shapes, LLVMValueRef access)
{
	enum { MOST_VISITED = 64 };
	struct address address = split_address(address_of(access));
	if (!shapes->with_rows || !address.offset || !is_uniform(shape_of(shapes, address.base)))
		return ROWS_UNRELATED;
	struct stepper stepper = { .shapes = shapes, .budget = MOST_VISITED };
	int64_t step = step_of(&stepper, address.offset);
	if (!stepper.budget)
		return ROWS_UNRELATED;
	if (!step && LLVMIsALoadInst(access))
		return ROWS_SAME;
	LLVMTypeRef type = accessed_type(access);
	return !is_vector(type) && step == (int64_t)stored_size(type) ? ROWS_ADJACENT : ROWS_UNRELATED;
}
