/* Moves the module from spir64 to the host, and prepares every function to be inlined. */
#include "compiler/builtins/signature.h"
#include "compiler/passes/passes.h"

#include <llvm-c/Comdat.h>
#include <string.h>

static void retarget_function(const struct kernel *kernel, LLVMValueRef function)
{
	/* `convergent` hinders LLVM, and lower_primitives() gives it back to barriers. */
	static const char *const dropped[] = { "noinline", "optnone", "convergent", "optsize", "minsize" };
	LLVMSetFunctionCallConv(function, LLVMCCallConv);
	/* The builtin library's OUT_OF_LANES. */
	if (!starts_with(name_of(function), PROGRAM_PREFIX) &&
	    find_attribute(function, LLVMAttributeFunctionIndex, "noinline"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(dropped); i++)
		remove_attribute(function, LLVMAttributeFunctionIndex, dropped[i]);
	if (LLVMIsDeclaration(function))
		return;
	LLVMSetLinkage(function, LLVMInternalLinkage);
	LLVMSetComdat(function, NULL);
	add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
	/* With restrict, LLVM would keep a value across a barrier although another item has changed it. */
	for (unsigned i = 0; kernel->info->traits & KERNEL_COOPERATES && i < LLVMCountParams(function); i++)
		remove_attribute(function, i + 1, "noalias");
	for_each_instruction(instruction, function) {
		if (!LLVMIsACallInst(instruction))
			continue;
		LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
		remove_call_attribute(instruction, "noinline");
		if (!strstr(callee_name(instruction), "barrier"))
			remove_call_attribute(instruction, "convergent");
	}
}

void retarget(struct kernel *kernel)
{
	LLVMSetTarget(kernel->ir, LLVMGetTargetMachineTriple(kernel->target.machine));
	LLVMSetModuleDataLayout(kernel->ir, LLVMCreateTargetDataLayout(kernel->target.machine));
	for_each_function(function, kernel->ir)
		if (!LLVMGetIntrinsicID(function))
			retarget_function(kernel, function);
	for_each_global(variable, kernel->ir)
		if (!LLVMIsDeclaration(variable))
			LLVMSetLinkage(variable, LLVMInternalLinkage);
}
