/*
 * Gives each count of the source the slot of its site. It goes in the call's operand, because LLVM drops or
 * merges locations.
 *
 * Executions need no counts of their own, which would change what is compiled: a block that adds a fixed
 * amount to a slot has run as often as that amount goes into the slot.
 */
#include "compiler/lines/lines.h"

static bool counts_operations(int64_t slot)
{
	enum kernel_count kind = slot % KERNEL_COUNTS;
	return kind == KERNEL_COUNT_WEIGHTED_OPS || kind == KERNEL_COUNT_BARRIERS ||
	       kind == KERNEL_COUNT_ATOMICS;
}

/* The amount is 0 if no slot will do. Bytes serve only if the block counts no amount that varies. */
static struct execution_measure find_measure(LLVMBasicBlockRef block)
{
	struct execution_measure measure = { 0 };
	bool is_fixed = true;
	for_each_instruction_in(call, block) {
		int64_t slot, amount;
		if (!is_count(call) || !is_const_int(LLVMGetOperand(call, 0), &slot))
			continue;
		if (!is_const_int(LLVMGetOperand(call, 1), &amount))
			is_fixed = false;
		else if (!measure.amount || (counts_operations(slot) && !counts_operations(measure.slot)))
			measure = (struct execution_measure){ .slot = slot, .amount = amount };
		else if (slot == measure.slot)
			measure.amount += amount;
	}
	return is_fixed || counts_operations(measure.slot) ? measure : (struct execution_measure){ 0 };
}

static void assign_in_block(struct kernel_lines *lines, LLVMBasicBlockRef block)
{
	struct map sites = { 0 };
	struct vec present = { 0 };
	for_each_instruction_in(instruction, block) {
		/* clang gives a jump the line of the loop or the brace that it leads to. */
		bool is_code = LLVMGetDebugLocLine(instruction) && !LLVMIsATerminatorInst(instruction) &&
		               !starts_with(callee_name(instruction), "llvm.lifetime.");
		if (!is_code && !is_count(instruction))
			continue;
		const struct source_line *line = line_of(lines, instruction);
		if (!map_get(&sites, line)) {
			unsigned site = add_site(lines, line);
			map_put(&sites, line, COPY(site));
			vec_push(&present, line);
		}
		if (is_count(instruction))
			LLVMSetOperand(instruction, 0,
			               const_i32(*(const unsigned *)map_get(&sites, line) * KERNEL_COUNTS +
			                         LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0))));
	}
	struct execution_measure measure = find_measure(block);
	for (unsigned i = 0; measure.amount && i < present.count; i++) {
		measure.line = present.items[i];
		vec_push(&lines->executions, COPY(measure));
	}
}

bool assign_sites(struct kernel *kernel)
{
	if (!has_flag(kernel, VARIANT_COUNTING))
		return false;
	for_each_function(function, kernel->ir)
		for_each_block(block, function)
			assign_in_block(kernel->lines, block);
	return true;
}
