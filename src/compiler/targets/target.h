/* All that the rest of the compiler knows of the processor. */
#pragma once

#include "compiler/ir/ir.h"

#include <llvm-c/TargetMachine.h>

/* Every figure that the plan weighs. None of them bears on a result. */
struct costs {
	/* For one work-item, in eighths of a scalar instruction. */
	unsigned in_lanes, alone;
	unsigned dependent_load; /* Alone, from an address only just found. Lanes overlap such waits. */
	unsigned gather, load_by_lane, store_by_lane;
	unsigned interleaving; /* The arithmetic of a private address, which an item alone does not need. */
	unsigned byte_packing; /* Without a gather, bytes enter a register one by one, and are mostly widened.
	                        */
	unsigned barrier;      /* Alone. */
	unsigned shuffle; /* In operations on components that keeping vectors whole must spare for each. */

	/* Memory, in bytes. */
	unsigned cache_line;
	unsigned chunk_private_bytes; /* What a chunk's private arrays may take of the first-level cache. */
	unsigned item_private_bytes;  /* Above this, an item runs alone. */
	unsigned group_local_bytes;   /* Above this, each lane cannot have a group of its own. */
	unsigned chunk_local_bytes;   /* What the local memory of all those groups may take. */
	unsigned near_frames;         /* In chunks: so many frames stay in the first-level cache. */
	unsigned walk_bytes;          /* Of a row that a loop walks, to take at once. */
	unsigned cache_set_stride;    /* Addresses a multiple of this apart share a few sets of the cache. */
	unsigned cache_ways;          /* The lines that one set of the first-level cache surely holds. */
	unsigned prefetch_stride;     /* The processor follows shorter steps by itself. */
	unsigned prefetch_trips;      /* How far to look ahead. */
	unsigned paced_trips; /* A power of two: what so many trips load stays in the second-level cache. */
	unsigned widest_gap;  /* In elements: so sparse a row is still loaded whole. */
	unsigned table_bytes, table_words; /* The longest tables that are looked up faster in registers. */
	unsigned permuted_table_bytes;     /* The same, for permutations of two registers. */

	/* Code, in varying instructions times the registers that each value takes. */
	unsigned straight_code, loop_code;
	unsigned decoded_code; /* The longest loop that the processor keeps decoded. */
	unsigned copied_code;  /* Above this, short code matters more than the last bit of speed. */

	/* Code, in the instructions of one item. */
	unsigned widest_chunk_code; /* With more that vary, a kernel gets half the most lanes. */
	unsigned call;              /* What a real call is worth. */
	unsigned inlined_values;    /* By how much functions that take only values may grow a kernel. */
	unsigned inlined_memory;    /* The same for those that would keep the caller's variables in memory. */
	unsigned unrolled_window;   /* The longest loop that indexes memory and is unrolled in full. */
	unsigned walk_body;         /* The longest loop along a row that is unrolled. */

	/* The finished code. */
	unsigned inlined_entry;           /* In instructions: a longer entry is called from the group loop. */
	unsigned short_item, short_items; /* So many items of up to that length run in one trip. */
	unsigned barrier_loops;           /* The most barriers that each get a loop over the chunks. */
	unsigned copied_regions;          /* In instructions: how much code those loops may add. */
	unsigned huge_graph;              /* In blocks: a larger function is compiled with less effort. */
	unsigned pointer_chain;           /* In steps: so is one with a longer chain. */
};

struct target {
	LLVMTargetMachineRef machine;
	const char *name;
	unsigned register_bytes, register_count;
	unsigned page_bytes;
	bool has_masked_memory; /* Masked loads and stores, and gathers, of 32 and 64 bits. */
	bool has_mask_registers;
	bool has_masked_bytes;  /* Masked loads and stores of 8 and 16 bits. */
	bool has_wide_permutes; /* One instruction picks any words from two registers. */
	bool has_ternary_logic;
	bool has_fast_scatter;     /* Of 32 and 64 bits. */
	bool has_byte_dots;        /* An instruction for build_byte_dots(), on whole registers. */
	bool has_ordering_atomics; /* No access passes an atomic update, even a relaxed one. */
	const char *sleef_prefix, *sleef_suffix;
	struct costs costs;
};

/* name is NULL for the default: this machine on x86-64, and the baseline on AArch64. */
struct target target_create(const char *name, bool optimises);

/* Sets the default floating-point modes, or those with subnormals taken as zero. */
void build_float_mode(LLVMBuilderRef builder, bool flushes_subnormals);
/* Makes stores that bypassed the caches visible to other threads. */
void build_store_drain(LLVMBuilderRef builder);

/* How many floats build_rsqrt_estimate() takes at once. */
unsigned rsqrt_estimate_length(const struct target *target);
/* At least 12 bits of 1 / sqrt(x), and exact for zeros and infinity. A subnormal x may count as zero. */
LLVMValueRef build_rsqrt_estimate(LLVMBuilderRef builder, LLVMValueRef x);

/* How many elements of that size, 1 or 4 bytes, build_table_lookup() takes at once. */
unsigned table_piece_length(unsigned element_bytes);
/* Both are vectors of that length. Indices from 0 to 127 wrap round the piece; others give any value. */
LLVMValueRef build_table_lookup(LLVMBuilderRef builder, LLVMValueRef piece, LLVMValueRef indices);

/* A word for each of 8 to 32 indices, out of as many words or twice as many. No index lies past them. */
LLVMValueRef build_permutation(const struct target *target, LLVMBuilderRef builder, LLVMValueRef words,
                               LLVMValueRef indices);

/* For a register of words each: the sum of the products of their four bytes. b's are signed if a's are. */
LLVMValueRef build_byte_dots(const struct target *target, LLVMBuilderRef builder, LLVMValueRef a,
                             bool a_is_signed, LLVMValueRef b, bool b_is_signed);

/* Of whole registers. Each bit of the result is the table's bit 4 * a + 2 * b + c, for the inputs' bits. */
LLVMValueRef build_ternary_logic(const struct target *target, LLVMBuilderRef builder,
                                 const LLVMValueRef inputs[3], uint8_t table);

/* Optional passes of the back end to leave out. */
struct shortcuts {
	bool skips_block_passes;       /* Their time grows with the square of the number of blocks. */
	bool skips_strength_reduction; /* It tries the ways to split each sum in a loop's addresses. */
};

void write_shared_object(LLVMModuleRef ir, const struct target *target, struct shortcuts shortcuts,
                         const char *path);
