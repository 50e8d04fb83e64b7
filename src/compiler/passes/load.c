/* Takes one kernel, and what it calls, out of the program. */
#include "compiler/builtins/builtins.h"
#include "compiler/passes/passes.h"
#include "compiler/program/program.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

void load_kernel(struct kernel *kernel)
{
	LLVMModuleRef program = parse_bitcode(kernel->program.bitcode, kernel->program.bitcode_bytes, true);
	LLVMValueRef function = LLVMGetNamedFunction(program, kernel->info->name);
	if (!function || LLVMCountParams(function) != kernel->info->arg_count)
		fail(COMPILER_MISUSED, "the module's code does not match its description");
	kernel->ir = LLVMModuleCreateWithName("");
	LLVMSetTarget(kernel->ir, LLVMGetTarget(program));
	LLVMSetDataLayout(kernel->ir, LLVMGetDataLayoutStr(program));
	LLVMAddFunction(kernel->ir, kernel->info->name, LLVMGlobalGetValueType(function));
	link_needed(kernel->ir, program);
	LLVMStripModuleDebugInfo(kernel->ir);
	kernel->function = LLVMGetNamedFunction(kernel->ir, kernel->info->name);

	kernel->flushes_subnormals =
		find_attribute(kernel->function, LLVMAttributeFunctionIndex, FLUSH_ATTRIBUTE);

	/* The program's names must not collide with the library's, or be taken for those of C functions. */
	for_each_function(defined, kernel->ir)
		if (!LLVMIsDeclaration(defined))
			set_name(defined, format_text(PROGRAM_PREFIX "%s", name_of(defined)));
	for_each_global(variable, kernel->ir)
		if (!LLVMIsDeclaration(variable))
			set_name(variable, format_text(PROGRAM_PREFIX "%s", name_of(variable)));
}
