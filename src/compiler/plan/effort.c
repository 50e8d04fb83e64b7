/* Keeps LLVM's back end away from the work that grows faster than the code does. */
#include "compiler/plan/planner.h"

static unsigned count_instructions(LLVMValueRef function)
{
	unsigned count = 0;
	for_each_instruction(instruction, function)
		count++;
	return count;
}

/*
 * Within the group loop, LLVM hoists every constant of the entry, and each is then live throughout it. A long
 * entry gains nothing from being there, unless it is resumed after each of many barriers.
 */
bool inlines_entry(const struct kernel *kernel)
{
	return kernel->scratch.has_barriers ||
	       count_instructions(kernel->entry) <= kernel->target.costs.inlined_entry;
}

/* Beside a short item that runs alone, the loop's own counting would take a third of the time. */
unsigned items_per_trip(const struct kernel *kernel)
{
	const struct costs *costs = &kernel->target.costs;
	bool is_short = LLVMCountBasicBlocks(kernel->entry) == 1 &&
	                count_instructions(kernel->entry) <= costs->short_item;
	return may_choose(kernel, CHOICE_UNROLLED_ITEMS) && kernel->plan->scalar_reason && is_short
	               ? costs->short_items
	               : 1;
}

/* Code that follows several barriers is copied for each. At sub-group barriers, chunks wait their turn. */
bool has_loop_for_each_state(const struct kernel *kernel)
{
	const struct scratch *scratch = &kernel->scratch;
	const struct costs *costs = &kernel->target.costs;
	return may_choose(kernel, CHOICE_BARRIER_LOOPS) && !scratch->has_sub_group_barriers &&
	       scratch->barrier_count <= costs->barrier_loops &&
	       scratch->length_by_states <= scratch->entry_length + costs->copied_regions;
}

static bool has_huge_graph(const struct kernel *kernel)
{
	for_each_function(function, kernel->ir)
		if (LLVMCountBasicBlocks(function) > kernel->target.costs.huge_graph)
			return true;
	return false;
}

/* A pointer that is advanced again and again, each time by a step that its block has just worked out. */
static bool has_long_pointer_chain(const struct kernel *kernel)
{
	struct map lengths = { 0 };
	for_each_function(function, kernel->ir) {
		for_each_instruction(pointer, function) {
			if (!LLVMIsAGetElementPtrInst(pointer))
				continue;
			LLVMValueRef step = LLVMGetOperand(pointer, LLVMGetNumOperands(pointer) - 1);
			uintptr_t length = (uintptr_t)map_get(&lengths, LLVMGetOperand(pointer, 0));
			length += LLVMIsAInstruction(step) &&
			          LLVMGetInstructionParent(step) == LLVMGetInstructionParent(pointer);
			if (length > kernel->target.costs.pointer_chain)
				return true;
			if (length)
				map_put(&lengths, pointer, (void *)length);
		}
	}
	return false;
}

struct shortcuts choose_shortcuts(const struct kernel *kernel)
{
	return (struct shortcuts){ .skips_block_passes = has_huge_graph(kernel),
		                   .skips_strength_reduction = has_long_pointer_chain(kernel) };
}
