/*
 * Decides what the lanes are: neighbouring items of one work-group, or the same item of neighbouring groups.
 *
 * The second suits groups too narrow to fill a register, and kernels that shuffle local memory by the local
 * id. That id is then uniform, so an access to interleaved local memory is consecutive whatever its index,
 * and a test of the id splits no lanes. Global memory mostly lies further apart, though.
 *
 * Groups may run in lockstep because they share nothing but global memory, and none waits for another. Each
 * still runs its items one after another from barrier to barrier.
 */
#include "compiler/analysis/barriers.h"
#include "compiler/analysis/objects.h"
#include "compiler/analysis/waiting.h"
#include "compiler/plan/planner.h"

/* Such kernels count on the items of a group running in lockstep, in place of barriers. */
static bool has_volatile_local_access(LLVMModuleRef ir)
{
	for_each_item_instruction(access, ir)
		if (address_of(access) && !is_atomic_access(access) && LLVMGetVolatile(access) &&
		    pointer_space(address_of(access)) == SPACE_LOCAL)
			return true;
	return false;
}

static bool can_span_groups(const struct kernel *kernel)
{
	return kernel->variant.max_groups && may_choose(kernel, CHOICE_GROUP_LANES) &&
	       !runs_by_sub_group(kernel) &&
	       local_bytes(kernel->ir) <= kernel->target.costs.group_local_bytes &&
	       !has_volatile_local_access(kernel->ir);
}

/*
 * A chunk stops at each barrier that any of its groups reaches. If items return early, one chunk could pass
 * by a barrier at which the others stop, and so run a round ahead of them.
 */
static bool keeps_rounds(const struct kernel *kernel, const struct shapes *of_groups)
{
	return !find_barrier_splits(&of_groups->flow).barriers_differ ||
	       (kernel->variant.local_size[2] == 1 &&
	        !find_barrier_splits(&analyse_shapes(kernel, true, 0)->flow).some_return);
}

static double cost_of_access(const struct shapes *shapes, LLVMValueRef access, double of_scalar)
{
	const struct costs *costs = costs_of(shapes);
	LLVMValueRef address = address_of(access);
	struct shape shape = shape_of(shapes, address);
	unsigned components = element_count(accessed_type(access));
	bool is_interleaved = is_private(address) ||
	                      (shapes->kernel->plan->spans_groups && pointer_space(address) == SPACE_LOCAL);
	if (is_atomic_access(access))
		return costs->store_by_lane;
	if (is_same_in_row(shape))
		return is_interleaved ? costs->in_lanes * components : of_scalar;
	unsigned by_lane = LLVMIsAStoreInst(access) ? costs->store_by_lane : costs->load_by_lane;
	if (is_interleaved)
		return by_lane * components;
	if (is_scattered(shapes, access))
		return by_lane + costs->in_lanes * components;
	return costs->in_lanes * components * (components > 1 ? 2 : 1);
}

/* For one work-item, before the transforms have refined the addresses. */
static double estimate(const struct shapes *shapes)
{
	const struct costs *costs = costs_of(shapes);
	const struct plan *plan = shapes->kernel->plan;
	unsigned native = native_lanes(shapes->kernel),
		 lanes = min_u64(plan->max_width * plan->max_rows, 2 * native);
	const uint32_t *size = shapes->kernel->variant.local_size;
	/* Each item of such a group is a chunk with a frame of its own, and barriers go through them all. */
	bool has_far_frames = plan->spans_groups && size[0] * size[1] * size[2] > costs->near_frames;
	double of_barrier = 2.0 * costs->barrier / lanes * (has_far_frames ? 3 : 1);
	double of_scalar = (double)costs->alone / lanes, total = 0;
	vec_for_each(const struct block *, block, &shapes->flow.blocks) {
		double cost = 0;
		for_each_instruction_in(instruction, block->ir) {
			if (is_barrier(instruction))
				cost += of_barrier;
			else if (address_of(instruction))
				cost += cost_of_access(shapes, instruction, of_scalar);
			else if (is_wide(shape_of(shapes, instruction)) && !is_free(instruction))
				cost += costs->in_lanes * element_count(LLVMTypeOf(instruction));
			else if (!is_free(instruction))
				cost += of_scalar;
		}
		total += cost * block->loop->weight * (block->loop->divergent ? 2 : 1);
	}
	return total * native / min_u64(lanes, native);
}

/* The margin is for the caches, and for a small group's few chunks, unless short runs make it more. */
static bool groups_pay(const struct kernel *kernel, const struct shapes *of_groups)
{
	const uint32_t *size = kernel->variant.local_size;
	const struct shapes *of_items = analyse_shapes(kernel, false, 0);
	bool has_few_chunks = size[0] * size[1] * size[2] <= 4 * native_lanes(kernel) &&
	                      longest_row(of_items) == kernel->plan->max_width;
	double margin = has_few_chunks ? 2 : 1.5;
	return margin * estimate(of_groups) < estimate(of_items);
}

bool plan_axis(struct kernel *kernel)
{
	bool has_items = kernel->plan->max_width > 1 && may_choose(kernel, CHOICE_ITEM_LANES);
	struct plan across = *kernel->plan;
	across.spans_groups = across.is_ragged = true;
	across.max_width = kernel->variant.max_groups;
	across.max_rows = 1;
	struct kernel trial = *kernel;
	trial.plan = &across;
	const struct shapes *shapes = can_span_groups(kernel) ? analyse_shapes(&trial, false, 0) : NULL;
	bool is_legal = shapes && !may_wait(shapes) && keeps_rounds(kernel, shapes);
	if (is_legal && (!has_items || groups_pay(kernel, shapes))) {
		*revise_plan(kernel) = across;
		kernel->shapes = NULL;
		kernel->used_choices |= CHOICE_GROUP_LANES;
	} else if (has_items) {
		kernel->used_choices |= CHOICE_ITEM_LANES;
	} else {
		plan_to_run_alone(kernel, kernel->plan->max_width > 1 ? "lanes of work-items are switched off"
		                                                      : ROWS_TOO_SHORT);
	}
	return false;
}
