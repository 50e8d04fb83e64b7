/* How each value differs between the lanes of a chunk, and where lanes part ways. */
#pragma once

#include "compiler/analysis/flow.h"
#include "compiler/kernel.h"

enum shape_kind {
	SHAPE_UNKNOWN,
	/* Proved: along a row, each lane's value is `stride` more than the one before, modulo the type. */
	SHAPE_STRIDED,
	/* Often so, as after a clamp. It must be checked at run time. */
	SHAPE_LIKELY,
	SHAPE_VARYING,
};

#define NO_ROW_STEP INT64_MIN

struct shape {
	enum shape_kind kind;
	int64_t stride;
	/* Proved, whatever the kind: how much more the same lane has in the next row; or NO_ROW_STEP. */
	int64_t row_step;
	unsigned run; /* If not 0, a likely stride holds for so many lanes at most. */
};

struct shapes {
	const struct kernel *kernel;
	struct flow flow;
	bool with_rows;
	bool spans_groups; /* Each lane is a work-group. */
	unsigned width;    /* Of a row, or 0 if the answers must hold for any. */
	struct map values;
	struct map trip_steps; /* See affine.h. */
};

const struct shapes *analyse_shapes(const struct kernel *kernel, bool with_rows, unsigned width);
struct shape shape_of(const struct shapes *shapes, LLVMValueRef value);

static inline bool is_same_in_row(struct shape shape)
{
	return shape.kind == SHAPE_STRIDED && !shape.stride;
}

static inline bool is_uniform(struct shape shape)
{
	return is_same_in_row(shape) && !shape.row_step;
}

/* It takes vector registers. */
static inline bool is_wide(struct shape shape)
{
	return shape.kind >= SHAPE_LIKELY;
}

/* strides.c: the shape along a row of an operation's result. `all` has the worst kind of any operand. */
struct shape shape_along_row(const struct shapes *shapes, LLVMValueRef instruction, struct shape all);
/* Of a value that is a in all lanes or b in all lanes. */
struct shape join_shapes(struct shape a, struct shape b);
/* Of a value that each lane takes from a or from b. */
struct shape blend_shapes(struct shape a, struct shape b);

/* patterns.c: how many bytes each lane of a row is likely to be from the first, or NULL. */
const int64_t *find_pattern(const struct shapes *shapes, LLVMValueRef load, unsigned element_size);
