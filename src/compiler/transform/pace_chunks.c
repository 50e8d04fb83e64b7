/*
 * Keeps the chunks of a work-group in step through a loop in which they all read the same memory. Otherwise
 * each would run the whole loop, and what it had loaded would have left the caches before the next came.
 *
 *   before:  loop:  load %p ...
 *   after:   loop:  if (%trips++ % 64 == 1) call void @chronocl.barrier(i32 0)   load %p ...
 *
 * Legal because the kernel has no barrier of its own that this one could be taken for, and its items are
 * promised no order. A chunk that never gets here holds up no other.
 */
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"

static void add_pause(LLVMBasicBlockRef header, LLVMValueRef counter, unsigned period)
{
	LLVMBuilderRef b = builder_in(split_before(first_non_phi(header)));
	take_location(b, LLVMGetFirstInstruction(header));
	LLVMValueRef trips = LLVMBuildLoad2(b, LLVMInt32Type(), counter, "");
	LLVMBuildStore(b, LLVMBuildAdd(b, trips, const_i32(1), ""), counter);
	LLVMBasicBlockRef pause = add_block(b);
	LLVMBuildCondBr(b,
	                LLVMBuildICmp(b, LLVMIntEQ, LLVMBuildAnd(b, trips, const_i32(period - 1), ""),
	                              const_i32(1), ""),
	                pause, header);
	LLVMPositionBuilderAtEnd(b, pause);
	build_barrier(b, 0);
	LLVMBuildBr(b, header);
}

bool pace_chunks(struct kernel *kernel)
{
	LLVMBasicBlockRef header = loop_to_pace(kernel);
	if (!header)
		return false;
	LLVMValueRef counter = build_entry_alloca(kernel->entry, LLVMInt32Type());
	LLVMBuildStore(builder_after(counter, NULL), const_i32(0), counter);
	add_pause(header, counter, kernel->target.costs.paced_trips);
	apply_and_canonicalise(kernel, "function(mem2reg)");
	return true;
}
