/*
 * Prefetches for a loop whose trips lie too far apart in memory for the processor to do so.
 *
 *   before:  load float, %p                                  where %p grows by n * 4 in each trip
 *   after:   call @llvm.prefetch(%p + 4 * n * 4)   load float, %p
 *
 * Legal because a prefetch changes no memory and cannot fault, whatever its address.
 */
#include "compiler/analysis/affine.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"

static void prefetch(LLVMValueRef access, struct trip_step step, unsigned trips)
{
	LLVMBuilderRef builder = builder_before(access);
	LLVMValueRef address = address_of(access), ahead = const_i64((int64_t)step.constant * trips);
	if (step.factor)
		ahead = LLVMBuildMul(builder,
		                     LLVMBuildIntCast2(builder, step.factor, LLVMInt64Type(), true, ""),
		                     ahead, "");
	build_prefetch(builder, build_offset(builder, address, ahead), false);
}

bool prefetch_ahead(struct kernel *kernel)
{
	const struct shapes *shapes = current_shapes(kernel);
	struct map seen = { 0 };
	vec_for_each(const struct block *, block, &shapes->flow.blocks)
		for_each_instruction_in(access, block->ir) {
			unsigned trips = prefetch_trips(shapes, access);
			if (!trips)
				continue;
			/* Accesses that differ by a constant mostly share their lines. */
			struct affine affine = affine_address(shapes, access);
			if (map_add(&seen, affine.address.constant ? LLVMGetOperand(address_of(access), 0)
			                                           : address_of(access)))
				prefetch(access, affine.per_trip, trips);
		}
	if (seen.count)
		tidy_up(kernel);
	return seen.count;
}
