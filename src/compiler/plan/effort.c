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

bool has_huge_graph(const struct kernel *kernel)
{
	for_each_function(function, kernel->ir)
		if (LLVMCountBasicBlocks(function) > kernel->target.costs.huge_graph)
			return true;
	return false;
}
