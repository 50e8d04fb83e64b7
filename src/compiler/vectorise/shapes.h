/* How each value differs between the lanes of a chunk, and where lanes part ways. */
#pragma once

#include "compiler/passes/passes.h"
#include "compiler/vectorise/flow.h"

enum shape_kind {
	SHAPE_UNKNOWN,
	/* Proved: along a row, each lane's value is `stride` more than the one before, modulo the type. */
	SHAPE_STRIDED,
	/* Often so, as after a clamp. It must be checked at run time. */
	SHAPE_LIKELY,
	SHAPE_VARYING,
};

struct shape {
	enum shape_kind kind;
	bool by_row; /* The rows of a strided value start from different values. */
	int64_t stride;
	unsigned run; /* If not 0, a likely stride holds for so many lanes at most. */
};

struct shapes {
	const struct kernel *kernel;
	struct flow flow;
	bool with_rows;
	struct map values;
};

struct shapes analyse_shapes(const struct kernel *kernel, bool with_rows);
struct shape shape_of(const struct shapes *shapes, LLVMValueRef value);

static inline bool is_same_in_row(struct shape shape)
{
	return shape.kind == SHAPE_STRIDED && !shape.stride;
}

static inline bool is_uniform(struct shape shape)
{
	return is_same_in_row(shape) && !shape.by_row;
}

/* A call that depends on its arguments alone and has no effect. */
bool is_pure_call(LLVMValueRef call);
/* A load or store that is not atomic. */
bool is_ordinary_access(LLVMValueRef instruction);
