/* What the compiler knows that may explain a slow line. The tool weighs it against the samples. */
#include "compiler/analysis/objects.h"
#include "compiler/builtins/signature.h"
#include "compiler/lines/lines.h"
#include "compiler/lower/operation_costs.h"
#include "compiler/plan/planner.h"

#include <string.h>

static bool is_double(LLVMValueRef value)
{
	return element_type(LLVMTypeOf(value)) == LLVMDoubleType();
}

static bool is_shared_memory(LLVMValueRef pointer)
{
	return pointer_space(pointer) != SPACE_PRIVATE && pointer_space(pointer) != SPACE_LOCAL;
}

static void note_cost(struct source_line *line, LLVMValueRef instruction)
{
	unsigned weight = cost_of_operation(instruction).weight / element_count(LLVMTypeOf(instruction));
	bool is_call = LLVMIsACallInst(instruction);
	if (weight < COSTLY_WEIGHT || weight <= line->costly_weight ||
	    (is_call && LLVMGetIntrinsicID(LLVMGetCalledValue(instruction))))
		return;
	line->costly_weight = weight;
	line->costly = is_call ? format_text("%s", parse_signature(callee_name(instruction)).name)
	               : is_division(opcode_of(instruction)) ? "integer division"
	                                                     : "division";
}

/* printf takes doubles, and a store only keeps one. */
static bool widens_for_arithmetic(LLVMValueRef instruction)
{
	if (!LLVMIsAFPExtInst(instruction) || !is_double(instruction))
		return false;
	for_each_use(use, instruction)
		if (is_double(LLVMGetUser(use)))
			return true;
	return false;
}

bool note_source_facts(struct kernel *kernel)
{
	for_each_function(function, kernel->ir)
		for_each_instruction(instruction, function) {
			struct source_line *line = line_of(kernel->lines, instruction);
			struct signature callee = parse_signature(callee_name(instruction));
			note_cost(line, instruction);
			if (widens_for_arithmetic(instruction))
				line->facts |= LINE_WIDENS;
			if (starts_with(callee.name, "atom") && callee.param_count &&
			    callee.params[0].indirection && is_shared_memory(LLVMGetOperand(instruction, 0)))
				line->facts |= LINE_HAS_ATOMICS;
		}
	return false;
}

/* A loop from an item's id up to a common bound ends within one trip for all lanes. */
static bool depends_on_varying(const struct shapes *shapes, LLVMValueRef condition)
{
	LLVMValueRef operands[2];
	if (logical_operands(condition, operands))
		return depends_on_varying(shapes, operands[0]) || depends_on_varying(shapes, operands[1]);
	if (!LLVMIsACmpInst(condition))
		return is_wide(shape_of(shapes, condition));
	return is_wide(shape_of(shapes, LLVMGetOperand(condition, 0))) ||
	       is_wide(shape_of(shapes, LLVMGetOperand(condition, 1)));
}

static bool is_uneven(const struct shapes *shapes, const struct loop *loop)
{
	for_each_block_of(block, &shapes->flow, loop)
		if (block->successor_count == 2 &&
		    (!loop_contains(loop, block->successors[0]) ||
		     !loop_contains(loop, block->successors[1])) &&
		    depends_on_varying(shapes, LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ir))))
			return true;
	return false;
}

static void mark_loop(struct kernel *kernel, const struct shapes *shapes, const struct loop *loop)
{
	for_each_block_of(block, &shapes->flow, loop)
		for_each_instruction_in(instruction, block->ir)
			if (LLVMGetDebugLocLine(instruction) && !LLVMIsAPHINode(instruction))
				line_of(kernel->lines, instruction)->facts |= LINE_IN_UNEVEN_LOOP;
}

static bool is_programs_access(LLVMValueRef instruction)
{
	return address_of(instruction) && !has_marker(instruction, "invariant.load") &&
	       LLVMGetDebugLocLine(instruction);
}

bool note_shape_facts(struct kernel *kernel)
{
	if (kernel->plan->scalar_reason)
		return false;
	const struct shapes *shapes = current_shapes(kernel);
	vec_for_each(const struct loop *, loop, &shapes->flow.loops)
		if (loop->divergent && is_uneven(shapes, loop))
			mark_loop(kernel, shapes, loop);
	for_each_item_instruction(instruction, kernel->ir)
		if (is_programs_access(instruction) && !is_atomic_access(instruction) &&
		    pointer_space(address_of(instruction)) == SPACE_GLOBAL &&
		    is_scattered(shapes, instruction))
			line_of(kernel->lines, instruction)->facts |= LINE_SCATTERS;
	return false;
}

static const char *access_kind(struct kernel *kernel, LLVMValueRef access)
{
	if (kernel->plan->scalar_reason)
		return "scalar";
	const struct access_plan *plan = map_get(&kernel->plan->accesses, access);
	int64_t stride = shape_of(current_shapes(kernel), address_of(access)).stride;
	switch (plan->routes[0].move.form) {
	case FORM_SHARED:
	case FORM_COPIES:
	case FORM_COMBINED: return "scalar";
	case FORM_SPAN:
	case FORM_SPACED:
	case FORM_STRIDED:
	case FORM_MASKED:
	case FORM_SCRATCH_SPAN:
		return stride == plan->size * plan->components && !plan->routes[0].pattern ? "consecutive"
		                                                                           : "strided";
	default: return "gathered";
	}
}

static void note_access(struct kernel *kernel, LLVMValueRef access)
{
	struct vec *accesses = &line_of(kernel->lines, access)->accesses;
	const char *text = format_text("%s %s", access_kind(kernel, access),
	                               is_atomic_access(access)  ? "atomic"
	                               : LLVMIsALoadInst(access) ? "load"
	                                                         : "store");
	vec_for_each(const char *, other, accesses)
		if (!strcmp(text, other))
			return;
	vec_push(accesses, text);
}

bool note_code_facts(struct kernel *kernel)
{
	struct map with_doubles = { 0 };
	for_each_item_instruction(instruction, kernel->ir) {
		if (is_programs_access(instruction))
			note_access(kernel, instruction);
		if (is_double(instruction))
			map_add(&with_doubles, line_of(kernel->lines, instruction));
	}
	/* LLVM computes in floats where that gives the same result. */
	vec_for_each(struct source_line *, line, &kernel->lines->lines)
		if (!map_get(&with_doubles, line))
			line->facts &= ~LINE_WIDENS;
	return false;
}
