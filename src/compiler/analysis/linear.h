/* Which operations are linear. Every analysis and transform that follows an address asks here. */
#pragma once

#include "compiler/ir/ir.h"

enum { MOST_TERMS = 8 };

/* The sum of a constant and of each term's value times its factor. Pointers count in bytes. */
struct linear {
	struct term {
		LLVMValueRef value;
		uint64_t factor;
	} terms[MOST_TERMS];
	unsigned count;
	uint64_t constant;
	/* The sum holds modulo the value's own type. Otherwise it holds for the low 32 bits alone. */
	bool is_exact;
};

/* Looks one operation deep. Returns false unless the value is an integer or a pointer, and linear. */
bool split_linear(LLVMValueRef value, struct linear *sum);

/*
 * A narrow address is base + offset + constant, where the offset has 32 bits and the constant is at most
 * LARGEST_CONSTANT. It is used only to access memory, and in a lane that does so the offset is at least
 * OFFSET_MARGIN from overflowing. In an idle lane it may have wrapped.
 */
#define NARROW_MARKER "chronocl.narrow"
enum { LARGEST_CONSTANT = 1 << 18, OFFSET_MARGIN = 1 << 23 };

struct address {
	LLVMValueRef base;
	LLVMValueRef offset; /* NULL unless the address is narrow. */
	int64_t constant;
};

struct address split_address(LLVMValueRef pointer);
