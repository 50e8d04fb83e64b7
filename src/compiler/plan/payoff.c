/* Whether a kernel can run in lanes, and whether it would be the faster for it. */
#include "compiler/analysis/objects.h"
#include "compiler/analysis/reorder.h"
#include "compiler/analysis/waiting.h"
#include "compiler/plan/planner.h"

/* An integer that each trip only adds to, or combines in another way whose order does not matter. */
static bool is_reduction(LLVMValueRef phi)
{
	LLVMUseRef use = LLVMGetFirstUse(phi);
	if (!is_integer(LLVMTypeOf(phi)) || !use || LLVMGetNextUse(use))
		return false;
	LLVMValueRef next = LLVMGetUser(use);
	LLVMOpcode opcode = opcode_of(next);
	const char *name = callee_name(next);
	return (LLVMGetIncomingValue(phi, 0) == next || LLVMGetIncomingValue(phi, 1) == next) &&
	       (opcode == LLVMAdd || opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor ||
	        starts_with(name, "llvm.umax") || starts_with(name, "llvm.umin") ||
	        starts_with(name, "llvm.smax") || starts_with(name, "llvm.smin"));
}

/*
 * LLVM vectorises such a loop along itself: it walks rows, and sums no floating-point numbers in order. A
 * private array is a row again once the item runs alone.
 */
static bool suits_loop_vectoriser(const struct shapes *shapes, const struct loop *loop)
{
	bool walks = false, walks_shared = false, reduces = false;
	if (loop->latch != loop->header)
		return false;
	for_each_instruction_in(instruction, loop->header->ir) {
		if (orders_memory(instruction))
			return false;
		if (LLVMIsAPHINode(instruction) &&
		    step_per_trip(shapes, loop, instruction).kind == STEP_IRREGULAR) {
			if (!is_reduction(instruction))
				return false;
			reduces = true;
		}
		LLVMValueRef address = address_of(instruction);
		if (!address || is_same_in_row(shape_of(shapes, address)))
			continue;
		bool is_row = is_private(address)
		                      ? affine_address(shapes, instruction).per_trip.kind != STEP_IRREGULAR
		                      : walks_row(shapes, instruction);
		if (!is_plain_access(instruction) || !is_row)
			return false;
		walks = true;
		walks_shared |= !is_private(address);
	}
	/* Lanes reduce rows of shared memory well, by transposing them. */
	return walks && !(reduces && walks_shared);
}

bool is_free(LLVMValueRef instruction)
{
	LLVMOpcode opcode = opcode_of(instruction);
	return opcode == LLVMGetElementPtr || opcode == LLVMPHI || opcode == LLVMZExt || opcode == LLVMSExt ||
	       opcode == LLVMTrunc || opcode == LLVMRet || is_count(instruction) ||
	       (LLVMIsAFenceInst(instruction) && LLVMIsAtomicSingleThread(instruction));
}

/* Outside loops, what is uniform is done once for many items. */
static bool costs_nothing(const struct shapes *shapes, const struct block *block, LLVMValueRef instruction)
{
	return is_free(instruction) || (!block->loop->depth && is_uniform(shape_of(shapes, instruction)));
}

/* The values that come from one which the trip before has worked out, other than a count. */
static void note_if_carried(const struct shapes *shapes, const struct block *block, LLVMValueRef instruction,
                            struct map *carried)
{
	bool is_carried = false;
	if (LLVMIsAPHINode(instruction) && is_header(block))
		is_carried = step_per_trip(shapes, block->loop, instruction).kind == STEP_IRREGULAR;
	else
		for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
			LLVMValueRef operand = LLVMGetOperand(instruction, i);
			is_carried |= map_get(carried, operand) &&
			              loop_contains(block->loop, block_of(&shapes->flow, operand));
		}
	if (is_carried)
		map_add(carried, instruction);
}

static unsigned cost_alone(const struct shapes *shapes, const struct loop *loop, LLVMValueRef instruction,
                           const struct map *carried)
{
	const struct costs *costs = costs_of(shapes);
	if (is_barrier(instruction))
		return costs->barrier;
	/* Down a column, an item alone takes a cache line for each element. */
	if (loop->depth && walks_column(shapes, instruction))
		return costs->dependent_load;
	bool waits = loop->depth && LLVMIsALoadInst(instruction) && is_scattered(shapes, instruction) &&
	             pointer_space(address_of(instruction)) != SPACE_PRIVATE &&
	             affine_address(shapes, instruction).per_trip.kind == STEP_IRREGULAR;
	/* The processor overlaps independent trips by itself, and then runs no idle lanes. */
	if (waits && loop->divergent)
		waits = map_get(carried, address_of(instruction));
	return waits ? costs->dependent_load : costs->alone;
}

