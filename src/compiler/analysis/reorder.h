/* Whether two instructions of one work-item may change places. */
#pragma once

#include "compiler/ir/ir.h"

/* The kind of metadata that says which object an access lies in. */
#define ALIAS_TAG "tbaa"

/* A call that depends on its arguments alone and has no effect. */
bool is_pure_call(LLVMValueRef call);
/* A fence, or a call that no access may move past. */
bool orders_memory(LLVMValueRef instruction);

/* Of two accesses, wherever and whenever they run. */
bool lie_in_different_objects(LLVMValueRef a, LLVMValueRef b);

/* As far as memory goes, for two instructions in one pass through one block. False unless that is proved. */
bool may_reorder(LLVMValueRef a, LLVMValueRef b);

/* An atomic minimum or maximum that orders nothing. */
bool is_relaxed_extreme(LLVMValueRef atomic);
