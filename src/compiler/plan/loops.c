/*
 * Loops that step through memory. Two kinds are common in kernels written for GPUs, and slow on a CPU as they
 * stand: each work-item walks along a row of its own, or all of them take a long stride in each trip.
 */
#include "compiler/analysis/objects.h"
#include "compiler/analysis/reorder.h"
#include "compiler/plan/planner.h"

#include <stdlib.h>

enum { LONGEST_VECTOR = 16 };

static bool has_address_from_phi(LLVMModuleRef ir)
{
	struct vec values = { 0 };
	struct map seen = { 0 };
	for_each_item_instruction(access, ir)
		if (address_of(access))
			vec_push(&values, address_of(access));
	vec_for_each(LLVMValueRef, value, &values) {
		if (LLVMIsAPHINode(value))
			return true;
		if (LLVMIsAInstruction(value) && map_add(&seen, value))
			for (int i = 0; i < LLVMGetNumOperands(value); i++)
				vec_push(&values, LLVMGetOperand(value, i));
	}
	return false;
}

/*
 * A higher limit than LLVM's takes in small windows such as 3x3, whose private arrays then become registers.
 * LLVM counts a barrier as one instruction, so it would multiply those; and a loop that indexes no memory
 * would only become a long block that is slow to compile.
 */
unsigned unrolling_limit(const struct kernel *kernel)
{
	bool gains = !(kernel->info->traits & KERNEL_COOPERATES) && has_address_from_phi(kernel->ir);
	return gains ? kernel->target.costs.unrolled_window : 0;
}

unsigned longest_run(const struct shapes *shapes, LLVMValueRef instruction)
{
	/* Accesses that are merged would count as one. */
	if (!is_plain_access(instruction) || has_flag(shapes->kernel, VARIANT_WARPS))
		return 0;
	LLVMTypeRef type = accessed_type(instruction);
	uint64_t size = stored_size(type);
	if (is_vector(type) || is_aggregate(type) || !is_power_of_two(size) || size > 8 ||
	    LLVMSizeOfTypeInBits(data_layout(), type) != 8 * size)
		return 0;
	struct shape shape = shape_of(shapes, address_of(instruction));
	if (shape.kind == SHAPE_VARYING)
		return LONGEST_VECTOR;
	return shape.stride > 0 ? min_u64(shape.stride / size, LONGEST_VECTOR) : 0;
}

unsigned row_walk_trips(const struct shapes *shapes, const struct loop *loop)
{
	unsigned length = 0, trips = 0;
	if (loop->latch != loop->header || loop->divergent)
		return 0;
	for_each_instruction_in(instruction, loop->header->ir) {
		if (++length > costs_of(shapes)->walk_body || orders_memory(instruction))
			return 0;
		if (longest_run(shapes, instruction) > 1 && walks_row(shapes, instruction))
			trips = min_u64(costs_of(shapes)->walk_bytes /
			                        stored_size(accessed_type(instruction)),
			                LONGEST_VECTOR);
	}
	return trips;
}

static bool leaps_through_global_memory(const struct shapes *shapes, LLVMValueRef instruction)
{
	if (!is_plain_access(instruction) || pointer_space(address_of(instruction)) != SPACE_GLOBAL)
		return false;
	struct trip_step step = affine_address(shapes, instruction).per_trip;
	return step.kind == STEP_KNOWN && step.constant &&
	       (step.factor || labs(step.constant) >= costs_of(shapes)->prefetch_stride);
}

bool walks_column(const struct shapes *shapes, LLVMValueRef instruction)
{
	if (!leaps_through_global_memory(shapes, instruction))
		return false;
	struct shape shape = shape_of(shapes, address_of(instruction));
	return shape.kind == SHAPE_STRIDED &&
	       shape.stride == (int64_t)allocated_size(accessed_type(instruction));
}

unsigned prefetch_trips(const struct shapes *shapes, LLVMValueRef instruction)
{
	if (!has_flag(shapes->kernel, VARIANT_LARGE_BUFFERS) ||
	    !leaps_through_global_memory(shapes, instruction))
		return 0;
	/* All lanes wait for a load that they share, as for the second factor of a matrix product. */
	bool is_shared = is_same_in_row(shape_of(shapes, address_of(instruction)));
	return is_shared || walks_column(shapes, instruction) ? costs_of(shapes)->prefetch_trips : 0;
}

/* The chunks must be known to run one above another, and have little to keep while they wait. */
static bool may_pace(const struct kernel *kernel)
{
	return has_flag(kernel, VARIANT_LARGE_BUFFERS) && !has_flag(kernel, VARIANT_CHECKED) &&
	       !(kernel->info->traits & (KERNEL_COOPERATES | KERNEL_HAS_BARRIERS)) &&
	       !kernel->plan->spans_groups && !has_flag(kernel, VARIANT_MERGED) &&
	       box_size(kernel, 1) > kernel->plan->rows && !private_bytes(kernel->ir);
}

/* A pause under a mask would have to test the mask in each trip. */
static bool has_uniform_trips(const struct loop *loop)
{
	for (; loop->depth; loop = loop->parent)
		if (loop->divergent || (loop->depth > 1 && loop->header->divergent))
			return false;
	return true;
}

LLVMBasicBlockRef loop_to_pace(const struct kernel *kernel)
{
	if (!may_pace(kernel))
		return NULL;
	const struct shapes *shapes = analyse_shapes(kernel, true, kernel->plan->width);
	const struct loop *best = NULL;
	vec_for_each(const struct block *, block, &shapes->flow.blocks) {
		const struct loop *loop = block->loop;
		if (LLVMGetBasicBlockParent(block->ir) != kernel->entry || !loop->depth ||
		    !has_uniform_trips(loop) || (best && loop->weight <= best->weight))
			continue;
		for_each_instruction_in(access, block->ir)
			if (walks_column(shapes, access) && relate_rows(shapes, access) == ROWS_SAME)
				best = loop;
	}
	return best ? best->header->ir : NULL;
}
