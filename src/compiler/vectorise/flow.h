/*
 * The blocks and loops of a function in canonical form: reducible, two successors at most, one return, and
 * loops with a preheader, one latch and their own exit blocks.
 */
#pragma once

#include "compiler/ir.h"

struct loop {
	struct loop *parent; /* The whole function is a loop of depth 0 that never repeats. */
	struct block *header, *latch;
	unsigned depth;
	struct vec exits; /* struct block */
	bool has_inner;
	bool divergent; /* Lanes may leave it at different times. */
};

struct block {
	LLVMBasicBlockRef ir;
	unsigned index; /* In flow.blocks. */
	struct loop *loop;
	struct block *successors[2];
	unsigned successor_count;
	struct vec predecessors;

	/* The shape analysis fills in the rest. */
	bool splits;    /* Lanes may take different successors. */
	bool divergent; /* Only some of the lanes that began this trip of its loop may get here. */
	bool joins;     /* Lanes may arrive along different edges, or at different times. */
};

struct flow {
	/*
	 * Each follows its predecessors, but for back edges. A loop's are adjacent, and the return is
	 * last.
	 */
	struct vec blocks;
	struct vec loops;
	struct map by_ir;
};

/* Brings the function into canonical form first. */
struct flow analyse_flow(LLVMValueRef function);

static inline struct block *block_of(const struct flow *flow, LLVMValueRef instruction)
{
	return map_get(&flow->by_ir, LLVMGetInstructionParent(instruction));
}

static inline bool is_header(const struct block *block)
{
	return block->loop->header == block;
}

static inline bool is_back_edge(const struct block *from, const struct block *to)
{
	return to->loop->latch == from && is_header(to);
}

/* A guess at how often the loop's own blocks run. */
static inline uint64_t loop_weight(const struct loop *loop)
{
	return UINT64_C(1) << 3 * min_u64(loop->depth, 4);
}

bool loop_contains(const struct loop *loop, const struct block *block);

/* divergence.c: lanes may part ways at the end of `split`. */
void spread_divergence(const struct flow *flow, struct block *split);
