/*
 * Makes counting cheap. A block adds to one or two sums, whatever it counts, and the group loop weighs the
 * sums once it has run its groups.
 */
#include "compiler/ir/shuffles.h"
#include "compiler/lines/lines.h"
#include "compiler/lower/lower.h"

static void add_amount(struct slot_amounts *amounts, unsigned slot, uint64_t amount)
{
	struct slot_amount *entry = map_get(&amounts->by_slot, const_i32(slot));
	if (!entry) {
		map_put(&amounts->by_slot, const_i32(slot), entry = NEW(struct slot_amount, 1));
		vec_push(&amounts->all, entry);
	}
	*entry = (struct slot_amount){ slot, entry->amount + amount };
}

/* A slot that has no site yet gets that of the instruction's line. */
static unsigned slot_at(const struct kernel *kernel, LLVMValueRef instruction, unsigned slot)
{
	if (!kernel->lines || slot >= KERNEL_COUNTS)
		return slot;
	return line_of(kernel->lines, instruction)->site * KERNEL_COUNTS + slot;
}

/* Leaves one call for each slot in a block, and adds the block's length to the lane counters. */
static void merge_block(const struct kernel *kernel, LLVMBasicBlockRef block)
{
	struct slot_amounts amounts = { 0 };
	if (block == LLVMGetEntryBasicBlock(kernel->entry))
		add_amount(&amounts, (kernel->lines ? KERNEL_COUNTS : 0) + KERNEL_COUNT_WORK_ITEMS, 1);
	for_each_instruction_in(instruction, block) {
		int64_t slot, amount;
		if (!is_count(instruction)) {
			if (LLVMIsAPHINode(instruction))
				continue;
			add_amount(&amounts, slot_at(kernel, instruction, KERNEL_COUNT_ACTIVE_LANES), 1);
			add_amount(&amounts, slot_at(kernel, instruction, KERNEL_COUNT_ISSUED_LANES), 1);
		} else if (is_const_int(LLVMGetOperand(instruction, 0), &slot) &&
		           is_const_int(LLVMGetOperand(instruction, 1), &amount)) {
			add_amount(&amounts, slot, amount);
			if (has_flag(kernel, VARIANT_WARPS) &&
			    slot % KERNEL_COUNTS == KERNEL_COUNT_WEIGHTED_OPS)
				add_amount(&amounts,
				           slot - KERNEL_COUNT_WEIGHTED_OPS + KERNEL_COUNT_WASTED_OPS,
				           amount);
			LLVMInstructionEraseFromParent(instruction);
		}
	}
	LLVMBuilderRef builder = builder_before(LLVMGetBasicBlockTerminator(block));
	vec_for_each(const struct slot_amount *, merged, &amounts.all)
		if (merged->amount)
			build_count(builder, merged->slot, const_i64(merged->amount));
}

bool merge_counts(struct kernel *kernel)
{
	if (!has_flag(kernel, VARIANT_COUNTING))
		return false;
	for_each_item_function(function, kernel->ir)
		for_each_block(block, function)
			merge_block(kernel, block);
	/* Or else the lines of a table would depend on where the linker puts it. */
	for_each_global(table, kernel->ir)
		if (has_flag(kernel, VARIANT_WARPS) && declared_space(table) == SPACE_CONSTANT &&
		    !LLVMIsDeclaration(table))
			LLVMSetAlignment(table, max_u64(LLVMGetAlignment(table), KERNEL_ALIGNMENT));
	return true;
}

/* The calls in a block have constant amounts, or constants times the number of active lanes. */
static void lower_block(struct kernel *kernel, LLVMBasicBlockRef block)
{
	struct map by_factor = { 0 };
	for_each_instruction_in(call, block) {
		if (!is_count(call))
			continue;
		LLVMValueRef factor = LLVMGetOperand(call, 1);
		int64_t weight = 1, slot;
		if (is_const_int(factor, &weight))
			factor = const_i64(1);
		else if (opcode_of(factor) == LLVMMul && is_const_int(LLVMGetOperand(factor, 1), &weight))
			factor = LLVMGetOperand(factor, 0);
		struct slot_amounts *sum = map_get(&by_factor, factor);
		if (!sum) {
			LLVMBuilderRef builder = builder_before(call);
			LLVMValueRef total =
				build_offset(builder, LLVMGetParam(function_of(call), ITEM_COUNTS),
			                     const_i64(8 * kernel->scratch.count_sums.count));
			build_store(builder,
			            LLVMBuildAdd(builder, build_load(builder, LLVMInt64Type(), total, 8),
			                         factor, ""),
			            total, 8);
			map_put(&by_factor, factor, sum = NEW(struct slot_amounts, 1));
			vec_push(&kernel->scratch.count_sums, sum);
		}
		require(is_const_int(LLVMGetOperand(call, 0), &slot));
		add_amount(sum, slot_at(kernel, call, slot), weight);
		LLVMInstructionEraseFromParent(call);
	}
}

