#include "compiler/calls.h"

LLVMValueRef defined_callee(LLVMValueRef instruction)
{
	LLVMValueRef callee =
		LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
	return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

static LLVMValueRef caller_at(LLVMUseRef use, LLVMValueRef function)
{
	LLVMValueRef user = LLVMGetUser(use);
	return defined_callee(user) == function ? LLVMGetBasicBlockParent(LLVMGetInstructionParent(user))
	                                        : NULL;
}

struct vec callers_first(LLVMModuleRef ir)
{
	struct vec order = { 0 };
	struct map calls_left = { 0 };
	for_each_function(function, ir) {
		unsigned *calls = NEW(unsigned, 1);
		for_each_use(use, function)
			*calls += caller_at(use, function) != NULL;
		map_put(&calls_left, function, calls);
		if (!*calls && !LLVMIsDeclaration(function))
			vec_push(&order, function);
	}
	vec_for_each(LLVMValueRef, function, &order)
		for_each_instruction(call, function)
			if (defined_callee(call) &&
			    !--*(unsigned *)map_get(&calls_left, defined_callee(call)))
				vec_push(&order, defined_callee(call));
	return order;
}

/* A function that has no place in the order has a caller without one, so following those leads into a cycle.
 */
LLVMValueRef find_recursion(LLVMModuleRef ir)
{
	struct vec order = callers_first(ir);
	struct map placed = { 0 }, visited = { 0 };
	vec_for_each(LLVMValueRef, function, &order)
		map_add(&placed, function);
	LLVMValueRef at = NULL;
	for_each_function(function, ir)
		if (!LLVMIsDeclaration(function) && !map_get(&placed, function))
			at = function;
	while (at && map_add(&visited, at))
		for_each_use(use, at) {
			LLVMValueRef caller = caller_at(use, at);
			if (caller && !map_get(&placed, caller)) {
				at = caller;
				break;
			}
		}
	return at;
}
