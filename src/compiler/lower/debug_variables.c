/*
 * A kernel's variables are in scratch, and its ids in registers that do not last. So each function keeps the
 * ids and the addresses of scratch on its stack, where a debugger finds them at any line.
 */
#include "compiler/ir/debug_variables.h"
#include "compiler/lower/lower.h"

static void keep_address(LLVMBuilderRef builder, LLVMValueRef function, enum item_param param)
{
	LLVMValueRef home = build_entry_alloca(function, pointer_type(SPACE_PRIVATE));
	LLVMBuildStore(builder, LLVMGetParam(function, param), home);
	describe_through(LLVMGetParam(function, param), home);
}

static void keep_ids(LLVMBuilderRef builder, LLVMValueRef function)
{
	static const char *const names[] = { "global_id", "local_id", "group_id" };
	static const enum item_param params[] = { ITEM_GLOBAL_ID, ITEM_LOCAL_ID, ITEM_GROUP_ID };
	LLVMValueRef ids =
		build_entry_alloca(function, LLVMArrayType2(LLVMInt64Type(), 3 * ARRAY_SIZE(params)));
	for (unsigned i = 0; i < 3 * ARRAY_SIZE(params); i++)
		LLVMBuildStore(builder,
		               LLVMBuildZExtOrBitCast(builder, LLVMGetParam(function, params[i / 3] + i % 3),
		                                      LLVMInt64Type(), ""),
		               build_offset(builder, ids, const_i64(8 * i)));
	describe_triples(ids, "work_item", names, ARRAY_SIZE(names));
}

bool place_debug_variables(struct kernel *kernel)
{
	if (!kernel->has_variables)
		return false;
	for_each_item_function(function, kernel->ir) {
		if (!describes_variables(function))
			continue;
		LLVMBuilderRef builder = builder_before(first_instruction(function));
		LLVMSetCurrentDebugLocation2(builder, NULL);
		keep_address(builder, function, ITEM_FRAME);
		keep_address(builder, function, ITEM_LOCAL_VARIABLES);
		keep_ids(builder, function);
	}
	return true;
}
