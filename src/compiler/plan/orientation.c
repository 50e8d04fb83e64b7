/*
 * Finds the kernels that take dimension 0 for the row of an array, so that neighbours in memory are
 * neighbours in another. It is a guess from unoptimised code, and only speed depends on it.
 */
#include "compiler/builtins/signature.h"
#include "compiler/ir/extras.h"
#include "compiler/plan/planner.h"

#include <string.h>

enum {
	FAR = 1 << 20, /* A step that is not a known constant. */
	DEEPEST = 256,
	LOOP_WEIGHT = 8,
	COST_NEAR = 1,
	COST_OF_GATHER = 8,
	COST_OF_SCATTER = 12,
};

/* How far each value moves, at most, from one item to the next in a dimension. */
struct stepper {
	int64_t dimension;
	struct map steps;
	unsigned depth;
};

static uint64_t step_of(struct stepper *stepper, LLVMValueRef value);

static uint64_t largest_step(struct stepper *stepper, LLVMValueRef user, int first, int end)
{
	uint64_t step = 0;
	for (int i = first; i < end; i++)
		step = max_u64(step, step_of(stepper, LLVMGetOperand(user, i)));
	return step;
}

static uint64_t scaled(uint64_t step, uint64_t factor)
{
	return step * min_u64(min_u64(factor, -factor), FAR);
}

static uint64_t step_of_sum(struct stepper *stepper, const struct linear *sum)
{
	uint64_t step = 0;
	for (unsigned i = 0; i < sum->count; i++)
		step = max_u64(step, scaled(step_of(stepper, sum->terms[i].value), sum->terms[i].factor));
	return step;
}

static uint64_t step_of_product(struct stepper *stepper, LLVMValueRef user)
{
	int64_t factor = FAR;
	if (!is_const_int(LLVMGetOperand(user, 1), &factor) && LLVMIsACallInst(user))
		is_const_int(LLVMGetOperand(user, 0), &factor);
	return scaled(largest_step(stepper, user, 0, 2), factor);
}

static uint64_t step_of_variable(struct stepper *stepper, LLVMValueRef variable)
{
	uint64_t step = 0;
	for_each_use(use, variable)
		if (LLVMIsAStoreInst(LLVMGetUser(use)) && address_of(LLVMGetUser(use)) == variable)
			step = max_u64(step, largest_step(stepper, LLVMGetUser(use), 0, 1));
	return step;
}

static uint64_t step_of_parameter(struct stepper *stepper, LLVMValueRef parameter)
{
	LLVMValueRef function = LLVMGetParamParent(parameter);
	int index = argument_number(parameter);
	uint64_t step = 0;
	for_each_use(use, function)
		if (LLVMIsACallInst(LLVMGetUser(use)) && index < LLVMGetNumOperands(LLVMGetUser(use)))
			step = max_u64(step, largest_step(stepper, LLVMGetUser(use), index, index + 1));
	return step;
}

static bool is_id(const char *name)
{
	return !strcmp(name, "get_global_id") || !strcmp(name, "get_local_id");
}

static uint64_t step_of_call(struct stepper *stepper, LLVMValueRef call)
{
	LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
	if (callee && !LLVMIsDeclaration(callee)) {
		LLVMValueRef last = LLVMGetBasicBlockTerminator(LLVMGetLastBasicBlock(callee));
		return LLVMIsAReturnInst(last) ? largest_step(stepper, last, 0, LLVMGetNumOperands(last)) : 0;
	}
	const char *name = parse_signature(callee_name(call)).name;
	int count = LLVMGetNumArgOperands(call);
	if (count == 1 && is_id(name))
		return LLVMGetOperand(call, 0) == const_i32(stepper->dimension);
	if (count >= 2 && (!strcmp(name, "mul24") || !strcmp(name, "mad24")))
		return max_u64(step_of_product(stepper, call), largest_step(stepper, call, 2, count));
	return largest_step(stepper, call, 0, count);
}

/* In elements. An index that picks a row of an array moves far. */
static uint64_t step_of_address(struct stepper *stepper, LLVMValueRef gep)
{
	int last = LLVMGetNumOperands(gep) - 1;
	uint64_t step = step_of(stepper, LLVMGetOperand(gep, last));
	LLVMTypeRef indexed = LLVMGetGEPSourceElementType(gep);
	if (last > 1 && LLVMGetTypeKind(indexed) == LLVMArrayTypeKind)
		indexed = LLVMGetElementType(indexed);
	if (LLVMGetTypeKind(indexed) == LLVMArrayTypeKind)
		step *= FAR;
	return max_u64(step, largest_step(stepper, gep, 0, last));
}

static uint64_t find_step(struct stepper *stepper, LLVMValueRef value)
{
	if (LLVMIsAArgument(value))
		return step_of_parameter(stepper, value);
	struct linear sum;
	if (is_integer(LLVMTypeOf(value)) && split_linear(value, &sum))
		return step_of_sum(stepper, &sum);
	switch (opcode_of(value)) {
	case LLVMMul:
	case LLVMShl: return step_of_product(stepper, value);
	case LLVMCall: return step_of_call(stepper, value);
	case LLVMGetElementPtr: return step_of_address(stepper, value);
	case LLVMLoad:
		return LLVMIsAAllocaInst(address_of(value)) ? step_of_variable(stepper, address_of(value))
		                                            : step_of(stepper, address_of(value)) * FAR;
	default: return largest_step(stepper, value, 0, LLVMGetNumOperands(value));
	}
}

