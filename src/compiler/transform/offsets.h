/* Computes a pointer's distance from its underlying object, in 32 bits. */
#pragma once

#include "compiler/ir/build.h"

/* value + constant, modulo 2^32. value may be NULL. */
struct offset {
	LLVMValueRef value;
	uint32_t constant;
};

/* Starts zeroed but for the function. */
struct offsets {
	LLVMValueRef function;
	struct map integers;
	struct map by_object; /* To a map of pointers: each has another offset from each object. */
};

/*
 * value is a pointer that derives from `object` alone, or an integer of at least 32 bits. New code goes
 * beside the definitions that it derives from.
 */
struct offset narrow_offset(struct offsets *offsets, LLVMValueRef object, LLVMValueRef value);
LLVMValueRef build_whole_offset(LLVMBuilderRef builder, struct offset offset);
/* base + offset, marked as analysis/linear.h describes. */
LLVMValueRef build_narrow_address(LLVMBuilderRef builder, LLVMValueRef base, LLVMValueRef offset);
