/*
 * Adds the checks to each of the program's functions, and passes on in calls what they need.
 *
 *   before:  float @f(ptr %p, float %x)
 *   after:   { float, origin } @f(ptr %p, float %x, i64 %context, %p's provenance and origin, %x's origin)
 *
 * It comes before any optimisation, which could remove a bad access, or add one that the source does not
 * make.
 */
#include "compiler/check/checker.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/extras.h"

#include <llvm-c/DebugInfo.h>

struct checked_function {
	LLVMValueRef ir; /* With the added parameters. */
	unsigned number;
	uint64_t contexts; /* So far. */
};

struct pass {
	struct checker c;
	struct map functions; /* By the original. */
	const struct checked_function *current;
};

/* What travels with a value: a pointer's provenance, and then its origin. */
enum { MOST_COMPANIONS = 6 };

static unsigned companion_types(const struct checker *c, LLVMTypeRef type, LLVMTypeRef *types)
{
	unsigned count = 0;
	for (; is_pointer(type) && count < c->provenance_parts; count++)
		types[count] = provenance_type(count);
	if (c->follows_values && !is_void(type))
		types[count++] = origin_type(type);
	return count;
}

static unsigned get_companions(struct checker *c, LLVMValueRef value, LLVMValueRef *companions)
{
	unsigned count = 0;
	for (; is_pointer(LLVMTypeOf(value)) && count < c->provenance_parts; count++)
		companions[count] = provenance_of(c, value).parts[count];
	if (c->follows_values)
		companions[count++] = origin_of(c, value);
	return count;
}

static unsigned set_companions(struct checker *c, LLVMValueRef value, const LLVMValueRef *companions)
{
	struct provenance place = { 0 };
	unsigned count = 0;
	for (; is_pointer(LLVMTypeOf(value)) && count < c->provenance_parts; count++)
		place.parts[count] = companions[count];
	if (count)
		set_provenance(c, value, place);
	if (c->follows_values)
		set_origin(c, value, companions[count++]);
	return count;
}

static LLVMValueRef declare_checked(const struct checker *c, LLVMValueRef function)
{
	LLVMTypeRef type = LLVMGlobalGetValueType(function),
		    results[1 + MOST_COMPANIONS] = { LLVMGetReturnType(type) };
	unsigned own = LLVMCountParams(function), count = own;
	LLVMTypeRef *params = NEW(LLVMTypeRef, own * (1 + MOST_COMPANIONS) + 1);
	LLVMGetParamTypes(type, params);
	params[count++] = LLVMInt64Type();
	for (unsigned i = 0; i < own; i++)
		count += companion_types(c, params[i], params + count);
	unsigned members = 1 + companion_types(c, results[0], results + 1);
	LLVMValueRef checked = LLVMAddFunction(
		c->kernel->ir, "",
		LLVMFunctionType(members > 1 ? LLVMStructType(results, members, false) : results[0], params,
	                         count, false));
	static const char *const kept[] = { "noinline", "alwaysinline", "convergent", "nounwind" };
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		if (find_attribute(function, LLVMAttributeFunctionIndex, kept[i]))
			add_attribute(checked, LLVMAttributeFunctionIndex, kept[i], 0);
	/* Lanes that call it together then have one context. */
	add_attribute(checked, LLVMAttributeFunctionIndex, "nomerge", 0);
	return checked;
}

static void receive_arguments(struct checker *c)
{
	c->context = const_i64(0);
	remove_attribute(c->function, LLVMAttributeFunctionIndex, "memory");
	for (unsigned i = 0; i < LLVMCountParams(c->function); i++)
		if (is_pointer(LLVMTypeOf(LLVMGetParam(c->function, i))))
			set_provenance(c, LLVMGetParam(c->function, i), argument_provenance(c, i));
}

