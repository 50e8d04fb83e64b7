/* Takes one kernel, and what it calls, out of the program and the builtin library. */
#include "compiler/builtins/builtins.h"
#include "compiler/frontend/frontend.h"
#include "compiler/ir/debug_variables.h"
#include "compiler/lower/lower.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

bool load_kernel(struct kernel *kernel)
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
	kernel->source = LLVMGetNamedFunction(kernel->ir, kernel->info->name);
	bool is_debugged = find_attribute(kernel->source, LLVMAttributeFunctionIndex, LINES_ATTRIBUTE);
	if (!(is_debugged || kernel->lines || has_flag(kernel, VARIANT_CHECKED)) ||
	    !LLVMGetSubprogram(kernel->source))
		LLVMStripModuleDebugInfo(kernel->ir);
	kernel->has_variables = has_flag(kernel, VARIANT_REFERENCE) && describes_variables(kernel->source);
	kernel->subprogram = LLVMGetSubprogram(kernel->source);
	kernel->flushes_subnormals =
		find_attribute(kernel->source, LLVMAttributeFunctionIndex, FLUSH_ATTRIBUTE);

	/* The program's names must not collide with the library's, or be taken for those of C functions. */
	for_each_function(defined, kernel->ir)
		if (!LLVMIsDeclaration(defined))
			set_name(defined, format_text(PROGRAM_PREFIX "%s", name_of(defined)));
	for_each_global(variable, kernel->ir)
		if (!LLVMIsDeclaration(variable))
			set_name(variable, format_text(PROGRAM_PREFIX "%s", name_of(variable)));
	return true;
}

bool add_builtins(struct kernel *kernel)
{
	link_builtins(kernel->ir);
	return true;
}
