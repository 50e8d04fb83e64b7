/* Reading IR, beyond what the LLVM-C API offers. Everything lives in LLVM's global context. */
#pragma once

#include "compiler/support.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

/* spir64's numbering, which the code keeps to the end: the host treats them all alike. */
enum address_space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_LOCAL, SPACE_GENERIC };

/* The body of each of these loops may erase the current item. */
#define FOR_EACH_(type, item, first, next)                                                 \
	for (type item = (first), item##_next; (item) && (item##_next = next(item), true); \
	     (item) = item##_next)
#define for_each_function(item, module) \
	FOR_EACH_(LLVMValueRef, item, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define for_each_global(item, module) \
	FOR_EACH_(LLVMValueRef, item, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define for_each_block(item, function) \
	FOR_EACH_(LLVMBasicBlockRef, item, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define for_each_instruction_in(item, block) \
	FOR_EACH_(LLVMValueRef, item, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define for_each_instruction(item, function) \
	FOR_EACH_(LLVMValueRef, item, first_instruction(function), next_instruction)
#define for_each_phi(item, block) \
	FOR_EACH_(LLVMValueRef, item, LLVMIsAPHINode(LLVMGetFirstInstruction(block)), next_phi)
#define for_each_use(item, value) FOR_EACH_(LLVMUseRef, item, LLVMGetFirstUse(value), LLVMGetNextUse)

LLVMValueRef first_instruction(LLVMValueRef function);
LLVMValueRef next_instruction(LLVMValueRef instruction);
LLVMValueRef next_phi(LLVMValueRef phi);
LLVMValueRef first_non_phi(LLVMBasicBlockRef block);

/* Types. Sizes are those of spir64, which the host shares. */
LLVMTypeRef pointer_type(enum address_space space);
LLVMTypeRef element_type(LLVMTypeRef type); /* A scalar type is its own. */
unsigned element_count(LLVMTypeRef type);
bool is_vector(LLVMTypeRef type);
bool is_pointer(LLVMTypeRef type);
bool is_integer(LLVMTypeRef type);
bool is_floating(LLVMTypeRef type);
bool is_aggregate(LLVMTypeRef type);
bool is_void(LLVMTypeRef type);
LLVMTargetDataRef data_layout(void);
uint64_t stored_size(LLVMTypeRef type);
uint64_t allocated_size(LLVMTypeRef type);

/* Constants. A vector type gives a splat. */
LLVMValueRef const_int(LLVMTypeRef type, int64_t value);
LLVMValueRef const_i32(int64_t value);
LLVMValueRef const_i64(int64_t value);
/* The integer vector (first, first + step, ...). */
LLVMValueRef const_steps(LLVMTypeRef element, unsigned count, int64_t first, int64_t step);
bool is_const_int(LLVMValueRef value, int64_t *result);

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* Values. */
const char *name_of(LLVMValueRef value);
void set_name(LLVMValueRef value, const char *name);
/* 0 for what is not an instruction. */
LLVMOpcode opcode_of(LLVMValueRef value);
/* A pointer plus a number of bytes. */
bool is_byte_offset(LLVMValueRef pointer);
/* Of integers, for the quotient or the remainder. */
bool is_division(LLVMOpcode opcode);
/* LLVMAnd or LLVMOr if the condition is one, in any form; otherwise 0. */
LLVMOpcode logical_operands(LLVMValueRef condition, LLVMValueRef operands[2]);
/* "" unless the value is a direct call. */
const char *callee_name(LLVMValueRef value);
LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block);
void add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef block);
void replace_and_erase(LLVMValueRef instruction, LLVMValueRef replacement);
/* Of an instruction or a parameter. */
LLVMValueRef function_of(LLVMValueRef value);
LLVMValueRef get_metadata(LLVMValueRef instruction, const char *kind);
LLVMValueRef global_metadata(LLVMValueRef global, const char *kind);
void set_metadata(LLVMValueRef instruction, const char *kind, LLVMValueRef node);
/* A marker is metadata with no contents. LLVM may drop one, so its absence must be the careful case. */
bool has_marker(LLVMValueRef instruction, const char *kind);
void set_marker(LLVMValueRef instruction, const char *kind);

/* Memory. For a load, store or atomic: the index of its address operand. Otherwise -1. */
int address_index(LLVMValueRef instruction);
LLVMValueRef address_of(LLVMValueRef instruction);
LLVMTypeRef accessed_type(LLVMValueRef instruction);
/* A load or store that is neither volatile nor atomic. */
bool is_plain_access(LLVMValueRef instruction);
bool is_atomic_access(LLVMValueRef instruction);
/* As the pointer's type has it. */
enum address_space declared_space(LLVMValueRef pointer);

/* The bits of memory(inaccessiblemem: readwrite). */
enum { ONLY_INACCESSIBLE_MEMORY = 3 << 2 };

/* Attributes. index is LLVMAttributeFunctionIndex, or a parameter's number plus 1. */
LLVMAttributeRef find_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name, uint64_t value);
void remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void remove_call_attribute(LLVMValueRef call, const char *name);
