/* Building and editing IR. */
#pragma once

#include "compiler/ir/ir.h"

LLVMBuilderRef builder_before(LLVMValueRef instruction);
LLVMBuilderRef builder_after(LLVMValueRef value, LLVMValueRef function);
LLVMBuilderRef builder_in(LLVMBasicBlockRef block);
/* What the builder makes from now on has the instruction's place in the source. */
void take_location(LLVMBuilderRef builder, LLVMValueRef instruction);
LLVMValueRef builder_function(LLVMBuilderRef builder);
/* Placed after the builder's block, which the builder stays in. */
LLVMBasicBlockRef add_block(LLVMBuilderRef builder);
LLVMValueRef add_constant(LLVMModuleRef module, const char *name, LLVMValueRef value, LLVMLinkage linkage);
LLVMValueRef declare_function(LLVMModuleRef module, const char *name, LLVMTypeRef type);
LLVMValueRef build_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *args);
/* Casts a pointer to another address space, or an integer to another size. */
LLVMValueRef build_adapted(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef build_adapted_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *args);
/* Declares the function from its arguments. For an intrinsic, name includes the type suffixes. */
LLVMValueRef build_named_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                              LLVMValueRef *args, unsigned count);
LLVMValueRef declare_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                               unsigned overload_count);
LLVMValueRef build_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                             unsigned overload_count, LLVMValueRef *args);
LLVMValueRef build_umin(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef build_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef build_load(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef pointer, unsigned alignment);
LLVMValueRef build_store(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef pointer,
                         unsigned alignment);
/* From memory that does not change while a kernel runs. */
LLVMValueRef build_fixed_load(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef base, uint64_t offset);
void build_prefetch(LLVMBuilderRef builder, LLVMValueRef address, bool for_writing);
LLVMValueRef build_entry_alloca(LLVMValueRef function, LLVMTypeRef type);
LLVMValueRef build_copy_of(LLVMBuilderRef builder, LLVMValueRef instruction);
/* What an atomic operation would store; NULL for one that OpenCL C lacks. */
LLVMValueRef build_update(LLVMBuilderRef builder, LLVMAtomicRMWBinOp operation, LLVMValueRef old,
                          LLVMValueRef operand);

/* A loop that runs at least once, with an index from 0. */
struct counted_loop {
	LLVMValueRef index;
	LLVMBasicBlockRef header;
};

struct counted_loop begin_loop(LLVMBuilderRef builder, LLVMTypeRef index_type);
void end_loop(LLVMBuilderRef builder, struct counted_loop loop, LLVMValueRef step, LLVMValueRef limit);
/* UNROLL_PASS unrolls the loops that ask for it, and no others. */
#define UNROLL_PASS "loop-unroll<O1;no-partial;no-peeling;no-upperbound;full-unroll-max=0>"
void ask_to_unroll(LLVMValueRef back_branch, unsigned trips);

/* Gives a function the name and the debug information of the one that it replaces. */
void take_identity(LLVMValueRef function, LLVMValueRef replaced);

/* Moves all that precedes the instruction to a new block, which it returns without a terminator. */
LLVMBasicBlockRef split_before(LLVMValueRef instruction);
/* Replaces the function's uses of globals, within constant expressions too, by entry-block values. */
void replace_globals(LLVMValueRef function, const struct map *replacements);
