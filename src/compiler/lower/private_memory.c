/*
 * Gives each lane its own copy of the private variables that stay in memory, one copy after another. The
 * alloca then holds all the copies, and is the same in every lane.
 *
 *   before:  %a = alloca [4 x i32]                  uses of %a
 *   after:   %a = alloca [4 x i32], i32 %lanes      uses of %a + 16 * lane
 */
#include "compiler/analysis/objects.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"

bool separate_private_memory(struct kernel *kernel)
{
	bool changed = false;
	for_each_item_instruction(variable, kernel->ir) {
		if (!LLVMIsAAllocaInst(variable) || has_marker(variable, SHARED_TABLE_MARKER) ||
		    has_marker(variable, INTERLEAVED_MARKER))
			continue;
		LLVMBuilderRef builder = builder_after(variable, NULL);
		LLVMValueRef lane = LLVMBuildZExt(builder, LLVMGetParam(variable_function, ITEM_LANE),
		                                  LLVMInt64Type(), "");
		LLVMValueRef own =
			build_offset(builder, variable,
		                     LLVMBuildMul(builder, lane, const_i64(private_size(variable)), ""));
		LLVMReplaceAllUsesWith(variable, own);
		LLVMSetOperand(own, 0, variable);
		changed = true;
	}
	return changed;
}

bool size_private_memory(struct kernel *kernel)
{
	unsigned lanes = plan_lanes(kernel->plan);
	bool any = kernel->plan->spans_groups;
	for_each_item_instruction(variable, kernel->ir) {
		if (!LLVMIsAAllocaInst(variable) || has_marker(variable, SHARED_TABLE_MARKER))
			continue;
		uint64_t size = max_u64(allocated_size(LLVMGetAllocatedType(variable)), 1);
		LLVMSetOperand(variable, 0, const_i32(divide_up(lanes * private_size(variable), size)));
		any = true;
	}
	if (!any)
		return false;
	for_each_item_function(function, kernel->ir)
		LLVMReplaceAllUsesWith(LLVMGetParam(function, ITEM_LANE_COUNT), const_i32(lanes));
	tidy_up(kernel);
	return true;
}
