#include "compiler/ir/calls.h"

LLVMValueRef defined_callee(LLVMValueRef instruction)
{
	LLVMValueRef callee =
		LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
	return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

static LLVMValueRef caller_at(LLVMUseRef use, LLVMValueRef function)
{
	LLVMValueRef user = LLVMGetUser(use);
	return defined_callee(user) == function ? function_of(user) : NULL;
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

/* A function with no place in the order has a caller with none, so following those leads into a cycle. */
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

struct map functions_reaching(LLVMModuleRef ir, bool (*is_wanted)(LLVMValueRef declaration))
{
	struct vec reached = { 0 };
	struct map callers = { 0 };
	for_each_function(function, ir)
		if (LLVMIsDeclaration(function) && is_wanted(function))
			vec_push(&reached, function);
	vec_for_each(LLVMValueRef, function, &reached)
		for_each_use(use, function)
			if (LLVMIsAInstruction(LLVMGetUser(use)) &&
			    map_add(&callers, function_of(LLVMGetUser(use))))
				vec_push(&reached, function_of(LLVMGetUser(use)));
	return callers;
}
