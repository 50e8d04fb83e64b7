/*
 * Where each lane is a work-group, gives it its own copy of the local variables and arguments, one copy after
 * another. place_variables() and the group loop make the room.
 *
 *   before:  uses of @tile
 *   after:   %own = getelementptr i8, ptr addrspace(3) @tile, i64 (1024 * lane)      uses of %own
 */
#include "compiler/analysis/objects.h"
#include "compiler/lower/lower.h"

static LLVMValueRef own_copy(LLVMBuilderRef builder, LLVMValueRef object, LLVMValueRef size)
{
	LLVMValueRef lane = LLVMGetParam(builder_function(builder), ITEM_LANE);
	lane = LLVMBuildZExt(builder, lane, LLVMInt64Type(), "");
	LLVMValueRef own = build_offset(builder, object, LLVMBuildMul(builder, lane, size, ""));
	set_marker(own, OWN_COPY_MARKER);
	return own;
}

static void separate_variables(LLVMModuleRef ir, LLVMValueRef function)
{
	LLVMBuilderRef builder = builder_before(first_instruction(function));
	struct map copies = { 0 };
	for_each_global(variable, ir)
		if (declared_space(variable) == SPACE_LOCAL)
			map_put(&copies, variable,
			        own_copy(builder, variable, const_i64(local_size_of(variable))));
	if (!copies.count)
		return;
	replace_globals(function, &copies);
	for_each_global(variable, ir) {
		LLVMValueRef own = map_get(&copies, variable);
		if (!own)
			continue;
		LLVMSetOperand(own, 0, variable);
		if (!LLVMGetFirstUse(own))
			LLVMInstructionEraseFromParent(own);
	}
}

/* Only the entry makes pointers of the parameter. Calls pass it on as it is. */
static void separate_arguments(LLVMValueRef entry)
{
	LLVMValueRef arguments = LLVMGetParam(entry, ITEM_LOCAL_ARGS);
	LLVMBuilderRef builder = builder_before(first_instruction(entry));
	LLVMValueRef own =
		own_copy(builder, arguments,
	                 build_fixed_load(builder, LLVMInt64Type(), LLVMGetParam(entry, ITEM_LAUNCH),
	                                  offsetof(struct kernel_launch, local_bytes)));
	LLVMReplaceAllUsesWith(arguments, own);
	LLVMSetOperand(own, 0, arguments);
	for_each_instruction(call, entry)
		if (item_callee(call))
			LLVMSetOperand(call, ITEM_LOCAL_ARGS, arguments);
	if (!LLVMGetFirstUse(own))
		LLVMInstructionEraseFromParent(own);
}

bool separate_local_memory(struct kernel *kernel)
{
	for_each_item_function(function, kernel->ir)
		separate_variables(kernel->ir, function);
	separate_arguments(kernel->entry);
	kernel->lanes_own_local_memory = true;
	return true;
}
