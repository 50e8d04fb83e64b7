/* Whether a kernel can run in lanes, and whether it would be the faster for it. */
#include "compiler/vectorise/steps.h"

/* Rough costs for one work-item, in eighths of a scalar instruction. */
enum {
	COST_IN_LANES = 2,
	COST_ALONE = 8,
	COST_OF_WAITING =
		40, /* For a load whose address a loop has only just found. Lanes overlap such waits. */
	COST_GATHERED = 12,
	COST_GATHERED_SLOWLY = 24,
	COST_BY_LANE = 28,
	COST_OF_INTERLEAVING =
		24, /* The arithmetic of a private address, which an item by itself does not need. */
	COST_OF_PACKING =
		32, /* Gathered bytes enter a register one after another, and are mostly widened next. */
	COST_OF_BARRIER = 80,
};

/* LLVM vectorises such a loop along itself: it walks rows, and sums no floating-point numbers in order. */
static bool suits_loop_vectoriser(const struct shapes *shapes, const struct loop *loop)
{
	bool walks = false;
	if (loop->latch != loop->header)
		return false;
	for_each_instruction_in(instruction, loop->header->ir) {
		if (orders_memory(instruction) ||
		    (LLVMIsAPHINode(instruction) && !is_induction(shapes, loop, instruction)))
			return false;
		if (!address_of(instruction) || is_same_in_row(shape_of(shapes, address_of(instruction))))
			continue;
		if (!is_plain_access(instruction) || !walks_row(shapes, loop, instruction))
			return false;
		walks = true;
	}
	return walks;
}

static unsigned cost_in_lanes(const struct shapes *shapes, LLVMValueRef instruction)
{
	if (address_of(instruction) && !is_ordinary_access(instruction))
		return is_uniform(shape_of(shapes, address_of(instruction))) ? COST_IN_LANES : COST_BY_LANE;
	if (!is_scattered(shapes, instruction) || reads_small_table(shapes, instruction) ||
	    find_pattern(shapes, instruction, stored_size(accessed_type(instruction))))
		return COST_IN_LANES;
	unsigned extra =
		LLVMIsAAllocaInst(underlying_object(address_of(instruction))) ? COST_OF_INTERLEAVING : 0;
	if (!LLVMIsALoadInst(instruction))
		return COST_BY_LANE + extra;
	if (LLVMTypeOf(instruction) == LLVMInt8Type() && !block_of(&shapes->flow, instruction)->loop->depth)
		extra += COST_OF_PACKING;
	return (shapes->kernel->target.has_fast_gather ? COST_GATHERED : COST_GATHERED_SLOWLY) + extra;
}

/* It becomes part of another instruction, or is done once for many items. */
static bool is_free(const struct shapes *shapes, const struct block *block, LLVMValueRef instruction)
{
	LLVMOpcode opcode = opcode_of(instruction);
	return opcode == LLVMGetElementPtr || opcode == LLVMPHI || opcode == LLVMZExt || opcode == LLVMSExt ||
	       opcode == LLVMTrunc || opcode == LLVMRet ||
	       starts_with(callee_name(instruction), COUNT_SYMBOL) ||
	       (!block->loop->depth && is_uniform(shape_of(shapes, instruction)));
}

/* Whether the value comes from one that the trip before has worked out, other than a count. */
static bool is_carried(const struct shapes *shapes, const struct loop *loop, LLVMValueRef value,
                       struct map *seen)
{
	if (!LLVMIsAInstruction(value) || !loop_contains(loop, block_of(&shapes->flow, value)) ||
	    !map_add(seen, value))
		return false;
	if (LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == loop->header->ir)
		return !is_induction(shapes, loop, value);
	for (int i = 0; i < LLVMGetNumOperands(value); i++)
		if (is_carried(shapes, loop, LLVMGetOperand(value, i), seen))
			return true;
	return false;
}

static unsigned cost_alone(const struct shapes *shapes, const struct loop *loop, LLVMValueRef instruction)
{
	if (starts_with(callee_name(instruction), BARRIER_SYMBOL))
		return COST_OF_BARRIER;
	bool waits = loop->depth && LLVMIsALoadInst(instruction) && is_scattered(shapes, instruction) &&
	             pointer_space(address_of(instruction)) != SPACE_PRIVATE &&
	             !moves_steadily(shapes, loop, instruction);
	/* The processor overlaps independent trips by itself, and then runs no idle lanes. */
	if (waits && loop->divergent)
		waits = is_carried(shapes, loop, address_of(instruction), &(struct map){ 0 });
	return waits ? COST_OF_WAITING : COST_ALONE;
}

static bool is_faster_alone(const struct shapes *shapes)
{
	uint64_t alone = 0, in_lanes = 0;
	vec_for_each(const struct block *, block, &shapes->flow.blocks) {
		uint64_t weight = loop_weight(block->loop);
		bool is_vectorised_alone = suits_loop_vectoriser(shapes, block->loop);
		for_each_instruction_in(instruction, block->ir) {
			if (is_free(shapes, block, instruction))
				continue;
			alone +=
				weight * (is_vectorised_alone ? COST_IN_LANES
			                                      : cost_alone(shapes, block->loop, instruction));
			/* About half the lanes of a divergent loop have left it. */
			in_lanes += weight * cost_in_lanes(shapes, instruction) *
			            (block->loop->divergent ? 2 : 1);
		}
	}
	return alone < in_lanes;
}

const char *find_obstacle(const struct shapes *shapes)
{
	if (may_wait(&shapes->flow))
		return "a loop may wait for another work-item";
	if (!shapes->kernel->variant.forced_width && is_faster_alone(shapes))
		return "the work-items' memory lies far apart, and each is faster by itself";
	return NULL;
}
