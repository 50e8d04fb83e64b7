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
