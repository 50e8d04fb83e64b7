/* Between the files that make the plan. */
#pragma once

#include "compiler/plan/plan.h"

#define ROWS_TOO_SHORT "the launch has fewer than 4 work-items in a row"

/* A copy of the plan so far, which takes its place. */
struct plan *revise_plan(struct kernel *kernel);
void plan_to_run_alone(struct kernel *kernel, const char *reason);

static inline bool may_choose(const struct kernel *kernel, enum choice choice)
{
	return kernel->allowed_choices & choice;
}

static inline const struct costs *costs_of(const struct shapes *shapes)
{
	return &shapes->kernel->target.costs;
}

/* The 32-bit lanes of one register. */
static inline unsigned native_lanes(const struct kernel *kernel)
{
	return kernel->target.register_bytes / 4;
}

/* access.c: `plan` has the chunk's size, which may be a trial one. */
struct access_plan classify_access(const struct shapes *shapes, const struct plan *plan,
                                   LLVMValueRef instruction, bool may_stream);
/* An access whose lanes lie too far apart to share registers' worth of memory. */
bool is_scattered(const struct shapes *shapes, LLVMValueRef instruction);

/* width.c: how many lanes a chunk should have, if the launch allows them. */
unsigned best_lanes(const struct shapes *shapes);
/* No row may be longer than the runs of neighbours that the accesses are likely to have. */
unsigned longest_row(const struct shapes *shapes);

/* loops.c: neighbouring lanes access neighbouring elements, and each trip leaps far on. */
bool walks_column(const struct shapes *shapes, LLVMValueRef instruction);

/* payoff.c: it becomes part of another instruction. */
bool is_free(LLVMValueRef instruction);
