/* Moves the module from spir64 to the host. */
#include "compiler/analysis/reorder.h"
#include "compiler/builtins/signature.h"
#include "compiler/lower/lower.h"

#include <llvm-c/Comdat.h>

static bool calls_barrier(LLVMValueRef call)
{
	const char *name = parse_signature(callee_name(call)).name;
	return is_primitive(name) && primitive_traits(name) & KERNEL_HAS_BARRIERS;
}

static void retarget_function(const struct kernel *kernel, LLVMValueRef function)
{
	/* `convergent` hinders LLVM, and lower_primitives() gives it back to barriers. */
	static const char *const dropped[] = { "optnone", "convergent", "optsize", "minsize" };
	LLVMSetFunctionCallConv(function, LLVMCCallConv);
	for (size_t i = 0; i < ARRAY_SIZE(dropped); i++)
		remove_attribute(function, LLVMAttributeFunctionIndex, dropped[i]);
	if (LLVMIsDeclaration(function))
		return;
	LLVMSetLinkage(function, LLVMInternalLinkage);
	LLVMSetComdat(function, NULL);
	/* With restrict, LLVM would keep a value across a barrier although another item has changed it. */
	for (unsigned i = 0; kernel->info->traits & KERNEL_COOPERATES && i < LLVMCountParams(function); i++)
		remove_attribute(function, i + 1, "noalias");
	for_each_instruction(instruction, function) {
		/* Kernels pun types freely, and the tags are given another meaning later. */
		set_metadata(instruction, ALIAS_TAG, NULL);
		if (!LLVMIsACallInst(instruction))
			continue;
		LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
		remove_call_attribute(instruction, "noinline");
		remove_call_attribute(instruction, "alwaysinline");
		if (!(kernel->info->traits & KERNEL_HAS_BARRIERS) || !calls_barrier(instruction))
			remove_call_attribute(instruction, "convergent");
	}
}

bool retarget(struct kernel *kernel)
{
	LLVMSetTarget(kernel->ir, LLVMGetTargetMachineTriple(kernel->target.machine));
	LLVMSetModuleDataLayout(kernel->ir, LLVMCreateTargetDataLayout(kernel->target.machine));
	for_each_function(function, kernel->ir)
		if (!LLVMGetIntrinsicID(function))
			retarget_function(kernel, function);
	for_each_global(variable, kernel->ir)
		if (!LLVMIsDeclaration(variable))
			LLVMSetLinkage(variable, LLVMInternalLinkage);
	return true;
}
