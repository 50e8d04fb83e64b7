/* The steps of the vectoriser, in the order that vectorise() takes them. */
#pragma once

#include "compiler/vectorise/shapes.h"

/* layout.c */
void lay_out_vectors(struct kernel *kernel);

/* private_memory.c: returns the bytes of private memory that one work-item has. */
uint64_t separate_private_memory(struct kernel *kernel);
void scale_private_memory(struct kernel *kernel);

/* addresses.c */
void narrow_addresses(const struct shapes *shapes);

/* An address as narrow_addresses() leaves it. offset is NULL for any other, which is then the base. */
struct address {
	LLVMValueRef base, offset;
	int64_t constant;
};

struct address split_address(LLVMValueRef pointer);

/* strides.c and neighbours.c. A result says whether anything changed. */
bool unroll_row_walks(const struct shapes *shapes);
bool merge_neighbours(const struct shapes *shapes);
void prefetch_leaps(const struct shapes *shapes);

/* A scalar access whose lanes are not adjacent. */
bool may_have_neighbours(const struct shapes *shapes, LLVMValueRef access);
/* A fence, or a call that accesses may not move past. */
bool orders_memory(LLVMValueRef instruction);

bool is_induction(const struct shapes *shapes, const struct loop *loop, LLVMValueRef phi);
/* Each trip of the loop moves the access on by the same distance; or by one element. */
bool moves_steadily(const struct shapes *shapes, const struct loop *loop, LLVMValueRef access);
bool walks_row(const struct shapes *shapes, const struct loop *loop, LLVMValueRef access);

/* rows.c: what the same lane of the next row accesses. Only loads count as the same. */
enum row_relation { ROWS_UNRELATED, ROWS_SAME, ROWS_ADJACENT };
enum row_relation relate_rows(const struct shapes *shapes, LLVMValueRef access);

/* patterns.c: how many bytes each lane of a row is likely to be from the first, or NULL. */
enum { PATTERN_LANES = 64 };
const int64_t *find_pattern(const struct shapes *shapes, LLVMValueRef load, unsigned element_size);

/* tables.c */
bool reads_small_table(const struct shapes *shapes, LLVMValueRef load);

/* waiting.c */
bool may_wait(const struct flow *flow);

/* payoff.c: why the kernel should not run in lanes, or NULL. */
const char *find_obstacle(const struct shapes *shapes);

/* width.c */
bool is_scattered(const struct shapes *shapes, LLVMValueRef instruction);
bool rows_pay(const struct shapes *with_rows, const struct shapes *without);
void choose_chunk(struct kernel *kernel, const struct shapes *shapes, uint64_t private_bytes);

/* control.c: replaces kernel.function with one that runs a chunk. */
void emit_chunk_function(struct kernel *kernel, const struct shapes *shapes);
