/* The first decisions and the last: what the launch allows, and what the emitter is to write. */
#include "compiler/analysis/objects.h"
#include "compiler/analysis/waiting.h"
#include "compiler/plan/planner.h"

struct plan *revise_plan(struct kernel *kernel)
{
	struct plan *plan = kernel->plan ? copy_bytes(kernel->plan, sizeof *plan) : NEW(struct plan, 1);
	kernel->plan = plan;
	return plan;
}

void plan_to_run_alone(struct kernel *kernel, const char *reason)
{
	struct plan *plan = revise_plan(kernel);
	*plan = (struct plan){
		.scalar_reason = reason, .keeps_order = reads_shared_state(kernel->ir), .width = 1, .rows = 1
	};
	kernel->used_choices &= CHOICE_GROUP_SIZE | CHOICE_MERGED_GROUPS | CHOICE_SWAPPED_DIMENSIONS;
	if (plan->keeps_order)
		kernel->used_choices &= CHOICE_GROUP_SIZE;
	explain(kernel, "not vectorised: %s", reason);
}

static const char *reason_not_to_try(const struct kernel *kernel)
{
	if (has_flag(kernel, VARIANT_REFERENCE))
		return "the reference mode was asked for";
	if (!may_choose(kernel, CHOICE_LANES))
		return "the vectoriser is switched off";
	if (kernel->variant.forced_width == 1)
		return "a width of 1 was asked for";
	if (kernel->variant.max_width == 1 && !kernel->variant.max_groups)
		return ROWS_TOO_SHORT;
	if (runs_by_sub_group(kernel)) {
		unsigned size = kernel_sub_group_size(kernel->info);
		unsigned rows = has_flag(kernel, VARIANT_RAGGED) ? 1 : kernel->variant.max_rows;
		if (kernel->variant.max_width * rows < size)
			return "the rows of the work-group do not line up with its sub-groups";
		if (has_flag(kernel, VARIANT_WARPS) && size != KERNEL_WARP_SIZE)
			return "its sub-groups are smaller than a warp";
	}
	unsigned most = kernel->target.costs.item_private_bytes;
	if (private_bytes(kernel->ir) > most)
		return format_text("a work-item has over %u KiB of private memory", most >> 10);
	return NULL;
}

bool plan_limits(struct kernel *kernel)
{
	kernel->used_choices |= (has_flag(kernel, VARIANT_MERGED) ? CHOICE_MERGED_GROUPS : 0) |
	                        (has_flag(kernel, VARIANT_TRANSPOSED) ? CHOICE_SWAPPED_DIMENSIONS : 0);
	kernel->used_choices |= kernel->variant.local_size[0] ? CHOICE_GROUP_SIZE : 0;
	const char *reason = reason_not_to_try(kernel);
	if (reason) {
		plan_to_run_alone(kernel, reason);
		return false;
	}
	struct plan *plan = revise_plan(kernel);
	plan->is_ragged = has_flag(kernel, VARIANT_RAGGED);
	plan->max_width = kernel->variant.max_width;
	plan->max_rows = may_choose(kernel, CHOICE_ROWS) ? kernel->variant.max_rows : 1;
	if (runs_by_sub_group(kernel)) {
		plan->max_width = min_u64(plan->max_width, kernel_sub_group_size(kernel->info));
		plan->max_rows = kernel_sub_group_size(kernel->info) / plan->max_width;
	}
	return false;
}

static bool is_large(const struct shapes *shapes, const struct plan *plan)
{
	uint64_t length = 0;
	for_each_item_instruction(instruction, shapes->kernel->ir)
		length += shape_of(shapes, instruction).kind != SHAPE_STRIDED;
	return length * divide_up(plan_lanes(plan), native_lanes(shapes->kernel)) >
	       costs_of(shapes)->copied_code;
}

/* Masks cost next to nothing in arithmetic, so only accesses make a second copy worth compiling. */
static bool gains_without_mask(const struct shapes *shapes, const struct block *block)
{
	for_each_instruction_in(instruction, block->ir) {
		if (!address_of(instruction))
			continue;
		struct shape shape = shape_of(shapes, address_of(instruction));
		if (shape.kind != SHAPE_VARYING && !is_uniform(shape))
			return true;
	}
	return false;
}

