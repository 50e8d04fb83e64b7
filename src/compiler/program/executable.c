/* Machine code is made much later, so whatever could stop that is found here and reaches the build log. */
#include "compiler/builtins/builtins.h"
#include "compiler/program/program.h"
#include "compiler/target.h"

#include <string.h>

bool is_kernel(LLVMValueRef function)
{
	return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv && !LLVMIsDeclaration(function);
}

struct walk {
	struct vec globals;
	struct map seen, finished;
};

static void visit(struct walk *walk, LLVMValueRef constant);

static void visit_operands(struct walk *walk, LLVMValueRef user)
{
	for (int i = 0; i < LLVMGetNumOperands(user); i++) {
		LLVMValueRef operand = LLVMGetOperand(user, i);
		if (LLVMIsAInlineAsm(operand))
			fail(COMPILER_REJECTED, "inline assembly is not supported");
		if (LLVMIsAConstant(operand))
			visit(walk, operand);
	}
}

static void visit(struct walk *walk, LLVMValueRef constant)
{
	if (!LLVMIsAGlobalValue(constant) && !LLVMGetNumOperands(constant))
		return;
	if (!map_add(&walk->seen, constant)) {
		if (LLVMIsAFunction(constant) && !map_get(&walk->finished, constant))
			fail(COMPILER_REJECTED, "function '%s' is recursive, which OpenCL C does not allow",
			     readable_name(name_of(constant)));
		return;
	}
	if (LLVMIsAGlobalValue(constant))
		vec_push(&walk->globals, constant);
	if (!LLVMIsAFunction(constant)) {
		visit_operands(walk, constant);
		return;
	}
	for_each_instruction(instruction, constant)
		visit_operands(walk, instruction);
	map_add(&walk->finished, constant);
}

struct vec reachable_from(LLVMValueRef function)
{
	struct walk walk = { 0 };
	visit(&walk, function);
	return walk.globals;
}

static void drop_unused(LLVMModuleRef ir)
{
	for_each_function(function, ir)
		if (!LLVMIsDeclaration(function) && !is_kernel(function))
			LLVMSetLinkage(function, LLVMInternalLinkage);
	for_each_global(variable, ir) {
		if (starts_with(name_of(variable), "llvm."))
			LLVMDeleteGlobal(variable);
		else if (!LLVMIsDeclaration(variable) && pointer_space(variable) != SPACE_GLOBAL)
			LLVMSetLinkage(variable, LLVMInternalLinkage);
	}
	run_passes(ir, NULL, "globaldce");
}

static void reject_undefined(LLVMModuleRef ir)
{
	for_each_function(function, ir)
		if (LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) &&
		    !builtin_exists(name_of(function)))
			fail(COMPILER_REJECTED, "function '%s' is used but not defined",
			     readable_name(name_of(function)));
	for_each_global(variable, ir)
		if (LLVMIsDeclaration(variable))
			fail(COMPILER_REJECTED, "variable '%s' is used but not defined", name_of(variable));
}

void describe_kernels(LLVMModuleRef ir, struct module *module)
{
	struct vec kernels = { 0 };
	for_each_function(function, ir)
		if (is_kernel(function) && strcmp(name_of(function), MODULE_INIT_KERNEL) != 0)
			vec_push(&kernels, function);
	module->kernel_count = kernels.count;
	module->kernels = NEW(struct kernel_info, kernels.count);
	for (unsigned i = 0; i < kernels.count; i++)
		module->kernels[i] = describe_kernel(kernels.items[i]);
}

void make_executable(LLVMModuleRef ir, struct module *module)
{
	drop_unused(ir);
	reject_undefined(ir);
	module->variable_bytes = gather_variables(ir);
	describe_kernels(ir, module);
}
