/*
 * Writes a chunk function from an item function, a block at a time.
 *
 * A strided value becomes one scalar for each row, the value of the row's first lane. Any other becomes a
 * wide value: for a scalar type a vector with an element for each lane, rows one after another; for a vector
 * or an aggregate, an aggregate of the wide forms of its members; but for a vector in a kernel that packs
 * them, the lanes' vectors end to end. Values pass between blocks through variables, and mem2reg restores the
 * SSA form.
 */
#pragma once

#include "compiler/ir/shuffles.h"
#include "compiler/plan/plan.h"

/* Of a called function. */
enum { MASK_PARAM = ITEM_PARAMS };

/* The scalars of a strided value, or in part[0] a wide value; or the variables that hold those. */
struct parts {
	LLVMValueRef part[VARIANT_MOST_ROWS];
};

struct emitter {
	const struct kernel *kernel;
	const struct plan *plan;
	const struct shapes *shapes;
	const struct map *chunk_functions; /* By item function. */
	LLVMBuilderRef b;
	LLVMValueRef function;
	unsigned width, rows, lanes;
	bool is_entry;
	uint32_t used_choices;
	struct map parameters; /* The item function's own, to struct parts in stored form. */

	/* The active lanes in stored form, of which there is at least one; or NULL if all are active. */
	LLVMValueRef mask;
	LLVMValueRef active_count, idle_count; /* Of the mask, once they have been asked for. */
	struct map defined;                    /* The values of the block being written, to struct parts. */
	struct map variables;                  /* The values that other blocks use, to struct parts. */
	struct map masks;   /* Vectors of booleans to the masks that they were read from. */
	struct vec buffers; /* Stack space for a wide value each; one instruction's to use. */
	unsigned buffers_used;
};

/* values.c */
LLVMTypeRef wide_type(const struct emitter *e, LLVMTypeRef type);
unsigned member_count(LLVMTypeRef type);
LLVMTypeRef member_type(LLVMTypeRef type, unsigned index);
/* The wide form of a member of `type`. A scalar is its own member 0. */
LLVMValueRef wide_member(struct emitter *e, LLVMValueRef wide, LLVMTypeRef type, unsigned index);
LLVMValueRef join_members(struct emitter *e, LLVMTypeRef type, const LLVMValueRef *members);
unsigned part_count(const struct emitter *e, LLVMValueRef value);
/* The type of a variable or parameter that holds a part of the value, and of a wide value in memory. */
LLVMTypeRef part_type(const struct emitter *e, LLVMValueRef value);
LLVMTypeRef stored_type(const struct emitter *e, LLVMTypeRef type);
LLVMValueRef row_value(struct emitter *e, LLVMValueRef value, unsigned row);
/* Of a pointer that is about to be accessed. */
LLVMValueRef row_address(struct emitter *e, LLVMValueRef pointer, unsigned row);
LLVMValueRef wide_value(struct emitter *e, LLVMValueRef value);
LLVMValueRef select_wide(struct emitter *e, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no);
void define(struct emitter *e, LLVMValueRef value, struct parts parts);
void define_wide(struct emitter *e, LLVMValueRef value, LLVMValueRef wide);
struct parts *new_variables(struct emitter *e, LLVMValueRef value);
LLVMValueRef new_variable(struct emitter *e, LLVMTypeRef type);
LLVMValueRef read_variable(struct emitter *e, LLVMValueRef variable);
/* Wide booleans are stored as the target's comparisons give them. Other values are unchanged. */
LLVMValueRef to_stored(struct emitter *e, LLVMValueRef wide);
LLVMValueRef from_stored(struct emitter *e, LLVMValueRef stored, LLVMTypeRef scalar_type);
/* Stack space for a wide value, and for LONGEST_IDLE_ROW bytes at least. */
LLVMValueRef take_buffer(struct emitter *e);

/* masks.c: masks are in stored form. */
LLVMTypeRef mask_type(const struct emitter *e);
LLVMValueRef active_lanes(struct emitter *e, LLVMValueRef mask); /* As a vector of booleans. */
LLVMValueRef mask_bits(struct emitter *e, LLVMValueRef mask);    /* As an i64; mask may be NULL. */
LLVMValueRef any_lane(struct emitter *e, LLVMValueRef mask);
LLVMValueRef all_lanes(struct emitter *e, LLVMValueRef mask);
LLVMValueRef is_all_zero(struct emitter *e, LLVMValueRef vector); /* Of integers. */
LLVMValueRef row_is_active(struct emitter *e, unsigned row);
LLVMValueRef count_active_lanes(struct emitter *e);
/* A scalar test that implies the condition is `outcome` in every lane, or NULL if there is no cheap one. */
LLVMValueRef test_all_lanes(struct emitter *e, LLVMValueRef condition, bool outcome, LLVMBasicBlockRef block);

/* lanes.c: a loop over the active lanes, in order. */
struct lane_loop {
	LLVMValueRef before; /* The instruction that enters the loop. */
	LLVMValueRef lane, remaining;
	LLVMBasicBlockRef header;
	struct vec results;
	bool is_brief; /* Counting the lanes would be much of its time. */
};

struct lane_loop begin_lanes(struct emitter *e);
LLVMValueRef lane_value(struct emitter *e, const struct lane_loop *loop, LLVMValueRef value);
/* `wide` was made before the loop. */
LLVMValueRef lane_of_wide(struct emitter *e, const struct lane_loop *loop, LLVMValueRef wide,
                          LLVMTypeRef type);
/* Returns the wide form of the result, which may be NULL. */
LLVMValueRef end_lanes(struct emitter *e, struct lane_loop *loop, LLVMValueRef result);
/* The fallback for any instruction. Returns its wide result, if it has one. */
LLVMValueRef emit_for_each_lane(struct emitter *e, LLVMValueRef instruction);

/* operations.c, members.c, division.c: the wide result, or NULL if the instruction has no vector form. */
LLVMValueRef widen(struct emitter *e, LLVMValueRef instruction);
LLVMValueRef widen_rearrangement(struct emitter *e, LLVMValueRef instruction);
LLVMValueRef widen_division(struct emitter *e, LLVMValueRef division, LLVMValueRef a, LLVMValueRef b);

/* operations.c, calls.c, memory.c, atomics.c */
void emit_instruction(struct emitter *e, LLVMValueRef instruction);
void emit_scalar_copies(struct emitter *e, LLVMValueRef instruction);
void emit_call(struct emitter *e, LLVMValueRef call);
void emit_access(struct emitter *e, LLVMValueRef access);
void emit_combined_atomic(struct emitter *e, LLVMValueRef atomic);
void emit_filtered_atomic(struct emitter *e, LLVMValueRef atomic);

/* counts.c */
void emit_count(struct emitter *e, LLVMValueRef call);
void emit_cache_line_count(struct emitter *e, LLVMValueRef access);

/* exchanges.c */
void emit_exchange(struct emitter *e, LLVMValueRef exchange);

/* checks.c */
void emit_check(struct emitter *e, LLVMValueRef check);

/* functions.c. A return's instruction is NULL where no lane can arrive. */
void emit_function_call(struct emitter *e, LLVMValueRef call);
void emit_return(struct emitter *e, LLVMValueRef instruction);

/* control.c: writes the whole function, and returns the plan's choices that it used. */
uint32_t emit_blocks(const struct emitter *e, const struct loop *function);