static void receive_parameters(struct checker *c, LLVMValueRef original)
{
	LLVMValueRef *params = NEW(LLVMValueRef, LLVMCountParams(c->function));
	LLVMGetParams(c->function, params);
	unsigned own = LLVMCountParams(original), next = own + 1;
	c->context = params[own];
	for (unsigned i = 0; i < own; i++) {
		LLVMReplaceAllUsesWith(LLVMGetParam(original, i), params[i]);
		next += set_companions(c, params[i], params + next);
	}
}

static void check_call(struct pass *pass, struct checked_function *callee)
{
	struct checker *c = &pass->c;
	struct check_call described = { describe_line(c->checks, c->function, c->at), c->function_number,
		                        callee->number, callee->contexts };
	vec_push(&c->checks->calls, COPY(described));
	callee->contexts += pass->current->contexts;

	LLVMValueRef *args = NEW(LLVMValueRef, LLVMCountParams(callee->ir));
	unsigned own = LLVMGetNumArgOperands(c->at), count = own + 1;
	args[own] = LLVMBuildAdd(c->b, c->context, const_i64(described.first_context), "");
	for (unsigned i = 0; i < own; i++) {
		args[i] = build_adapted(c->b, LLVMGetOperand(c->at, i),
		                        LLVMTypeOf(LLVMGetParam(callee->ir, i)));
		count += get_companions(c, LLVMGetOperand(c->at, i), args + count);
	}
	LLVMValueRef result = build_call(c->b, callee->ir, args), companions[MOST_COMPANIONS];
	if (LLVMTypeOf(result) != LLVMTypeOf(c->at)) {
		for (unsigned i = 1; i < LLVMCountStructElementTypes(LLVMTypeOf(result)); i++)
			companions[i - 1] = LLVMBuildExtractValue(c->b, result, i, "");
		result = LLVMBuildExtractValue(c->b, result, 0, "");
		set_companions(c, result, companions);
	}
	LLVMReplaceAllUsesWith(c->at, result);
}

/* Units that were compiled apart may disagree. lower_calls() names the function. */
static bool matches(LLVMValueRef call, LLVMValueRef callee)
{
	bool same = LLVMGetNumArgOperands(call) == LLVMCountParams(callee) &&
	            LLVMTypeOf(call) == LLVMGetReturnType(LLVMGlobalGetValueType(callee));
	for (unsigned i = 0; same && i < LLVMCountParams(callee); i++) {
		LLVMTypeRef given = LLVMTypeOf(LLVMGetOperand(call, i)),
			    taken = LLVMTypeOf(LLVMGetParam(callee, i));
		same = given == taken || (is_pointer(given) && is_pointer(taken));
	}
	return same;
}

static void check_return(struct checker *c)
{
	LLVMValueRef value = LLVMGetOperand(c->at, 0), companions[MOST_COMPANIONS];
	unsigned count = get_companions(c, value, companions);
	if (!count)
		return;
	LLVMValueRef whole = LLVMGetPoison(LLVMGetReturnType(LLVMGlobalGetValueType(c->function)));
	for (unsigned i = 0; i <= count; i++)
		whole = LLVMBuildInsertValue(c->b, whole, i ? companions[i - 1] : value, i, "");
	LLVMSetOperand(c->at, 0, whole);
}

static void follow_unset(struct checker *c)
{
	LLVMValueRef origin =
		build_origin(c, UINT32_MAX, const_i32(*(const unsigned *)map_get(&c->variables, c->at)));
	if (c->follows_values)
		set_origin(c, c->at,
		           const_int(origin_type(LLVMTypeOf(c->at)), LLVMConstIntGetZExtValue(origin)));
}

