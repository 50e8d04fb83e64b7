/* The steps that every kernel needs, in the reference mode too. pipeline.c gives their order. */
#pragma once

#include "compiler/ir/build.h"
#include "compiler/kernel.h"

/* Marks an alloca that holds no work-item's data and so stays on the stack. */
#define TEMPORARY_MARKER "chronocl.temporary"

step_fn load_kernel, count_source_operations, add_builtins, retarget, add_guards, create_item_function;
step_fn settle_roundings, lower_calls, lower_primitives, lower_printf, merge_counts;
step_fn prepare_for_lanes, separate_private_memory, separate_local_memory, size_private_memory,
	return_to_scalar;
step_fn lower_counts, lower_vector_library_calls, order_atomics, place_variables, split_at_barriers,
	relax_alignment;
step_fn lower_block_accesses, store_components, lower_exchanges;
step_fn place_debug_variables, create_group_loop, export_code;

/* guards.c */
void guard_divisions(LLVMModuleRef ir);

/* item.c: an item function with these parameters of its own, and no body. */
LLVMValueRef declare_item_function(const struct kernel *kernel, LLVMTypeRef result, const LLVMTypeRef *own,
                                   unsigned count);
/* For a function that may end up as machine code of its own. */
void add_frame_attributes(LLVMValueRef function);

/* calls.c: the functions that cannot be real calls, as a set. */
struct map must_be_inlined(const struct kernel *kernel);
/* Inlines a set that has those in it, and runs the function passes on each function. */
void inline_functions(struct kernel *kernel, const struct map *functions, const char *clean_up);
/* A library function that is called for each active lane, and whose code is left as it is. */
bool is_out_of_lanes(LLVMValueRef function);

/* canonical.c: runs the function passes, and restores the form that analyse_flow() needs. */
bool apply_and_canonicalise(struct kernel *kernel, const char *passes);
/* For passes that make no switch and no unreachable. */
void tidy_up(struct kernel *kernel);

/* counters.c: an enum kernel_count is the slot of a count that has no site. */
void build_count(LLVMBuilderRef builder, unsigned slot, LLVMValueRef amount);

/* count_sums.c */
struct slot_amount {
	unsigned slot;
	uint64_t amount;
};

struct slot_amounts {
	struct vec all;
	struct map by_slot;
};

void add_up_counts(const struct kernel *kernel, LLVMBuilderRef builder, LLVMValueRef sums,
                   LLVMValueRef counts, LLVMValueRef groups);
/* What kernel_code.line_sums points to. */
LLVMValueRef line_sums_variable(const struct kernel *kernel);

/* primitives.c: a builtin that the compiler lowers itself. */
bool is_primitive(const char *name);
/* What a kernel that calls it can observe, as enum kernel_trait. */
uint32_t primitive_traits(const char *name);
/* kind is STATE_SUB_GROUP or 0. */
LLVMValueRef build_barrier(LLVMBuilderRef builder, unsigned kind);
/* Local memory for the compiler's own use. */
LLVMValueRef group_variable(LLVMModuleRef ir, const char *name, uint64_t bytes);

/* recomputing.c */
struct recomputer {
	bool sees_through_phis, saw_through_phis;
	struct map sources; /* Each phi to what it always is, or to itself. */
};

/* A copy of the value that needs only the function's parameters; or NULL if there is no cheap one. */
LLVMValueRef recompute(struct recomputer *recomputer, LLVMBuilderRef builder, LLVMValueRef value);

/* block_accesses.c */
#define BLOCK_PREFIX "intel_sub_group_block_"
#define IMAGE_BLOCK_READ "__chronocl_read_block"   /* (image, i64 offset, i32 bytes) */
#define IMAGE_BLOCK_WRITE "__chronocl_write_block" /* (image, i64 offset, i32 bytes, i64 value) */
bool is_block_access(const char *name);

/* collectives.c: `values` has an element for each lane, and `active` is NULL or a boolean for each. */
LLVMValueRef build_collective(LLVMBuilderRef builder, LLVMValueRef exchange, LLVMValueRef values,
                              LLVMValueRef active, LLVMValueRef cluster_size);

/* vector_library.c: a function for vectors of any width, under the name from wide_library_name(). */
bool is_vector_library_call(LLVMValueRef call);
const char *wide_library_name(LLVMValueRef call);
