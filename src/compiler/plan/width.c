/*
 * Chooses a chunk's size. More lanes than a register holds give the processor independent chains to overlap,
 * and spread the scalar work more thinly; but they cost registers, code, compile time, and idle lanes in
 * divergent loops.
 */
#include "compiler/analysis/objects.h"
#include "compiler/plan/planner.h"

static bool takes_registers(const struct shapes *shapes, LLVMValueRef value)
{
	return is_wide(shape_of(shapes, value));
}

/* Far apart along a row, but one access for each lane of a row does for all rows. */
static bool serves_all_rows(const struct shapes *shapes, LLVMValueRef instruction)
{
	return is_scattered(shapes, instruction) && relate_rows(shapes, instruction) != ROWS_UNRELATED;
}

static unsigned count_divergent_loops(const struct shapes *shapes)
{
	unsigned count = 0;
	vec_for_each(const struct loop *, loop, &shapes->flow.loops)
		count += loop->divergent;
	return count;
}

/*
 * Rows pay where one is too short to fill the chunk, where near neighbours are likelier to leave a loop
 * together or to store to the same lines, or where a loop loads the same vector for all of them.
 */
static bool rows_pay(const struct shapes *with_rows, const struct shapes *without)
{
	if (count_divergent_loops(with_rows) > count_divergent_loops(without))
		return false;
	if (with_rows->kernel->plan->max_width < 32 || count_divergent_loops(without))
		return true;
	vec_for_each(const struct block *, block, &with_rows->flow.blocks)
		for_each_instruction_in(instruction, block->ir) {
			if ((LLVMIsAStoreInst(instruction) && is_scattered(with_rows, instruction)) ||
			    serves_all_rows(with_rows, instruction))
				return true;
			if (!block->loop->depth || !LLVMIsALoadInst(instruction))
				continue;
			struct shape shape = shape_of(with_rows, address_of(instruction));
			if (shape.kind == SHAPE_STRIDED && shape.stride && !shape.row_step)
				return true;
		}
	return false;
}

/* Of one lane. A boolean is kept as a word. */
static unsigned bytes_of(LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	return element_type(type) == LLVMInt1Type() ? 4 * element_count(type) : allocated_size(type);
}

struct loop_needs {
	unsigned carried, invariant, peak; /* Bytes of varying values. */
	unsigned operations;               /* On varying values. */
	unsigned narrow;                   /* Of those, the ones on values smaller than a word. */
	unsigned scattered;
	bool walks_rows, shares_sets;
};

/* What all rows share takes the registers of one. */
static unsigned live_bytes(const struct shapes *shapes, LLVMValueRef value)
{
	bool is_shared = LLVMIsALoadInst(value) && is_vector(LLVMTypeOf(value)) &&
	                 relate_rows(shapes, value) == ROWS_SAME;
	return divide_up(bytes_of(value), is_shared ? shapes->kernel->plan->max_rows : 1);
}

/* The most bytes that the block's own values take at once. */
static unsigned peak_bytes(const struct shapes *shapes, LLVMBasicBlockRef block)
{
	struct map live = { 0 };
	unsigned bytes = 0, peak = 0;
	for (LLVMValueRef at = LLVMGetLastInstruction(block); at && !LLVMIsAPHINode(at);
	     at = LLVMGetPreviousInstruction(at)) {
		bytes -= map_get(&live, at) ? live_bytes(shapes, at) : 0;
		for (int i = 0; i < LLVMGetNumOperands(at); i++) {
			LLVMValueRef operand = LLVMGetOperand(at, i);
			if (LLVMIsAInstruction(operand) && takes_registers(shapes, operand) &&
			    LLVMGetInstructionParent(operand) == block && map_add(&live, operand))
				bytes += live_bytes(shapes, operand);
		}
		peak = max_u64(peak, bytes);
	}
	return peak;
}

/* The stride between groups is mostly a multiple of the rows' length, which is often a power of two. */
static bool shares_cache_sets(const struct shapes *shapes, LLVMValueRef instruction)
{
	if (!is_scattered(shapes, instruction))
		return false;
	struct shape shape = shape_of(shapes, address_of(instruction));
	if (shape.kind == SHAPE_VARYING)
		return shapes->spans_groups && pointer_space(address_of(instruction)) == SPACE_GLOBAL &&
		       LLVMIsAStoreInst(instruction) && shapes->kernel->variant.local_size[0] > 1;
	return shape.stride % costs_of(shapes)->cache_set_stride == 0;
}

