/*
 * The vector forms of instructions that touch no memory. Flags that make poison are left off: idle lanes hold
 * anything.
 */
#include "compiler/emit/emitter.h"
#include "compiler/ir/elementwise.h"
#include "compiler/ir/extras.h"

static LLVMValueRef scalar_copy(struct emitter *e, LLVMValueRef instruction, unsigned row, bool is_shared)
{
	LLVMOpcode opcode = opcode_of(instruction);
	/* In a first lane or row that is idle the bits may overlap, and the others count on a sum. */
	if (opcode == LLVMOr && LLVMGetIsDisjoint(instruction) && !is_shared)
		return LLVMBuildAdd(e->b, row_value(e, LLVMGetOperand(instruction, 0), row),
		                    row_value(e, LLVMGetOperand(instruction, 1), row), "");
	LLVMValueRef copy = LLVMInstructionClone(instruction);
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		LLVMValueRef operand = (i == address_index(instruction) ? row_address : row_value)(
			e, LLVMGetOperand(instruction, i), row);
		/* A row with no active lane must not fault. */
		if (!is_shared && e->mask &&
		    (i == address_index(instruction) || (i == 1 && is_division(opcode)))) {
			LLVMValueRef harmless =
				is_division(opcode)
					? const_int(LLVMTypeOf(operand), 1)
					: LLVMBuildPointerCast(e->b, take_buffer(e), LLVMTypeOf(operand), "");
			operand = LLVMBuildSelect(e->b, row_is_active(e, row), operand, harmless, "");
		}
		LLVMSetOperand(copy, i, operand);
	}
	/* The first lane stands for the others, even where its own value is never used. */
	if (!is_shared)
		drop_poison_flags(copy);
	LLVMInsertIntoBuilder(e->b, copy);
	return copy;
}

void emit_scalar_copies(struct emitter *e, LLVMValueRef instruction)
{
	bool is_shared = true;
	unsigned count = 1;
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		is_shared &= is_uniform(shape_of(e->shapes, LLVMGetOperand(instruction, i)));
		count = max_u64(count, part_count(e, LLVMGetOperand(instruction, i)));
	}
	struct parts parts = { 0 };
	for (unsigned row = 0; row < count; row++)
		parts.part[row] = scalar_copy(e, instruction, row, is_shared);
	for (unsigned row = count; row < e->rows; row++)
		parts.part[row] = parts.part[0];
	define(e, instruction, parts);
}

static LLVMValueRef operand_of(struct emitter *e, LLVMValueRef instruction, unsigned index)
{
	return wide_value(e, LLVMGetOperand(instruction, index));
}

static LLVMValueRef uniform_or_wide(struct emitter *e, LLVMValueRef value)
{
	return is_uniform(shape_of(e->shapes, value)) ? row_value(e, value, 0) : wide_value(e, value);
}

static LLVMValueRef widen_address(struct emitter *e, LLVMValueRef gep)
{
	int count = LLVMGetNumOperands(gep);
	LLVMValueRef operands[count];
	bool any_wide = false;
	for (int i = count; i--;) {
		operands[i] =
			i || any_wide ? uniform_or_wide(e, LLVMGetOperand(gep, i)) : operand_of(e, gep, 0);
		any_wide |= is_vector(LLVMTypeOf(operands[i]));
	}
	return LLVMBuildGEP2(e->b, LLVMGetGEPSourceElementType(gep), operands[0], operands + 1, count - 1,
	                     "");
}

static LLVMValueRef widen_elementwise(struct emitter *e, LLVMValueRef instruction)
{
	LLVMValueRef operands[MOST_ELEMENTWISE_OPERANDS] = { NULL };
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		operands[i] = is_immediate(instruction, i) ? LLVMGetOperand(instruction, i)
		                                           : operand_of(e, instruction, i);
	if (is_aggregate(LLVMTypeOf(operands[0])))
		return NULL;
	return is_division(opcode_of(instruction)) ? widen_division(e, instruction, operands[0], operands[1])
	                                           : build_elementwise(e->b, instruction, operands);
}

static LLVMValueRef mask_operand(struct emitter *e, LLVMValueRef instruction, unsigned index)
{
	return to_stored(e, operand_of(e, instruction, index));
}

/* Logic is done on masks, which stay the size of the values that they select. */
static LLVMValueRef widen_logic(struct emitter *e, LLVMValueRef instruction)
{
	LLVMValueRef a = mask_operand(e, instruction, 0), b = mask_operand(e, instruction, 1);
	if (opcode_of(instruction) != LLVMSelect)
		return active_lanes(e, LLVMBuildBinOp(e->b, opcode_of(instruction), a, b, ""));
	/* Unlike `and` and `or`, a select ignores poison in the operand that it does not take. */
	LLVMValueRef yes = LLVMBuildAnd(e->b, a, LLVMBuildFreeze(e->b, b, ""), "");
	LLVMValueRef no = LLVMBuildFreeze(e->b, mask_operand(e, instruction, 2), "");
	if (LLVMIsNull(LLVMGetOperand(instruction, 2)))
		return active_lanes(e, yes);
	if (LLVMGetOperand(instruction, 1) == const_int(LLVMInt1Type(), true))
		return active_lanes(e, LLVMBuildOr(e->b, a, no, ""));
	return active_lanes(
		e, LLVMBuildOr(e->b, yes, LLVMBuildAnd(e->b, LLVMBuildNot(e->b, a, ""), no, ""), ""));
}

LLVMValueRef widen(struct emitter *e, LLVMValueRef instruction)
{
	LLVMValueRef first = LLVMGetOperand(instruction, 0);
	LLVMOpcode opcode = opcode_of(instruction);
	if (LLVMTypeOf(instruction) == LLVMInt1Type() &&
	    (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMSelect))
		return widen_logic(e, instruction);
	if (opcode == LLVMSelect && !is_vector(LLVMTypeOf(first)))
		return select_wide(e, uniform_or_wide(e, first), operand_of(e, instruction, 1),
		                   operand_of(e, instruction, 2));
	if (is_elementwise(instruction))
		return widen_elementwise(e, instruction);
	if (opcode == LLVMFreeze)
		return LLVMBuildFreeze(e->b, wide_value(e, first), "");
	if (opcode == LLVMGetElementPtr)
		return is_vector(LLVMTypeOf(instruction)) ? NULL : widen_address(e, instruction);
	return widen_rearrangement(e, instruction);
}

void emit_instruction(struct emitter *e, LLVMValueRef instruction)
{
	e->buffers_used = 0;
	if (LLVMIsACallInst(instruction)) {
		emit_call(e, instruction);
	} else if (address_of(instruction)) {
		if (has_flag(e->kernel, VARIANT_WARPS))
			emit_cache_line_count(e, instruction);
		emit_access(e, instruction);
	} else if (LLVMIsAFenceInst(instruction) || shape_of(e->shapes, instruction).kind == SHAPE_STRIDED) {
		emit_scalar_copies(e, instruction);
	} else {
		LLVMValueRef wide = widen(e, instruction);
		define_wide(e, instruction, wide ? wide : emit_for_each_lane(e, instruction));
	}
}
