/* What LLVM offers in C++ alone. */
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* From LLVM's loop and dominator analyses. The first three are NULL where there is no such loop. */
struct block_facts {
	LLVMBasicBlockRef header, latch; /* Of the innermost loop that has the block. */
	LLVMBasicBlockRef outer_header;  /* Of the loop around that one. */
	/* A block dominates those whose range lies within its own. */
	unsigned dominance_first, dominance_last;
};

/* Fills in an entry for each block, in the function's order. All must be reachable. */
void analyse_blocks(LLVMValueRef function, struct block_facts *facts);

/* The instruction that the builder inserts before. */
LLVMValueRef builder_position(LLVMBuilderRef builder);
/* The operands of these intrinsics differ between releases. Idle lanes load zeroes. */
LLVMValueRef build_masked_load(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef address,
                               LLVMValueRef active);
void build_masked_store(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef address,
                        LLVMValueRef active);
LLVMValueRef build_gather(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef addresses,
                          unsigned alignment, LLVMValueRef active);
void build_scatter(LLVMBuilderRef builder, LLVMValueRef values, LLVMValueRef addresses, LLVMValueRef active);
unsigned argument_number(LLVMValueRef argument);
/* Those bits of an instruction's integer operand that are not known to be zero. */
uint64_t possible_bits(LLVMValueRef instruction, unsigned operand);
/* Of two instructions: they differ in nothing but the values of their operands. */
bool is_same_operation(LLVMValueRef a, LLVMValueRef b);
void drop_poison_flags(LLVMValueRef instruction);
/* Keeps those of the LLVMFastMathFlags that only promise finite values. */
void drop_rounding_flags(LLVMValueRef instruction);
void remove_unreachable_blocks(LLVMModuleRef ir);
/* Its metadata and its linkage stay. */
void erase_blocks(LLVMValueRef function);
/* The other function has no body yet. Uses of the parameters are left to the caller. */
void move_body(LLVMValueRef from, LLVMValueRef to);
/* The release of LLVM that wrote the bitcode, or 0 if it does not say. */
unsigned producer_of(const void *bitcode, size_t size);
/* Changes if an instruction, its type or its constants do. */
uint64_t fingerprint(LLVMModuleRef ir);
/* One of LLVM's command-line options, which hold for the whole process. NULL restores the default. */
void set_llvm_option(const char *name, const char *value);

#ifdef __cplusplus
}
#endif
