/*
 * Makes one instruction of any logic on three vectors. The back end joins only two operations, and a hash's
 * majority function has three or four.
 *
 *   before:  (a & b) | ((a ^ b) & c)
 *   after:   ternary_logic(a, b, c, 0xe8)
 *
 * Legal because each bit of the result depends only on the same bit of the three, and the table is what the
 * operations themselves give for the eight cases.
 */
#include "compiler/transform/transform.h"

enum { INPUTS = 3, FEWEST_OPERATIONS = 3, DEEPEST = 4 };

struct formula {
	LLVMValueRef inputs[INPUTS];
	unsigned input_count;
	unsigned operations; /* Those that nothing else needs. */
};

static bool is_logic(LLVMValueRef value)
{
	return LLVMIsABinaryOperator(value) &&
	       (opcode_of(value) == LLVMAnd || opcode_of(value) == LLVMOr || opcode_of(value) == LLVMXor);
}

/* The truth table of a value, looking `depth` operations deep; or -1 if it has too many inputs. */
static int tabulate(struct formula *formula, LLVMValueRef value, unsigned depth, bool is_root)
{
	static const int columns[INPUTS] = { 0xf0, 0xcc, 0xaa };
	if (value == LLVMConstAllOnes(LLVMTypeOf(value)))
		return 0xff;
	if (depth && is_logic(value) && (is_root || !LLVMGetNextUse(LLVMGetFirstUse(value)))) {
		int a = tabulate(formula, LLVMGetOperand(value, 0), depth - 1, false),
		    b = tabulate(formula, LLVMGetOperand(value, 1), depth - 1, false);
		formula->operations++;
		return a < 0 || b < 0                ? -1
		       : opcode_of(value) == LLVMAnd ? a & b
		       : opcode_of(value) == LLVMOr  ? a | b
		                                     : a ^ b;
	}
	unsigned i = 0;
	while (i < formula->input_count && formula->inputs[i] != value)
		i++;
	if (i == INPUTS)
		return -1;
	formula->inputs[i] = value;
	formula->input_count += i == formula->input_count;
	return columns[i];
}

static bool fuse(const struct target *target, LLVMValueRef root)
{
	for (unsigned depth = DEEPEST; depth > 1; depth--) {
		struct formula formula = { 0 };
		int table = tabulate(&formula, root, depth, true);
		if (table >= 0 && formula.input_count == INPUTS && formula.operations >= FEWEST_OPERATIONS) {
			replace_and_erase(root, build_ternary_logic(target, builder_before(root),
			                                            formula.inputs, table));
			return true;
		}
	}
	return false;
}

bool fuse_ternary_logic(struct kernel *kernel)
{
	bool changed = false;
	if (!kernel->target.has_ternary_logic)
		return false;
	for_each_function(function, kernel->ir) {
		/* Last first, so that a formula is taken whole before its parts are. */
		struct vec roots = { 0 };
		for_each_instruction(instruction, function) {
			LLVMTypeRef type = LLVMTypeOf(instruction);
			if (is_logic(instruction) && is_vector(type) &&
			    element_type(type) != LLVMInt1Type() &&
			    LLVMSizeOfTypeInBits(data_layout(), type) % (8 * kernel->target.register_bytes) ==
			            0 &&
			    is_power_of_two(element_count(type)))
				vec_push(&roots, instruction);
		}
		for (LLVMValueRef root; (root = vec_pop(&roots));)
			if (LLVMGetFirstUse(root))
				changed |= fuse(&kernel->target, root);
			else
				LLVMInstructionEraseFromParent(root);
	}
	return changed;
}