/* By index: the block gains, or a later one before the lanes meet again. */
static bool *find_gains(const struct shapes *shapes)
{
	const struct vec *blocks = &shapes->flow.blocks;
	bool *gains = NEW(bool, blocks->count);
	for (unsigned i = blocks->count; i--;) {
		const struct block *block = blocks->items[i];
		gains[i] = !block->loop->divergent && gains_without_mask(shapes, block);
		for (unsigned s = 0; s < block->successor_count; s++) {
			const struct block *next = block->successors[s];
			bool is_within = next->divergent || next->loop->depth > block->loop->depth ||
			                 (next->loop == block->loop && next->loop->depth);
			gains[i] |= is_within && next->index > i && gains[next->index];
		}
	}
	return gains;
}

/* A function that starts with all lanes active needs no masks until they part. Others need a copy. */
static void plan_copies(struct kernel *kernel, const struct shapes *shapes, struct plan *plan)
{
	bool may_copy = !plan->is_large && may_choose(kernel, CHOICE_UNMASKED_COPIES);
	bool *gains = may_copy ? find_gains(shapes) : NEW(bool, shapes->flow.blocks.count);
	plan->has_unmasked_copy = NEW(bool, shapes->flow.blocks.count);
	vec_for_each(const struct loop *, function, &shapes->flow.functions) {
		bool is_entry = function_of_loop(function) == kernel->entry, any_gain = false;
		bool starts_masked = !is_entry || plan->is_ragged;
		for_each_block_of(block, &shapes->flow, function)
			any_gain |= gains[block->index];
		if (starts_masked && !(may_copy && (is_entry || any_gain)))
			continue;
		for_each_block_of(block, &shapes->flow, function) {
			bool *has_copy = &plan->has_unmasked_copy[block->index];
			*has_copy = !block->loop->divergent && (!block->divergent || gains[block->index]);
			/* A loop is entered from the block before its header. */
			if (is_header(block) && block->loop->depth)
				*has_copy &= has_copy[-1];
			if (*has_copy && (starts_masked || block->divergent))
				kernel->used_choices |= CHOICE_UNMASKED_COPIES;
		}
	}
}

/*
 * Counts the accesses to each object, unless the kernel could tell another thread of a store. Streaming
 * stores keep no order until the group loop drains them.
 */
static struct map count_accesses_if_silent(LLVMModuleRef ir)
{
	struct map counts = { 0 };
	for_each_item_instruction(instruction, ir) {
		LLVMValueRef address = address_of(instruction);
		if ((LLVMIsAFenceInst(instruction) && !LLVMIsAtomicSingleThread(instruction)) ||
		    (address && !is_plain_access(instruction) && !is_in_scratch(address)))
			return (struct map){ 0 };
		if (!address)
			continue;
		LLVMValueRef object = underlying_object(address);
		if (!map_get(&counts, object))
			map_put(&counts, object, NEW(unsigned, 1));
		++*(unsigned *)map_get(&counts, object);
	}
	return counts;
}

/* Only if nothing else touches the buffer, which would bring its lines back. */
static bool may_stream(const struct map *counts, LLVMValueRef access)
{
	if (!counts->count || !LLVMIsAStoreInst(access))
		return false;
	LLVMValueRef object = underlying_object(address_of(access));
	return declared_space(object) == SPACE_GLOBAL && *(const unsigned *)map_get(counts, object) == 1;
}

bool plan_emission(struct kernel *kernel)
{
	const struct shapes *shapes = current_shapes(kernel);
	struct plan *plan = revise_plan(kernel);
	plan->is_large = is_large(shapes, plan);
	plan->divides_small = may_choose(kernel, CHOICE_SMALL_DIVISION);
	plan->divides_in_floats = may_choose(kernel, CHOICE_FLOAT_DIVISION);
	plan->divides_longs_in_floats = plan->divides_in_floats && !plan->is_large;
	plan->unrolls_lane_loops = !plan->is_large;
	plan->steps_down_rows = may_choose(kernel, CHOICE_ROW_STEPS);
	plan_copies(kernel, shapes, plan);
	struct map counts = { 0 };
	if (has_flag(kernel, VARIANT_STREAMING) && may_choose(kernel, CHOICE_STREAMING_STORES))
		counts = count_accesses_if_silent(kernel->ir);
	for_each_item_instruction(access, kernel->ir)
		if (address_of(access)) {
			struct access_plan found =
				classify_access(shapes, plan, access, may_stream(&counts, access));
			found.number = plan->accesses.count;
			map_put(&plan->accesses, access, COPY(found));
		}
	return false;
}