/* Returns whether the instruction has been replaced. */
static bool check_instruction(struct pass *pass)
{
	struct checker *c = &pass->c;
	LLVMValueRef instruction = c->at;
	LLVMOpcode opcode = opcode_of(instruction);
	if (defined_callee(instruction)) {
		if (!matches(instruction, defined_callee(instruction)))
			fail(COMPILER_REJECTED,
			     "a function is called with other types than it is defined with");
		check_call(pass, map_get(&pass->functions, defined_callee(instruction)));
		return true;
	}
	if (address_of(instruction))
		check_instruction_access(c);
	else if (starts_with(callee_name(instruction), UNSET_SYMBOL))
		follow_unset(c);
	else if (opcode == LLVMCall)
		check_builtin(c);
	else if (opcode == LLVMRet && LLVMGetNumOperands(instruction))
		check_return(c);
	else if (opcode == LLVMSwitch || (opcode == LLVMBr && LLVMIsConditional(instruction)))
		check_use_of(
			c, opcode == LLVMBr ? LLVMGetCondition(instruction) : LLVMGetOperand(instruction, 0),
			"decides a branch");
	else if (opcode == LLVMPtrToInt)
		let_escape(c, LLVMGetOperand(instruction, 0));
	else
		follow_value(c, instruction);

	if (opcode == LLVMAlloca) {
		move_builder(c, c->anchor);
		reset_variable(c, instruction);
	} else if (is_pointer(LLVMTypeOf(instruction)) && !address_of(instruction)) {
		move_builder(c, LLVMGetNextInstruction(instruction));
		trace_pointer(c, instruction);
	}
	return false;
}

static void add_companion_phis(struct checker *c, LLVMValueRef phi)
{
	LLVMTypeRef types[MOST_COMPANIONS];
	LLVMValueRef phis[MOST_COMPANIONS];
	unsigned count = companion_types(c, LLVMTypeOf(phi), types);
	for (unsigned i = 0; i < count; i++)
		phis[i] = LLVMBuildPhi(c->b, types[i], "");
	set_companions(c, phi, phis);
}

static void fill_companion_phis(struct checker *c, LLVMValueRef phi)
{
	LLVMValueRef phis[MOST_COMPANIONS], incoming[MOST_COMPANIONS] = { NULL };
	unsigned count = get_companions(c, phi, phis);
	for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++) {
		get_companions(c, LLVMGetIncomingValue(phi, edge), incoming);
		for (unsigned i = 0; i < count; i++)
			add_incoming(phis[i], incoming[i], LLVMGetIncomingBlock(phi, edge));
	}
}

/* Every cycle has a jump to a block that the search has not yet left. */
static void order_blocks(LLVMBasicBlockRef block, struct map *has_left, struct vec *order,
                         struct map *repeats)
{
	bool *state = NEW(bool, 1);
	map_put(has_left, block, state);
	LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
	for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
		const bool *next = map_get(has_left, LLVMGetSuccessor(terminator, i));
		if (!next)
			order_blocks(LLVMGetSuccessor(terminator, i), has_left, order, repeats);
		else if (!*next)
			map_add(repeats, terminator);
	}
	*state = true;
	vec_push(order, block);
}

/* Each comes after those whose values it uses, but for phis. */
static struct vec list_instructions(LLVMValueRef function, struct map *repeats)
{
	struct vec blocks = { 0 }, instructions = { 0 };
	order_blocks(LLVMGetEntryBasicBlock(function), &(struct map){ 0 }, &blocks, repeats);
	for (LLVMBasicBlockRef block; (block = vec_pop(&blocks));)
		for_each_instruction_in(instruction, block)
			vec_push(&instructions, instruction);
	return instructions;
}

