/* Machine code is made much later, so whatever could stop that is found here and reaches the build log. */
#include "compiler/builtins/builtins.h"
#include "compiler/frontend/frontend.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/passes.h"
#include "compiler/lower/lower.h"

#include <string.h>

bool is_kernel(LLVMValueRef function)
{
	return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv && !LLVMIsDeclaration(function);
}

static void add_constants(struct vec *constants, struct map *seen, LLVMValueRef user)
{
	for (int i = 0; i < LLVMGetNumOperands(user); i++) {
		LLVMValueRef operand = LLVMGetOperand(user, i);
		if (LLVMIsAConstant(operand) &&
		    (LLVMIsAGlobalValue(operand) || LLVMGetNumOperands(operand)) && map_add(seen, operand))
			vec_push(constants, operand);
	}
}

struct vec reachable_from(LLVMValueRef function)
{
	struct vec constants = { 0 }, globals = { 0 };
	struct map seen = { 0 };
	vec_push(&constants, function);
	map_add(&seen, function);
	vec_for_each(LLVMValueRef, constant, &constants) {
		if (LLVMIsAGlobalValue(constant))
			vec_push(&globals, constant);
		if (!LLVMIsAFunction(constant))
			add_constants(&constants, &seen, constant);
		else
			for_each_instruction(instruction, constant)
				add_constants(&constants, &seen, instruction);
	}
	return globals;
}

static void drop_unused(LLVMModuleRef ir, const struct vec *constructors)
{
	for_each_function(function, ir)
		if (vec_contains(constructors, function))
			LLVMSetLinkage(function, LLVMExternalLinkage);
		else if (!LLVMIsDeclaration(function) && !is_kernel(function))
			LLVMSetLinkage(function, LLVMInternalLinkage);
	for_each_global(variable, ir) {
		if (starts_with(name_of(variable), "llvm."))
			LLVMDeleteGlobal(variable);
		else if (!LLVMIsDeclaration(variable) && declared_space(variable) != SPACE_GLOBAL)
			LLVMSetLinkage(variable, LLVMInternalLinkage);
	}
	run_passes(ir, NULL, "globaldce");
}

/* Returns a message for the build log, or NULL if the program can run. */
static const char *find_obstacle(LLVMModuleRef ir)
{
	for_each_function(function, ir) {
		if (LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) &&
		    !builtin_exists(name_of(function)))
			return format_text("function '%s' is used but not defined",
			                   readable_name(name_of(function)));
		for_each_instruction(instruction, function)
			if (is_assembly(instruction))
				return format_text(
					"function '%s' has inline assembly, which is not supported",
					readable_name(name_of(function)));
	}
	for_each_global(variable, ir)
		if (LLVMIsDeclaration(variable))
			return format_text("variable '%s' is used but not defined", name_of(variable));
	LLVMValueRef recursive = find_recursion(ir);
	return recursive ? format_text("function '%s' is recursive, which OpenCL C does not allow",
	                               readable_name(name_of(recursive)))
	                 : NULL;
}

/*
 * Other compilers judge a program after optimising it, so programs have obstacles in dead code, and recursion
 * that becomes a loop. LLVM must assume no more here than it does for any other kernel.
 */
static void optimise_program(LLVMModuleRef ir)
{
	guard_divisions(ir);
	for_each_function(function, ir)
		for (unsigned i = 0; i < LLVMCountParams(function); i++)
			remove_attribute(function, i + 1, "noalias");
#define SIMPLIFY                                                                                    \
	"function(sroa<modify-cfg>,early-cse," INSTCOMBINE ",simplifycfg,tailcallelim,"             \
	"loop-mssa(loop-rotate,licm),loop(loop-deletion,loop-unroll-full),gvn<no-pre>," INSTCOMBINE \
	",adce,simplifycfg)"
	run_passes(ir, NULL,
	           SIMPLIFY ",ipsccp,cgscc(inline," SIMPLIFY "),ipsccp,function(simplifycfg),globaldce");
}

static uint32_t sub_group_count_traits(LLVMValueRef kernel)
{
	LLVMValueRef node = global_metadata(kernel, SUB_GROUP_COUNT_METADATA);
	uint64_t count = node ? LLVMConstIntGetZExtValue(LLVMGetOperand(node, 0)) : 0;
	if (count >= KERNEL_SUB_GROUP_COUNT_LIMIT)
		fail(COMPILER_REJECTED,
		     "kernel '%s' asks for more SubgroupsPerWorkgroup than a group can have",
		     name_of(kernel));
	return count * KERNEL_SUB_GROUP_COUNT_UNIT;
}

void describe_kernels(LLVMModuleRef ir, struct module *module)
{
	struct vec kernels = { 0 };
	for_each_function(function, ir)
		if (is_kernel(function) && strcmp(name_of(function), MODULE_INIT_KERNEL) != 0)
			vec_push(&kernels, function);
	module->kernel_count = kernels.count;
	module->kernels = NEW(struct kernel_info, kernels.count);
	for (unsigned i = 0; i < kernels.count; i++) {
		module->kernels[i] = describe_kernel(kernels.items[i]);
		module->kernels[i].traits |= sub_group_count_traits(kernels.items[i]);
	}
	give_titles(module->kernels, kernels.count);
}

void make_executable(LLVMModuleRef ir, struct module *module)
{
	struct vec constructors = take_constructors(ir);
	drop_unused(ir, &constructors);
	remove_empty_assembly(ir);
	if (find_obstacle(ir)) {
		optimise_program(ir);
		const char *obstacle = find_obstacle(ir);
		if (obstacle)
			fail(COMPILER_REJECTED, "%s", obstacle);
	}
	module->variable_bytes = gather_variables(ir, &constructors);
	describe_kernels(ir, module);
}
