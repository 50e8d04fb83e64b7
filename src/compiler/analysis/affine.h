/*
 * The one form in which transforms and the plan see an address:
 *
 *   base + offset + constant,   which moves by   shape.stride * lane + shape.row_step * row + per_trip * trip
 */
#pragma once

#include "compiler/analysis/linear.h"
#include "compiler/analysis/shapes.h"

/* How much a value grows in each trip of its innermost loop. Only speed may depend on it. */
struct trip_step {
	enum { STEP_IRREGULAR, STEP_STEADY /* The same each time. */, STEP_KNOWN } kind;
	/* If known: `constant`, times `factor` if any, which is uniform and from outside the loop. */
	int32_t constant;
	LLVMValueRef factor;
};

struct affine {
	struct address address;
	struct shape shape;
	struct trip_step per_trip;
};

struct affine affine_address(const struct shapes *shapes, LLVMValueRef access);
struct trip_step step_per_trip(const struct shapes *shapes, const struct loop *loop, LLVMValueRef value);

/*
 * For a load of a scalar from a base that all lanes share, at an offset that is a multiple of its size: how
 * many bytes from the base the offset's possible bits can reach. Otherwise 0.
 */
uint64_t table_reach(const struct shapes *shapes, LLVMValueRef access);

/* Each trip takes the access to the next element. */
bool walks_row(const struct shapes *shapes, LLVMValueRef access);

/* What the same lane of the next row accesses, if all lanes are active. Only loads count as the same. */
enum row_relation { ROWS_UNRELATED, ROWS_SAME, ROWS_ADJACENT };
enum row_relation relate_rows(const struct shapes *shapes, LLVMValueRef access);

/* For analyse_shapes(). */
void find_trip_steps(struct shapes *shapes);
