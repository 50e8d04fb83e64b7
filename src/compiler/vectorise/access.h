/* The ways to load or store for a whole chunk. memory.c chooses among them. */
#pragma once

#include "compiler/vectorise/emitter.h"

struct access {
	LLVMValueRef instruction, pointer;
	LLVMTypeRef element;       /* A packed vector counts as one element. */
	unsigned size, components; /* Of an element; of the accessed type. */
	int64_t stride;
	const int64_t *pattern; /* Replaces the stride, if not NULL. */
	LLVMValueRef *stored;   /* The wide form of each component, or NULL for a load. */
	bool streams;           /* A store that may bypass the caches. */
	LLVMValueRef *loaded;   /* Each function fills this in. */
};

/* How far a lane's address is from that of the first in its row. */
static inline int64_t lane_distance(const struct access *access, unsigned lane)
{
	return access->pattern ? access->pattern[lane] : access->stride * lane;
}

/* dense.c: all lanes are active. rows has the address of each row's first lane. */
void access_strided(struct emitter *e, struct access *access, const LLVMValueRef *rows);
/* All lanes are active, and each has a vector of at least 16 bytes at an address of its own. */
void access_transposed(struct emitter *e, struct access *access, const LLVMValueRef *lanes);
bool can_transpose(const struct emitter *e, const struct access *access);
/* All lanes are active, and each element is moved by itself. */
void access_elements(struct emitter *e, struct access *access, const LLVMValueRef *lanes);
/* A store of consecutive scalars that may write the idle lanes' elements back. */
void store_blended(struct emitter *e, struct access *access, const LLVMValueRef *rows);

/* tables.c: for a load that reads_small_table(). */
void access_small_table(struct emitter *e, struct access *access);

/* sparse.c: these honour the mask. */
void access_masked(struct emitter *e, struct access *access, const LLVMValueRef *rows);
void access_scattered(struct emitter *e, struct access *access);
void access_by_lane(struct emitter *e, struct access *access);
