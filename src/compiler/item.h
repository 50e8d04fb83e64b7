/*
 * Item functions: the kernel's entry, and each function that it really calls. All start with the same
 * parameters, which say where the work-item runs. They first run one item. The vectoriser makes them run a
 * chunk, and then the ids are those of the chunk's first item.
 */
#pragma once

#include "abi/exchange.h"
#include "compiler/ir/ir.h"

enum item_param {
	ITEM_LAUNCH,
	ITEM_ARGS,
	ITEM_LOCAL_VARIABLES,
	ITEM_LOCAL_ARGS,
	ITEM_FRAMES_START, /* Local memory ends here, and the frames of all chunks begin. */
	ITEM_FRAMES_END,
	ITEM_FRAME, /* This chunk's private memory. */
	ITEM_COUNTS,
	ITEM_DEFERRED_SUMS,
	ITEM_WINDOW_MISSES, /* WINDOW_COUNTERS bytes; see emit/windows.c. */
	ITEM_LOCAL_ID,
	ITEM_GLOBAL_ID = ITEM_LOCAL_ID + 3,
	ITEM_GROUP_ID = ITEM_GLOBAL_ID + 3,
	ITEM_GROUP_SIZE = ITEM_GROUP_ID + 3,
	ITEM_LANE = ITEM_GROUP_SIZE + 3, /* In a kernel that runs by sub-group, its local id there too. */
	ITEM_LANE_COUNT,
	ITEM_SUB_GROUP, /* Only in such a kernel. */
	ITEM_ROW_LEFT,  /* The items from this one to the end of its row. */
	ITEM_STATE,
	ITEM_PARAMS, /* A called function's own parameters follow. */
};

enum { WINDOW_COUNTERS = 64 };

/* The entry returns the state to resume from. A higher one names a barrier, and has a bit for its kind. */
enum { STATE_FINISHED, STATE_START, STATE_SUB_GROUP = 1 << 30 };

/* Calls that stand for themselves until a late step replaces them. */
#define BARRIER_SYMBOL "chronocl.barrier"    /* (i32 STATE_SUB_GROUP or 0) */
#define EXCHANGE_PREFIX "chronocl.exchange." /* And a type. See abi/exchange.h. */
#define COUNT_SYMBOL "chronocl.count"        /* (i32 slot, i64 amount); see abi/lines.h */

#define ITEM_ATTRIBUTE "chronocl-item"

static inline bool is_item_function(LLVMValueRef function)
{
	return find_attribute(function, LLVMAttributeFunctionIndex, ITEM_ATTRIBUTE);
}

LLVMValueRef item_function_from(LLVMValueRef function);
LLVMValueRef next_item_function(LLVMValueRef function);
#define for_each_item_function(item, module) \
	FOR_EACH_(LLVMValueRef, item, item_function_from(LLVMGetFirstFunction(module)), next_item_function)
/* In all of a module's item functions. `break` leaves only one of them. */
#define for_each_item_instruction(item, module)         \
	for_each_item_function(item##_function, module) \
		for_each_instruction(item, item##_function)

/* Which of them the value is, or ITEM_PARAMS. */
enum item_param item_param_of(LLVMValueRef value);
/* An id or a size. No lane's comes near the limits of its type, so it does not wrap. */
bool is_item_index(LLVMValueRef value);
/* The item function that the instruction calls, or NULL. */
LLVMValueRef item_callee(LLVMValueRef instruction);

bool is_barrier(LLVMValueRef instruction);
bool is_sub_group_barrier(LLVMValueRef instruction);
bool is_count(LLVMValueRef instruction);

/* The first three are constants. The identity stands in for the value of an idle item. */
enum {
	EXCHANGE_KIND,
	EXCHANGE_COMBINER,
	EXCHANGE_IDENTITY,
	EXCHANGE_VALUE,
	EXCHANGE_OPERAND,
	EXCHANGE_OPERANDS
};
bool is_exchange(LLVMValueRef instruction);
enum exchange_kind exchange_kind_of(LLVMValueRef exchange);
