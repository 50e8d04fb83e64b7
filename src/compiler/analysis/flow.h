/*
 * The blocks and loops of the item functions. These must be in canonical form: reducible, with two successors
 * at most, one return, and loops that have a preheader, one latch and exit blocks of their own.
 */
#pragma once

#include "compiler/item.h"

struct loop {
	struct loop *parent; /* A whole function is a loop of depth 0 that never repeats. */
	struct block *header, *latch;
	unsigned depth;
	unsigned end;     /* Its blocks and its inner loops' have the indices from its header's up to this. */
	struct vec exits; /* struct block */
	uint64_t weight;  /* A guess at how often its own blocks run. */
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
	unsigned dominance_first, dominance_last;

	/* The shape analysis fills in the rest. */
	bool splits;    /* Lanes may take different successors. */
	bool divergent; /* Only some of the lanes that began this trip of its loop may get here. */
	bool joins;     /* Lanes may arrive along different edges, or at different times. */
};

struct flow {
	/* Function by function. Each follows its predecessors, bar back edges; a return is last. */
	struct vec blocks;
	struct vec loops;
	struct vec functions; /* Their loops of depth 0. Each comes before those that it calls. */
	struct map by_ir;
};

struct flow analyse_flow(LLVMModuleRef ir);

#define for_each_block_of(item, flow, loop)                \
	for (struct block * (item) = (loop)->header; item; \
	     (item) = (item)->index + 1 < (loop)->end ? (flow)->blocks.items[(item)->index + 1] : NULL)

/* NULL unless the value is an instruction. */
static inline struct block *block_of(const struct flow *flow, LLVMValueRef value)
{
	return LLVMIsAInstruction(value) ? map_get(&flow->by_ir, LLVMGetInstructionParent(value)) : NULL;
}

/* block may be NULL. */
static inline bool loop_contains(const struct loop *loop, const struct block *block)
{
	return block && block->index >= loop->header->index && block->index < loop->end;
}

static inline bool is_header(const struct block *block)
{
	return block->loop->header == block;
}

static inline bool is_back_edge(const struct block *from, const struct block *to)
{
	return to->loop->latch == from && is_header(to);
}

static inline bool dominates(const struct block *a, const struct block *b)
{
	return a->dominance_first <= b->dominance_first && b->dominance_last <= a->dominance_last;
}

static inline LLVMValueRef function_of_loop(const struct loop *loop)
{
	return LLVMGetBasicBlockParent(loop->header->ir);
}

/* divergence.c: lanes may part ways at the end of `split`. */
void spread_divergence(struct block *split);
