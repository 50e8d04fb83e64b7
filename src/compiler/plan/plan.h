/*
 * Every decision about speed. The plan weighs the target's costs against what the analyses have proved, and
 * the transforms and the emitter carry it out. Only this folder writes to it.
 */
#pragma once

#include "compiler/analysis/affine.h"

/* What the plan may choose, and can do without. pipeline.c names them. */
enum choice {
	CHOICE_LANES = 1 << 0,
	CHOICE_MERGED_GROUPS = 1 << 1,
	CHOICE_SWAPPED_DIMENSIONS = 1 << 2,
	CHOICE_WHOLE_VECTORS = 1 << 3,
	CHOICE_ROWS = 1 << 4,
	CHOICE_UNMASKED_COPIES = 1 << 5,
	CHOICE_FLOAT_DIVISION = 1 << 6,
	CHOICE_COMBINED_ATOMICS = 1 << 7,
	CHOICE_REGISTER_TABLES = 1 << 8,
	CHOICE_LANE_PATTERNS = 1 << 9,
	CHOICE_STRIDE_TESTS = 1 << 10,
	CHOICE_SHARED_ROWS = 1 << 11,
	CHOICE_STREAMING_STORES = 1 << 12,
	CHOICE_SCRATCH_ROWS = 1 << 13,
	CHOICE_PAGE_TESTS = 1 << 14,
	CHOICE_GATHERS = 1 << 15,
	CHOICE_TRANSPOSES = 1 << 16,
	CHOICE_WORD_MOVES = 1 << 17,
	CHOICE_GROUP_SIZE = 1 << 18,
	CHOICE_ITEM_LANES = 1 << 19,
	CHOICE_GROUP_LANES = 1 << 20,
	CHOICE_MASKED_STRIDES = 1 << 21,
	CHOICE_BARRIER_LOOPS = 1 << 22,
	CHOICE_UNROLLED_ITEMS = 1 << 23,
	CHOICE_SMALL_DIVISION = 1 << 24,
	CHOICE_JOINED_SUB_GROUPS = 1 << 25,
	CHOICE_SCATTERS = 1 << 26,
	CHOICE_RECOMPUTED_PHIS = 1 << 27,
	CHOICE_WINDOWS = 1 << 28,
	CHOICE_PERMUTES = 1 << 29,
	CHOICE_ROW_STEPS = 1 << 30,
	CHOICE_SPACED_STORES = INT32_MIN, /* Bit 31. */
};

enum {
	SQUARE_BYTES = 16, /* A transpose works on squares of this side. */
	/* A row with no active lane may be read from a buffer of this size instead. */
	LONGEST_IDLE_ROW = 512,
};

/* How a chunk makes an access. */
enum access_form {
	FORM_SHARED,         /* One scalar access for each row. */
	FORM_COPIES,         /* The instruction itself, for each active lane. */
	FORM_COMBINED,       /* One atomic for all lanes. */
	FORM_FILTERED,       /* An atomic minimum or maximum, only for the lanes that change something. */
	FORM_TABLE,          /* Shuffles of a constant table in registers. */
	FORM_PERMUTED_TABLE, /* Permutations of all the bytes that the offset can reach. */

	/* From the address of each row's first lane, and the stride. */
	FORM_SPAN,         /* Whole registers, and shuffles. */
	FORM_SPACED,       /* A store of whole registers, whose mask leaves out the gaps between the lanes. */
	FORM_STRIDED,      /* A move for each lane. */
	FORM_MASKED,       /* Masked instructions. */
	FORM_SCRATCH_SPAN, /* Whole registers of local or private memory; idle lanes keep their values. */

	/* From each lane's own address. */
	FORM_GATHER,
	FORM_SCATTER,
	FORM_UNROLLED, /* A move for each lane. An idle lane repeats an active one's load. */
	FORM_LOOP,     /* A loop over the active lanes. */
};

/* What must be found true at run time for a form to be used. */
enum access_test {
	TEST_NONE,
	TEST_STRIDE,          /* All lanes are active, and lie as expected. */
	TEST_ACTIVE_STRIDE,   /* The active lanes lie as expected. */
	TEST_STRIDE_AND_PAGE, /* They do so, and each row lies in one page. */
	TEST_ALL_ACTIVE,      /* All lanes are active. */
	TEST_SAME_PAGE,       /* Each row lies in one page, so loading its idle lanes too cannot fault. */
	TEST_TABLE_PAGE,      /* All that the offset can reach lies in one page. */
};