static uint64_t step_of(struct stepper *stepper, LLVMValueRef value)
{
	if ((!LLVMIsAInstruction(value) && !LLVMIsAArgument(value)) || stepper->depth == DEEPEST)
		return 0;
	uint64_t *step = map_get(&stepper->steps, value);
	if (step)
		return *step;
	/* A value that is made from itself meets this 0 on the way. */
	map_put(&stepper->steps, value, step = NEW(uint64_t, 1));
	stepper->depth++;
	*step = min_u64(find_step(stepper, value), FAR);
	stepper->depth--;
	return *step;
}

static unsigned cost_of(struct stepper *stepper, LLVMValueRef access)
{
	enum { WIDEST_NEAR_STEP = 4 };
	if (!address_of(access) ||
	    LLVMGetPointerAddressSpace(LLVMTypeOf(address_of(access))) == SPACE_PRIVATE)
		return 0;
	uint64_t step = step_of(stepper, address_of(access));
	return !step                      ? 0
	       : step <= WIDEST_NEAR_STEP ? COST_NEAR
	       : LLVMIsALoadInst(access)  ? COST_OF_GATHER
	                                  : COST_OF_SCATTER;
}

/* The blocks that a branch jumps back to, and those branches' own. clang lays a loop out between the two. */
static struct map find_loop_starts(LLVMValueRef function, struct map *loop_ends)
{
	struct map seen = { 0 }, starts = { 0 };
	for_each_block(block, function) {
		map_add(&seen, block);
		LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
		for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
			if (map_get(&seen, LLVMGetSuccessor(branch, i)) &&
			    map_add(&starts, LLVMGetSuccessor(branch, i)))
				map_add(loop_ends, block);
	}
	return starts;
}

static uint64_t cost_of_lanes(struct stepper *stepper, LLVMValueRef function)
{
	struct map ends = { 0 }, starts = find_loop_starts(function, &ends);
	uint64_t cost = 0;
	unsigned depth = 0;
	for_each_block(block, function) {
		depth += map_get(&starts, block) != NULL;
		uint64_t weight = 1;
		for (unsigned level = 0; level < min_u64(depth, 4); level++)
			weight *= LOOP_WEIGHT;
		for_each_instruction_in(instruction, block)
			cost += weight * cost_of(stepper, instruction);
		depth -= depth && map_get(&ends, block);
	}
	return cost;
}

/* A bit for each that the program passes to the function, if it is an id. */
static unsigned dimensions_asked(LLVMValueRef function)
{
	unsigned bits = 0;
	if (LLVMIsAFunction(function) && is_id(parse_signature(name_of(function)).name))
		for_each_use(use, function)
			for (int d = 0; d < 3; d++)
				bits |= (LLVMGetOperand(LLVMGetUser(use), 0) == const_i32(d)) << d;
	return bits;
}

/* Whether neighbours in the dimension store side by side. A low cost may only mean that it is unused. */
static bool walks(struct stepper *stepper, const struct vec *functions)
{
	vec_for_each(LLVMValueRef, function, functions)
		for_each_instruction(instruction, function)
			if (cost_of(stepper, instruction) == COST_NEAR && LLVMIsAStoreInst(instruction))
				return true;
	return false;
}

/* Whether an access moves far in the first dimension and has neighbours in the second. */
static bool crosses(struct stepper *along, struct stepper *across, LLVMValueRef function)
{
	for_each_instruction(instruction, function)
		if (cost_of(along, instruction) > COST_NEAR && cost_of(across, instruction) == COST_NEAR)
			return true;
	return false;
}

uint32_t orientation_traits(const struct vec *reached, uint32_t others)
{
	struct vec functions = { 0 };
	unsigned dimensions = 0;
	bool has_sub_groups = others & KERNEL_RUNS_BY_SUB_GROUP;
	vec_for_each(LLVMValueRef, global, reached) {
		dimensions |= dimensions_asked(global);
		if (LLVMIsAFunction(global) && !LLVMIsDeclaration(global))
			vec_push(&functions, global);
	}
	if (dimensions <= 1)
		return 0;
	struct stepper steppers[3] = { { .dimension = 0 }, { .dimension = 1 }, { .dimension = 2 } };
	uint64_t costs[3] = { 0 };
	unsigned best = 0;
	for (unsigned d = 0; d < 3; d++) {
		vec_for_each(LLVMValueRef, function, &functions)
			costs[d] += cost_of_lanes(&steppers[d], function);
		/* A chunk must lie within a sub-group, and those follow dimension 0. */
		if (!has_sub_groups && walks(&steppers[d], &functions) && 4 * costs[d] < 3 * costs[best])
			best = d;
	}
	uint32_t traits = best == 1 ? KERNEL_WALKS_COLUMNS : best == 2 ? KERNEL_WALKS_DEPTH : 0;
	vec_for_each(LLVMValueRef, function, &functions)
		if (crosses(&steppers[best], &steppers[best != 1], function))
			traits |= KERNEL_WALKS_BOTH_WAYS;
	return traits;
}
