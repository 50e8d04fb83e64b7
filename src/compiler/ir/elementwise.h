/* Instructions that treat each element of a vector by itself, and so apply to vectors of any length. */
#pragma once

#include "compiler/ir/shuffles.h"

/* Those of a call include the callee. */
enum { MOST_ELEMENTWISE_OPERANDS = 4 };

bool is_elementwise(LLVMValueRef instruction);
/* An operand that stays as it is, whatever the length. */
bool is_immediate(LLVMValueRef instruction, unsigned operand);
/* The model's operation on other operands, without the integer flags that make poison. */
LLVMValueRef build_elementwise(LLVMBuilderRef builder, LLVMValueRef model, LLVMValueRef *operands);
