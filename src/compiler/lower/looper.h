/* Between the files that write the loops of the kernel_run_fn. */
#pragma once

#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"

struct looper {
	struct kernel *kernel;
	LLVMBuilderRef b;
	LLVMValueRef run;
	unsigned order[3]; /* The dimensions, from the one that changes fastest. */
	LLVMValueRef params[ITEM_PARAMS];
	LLVMValueRef global_size[3], global_offset[3], group_count[3], local_size[3];
};

/* The items from `origin` on, which is a global id. */
struct box {
	LLVMValueRef origin[3], size[3];
};

void set_param(struct looper *l, enum item_param param, LLVMValueRef value);
/* Sets ITEM_ROW_LEFT, and returns how many of those that are left in the row the chunk takes. */
LLVMValueRef count_lanes(struct looper *l, LLVMValueRef left);
/* In items. */
LLVMValueRef chunk_extent(const struct looper *l, int d);

LLVMValueRef new_run_variable(struct looper *l, LLVMValueRef initial);
LLVMValueRef read_run_variable(struct looper *l, LLVMValueRef variable);
LLVMBasicBlockRef enter_block(struct looper *l);
void repeat_if(struct looper *l, LLVMValueRef condition, LLVMBasicBlockRef header);
/* Steps a three-digit odometer, and returns whether it has not yet run over. */
LLVMValueRef advance(struct looper *l, LLVMValueRef digits[3], LLVMValueRef steps[3],
                     const LLVMValueRef limits[3]);

/* Each runs all chunks of the box: those without barriers, and those with. */
void run_free_chunks(struct looper *l, const struct box *box);
void run_waiting_chunks(struct looper *l, const struct box *box);
