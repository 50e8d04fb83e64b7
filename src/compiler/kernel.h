/* One variant of one kernel, on its way from a portable module to machine code. */
#pragma once

#include "abi/module.h"
#include "abi/variant.h"
#include "compiler/item.h"
#include "compiler/targets/target.h"

/* Of the names that the program itself defines. */
#define PROGRAM_PREFIX "program."

/* What the lowering steps have placed in the thread's scratch block, for the group loop. */
struct scratch {
	uint64_t local_bytes, frame_bytes;
	bool has_barriers, has_sub_group_barriers;
	LLVMTypeRef deferred_type; /* Of the additions that are put off, or NULL. */
	uint64_t deferred_bytes;   /* Of the table of their sums. */
	unsigned barrier_count;
	/* In instructions: the entry, and the sum of what each of its states reaches before a barrier. */
	uint64_t entry_length, length_by_states;
	struct vec count_sums; /* What each 64-bit sum at ITEM_COUNTS stands for: struct slot_amounts. */
};

/* Spare bytes at each end of scratch, so that a whole row may be accessed around any one element. */
enum { SCRATCH_MARGIN = 512 };

struct kernel {
	/* The task. */
	struct module program;
	const struct kernel_info *info;
	struct kernel_variant variant;
	struct target target;
	bool explain;
	uint32_t allowed_choices; /* enum choice */

	LLVMModuleRef ir;
	LLVMValueRef source;          /* The program's own function, until it is inlined into the entry. */
	LLVMValueRef entry;           /* The item function that the group loop calls. */
	LLVMValueRef run;             /* The kernel_run_fn. */
	LLVMMetadataRef subprogram;   /* The source's debug information, or NULL. */
	bool has_variables;           /* That information describes variables too. */
	struct kernel_lines *lines;   /* NULL without --lines. */
	struct kernel_checks *checks; /* NULL unless the variant is checked. */
	bool flushes_subnormals;
	bool lanes_own_local_memory; /* Each lane's local accesses already go to its own copy. */
	LLVMModuleRef scalar_ir;     /* A copy from before the steps that only lanes need. */

	const struct shapes *shapes; /* Of the IR as it is, or NULL if that has changed. */
	const struct plan *plan;
	uint32_t used_choices;
	struct scratch scratch;
};

/* A step of the pipeline. Returns whether it changed the IR. */
typedef bool step_fn(struct kernel *kernel);

static inline bool has_flag(const struct kernel *kernel, enum variant_flag flag)
{
	return kernel->variant.flags & flag;
}

static inline bool runs_by_sub_group(const struct kernel *kernel)
{
	return kernel->info->traits & KERNEL_RUNS_BY_SUB_GROUP;
}

/* Of the box that the loops over a group's chunks go through; 0 if the code is to run groups of any size. */
static inline uint32_t box_size(const struct kernel *kernel, unsigned d)
{
	const uint32_t *size = kernel->variant.local_size;
	if (!has_flag(kernel, VARIANT_FLAT) || !size[0])
		return size[d];
	return d ? 1 : size[0] * size[1] * size[2];
}

/* From a dimension of the program to that of the launch as it runs, or back. */
static inline unsigned swapped_dimension(const struct kernel *kernel, unsigned d)
{
	unsigned along = has_flag(kernel, VARIANT_TRANSPOSED) ? kernel_dense_dimension(kernel->info) : 0;
	return d == along ? 0 : d ? d : along;
}

void explain(const struct kernel *kernel, const char *format, ...) PRINTF_LIKE(2, 3);

/* Runs LLVM's passes, and returns whether they changed anything. */
bool apply_passes(struct kernel *kernel, const char *pipeline);

/* For as much of the chunk as has been planned. The IR must be in canonical form. */
const struct shapes *current_shapes(struct kernel *kernel);
