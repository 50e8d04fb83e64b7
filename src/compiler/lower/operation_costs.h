/* What one operation of the source adds to the exact counters. docs/counters.md has the table. */
#pragma once

#include "compiler/ir/ir.h"

/* From this weight on, an operation on one element is far dearer than an addition. */
enum { COSTLY_WEIGHT = 8 };

struct operation_cost {
	unsigned flops, integer_ops, weight;
};

/* Of an instruction of unoptimised code, in which builtins are still calls. */
struct operation_cost cost_of_operation(LLVMValueRef instruction);
