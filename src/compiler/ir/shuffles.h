/* Rearranging vectors. Counts are powers of two unless a function says otherwise. */
#pragma once

#include "compiler/ir/build.h"

LLVMValueRef build_splat(LLVMBuilderRef builder, LLVMValueRef scalar, unsigned count);
/* b may be NULL. */
LLVMValueRef build_shuffle(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b, const unsigned *indices,
                           unsigned count);
/* Elements first, first + step, ... of a vector of any length. Positions past its end wrap round. */
LLVMValueRef build_pick(LLVMBuilderRef builder, LLVMValueRef vector, unsigned first, int step,
                        unsigned count);
LLVMValueRef build_slice(LLVMBuilderRef builder, LLVMValueRef vector, unsigned first, unsigned count);
/* (a0 a0 a1 a1 ...), with each element any number of times. */
LLVMValueRef build_stretch(LLVMBuilderRef builder, LLVMValueRef vector, unsigned times);
/* Any number of pieces of one type. */
LLVMValueRef build_concat(LLVMBuilderRef builder, const LLVMValueRef *pieces, unsigned count);
/* (a0 b0 c0 a1 b1 c1 ...) from any number of vectors. */
LLVMValueRef build_interleave(LLVMBuilderRef builder, const LLVMValueRef *vectors, unsigned count);
/*
 * Takes as many vectors as 16 bytes have elements, and transposes each square that the same 16 bytes of
 * them form. No element crosses from one 16 bytes to another, which is what is slow.
 */
void transpose_squares(LLVMBuilderRef builder, LLVMValueRef *vectors, unsigned count);
