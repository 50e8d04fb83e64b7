/* Reads line tables back from machine code. LLVM offers that in C++ alone. */
#pragma once

#include "abi/lines.h"

#include <llvm-c/TargetMachine.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the object file say where each block starts. The code stays the same. */
void record_block_starts(LLVMTargetMachineRef machine);

/* The code from an address up to the next range's. */
struct code_range {
	uint64_t address;
	const char *path;
	unsigned line; /* 0 for code that has none. */
	enum range_kind kind;
};

/* Gives a shared object's ranges in order, and returns the end of the last. */
uint64_t visit_code_ranges(const char *data, size_t size, void (*visit)(void *, const struct code_range *),
                           void *context);

#ifdef __cplusplus
}
#endif