/* The allocas come first, so that they stay in the entry block however that is split. */
static void begin_function(struct checker *c)
{
	LLVMPositionBuilderBefore(c->b, first_instruction(c->function));
	LLVMSetCurrentDebugLocation2(c->b, NULL);
	c->launch = build_named_call(c->b, LAUNCH_PRIMITIVE, pointer_type(SPACE_PRIVATE), NULL, 0);
	add_attribute(LLVMGetCalledValue(c->launch), LLVMAttributeFunctionIndex, "memory", 0);
	c->anchor = LLVMBuildFreeze(c->b, c->launch, "");
	LLVMPositionBuilderBefore(c->b, c->anchor);
	for_each_instruction_in(variable, LLVMGetEntryBasicBlock(c->function)) {
		if (LLVMIsAAllocaInst(variable)) {
			LLVMInstructionRemoveFromParent(variable);
			LLVMInsertIntoBuilder(c->b, variable);
		}
	}
	c->provenances = c->origins = (struct map){ 0 };
}

static void check_function(struct pass *pass, LLVMValueRef original)
{
	struct checker *c = &pass->c;
	pass->current = map_get(&pass->functions, original);
	c->function = pass->current->ir;
	c->function_number = pass->current->number;
	if (c->function != original) {
		move_body(original, c->function);
		take_identity(c->function, original);
	}
	struct map repeats = { 0 };
	struct vec instructions = list_instructions(c->function, &repeats), phis = { 0 }, dead = { 0 };
	begin_function(c);
	if (c->function == original)
		receive_arguments(c);
	else
		receive_parameters(c, original);
	vec_for_each(LLVMValueRef, instruction, &instructions) {
		c->at = instruction;
		move_builder(c, instruction);
		if (has_flag(c->kernel, VARIANT_CHECKS_LOOPS) && map_get(&repeats, instruction))
			build_check(c, NULL,
			            add_check_site(c, (struct check_site){ .action = SITE_LOOP }, NULL),
			            (struct operands){ 0 });
		if (LLVMIsAPHINode(instruction)) {
			add_companion_phis(c, instruction);
			vec_push(&phis, instruction);
		} else if (check_instruction(pass) || starts_with(callee_name(instruction), UNSET_SYMBOL)) {
			vec_push(&dead, instruction);
		}
	}
	vec_for_each(LLVMValueRef, phi, &phis)
		fill_companion_phis(c, phi);
	vec_for_each(LLVMValueRef, instruction, &dead) {
		if (LLVMGetFirstUse(instruction))
			LLVMReplaceAllUsesWith(instruction, LLVMConstNull(LLVMTypeOf(instruction)));
		LLVMInstructionEraseFromParent(instruction);
	}
	LLVMInstructionEraseFromParent(c->anchor);
}

bool add_checks(struct kernel *kernel)
{
	struct kernel_checks *checks = kernel->checks = NEW(struct kernel_checks, 1);
	checks->lines = kernel->lines ? kernel->lines : find_lines(kernel);
	add_text(checks, NULL);
	bool follows_values = has_flag(kernel, VARIANT_CHECKS_VALUES);
	struct pass pass = { .c = { .kernel = kernel,
		                    .checks = checks,
		                    .follows_values = follows_values,
		                    .provenance_parts =
		                            ARRAY_SIZE(((struct provenance *)NULL)->parts) - !follows_values,
		                    .b = LLVMCreateBuilder() } };
	describe_globals(kernel);
	prepare_variables(kernel, &pass.c.variables);
	struct vec order = callers_first(kernel->ir);
	for (unsigned i = 0; i < order.count; i++) {
		LLVMValueRef function = order.items[i];
		bool is_kernel = function == kernel->source;
		struct checked_function checked = { is_kernel ? function : declare_checked(&pass.c, function),
			                            i, is_kernel };
		map_put(&pass.functions, function, COPY(checked));
		for_each_instruction(instruction, function)
			checks->may_release |= may_release(instruction);
	}
	vec_for_each(LLVMValueRef, function, &order)
		check_function(&pass, function);
	vec_for_each(LLVMValueRef, function, &order)
		if (function != kernel->source)
			LLVMDeleteFunction(function);
	for_each_function(function, kernel->ir)
		if (starts_with(name_of(function), UNSET_SYMBOL))
			LLVMDeleteFunction(function);
	return true;
}
