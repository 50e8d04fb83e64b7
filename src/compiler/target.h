/* The instruction set to compile for, and the steps that depend on it. */
#pragma once

#include "compiler/ir.h"

#include <llvm-c/TargetMachine.h>

struct target {
	LLVMTargetMachineRef machine;
	const char *name;
	const char *sleef_prefix, *sleef_suffix;
	unsigned register_bytes, register_count;
	bool has_masked_memory; /* Masked loads and stores, and gathers, of 32 and 64 bits. */
	bool has_mask_registers;
	bool has_fast_gather; /* Faster than a load for each lane. */
};

/* name is sse4.2, avx2 or avx512, or NULL for this machine. */
struct target target_create(const char *name, bool is_reference);

/* pipeline is in the syntax of `opt -passes`. target may be NULL. */
void run_passes(LLVMModuleRef ir, const struct target *target, const char *pipeline);

void write_shared_object(LLVMModuleRef ir, const struct target *target, const char *path);