static struct loop_needs measure_loop(const struct shapes *shapes, const struct loop *loop)
{
	struct loop_needs needs = { 0 };
	struct map seen = { 0 };
	for_each_block_of(block, &shapes->flow, loop) {
		if (block->loop != loop)
			continue;
		needs.peak = max_u64(needs.peak, peak_bytes(shapes, block->ir));
		for_each_instruction_in(instruction, block->ir) {
			if (LLVMIsAPHINode(instruction)) {
				needs.carried += is_header(block) && takes_registers(shapes, instruction)
				                         ? bytes_of(instruction)
				                         : 0;
				continue;
			}
			needs.operations += takes_registers(shapes, instruction);
			needs.narrow += takes_registers(shapes, instruction) && bytes_of(instruction) < 4;
			needs.shares_sets |= shares_cache_sets(shapes, instruction);
			if (is_scattered(shapes, instruction) && LLVMIsALoadInst(instruction)) {
				needs.scattered++;
				needs.walks_rows |= loop->depth &&
				                    stored_size(LLVMTypeOf(instruction)) >= 16 &&
				                    stored_size(element_type(LLVMTypeOf(instruction))) >= 4 &&
				                    !serves_all_rows(shapes, instruction);
			}
			for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
				LLVMValueRef operand = LLVMGetOperand(instruction, i);
				if (takes_registers(shapes, operand) &&
				    !loop_contains(loop, block_of(&shapes->flow, operand)) &&
				    map_add(&seen, operand))
					needs.invariant += bytes_of(operand);
			}
		}
	}
	vec_for_each(const struct block *, exit, &loop->exits)
		for_each_phi(phi, exit->ir)
			needs.carried += loop->divergent ? bytes_of(phi) : 0;
	return needs;
}

static unsigned widest_value(const struct shapes *shapes)
{
	unsigned words = 1;
	for_each_item_instruction(instruction, shapes->kernel->ir)
		if (takes_registers(shapes, instruction) && is_vector(LLVMTypeOf(instruction)))
			words = max_u64(words, divide_up(bytes_of(instruction), 4));
	return words;
}

static unsigned lanes_wanted(const struct shapes *shapes)
{
	const struct kernel *kernel = shapes->kernel;
	unsigned native = native_lanes(kernel),
		 all_bytes = kernel->target.register_bytes * kernel->target.register_count;
	unsigned lanes = VARIANT_MOST_LANES, operations = 1, narrow = 0, scattered = 0,
		 value_words = kernel->plan->packs_vectors ? widest_value(shapes) : 1;
	bool has_loop = false;
	vec_for_each(const struct loop *, loop, &shapes->flow.loops) {
		struct loop_needs needs = measure_loop(shapes, loop);
		operations += needs.operations + 8 * needs.scattered;
		narrow += needs.narrow;
		scattered += needs.scattered;
		if (needs.shares_sets)
			lanes = min_u64(lanes, native);
		if (loop->has_inner || !needs.operations)
			continue;
		has_loop |= loop->depth;
		/*
		 * A few spills cost less than the latency that they hide, and an invariant can stay in
		 * memory.
		 */
		unsigned bytes =
			needs.carried + min_u64(needs.invariant, 8 * value_words) + 4 * loop->divergent;
		if (loop->depth)
			lanes = min_u64(lanes, (all_bytes + all_bytes / 2) /
			                               max_u64(max_u64(bytes, needs.peak * 3 / 4), 1));
		else
			lanes = min_u64(lanes, 2 * all_bytes / max_u64(needs.peak, 1));
		/* Rows often lie a power of two apart, and then only a few fit the cache at once. */
		if (needs.walks_rows)
			lanes = min_u64(lanes, native);
		if (needs.scattered || loop->divergent)
			lanes = min_u64(lanes, 4 * native);
	}
	/* Without a loop, the processor overlaps one chunk with the next. */
	unsigned registers_per_value = has_loop ? min_u64(8, costs_of(shapes)->loop_code / operations)
	                                        : min_u64(4, costs_of(shapes)->straight_code / operations);
	/* Long arithmetic is more than the processor can look past, so it needs two chains of its own. */
	if (!has_loop && operations <= costs_of(shapes)->loop_code && 64 * scattered < operations)
		registers_per_value = max_u64(registers_per_value, 2);
	/*
	 * The widest chunk spreads the scalar work of a short kernel, and fills a register with bytes. Others
	 * lose more to spills and at borders.
	 */
	if (operations > costs_of(shapes)->widest_chunk_code && operations > 3 * narrow)
		lanes = min_u64(lanes, VARIANT_MOST_LANES / 2);
	return min_u64(lanes, registers_per_value * native / value_words);
}

static bool leads_to_loop(const struct flow *flow, const struct block *from, const struct block *to)
{
	vec_for_each(const struct loop *, loop, &flow->loops)
		if (to->predecessors.count == 1 && loop->depth > from->loop->depth &&
		    dominates(to, loop->header))
			return true;
	return false;
}

/*
 * The halves of a group often have different loops to run, as under `if (get_local_id(0) < 16)`. Gives the
 * longest row that such a branch does not split, or 0.
 */
