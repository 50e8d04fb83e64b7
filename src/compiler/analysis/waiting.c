/*
 * Finds the loops in which a work-item may wait for another. Lanes run in lockstep, so an item that has left
 * such a loop, or skipped it, could not go on to end the wait.
 *
 * A loop may wait if what ends it depends on a read that another item can change: a volatile or atomic one.
 */
#include "compiler/analysis/waiting.h"

#include "compiler/analysis/affine.h"
#include "compiler/analysis/objects.h"
#include "compiler/analysis/reorder.h"

static bool is_shared_read(LLVMValueRef instruction)
{
	return address_of(instruction) && !is_plain_access(instruction) && LLVMGetFirstUse(instruction) &&
	       !is_private(address_of(instruction));
}

/* With one of these, even a plain load is repeated, and programs poll that way. */
static bool is_thread_fence(LLVMValueRef instruction)
{
	return LLVMIsAFenceInst(instruction) && !LLVMIsAtomicSingleThread(instruction);
}

static bool runs_in_every_trip(const struct loop *loop, const struct block *block)
{
	return dominates(block, loop->latch);
}

static LLVMValueRef without_casts(LLVMValueRef value)
{
	while (LLVMIsABitCastInst(value) || LLVMIsAAddrSpaceCastInst(value) || LLVMIsAFreezeInst(value))
		value = LLVMGetOperand(value, 0);
	return value;
}

/* The compare-and-swap of whose result the value is that member: 0 for what it found, 1 for its success. */
static LLVMValueRef swap_giving(LLVMValueRef value, unsigned member)
{
	value = without_casts(value);
	return LLVMIsAExtractValueInst(value) && LLVMGetIndices(value)[0] == member
	               ? LLVMIsAAtomicCmpXchgInst(LLVMGetOperand(value, 0))
	               : NULL;
}

/* The compare-and-swap that has succeeded when the condition is `outcome`, or NULL. */
static LLVMValueRef swap_tested(LLVMValueRef condition, bool outcome)
{
	if (opcode_of(condition) == LLVMXor &&
	    LLVMGetOperand(condition, 1) == const_int(LLVMInt1Type(), true))
		return swap_tested(LLVMGetOperand(condition, 0), !outcome);
	if (!LLVMIsACmpInst(condition))
		return outcome ? swap_giving(condition, 1) : NULL;
	bool means_equal = LLVMIsAICmpInst(condition)
	                           ? LLVMGetICmpPredicate(condition) == (outcome ? LLVMIntEQ : LLVMIntNE)
	                           : LLVMGetFCmpPredicate(condition) == (outcome ? LLVMRealOEQ : LLVMRealUNE);
	for (int i = 0; means_equal && i < 2; i++) {
		LLVMValueRef swap = swap_giving(LLVMGetOperand(condition, i), 0);
		if (swap &&
		    without_casts(LLVMGetOperand(swap, 1)) == without_casts(LLVMGetOperand(condition, !i)))
			return swap;
	}
	return NULL;
}

static bool is_inside(const struct flow *flow, const struct loop *loop, LLVMValueRef value)
{
	return loop_contains(loop, block_of(flow, value));
}

/* Before C11, programs read a word atomically by adding nothing to it. */
static bool only_reads(LLVMValueRef access)
{
	if (!LLVMIsAAtomicRMWInst(access))
		return LLVMIsALoadInst(access);
	LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(access);
	return (operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpOr) &&
	       LLVMIsNull(LLVMGetOperand(access, 1));
}

/* A retry expects what the last trip found, so it fails only if another item has succeeded meanwhile. */
static bool is_retry(const struct flow *flow, const struct loop *loop, LLVMValueRef swap)
{
	if (!swap || !is_inside(flow, loop, swap))
		return false;
	LLVMValueRef expected = without_casts(LLVMGetOperand(swap, 1));
	if (LLVMIsAPHINode(expected) && LLVMGetInstructionParent(expected) == loop->header->ir)
		expected = without_casts(incoming_from(expected, loop->latch->ir));
	/* C11's functions update what they expect only on failure, which is the only way round the loop. */
	if (LLVMIsASelectInst(expected) && swap_tested(LLVMGetOperand(expected, 0), true) == swap)
		expected = LLVMGetOperand(expected, 2);
	return swap_giving(expected, 0) == swap ||
	       (only_reads(expected) && is_inside(flow, loop, expected) &&
	        without_casts(address_of(expected)) == without_casts(address_of(swap)));
}

struct survey {
	const struct kernel *kernel;
	const struct map *readers; /* The functions that read shared state, or call one that does. */
	struct vec exit_conditions, writes;
	unsigned comparisons;
	bool reads_shared, has_fence;
	bool has_hidden_exit; /* Whether a trip reaches it depends on other branches. */
	bool cannot_stall;
	bool is_counted; /* It ends after a number of trips that was settled before it. */
	bool spans_groups;
};

static bool is_counter(const struct shapes *shapes, const struct loop *loop, LLVMValueRef value)
{
	struct trip_step step = step_per_trip(shapes, loop, value);
	return step.kind == STEP_KNOWN && step.constant && !step.factor;
}

