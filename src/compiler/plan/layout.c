/*
 * Decides what becomes of the program's own vector types.
 *
 * Mostly they are split into components, each of which fills whole registers with lanes. That suits code
 * that mixes components, as cross products and colour conversions do, but loads and stores must transpose.
 * A kernel that keeps its vectors whole is packed instead: the vectors of neighbouring items lie side by
 * side in the registers, just as they do in memory.
 */
#include "compiler/ir/elementwise.h"
#include "compiler/plan/planner.h"

enum {
	SMALLEST_PACKED_BYTES = 16,
	LONGEST_ADDRESS = 4, /* In operations. */
};

struct census {
	uint64_t whole, mixed;
};

/* Scalar arithmetic that costs the same in either layout. */
static bool only_makes_addresses(LLVMValueRef value, unsigned depth)
{
	if (is_pointer(LLVMTypeOf(value)))
		return true;
	if (!depth || !is_integer(LLVMTypeOf(value)) || address_of(value))
		return false;
	for_each_use(use, value)
		if (!only_makes_addresses(LLVMGetUser(use), depth - 1))
			return false;
	return true;
}

static void count_instruction(struct census *census, const struct shapes *shapes, LLVMValueRef instruction,
                              uint64_t weight)
{
	LLVMTypeRef type = address_of(instruction) ? accessed_type(instruction) : LLVMTypeOf(instruction);
	LLVMValueRef subject = LLVMIsAStoreInst(instruction) ? address_of(instruction) : instruction;
	if (is_void(type) || LLVMIsAPHINode(instruction) || shape_of(shapes, subject).kind == SHAPE_UNKNOWN ||
	    is_same_in_row(shape_of(shapes, subject)) || only_makes_addresses(instruction, LONGEST_ADDRESS))
		return;
	if (is_vector(type) && stored_size(type) >= SMALLEST_PACKED_BYTES &&
	    is_power_of_two(element_count(type)) && (is_elementwise(instruction) || address_of(instruction)))
		census->whole += weight * element_count(type);
	else if (shape_of(shapes, instruction).kind == SHAPE_VARYING || is_vector(type))
		census->mixed += weight;
}

static bool has_vectors(LLVMModuleRef ir)
{
	for_each_item_instruction(instruction, ir)
		if (is_vector(address_of(instruction) ? accessed_type(instruction) : LLVMTypeOf(instruction)))
			return true;
	return false;
}

bool plan_layout(struct kernel *kernel)
{
	struct plan *plan = revise_plan(kernel);
	plan->has_vectors = has_vectors(kernel->ir);
	if (!plan->has_vectors || !may_choose(kernel, CHOICE_WHOLE_VECTORS))
		return false;
	const struct shapes *shapes = analyse_shapes(kernel, false, 0);
	struct census census = { 0 };
	vec_for_each(const struct block *, block, &shapes->flow.blocks)
		for_each_instruction_in(instruction, block->ir)
			count_instruction(&census, shapes, instruction, block->loop->weight);
	plan->packs_vectors = census.whole > costs_of(shapes)->shuffle * census.mixed;
	if (plan->packs_vectors)
		kernel->used_choices |= CHOICE_WHOLE_VECTORS;
	return false;
}
