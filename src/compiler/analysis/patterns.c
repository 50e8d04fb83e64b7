/*
 * Loads at x / 2, x % 4, x ^ 1 and the like, whose lanes stay close together in a fixed order. The order is
 * guessed by working out the address for a row that starts at 0, and is checked at run time.
 */
#include "compiler/analysis/shapes.h"

#include <stdlib.h>

enum { DEEPEST = 12, PERIOD = 8, LARGEST = 1 << 20 };

static bool apply(LLVMOpcode opcode, int64_t a, int64_t b, int64_t *result)
{
	switch (opcode) {
	case LLVMGetElementPtr:
	case LLVMAdd: *result = a + b; return true;
	case LLVMSub: *result = a - b; return true;
	case LLVMMul: *result = a * b; return true;
	case LLVMAnd: *result = a & b; return true;
	case LLVMOr: *result = a | b; return true;
	case LLVMXor: *result = a ^ b; return true;
	case LLVMShl: *result = a * (1 << (b & 15)); return b >= 0 && b < 16;
	case LLVMLShr:
	case LLVMAShr: *result = a >> (b & 15); return b >= 0 && b < 16;
	case LLVMSDiv:
	case LLVMUDiv: *result = b > 0 ? a / b : 0; return b > 0;
	case LLVMSRem:
	case LLVMURem: *result = b > 0 ? a % b : 0; return b > 0;
	default: return false;
	}
}

/* A term that the lanes share may be taken as 0, but no other operand that is unknown. */
static bool is_guessable(const struct shapes *shapes, LLVMValueRef operation, LLVMValueRef operand)
{
	LLVMOpcode opcode = opcode_of(operation);
	return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMGetElementPtr ||
	       (opcode == LLVMOr && LLVMGetIsDisjoint(operation)) || LLVMIsAConstantInt(operand) ||
	       !is_same_in_row(shape_of(shapes, operand));
}

/* Only a constant term is worth following into a strided value: it shifts the pattern. */
static int64_t first_of_strided(LLVMValueRef value)
{
	int64_t constant = 0;
	if (is_const_int(value, &constant) ||
	    (opcode_of(value) == LLVMAdd && is_const_int(LLVMGetOperand(value, 1), &constant)))
		return constant;
	return 0;
}

static bool guess_lanes(const struct shapes *shapes, LLVMValueRef value, unsigned depth, int64_t *lanes)
{
	struct shape shape = shape_of(shapes, value);
	if (shape.kind != SHAPE_VARYING) {
		int64_t first = first_of_strided(value);
		if (first < -LARGEST || first > INT32_MAX || shape.stride < -LARGEST ||
		    shape.stride > LARGEST)
			return false;
		for (int i = 0; i < VARIANT_MOST_LANES; i++)
			lanes[i] = first + shape.stride * i;
		return true;
	}
	LLVMOpcode opcode = opcode_of(value);
	if (depth == DEEPEST)
		return false;
	if (opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMTrunc || opcode == LLVMFreeze)
		return guess_lanes(shapes, LLVMGetOperand(value, 0), depth + 1, lanes);
	if (!LLVMIsABinaryOperator(value) && !is_byte_offset(value))
		return false;
	int64_t operands[2][VARIANT_MOST_LANES];
	for (int i = 0; i < 2; i++) {
		LLVMValueRef operand = LLVMGetOperand(value, i);
		if (!is_guessable(shapes, value, operand) ||
		    !guess_lanes(shapes, operand, depth + 1, operands[i]))
			return false;
	}
	for (int i = 0; i < VARIANT_MOST_LANES; i++)
		if (!apply(opcode, operands[0][i], operands[1][i], &lanes[i]) || labs(lanes[i]) > LARGEST)
			return false;
	return true;
}

const int64_t *find_pattern(const struct shapes *shapes, LLVMValueRef load, unsigned element_size)
{
	int64_t lanes[VARIANT_MOST_LANES], size = element_size,
					   widest_gap = shapes->kernel->target.costs.widest_gap;
	if (!LLVMIsALoadInst(load) || shape_of(shapes, address_of(load)).kind != SHAPE_VARYING ||
	    !guess_lanes(shapes, address_of(load), 0, lanes))
		return NULL;
	for (int i = 0; i < VARIANT_MOST_LANES; i++) {
		int64_t distance = lanes[i] - lanes[0];
		/* Or else the order would depend on where the chunk starts. */
		bool repeats = i < PERIOD || lanes[i] - lanes[i - PERIOD] == lanes[PERIOD] - lanes[0];
		if (!repeats || distance % size ||
		    labs(distance) > widest_gap * size * (i < PERIOD ? PERIOD : i))
			return NULL;
	}
	int64_t *pattern = NEW(int64_t, VARIANT_MOST_LANES);
	for (int i = 0; i < VARIANT_MOST_LANES; i++)
		pattern[i] = lanes[i] - lanes[0];
	return pattern;
}
