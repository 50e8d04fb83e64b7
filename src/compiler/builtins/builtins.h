#pragma once

#include "compiler/builtins/signature.h"
#include "compiler/ir/ir.h"

/* Whether the library or the compiler implements the function. */
bool builtin_exists(const char *symbol);

/* The enum kernel_trait bits of the primitives that a builtin reaches. */
uint32_t builtin_traits(const char *symbol);

/* Defines every builtin that the module calls, except those that the compiler lowers itself. */
void link_builtins(LLVMModuleRef ir);

/* Links what the module declares, and whatever that needs, from a lazy module, which it consumes. */
void link_needed(LLVMModuleRef ir, LLVMModuleRef source);

/* overloads.c: gives the declaration of a builtin's vector overload a body. */
void define_from_scalar(LLVMValueRef function, LLVMValueRef scalar);
