/* The debug information of variables. LLVM offers its records in C++ alone. */
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

bool describes_variables(LLVMValueRef function);

/* A variable at an offset from the parameter is then found through `home`, which holds a copy of it. */
void describe_through(LLVMValueRef parameter, LLVMValueRef home);

/* The function has a global variable at that address, and not where the global itself is. */
void describe_moved_global(LLVMValueRef function, LLVMValueRef global, LLVMValueRef address);

/* An alloca that holds a struct of arrays with those names, each of three size_t. */
void describe_triples(LLVMValueRef alloca, const char *name, const char *const *members, unsigned count);

#ifdef __cplusplus
}
#endif