static unsigned unsplit_row(const struct shapes *shapes, const struct block *block)
{
	LLVMValueRef test = block->splits ? LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ir)) : NULL;
	int64_t limit;
	if (!test || !LLVMIsAICmpInst(test) || item_param_of(LLVMGetOperand(test, 0)) != ITEM_LOCAL_ID ||
	    !is_const_int(LLVMGetOperand(test, 1), &limit) ||
	    !leads_to_loop(&shapes->flow, block, block->successors[0]) ||
	    !leads_to_loop(&shapes->flow, block, block->successors[1]))
		return 0;
	limit += LLVMGetICmpPredicate(test) == LLVMIntUGT || LLVMGetICmpPredicate(test) == LLVMIntSGT;
	return limit & -limit;
}

unsigned longest_row(const struct shapes *shapes)
{
	unsigned longest = shapes->kernel->plan->max_width, native = native_lanes(shapes->kernel);
	vec_for_each(const struct block *, block, &shapes->flow.blocks) {
		unsigned row = unsplit_row(shapes, block);
		longest = row >= native ? min_u64(longest, row) : longest;
	}
	for_each_item_instruction(instruction, shapes->kernel->ir) {
		if (!address_of(instruction))
			continue;
		struct shape shape = shape_of(shapes, address_of(instruction));
		if (shape.kind == SHAPE_LIKELY && shape.run)
			longest = min_u64(longest, shape.run);
		if ((shapes->with_rows && LLVMIsAStoreInst(instruction) &&
		     is_scattered(shapes, instruction)) ||
		    serves_all_rows(shapes, instruction))
			longest = min_u64(longest, native);
	}
	return longest;
}

/* Each group walks rows of its own, and all the groups' rows tend to fall in the same sets of the cache. */
static bool groups_walk_large_rows(const struct shapes *shapes)
{
	if (!shapes->kernel->plan->spans_groups || !has_flag(shapes->kernel, VARIANT_LARGE_BUFFERS))
		return false;
	vec_for_each(const struct loop *, loop, &shapes->flow.loops)
		if (measure_loop(shapes, loop).walks_rows)
			return true;
	return false;
}

unsigned best_lanes(const struct shapes *shapes)
{
	const struct kernel *kernel = shapes->kernel;
	const struct plan *plan = kernel->plan;
	if (kernel->variant.forced_width)
		return kernel->variant.forced_width;
	unsigned native = native_lanes(kernel);
	unsigned lanes = plan->packs_vectors ? 2 : native, wanted = lanes_wanted(shapes);
	uint64_t private_memory = private_bytes(kernel->ir);
	while (2 * lanes <= wanted && 2 * lanes * private_memory <= costs_of(shapes)->chunk_private_bytes)
		lanes *= 2;
	uint64_t local_memory = plan->spans_groups ? local_bytes(kernel->ir) : 0;
	while (lanes > native && lanes * local_memory > costs_of(shapes)->chunk_local_bytes)
		lanes /= 2;
	return groups_walk_large_rows(shapes) ? min_u64(lanes, costs_of(shapes)->cache_ways) : lanes;
}

static void choose_chunk(struct plan *plan, const struct shapes *shapes)
{
	unsigned lanes = best_lanes(shapes), native = native_lanes(shapes->kernel);
	unsigned longest = shapes->kernel->variant.forced_width ? plan->max_width : longest_row(shapes),
		 rows = 1;
	unsigned narrowest =
		min_u64(count_divergent_loops(shapes) ? native : costs_of(shapes)->cache_line / 4, longest);
	if (plan->packs_vectors)
		narrowest = max_u64(narrowest / widest_value(shapes), 2);
	while (shapes->with_rows && rows < plan->max_rows && lanes / rows > narrowest)
		rows *= 2;
	plan->width = min_u64(lanes / rows, longest);
	plan->rows = rows;
}

bool plan_chunk(struct kernel *kernel)
{
	const struct shapes *shapes = current_shapes(kernel);
	const struct shapes *one_row = shapes->with_rows ? analyse_shapes(kernel, false, 0) : shapes;
	struct plan *plan = revise_plan(kernel);
	if (runs_by_sub_group(kernel)) {
		plan->width = plan->max_width;
		plan->rows = plan->max_rows;
	} else {
		choose_chunk(plan, shapes->with_rows && rows_pay(shapes, one_row) ? shapes : one_row);
		kernel->used_choices |= plan->rows > 1 ? CHOICE_ROWS : 0;
	}
	if (plan->packs_vectors)
		explain(kernel, "vectors are kept whole");
	unsigned along = swapped_dimension(kernel, 0);
	explain(kernel, "%u lanes in %u rows on %s%s", plan_lanes(plan), plan->rows, kernel->target.name,
	        along ? format_text(", along dimension %u", along) : "");
	if (plan->joined_sub_groups)
		explain(kernel, "a chunk has %u sub-groups", plan->joined_sub_groups);
	if (plan->spans_groups)
		explain(kernel, "each lane runs a work-group");
	return false;
}
