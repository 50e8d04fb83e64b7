/*
 * Decides whether a chunk has several sub-groups. One of 8 or 16 items may leave a register half empty, or be
 * a single chain of dependent instructions. But what is uniform or strided in one sub-group varies across
 * several, so they are joined only where no branch or address would lose by that.
 */
#include "compiler/plan/planner.h"

/* Whether a branch or an address would vary, that does not yet, if the value did. */
static bool would_hurt(const struct shapes *shapes, LLVMValueRef value, struct map *seen)
{
	struct vec pending = { 0 };
	vec_push(&pending, value);
	vec_for_each(LLVMValueRef, changed, &pending) {
		if (shape_of(shapes, changed).kind == SHAPE_VARYING || !map_add(seen, changed))
			continue;
		for_each_use(use, changed) {
			LLVMValueRef user = LLVMGetUser(use);
			if (LLVMIsABranchInst(user) || address_of(user) == changed)
				return true;
			vec_push(&pending, user);
		}
	}
	return false;
}

static bool joining_pays(const struct shapes *shapes)
{
	LLVMValueRef entry = shapes->kernel->entry;
	struct map seen = { 0 };
	for_each_instruction(instruction, entry)
		if (is_exchange(instruction) && would_hurt(shapes, instruction, &seen))
			return false;
	return !would_hurt(shapes, LLVMGetParam(entry, ITEM_LANE), &seen) &&
	       !would_hurt(shapes, LLVMGetParam(entry, ITEM_SUB_GROUP), &seen);
}

bool plan_sub_groups(struct kernel *kernel)
{
	unsigned size = kernel_sub_group_size(kernel->info);
	if (!runs_by_sub_group(kernel) || kernel->variant.max_width <= size ||
	    !may_choose(kernel, CHOICE_JOINED_SUB_GROUPS))
		return false;
	const struct shapes *shapes = current_shapes(kernel);
	unsigned lanes = min_u64(best_lanes(shapes), kernel->variant.max_width);
	if (lanes <= size || shapes->flow.functions.count > 1 ||
	    !(kernel->variant.forced_width || joining_pays(shapes)))
		return false;
	struct plan *plan = revise_plan(kernel);
	plan->max_width = lanes;
	plan->joined_sub_groups = lanes / size;
	return false;
}
