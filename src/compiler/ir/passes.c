#include "compiler/ir/passes.h"

#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>

void run_passes(LLVMModuleRef ir, LLVMTargetMachineRef machine, const char *pipeline)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMErrorRef error = LLVMRunPasses(ir, pipeline, machine, options);
	if (error)
		fail(COMPILER_MISUSED, "%s", LLVMGetErrorMessage(error));
	LLVMDisposePassBuilderOptions(options);
}