static bool is_own_branch(const struct block *from, const struct block *to)
{
	return to->predecessors.count == 1 && to->loop == from->loop;
}

/* By index: the share of the items that reach each block, if each if-else sends half of them either way. */
static double *find_shares(const struct flow *flow)
{
	double *shares = NEW(double, flow->blocks.count);
	vec_for_each(const struct block *, block, &flow->blocks) {
		double *share = &shares[block->index];
		if (!block->predecessors.count || *share > 1)
			*share = 1;
		bool halves = block->splits && is_own_branch(block, block->successors[0]) &&
		              is_own_branch(block, block->successors[1]);
		for (unsigned i = 0; i < block->successor_count; i++)
			if (!is_back_edge(block, block->successors[i]))
				shares[block->successors[i]->index] += halves ? *share / 2 : *share;
	}
	return shares;
}

static double at_most_one(double share)
{
	return share < 1 ? share : 1;
}

static bool is_faster_alone(const struct shapes *shapes)
{
	/* Neighbours often branch alike, and an item alone mispredicts, so only a rare block gains. */
	enum { LEEWAY_ALONE = 4, LEEWAY_IN_LANES = 32 };
	const struct costs *costs = costs_of(shapes);
	struct plan trial = *shapes->kernel->plan;
	trial.width = native_lanes(shapes->kernel);
	trial.rows = 1;
	const double *shares = find_shares(&shapes->flow);
	struct map carried = { 0 };
	double alone = 0, in_lanes = 0;
	vec_for_each(const struct block *, block, &shapes->flow.blocks) {
		const struct loop *loop = block->loop;
		bool is_vectorised_alone = suits_loop_vectoriser(shapes, loop);
		uint64_t block_alone = 0, block_in_lanes = 0;
		for_each_instruction_in(instruction, block->ir) {
			note_if_carried(shapes, block, instruction, &carried);
			if (costs_nothing(shapes, block, instruction))
				continue;
			block_alone += is_vectorised_alone ? costs->in_lanes
			                                   : cost_alone(shapes, loop, instruction, &carried);
			block_in_lanes += address_of(instruction)
			                          ? classify_access(shapes, &trial, instruction, false).cost
			                          : costs->in_lanes;
		}
		alone += at_most_one(LEEWAY_ALONE * shares[block->index]) * loop->weight * block_alone;
		/* About half the lanes of a divergent loop have left it. */
		in_lanes += at_most_one(LEEWAY_IN_LANES * shares[block->index]) * loop->weight *
		            block_in_lanes * (loop->divergent ? 2 : 1);
	}
	return alone < in_lanes;
}

/* In such rounds most items often have little or nothing to do, and alone each would be resumed for that. */
static bool has_barrier_in_loop(const struct shapes *shapes)
{
	vec_for_each(const struct block *, block, &shapes->flow.blocks)
		for_each_instruction_in(instruction, block->ir)
			if (block->loop->depth && is_barrier(instruction))
				return true;
	return false;
}

/* One item's vectors then keep the processor busy, and the code for two would have to be decoded each trip.
 */
static bool has_long_vector_loop(const struct shapes *shapes)
{
	vec_for_each(const struct loop *, loop, &shapes->flow.loops) {
		unsigned length = 0;
		for_each_block_of(block, &shapes->flow, loop)
			for_each_instruction_in(instruction, block->ir) {
				LLVMTypeRef type = LLVMTypeOf(instruction);
				/* A rotation takes three instructions. */
				if (is_vector(type) &&
				    stored_size(type) >= shapes->kernel->target.register_bytes)
					length += starts_with(callee_name(instruction), "llvm.fsh") ? 3 : 1;
			}
		if (loop->depth && 2 * length > costs_of(shapes)->decoded_code)
			return true;
	}
	return false;
}

bool plan_payoff(struct kernel *kernel)
{
	const struct shapes *shapes = current_shapes(kernel);
	/* Alone, the items of a sub-group would be suspended at each exchange. */
	bool is_open = !kernel->variant.forced_width && !runs_by_sub_group(kernel);
	if (may_wait(shapes))
		plan_to_run_alone(kernel, "a loop may wait for another work-item");
	else if (is_open && kernel->plan->packs_vectors && has_long_vector_loop(shapes))
		plan_to_run_alone(kernel, "a work-item's own vectors fill the registers");
	else if (is_open && !has_barrier_in_loop(shapes) && is_faster_alone(shapes))
		plan_to_run_alone(
			kernel,
			"the work-items' memory or branches lie far apart, and each is faster by itself");
	return false;
}