/* Whether the condition is `outcome` at the latest when a counter reaches a bound from outside the loop. */
static bool tests_counter(const struct shapes *shapes, const struct loop *loop, LLVMValueRef condition,
                          bool outcome, unsigned depth)
{
	LLVMValueRef operands[2];
	if (depth && logical_operands(condition, operands) == (outcome ? LLVMOr : LLVMAnd))
		return tests_counter(shapes, loop, operands[0], outcome, depth - 1) ||
		       tests_counter(shapes, loop, operands[1], outcome, depth - 1);
	for (int i = 0; LLVMIsAICmpInst(condition) && i < 2; i++)
		if (is_counter(shapes, loop, LLVMGetOperand(condition, i)) &&
		    !is_inside(&shapes->flow, loop, LLVMGetOperand(condition, !i)))
			return true;
	return false;
}

static void survey_block(struct survey *survey, const struct shapes *shapes, const struct loop *loop,
                         const struct block *block)
{
	enum { DEEPEST_CONDITION = 3 };
	const struct flow *flow = &shapes->flow;
	for_each_instruction_in(instruction, block->ir) {
		bool calls_reader =
			item_callee(instruction) && map_get(survey->readers, item_callee(instruction));
		survey->reads_shared |= is_shared_read(instruction) || calls_reader;
		survey->has_fence |= is_thread_fence(instruction) || calls_reader;
		/* All items of the group then make each trip together, with or without lanes. */
		survey->cannot_stall |= !survey->spans_groups && is_barrier(instruction) &&
		                        LLVMIsNull(LLVMGetOperand(instruction, 0)) &&
		                        runs_in_every_trip(loop, block);
		if (address_of(instruction) ? !LLVMIsALoadInst(instruction)
		                            : LLVMIsACallInst(instruction) && orders_memory(instruction))
			vec_push(&survey->writes, instruction);
	}
	for (unsigned i = 0; block->successor_count == 2 && i < 2; i++) {
		if (loop_contains(loop, block->successors[i]))
			continue;
		LLVMValueRef condition = LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ir));
		vec_push(&survey->exit_conditions, condition);
		if (!runs_in_every_trip(loop, block)) {
			survey->has_hidden_exit = true;
			continue;
		}
		survey->cannot_stall |= is_retry(flow, loop, swap_tested(condition, i == 0));
		survey->is_counted |= tests_counter(shapes, loop, condition, i == 0, DEEPEST_CONDITION);
	}
}

/* An atomic has no alias tag, so its object is compared instead. */
static bool may_be_written(struct survey *survey, LLVMValueRef load)
{
	enum { MOST_COMPARED = 1 << 14 };
	vec_for_each(LLVMValueRef, write, &survey->writes) {
		bool lies_elsewhere =
			is_atomic_access(write)
				? !may_share_object(survey->kernel, address_of(write), address_of(load))
				: lie_in_different_objects(load, write);
		if (++survey->comparisons > MOST_COMPARED || !lies_elsewhere)
			return true;
	}
	return false;
}

static bool loop_may_wait(const struct shapes *shapes, const struct loop *loop, const struct map *readers)
{
	const struct flow *flow = &shapes->flow;
	struct survey survey = { .kernel = shapes->kernel,
		                 .readers = readers,
		                 .spans_groups = shapes->spans_groups };
	for_each_block_of(block, flow, loop)
		survey_block(&survey, shapes, loop, block);
	if (survey.cannot_stall || !(survey.reads_shared || survey.has_fence))
		return false;

	/* Where control flow or memory comes into it, any shared read of the loop may be the cause. */
	bool is_untraceable = survey.has_hidden_exit;
	struct vec causes = survey.exit_conditions;
	struct map seen = { 0 };
	vec_for_each(LLVMValueRef, cause, &causes) {
		if (!is_inside(flow, loop, cause) || !map_add(&seen, cause))
			continue;
		if (is_shared_read(cause) || (survey.has_fence && LLVMIsALoadInst(cause)))
			return true;
		is_untraceable |= LLVMIsALoadInst(cause) ? may_be_written(&survey, cause)
		                  : LLVMIsAPHINode(cause)
		                          ? LLVMGetInstructionParent(cause) != loop->header->ir
		                          : orders_memory(cause);
		for (int i = 0; i < LLVMGetNumOperands(cause); i++)
			vec_push(&causes, LLVMGetOperand(cause, i));
	}
	return is_untraceable && survey.reads_shared && !survey.is_counted;
}

static bool is_reader(LLVMValueRef function, const struct map *readers)
{
	for_each_instruction(instruction, function)
		if (is_shared_read(instruction) || is_thread_fence(instruction) ||
		    (item_callee(instruction) && map_get(readers, item_callee(instruction))))
			return true;
	return false;
}

bool may_wait(const struct shapes *shapes)
{
	const struct flow *flow = &shapes->flow;
	struct map readers = { 0 };
	for (unsigned i = flow->functions.count; i--;)
		if (is_reader(function_of_loop(flow->functions.items[i]), &readers))
			map_add(&readers, function_of_loop(flow->functions.items[i]));
	vec_for_each(const struct loop *, loop, &flow->loops)
		if (readers.count && loop->depth && loop_may_wait(shapes, loop, &readers))
			return true;
	return false;
}

bool reads_shared_state(LLVMModuleRef ir)
{
	for_each_item_function(function, ir)
		if (is_reader(function, &(struct map){ 0 }))
			return true;
	return false;
}
