/* The call graph. OpenCL C has no function pointers, so every call names its callee. */
#pragma once

#include "compiler/ir/ir.h"

/* The function that the instruction calls, if the module defines it; or NULL. */
LLVMValueRef defined_callee(LLVMValueRef instruction);

/* The module's definitions, each before all that it calls. Those that a recursion reaches are left out. */
struct vec callers_first(LLVMModuleRef ir);

/* A function that calls itself, perhaps through others; or NULL. */
LLVMValueRef find_recursion(LLVMModuleRef ir);

/* The set of definitions that call, perhaps through others, a declaration which passes the test. */
struct map functions_reaching(LLVMModuleRef ir, bool (*is_wanted)(LLVMValueRef declaration));