struct move {
	enum access_form form;
	bool transposes;    /* Moves for each lane take a square's side at a time. */
	bool permutes;      /* A span's components are sorted in stages that each pick from two registers. */
	bool tries_windows; /* The lanes may lie so close together that a load needs no more. */
	enum row_relation rows; /* For FORM_UNROLLED: whether the first row's addresses serve all. */
};

struct route {
	enum access_test test;
	struct move move, fallback;
	/* For TEST_STRIDE: each lane's distance from the first, in place of a stride. */
	const int64_t *pattern;
	bool streams;     /* Stores may bypass the caches. */
	uint32_t choices; /* Those that it rests on. */
};

struct access_plan {
	/* What each lane moves. A vector that is kept whole is one element. */
	LLVMTypeRef element;
	unsigned size, components;
	bool as_words; /* The elements are words that hold several of the instruction's components. */
	struct route routes[2]; /* With all lanes active, and under a mask. */
	unsigned number;        /* Among the kernel's accesses. */
	unsigned cost;          /* For one work-item. */
};

struct plan {
	const char *scalar_reason; /* Why the work-items run one at a time, or NULL. */
	bool keeps_order;  /* And they do so in the program's order, since one may wait for another. */
	bool spans_groups; /* Each lane runs a work-group of its own, and a chunk has one item of each. */
	bool is_ragged;    /* A chunk may begin with idle lanes. */
	unsigned max_width, max_rows;
	unsigned joined_sub_groups; /* How many a chunk has, if it has more than one. */
	bool has_vectors;
	bool packs_vectors;   /* Neighbouring items' vectors lie side by side in registers, as in memory. */
	unsigned width, rows; /* Of a chunk; 0 until they are chosen. */

	/* The rest holds for the IR as the emitter finds it. */
	bool is_large; /* Short code matters more than the last bit of speed. */
	bool divides_in_floats, divides_longs_in_floats, divides_small;
	bool unrolls_lane_loops;
	bool steps_down_rows;    /* The address of each row is found from that of the first. */
	struct map accesses;     /* Each load, store and atomic to its struct access_plan. */
	bool *has_unmasked_copy; /* By a block's index: it has a version for when all lanes are active. */
};

static inline unsigned plan_lanes(const struct plan *plan)
{
	return plan->width * plan->rows;
}

/* The work-groups that run together. */
static inline unsigned plan_groups(const struct plan *plan)
{
	return plan->spans_groups ? plan->width : 1;
}

/* Each decides a part, and changes no IR. */
step_fn plan_limits, plan_axis, plan_layout, plan_sub_groups, plan_payoff, plan_chunk, plan_emission;

/* describe.c: the form of each access, for people. */
void print_plan(struct kernel *kernel);

/* effort.c */
bool inlines_entry(const struct kernel *kernel);
unsigned items_per_trip(const struct kernel *kernel);
bool has_loop_for_each_state(const struct kernel *kernel);
struct shortcuts choose_shortcuts(const struct kernel *kernel);

/* inlining.c: a set of functions, with all that are required in it. */
struct map choose_inlined(const struct kernel *kernel, const struct map *required);

/* loops.c: LLVM's threshold for unrolling a loop in full, or 0 for its own. */
unsigned unrolling_limit(const struct kernel *kernel);
/* How many trips to do at once, or 0. */
unsigned row_walk_trips(const struct shapes *shapes, const struct loop *loop);
/* How many trips ahead to prefetch for an instruction, or 0. */
unsigned prefetch_trips(const struct shapes *shapes, LLVMValueRef instruction);
/* The header of the loop in which the chunks of a group should keep in step, or NULL. */
LLVMBasicBlockRef loop_to_pace(const struct kernel *kernel);
/* How many accesses like this one are worth merging into a vector. */
unsigned longest_run(const struct shapes *shapes, LLVMValueRef instruction);

/* orientation.c: the KERNEL_WALKS_* traits of a kernel that reaches these, and has the other traits. */
uint32_t orientation_traits(const struct vec *reached, uint32_t others);
