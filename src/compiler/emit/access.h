/* The ways to load or store for a whole chunk. enum access_form names them. */
#pragma once

#include "compiler/emit/emitter.h"

struct access {
	LLVMValueRef instruction, pointer;
	LLVMTypeRef element;       /* A packed vector counts as one element. */
	unsigned size, components; /* The bytes of an element, and how many each lane moves. */
	unsigned lanes;            /* The chunk's, or those of one row that serves all. */
	bool transposes, permutes;
	unsigned number; /* Among the kernel's accesses. */
	int64_t stride;
	const int64_t *pattern; /* Replaces the stride, if not NULL. */
	LLVMValueRef *stored;   /* The wide form of each component, or NULL for a load. */
	bool streams;           /* A store that may bypass the caches. */
	LLVMValueRef *loaded;   /* Each function fills this in. */
};

/* How far a lane's address is from that of the first in its row. */
static inline int64_t lane_distance(const struct access *access, unsigned lane)
{
	return access->pattern ? access->pattern[lane] : (int64_t)((uint64_t)access->stride * lane);
}

/* dense.c: all lanes are active. rows has the address of each row's first lane. */
void access_span(struct emitter *e, struct access *access, const LLVMValueRef *rows);
void store_spaced(struct emitter *e, const struct access *access, const LLVMValueRef *rows);
void access_strided(struct emitter *e, struct access *access, const LLVMValueRef *rows);
/* All lanes are active, and each has an address of its own. */
void access_each_lane(struct emitter *e, struct access *access, const LLVMValueRef *lanes);
/* A store of consecutive scalars that may write the idle lanes' elements back. */
void store_blended(struct emitter *e, struct access *access, const LLVMValueRef *rows);

/* tables.c */
void access_small_table(struct emitter *e, struct access *access);
LLVMValueRef table_lies_in_page(struct emitter *e, const struct access *access);
void access_permuted_table(struct emitter *e, struct access *access);

/* windows.c: loads for all active lanes and goes on, or else branches to `otherwise`. */
void try_windows(struct emitter *e, struct access *access, LLVMBasicBlockRef otherwise);

/* A base that all lanes share and their 32-bit offsets; or a pointer for each lane and no offsets. */
struct targets {
	LLVMValueRef base, offsets;
};

/* sparse.c */
struct targets find_targets(struct emitter *e, LLVMValueRef pointer);
/* Out of the word that holds each lane's element; the low bits of its offset say where. */
LLVMValueRef element_of_word(struct emitter *e, LLVMValueRef words, LLVMValueRef offsets,
                             LLVMTypeRef element);
/* Gives the idle lanes the value of an active one. */
LLVMValueRef fill_idle_lanes(struct emitter *e, LLVMValueRef wide);
/* These honour the mask. */
void access_masked(struct emitter *e, struct access *access, const LLVMValueRef *rows);
void access_by_gather(struct emitter *e, struct access *access);
void access_by_scatter(struct emitter *e, struct access *access);
void access_unrolled(struct emitter *e, struct access *access, enum row_relation rows);
void access_by_lane(struct emitter *e, struct access *access);
