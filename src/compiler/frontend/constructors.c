/* Finds the constructors of program-scope variables, from C++ for OpenCL or from SPIR-V. */
#include "compiler/frontend/frontend.h"

enum { ENTRY_PRIORITY, ENTRY_FUNCTION };

static uint64_t priority_of(LLVMValueRef entry)
{
	return LLVMConstIntGetZExtValue(LLVMGetAggregateElement(entry, ENTRY_PRIORITY));
}

/* The functions in one of LLVM's lists, by priority. */
static struct vec listed_in(LLVMModuleRef ir, const char *name)
{
	LLVMValueRef variable = LLVMGetNamedGlobal(ir, name),
		     list = variable ? LLVMGetInitializer(variable) : NULL;
	struct vec entries = { 0 }, functions = { 0 };
	for (int i = 0; list && i < LLVMGetNumOperands(list); i++) {
		LLVMValueRef entry = LLVMGetOperand(list, i);
		unsigned place = entries.count;
		while (place && priority_of(entries.items[place - 1]) > priority_of(entry))
			place--;
		vec_insert(&entries, place, entry);
	}
	vec_for_each(LLVMValueRef, entry, &entries) {
		LLVMValueRef function = LLVMGetAggregateElement(entry, ENTRY_FUNCTION);
		while (LLVMIsAConstantExpr(function))
			function = LLVMGetOperand(function, 0);
		if (LLVMIsAFunction(function))
			vec_push(&functions, function);
	}
	return functions;
}

struct vec take_constructors(LLVMModuleRef ir)
{
	if (listed_in(ir, "llvm.global_dtors").count)
		fail(COMPILER_REJECTED, "destructors at program scope are not supported");
	struct vec constructors = listed_in(ir, "llvm.global_ctors");
	for_each_function(function, ir)
		if (find_attribute(function, LLVMAttributeFunctionIndex, CONSTRUCTOR_ATTRIBUTE) &&
		    !vec_contains(&constructors, function))
			vec_push(&constructors, function);
	vec_for_each(LLVMValueRef, function, &constructors) {
		if (LLVMIsDeclaration(function) || LLVMCountParams(function))
			fail(COMPILER_REJECTED, "the constructor '%s' has parameters, or no body",
			     name_of(function));
		if (describe_kernel(function).traits & KERNEL_COOPERATES)
			fail(COMPILER_REJECTED, "a constructor at program scope uses local memory or waits "
			                        "for other work-items");
		LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
		for_each_use(use, function)
			if (LLVMIsACallInst(LLVMGetUser(use)))
				LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMSPIRFUNCCallConv);
	}
	return constructors;
}
