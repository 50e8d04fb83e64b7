/* The second half of the compiler: from a portable module to the machine code of one kernel variant. */
#pragma once

#include "abi/module.h"
#include "abi/variant.h"
#include "compiler/build.h"
#include "compiler/target.h"

/* Calls that stand for themselves until a late pass replaces them. */
#define BARRIER_SYMBOL "chronocl.barrier" /* (i32 STATE_SUB_GROUP or 0) */
#define COUNT_SYMBOL "chronocl.count"     /* (i32 enum kernel_count, i64 amount) */
/* Of the names that the program itself defines. */
#define PROGRAM_PREFIX "program."
/* Marks an alloca that holds no work-item's data and so stays on the stack. */
#define TEMPORARY_MARKER "chronocl.temporary"
/* Marks an atomic addition that may be put off. See tallies.c. */
#define TALLY_MARKER "chronocl.tally"

#define INSTCOMBINE "instcombine<no-verify-fixpoint>"

/* So much scratch on either side of any local or private variable may be read and written back. */
enum { SCRATCH_MARGIN = 512 };

/*
 * The parameters of kernel.function. It first runs one work-item. The vectoriser makes it run a chunk,
 * and then the ids are those of the chunk's first item. It returns the state to resume from.
 */
enum item_param {
	ITEM_LAUNCH,
	ITEM_ARGS,
	ITEM_LOCAL_VARIABLES,
	ITEM_LOCAL_ARGS,
	ITEM_FRAMES_START, /* Local memory ends here, and the frames of all chunks begin. */
	ITEM_FRAMES_END,
	ITEM_FRAME, /* This chunk's private memory. */
	ITEM_COUNTS,
	ITEM_TALLIES,
	ITEM_LOCAL_ID,
	ITEM_GLOBAL_ID = ITEM_LOCAL_ID + 3,
	ITEM_GROUP_ID = ITEM_GLOBAL_ID + 3,
	ITEM_GROUP_SIZE = ITEM_GROUP_ID + 3,
	ITEM_LANE = ITEM_GROUP_SIZE + 3,
	ITEM_LANE_COUNT,
	ITEM_ROW_LEFT, /* The items from this one to the end of its row. */
	ITEM_STATE,
	ITEM_PARAMS,
};

/* A higher state names the barrier that the chunk waits at, and has a bit for its kind. */
enum { STATE_FINISHED, STATE_START, STATE_SUB_GROUP = 1 << 30 };

struct kernel {
	struct module program;
	const struct kernel_info *info;
	struct kernel_variant variant;
	struct target target;
	bool explain;

	LLVMModuleRef ir;
	LLVMValueRef function;
	unsigned width, rows;
	const char *scalar_reason;
	bool flushes_subnormals;
	bool packs_vectors; /* See vectorise/layout.c. */
	bool has_barriers, has_sub_group_barriers, has_tallies;
	uint64_t local_bytes, frame_bytes;
	struct vec count_sums; /* What each 64-bit sum at ITEM_COUNTS stands for. */
};

static inline LLVMValueRef item_param(const struct kernel *kernel, enum item_param param)
{
	return LLVMGetParam(kernel->function, param);
}

static inline bool has_flag(const struct kernel *kernel, enum variant_flag flag)
{
	return kernel->variant.flags & flag;
}

/* As the program counts them. */
static inline unsigned lane_dimension(const struct kernel *kernel)
{
	return has_flag(kernel, VARIANT_TRANSPOSED) ? kernel_dense_dimension(kernel->info) : 0;
}

void explain(const struct kernel *kernel, const char *format, ...) PRINTF_LIKE(2, 3);

/* print_after names a pass whose output goes to standard error, or is NULL. */
void run_pipeline(struct kernel *kernel, const char *print_after);

void load_kernel(struct kernel *kernel);
void count_source_operations(struct kernel *kernel);
void retarget(struct kernel *kernel);
void guard_divisions(LLVMModuleRef ir);
void create_item_function(struct kernel *kernel);
void lower_primitives(struct kernel *kernel);
void lower_printf(struct kernel *kernel);
void tag_accesses(struct kernel *kernel);
void merge_counts(struct kernel *kernel);
void mark_tallies(struct kernel *kernel);
void vectorise(struct kernel *kernel);
void optimise_lone_item(struct kernel *kernel);
void lower_counts(struct kernel *kernel);
void lower_vector_library_calls(struct kernel *kernel);
void lower_tallies(struct kernel *kernel);
void avoid_bus_locks(struct kernel *kernel);
void place_variables(struct kernel *kernel);
void split_at_barriers(struct kernel *kernel);
void create_group_loop(struct kernel *kernel);
void relax_alignment(struct kernel *kernel);
void keep_masks_wide(struct kernel *kernel);
void export_code(struct kernel *kernel);

void add_up_counts(const struct kernel *kernel, LLVMBuilderRef builder, LLVMValueRef sums,
                   LLVMValueRef counts, LLVMValueRef groups);

/* Around a thread's work-groups. The first returns the value of ITEM_TALLIES. */
LLVMValueRef begin_tallies(const struct kernel *kernel, LLVMBuilderRef b);
void end_tallies(const struct kernel *kernel, LLVMBuilderRef b, LLVMValueRef table);

/* The buffer or image argument that a pointer was read from, or NULL. */
const struct kernel_arg_info *source_argument(const struct kernel *kernel, LLVMValueRef object);
/* Of two accesses, by the tags of tag_accesses(). */
bool lie_in_different_objects(LLVMValueRef a, LLVMValueRef b);

/* A builtin that the compiler lowers itself. */
bool is_primitive(const char *name);
/* What a kernel that calls it can observe, as enum kernel_trait. */
uint32_t primitive_traits(const char *name);
/* A function that takes vectors of any width, under the name that wide_library_name() gives. */
bool is_vector_library_call(LLVMValueRef call);
const char *wide_library_name(LLVMValueRef call);
