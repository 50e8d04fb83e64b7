/* LLVM's own passes. */
#pragma once

#include "compiler/ir/ir.h"

#include <llvm-c/TargetMachine.h>

#define INSTCOMBINE "instcombine<no-verify-fixpoint>"

/* pipeline is in the syntax of `opt -passes`. machine may be NULL. */
void run_passes(LLVMModuleRef ir, LLVMTargetMachineRef machine, const char *pipeline);
