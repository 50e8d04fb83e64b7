#include "compiler/item.h"

#include "compiler/ir/calls.h"
#include "compiler/ir/extras.h"

#include <string.h>

LLVMValueRef item_function_from(LLVMValueRef function)
{
	while (function && !is_item_function(function))
		function = LLVMGetNextFunction(function);
	return function;
}

LLVMValueRef next_item_function(LLVMValueRef function)
{
	return item_function_from(LLVMGetNextFunction(function));
}

enum item_param item_param_of(LLVMValueRef value)
{
	return LLVMIsAArgument(value) ? min_u64(argument_number(value), ITEM_PARAMS) : ITEM_PARAMS;
}

bool is_item_index(LLVMValueRef value)
{
	return item_param_of(value) >= ITEM_LOCAL_ID && item_param_of(value) <= ITEM_LANE;
}

LLVMValueRef item_callee(LLVMValueRef instruction)
{
	LLVMValueRef callee = defined_callee(instruction);
	return callee && is_item_function(callee) ? callee : NULL;
}

bool is_barrier(LLVMValueRef instruction)
{
	return !strcmp(callee_name(instruction), BARRIER_SYMBOL);
}

bool is_count(LLVMValueRef instruction)
{
	return !strcmp(callee_name(instruction), COUNT_SYMBOL);
}

bool is_sub_group_barrier(LLVMValueRef instruction)
{
	return is_barrier(instruction) && !LLVMIsNull(LLVMGetOperand(instruction, 0));
}

bool is_exchange(LLVMValueRef instruction)
{
	return starts_with(callee_name(instruction), EXCHANGE_PREFIX);
}

enum exchange_kind exchange_kind_of(LLVMValueRef exchange)
{
	return LLVMConstIntGetZExtValue(LLVMGetOperand(exchange, EXCHANGE_KIND));
}