bool lower_counts(struct kernel *kernel)
{
	if (!has_flag(kernel, VARIANT_COUNTING))
		return false;
	for_each_item_function(function, kernel->ir)
		for_each_block(block, function)
			lower_block(kernel, block);
	return true;
}

static LLVMValueRef weight_table(const struct kernel *kernel)
{
	struct vec weights = { 0 };
	vec_for_each(const struct slot_amounts *, sum, &kernel->scratch.count_sums) {
		uint64_t of_kinds[KERNEL_COUNTS] = { 0 };
		vec_for_each(const struct slot_amount *, weight, &sum->all)
			of_kinds[weight->slot % KERNEL_COUNTS] += weight->amount;
		for (int kind = 0; kind < KERNEL_COUNTS; kind++)
			vec_push(&weights, const_i64(of_kinds[kind]));
	}
	LLVMValueRef table = LLVMConstArray2(LLVMInt64Type(), (LLVMValueRef *)weights.items, weights.count);
	return add_constant(kernel->ir, "weights", table, LLVMPrivateLinkage);
}

LLVMValueRef line_sums_variable(const struct kernel *kernel)
{
	static const char name[] = "chronocl.line_sums";
	LLVMValueRef variable = LLVMGetNamedGlobal(kernel->ir, name);
	if (variable)
		return variable;
	variable = LLVMAddGlobal(kernel->ir, pointer_type(SPACE_PRIVATE), name);
	LLVMSetInitializer(variable, LLVMConstNull(pointer_type(SPACE_PRIVATE)));
	LLVMSetVisibility(variable, LLVMHiddenVisibility);
	return variable;
}

static void add_to_line_sum(const struct kernel *kernel, LLVMBuilderRef builder, LLVMValueRef offset,
                            LLVMValueRef sum)
{
	LLVMValueRef sums = build_load(builder, pointer_type(SPACE_PRIVATE), line_sums_variable(kernel), 8);
	LLVMBasicBlockRef done = add_block(builder), some = add_block(builder);
	LLVMBuildCondBr(builder,
	                LLVMBuildAnd(builder, LLVMBuildIsNotNull(builder, sums, ""),
	                             LLVMBuildIsNotNull(builder, sum, ""), ""),
	                some, done);
	LLVMPositionBuilderAtEnd(builder, some);
	LLVMBuildAtomicRMW(builder, LLVMAtomicRMWBinOpAdd, build_offset(builder, sums, offset), sum,
	                   LLVMAtomicOrderingMonotonic, false);
	LLVMBuildBr(builder, done);
	LLVMPositionBuilderAtEnd(builder, done);
}

void add_up_counts(const struct kernel *kernel, LLVMBuilderRef builder, LLVMValueRef sums,
                   LLVMValueRef counts, LLVMValueRef groups)
{
	LLVMTypeRef all = LLVMVectorType(LLVMInt64Type(), KERNEL_COUNTS);
	LLVMValueRef added = LLVMBuildInsertElement(builder, LLVMConstNull(all), groups,
	                                            const_i32(KERNEL_COUNT_WORK_GROUPS), "");
	build_store(builder, LLVMBuildAdd(builder, build_load(builder, all, counts, 8), added, ""), counts,
	            8);

	struct counted_loop loop = begin_loop(builder, LLVMInt64Type());
	LLVMValueRef row = build_offset(builder, weight_table(kernel),
	                                LLVMBuildMul(builder, loop.index, const_i64(KERNEL_COUNTS), ""));
	LLVMValueRef sum = build_load(builder, LLVMInt64Type(), build_offset(builder, sums, loop.index), 8);
	added = LLVMBuildMul(builder, build_load(builder, all, row, 8),
	                     build_splat(builder, sum, KERNEL_COUNTS), "");
	build_store(builder, LLVMBuildAdd(builder, build_load(builder, all, counts, 8), added, ""), counts,
	            8);
	if (kernel->lines)
		add_to_line_sum(kernel, builder, loop.index, sum);
	end_loop(builder, loop, const_i64(8), const_i64(8 * kernel->scratch.count_sums.count));
}
