/* Puts work-items in SIMD lanes. docs/compiler.md gives the overall picture. */
#include "compiler/vectorise/steps.h"

/* For one item. Lanes would multiply it, and such arrays are seldom indexed alike. */
enum { LARGEST_PRIVATE_BYTES = 256 << 10 };

static uint64_t private_bytes_of(LLVMValueRef function)
{
	uint64_t bytes = 0;
	for_each_instruction(instruction, function)
		if (LLVMIsAAllocaInst(instruction))
			bytes += allocated_size(LLVMGetAllocatedType(instruction));
	return bytes;
}

static const char *reason_not_to_try(const struct kernel *kernel)
{
	if (has_flag(kernel, VARIANT_REFERENCE))
		return "the reference mode was asked for";
	if (kernel->variant.forced_width == 1)
		return "a width of 1 was asked for";
	if (kernel->variant.max_width == 1)
		return "the launch has fewer than 4 work-items in a row";
	if (kernel->has_sub_group_barriers && has_flag(kernel, VARIANT_SKEWED))
		return "the rows of the work-group do not line up with its sub-groups";
	if (private_bytes_of(kernel->function) > LARGEST_PRIVATE_BYTES)
		return "a work-item has over 256 KiB of private memory";
	return NULL;
}

static struct shapes tidy_and_analyse(struct kernel *kernel, bool with_rows)
{
	run_passes(kernel->ir, &kernel->target, "function(early-cse,adce)");
	return analyse_shapes(kernel, with_rows);
}

/* Leaves the function in the form that the emitter expects. */
static struct shapes prepare(struct kernel *kernel, struct shapes shapes)
{
	if (unroll_row_walks(&shapes)) {
		shapes = analyse_shapes(kernel, shapes.with_rows);
		narrow_addresses(&shapes);
		shapes = tidy_and_analyse(kernel, shapes.with_rows);
	}
	if (merge_neighbours(&shapes))
		shapes = tidy_and_analyse(kernel, shapes.with_rows);
	if (has_flag(kernel, VARIANT_LARGE_BUFFERS))
		prefetch_leaps(&shapes);
	return tidy_and_analyse(kernel, shapes.with_rows);
}

/* Returns the reason, if the kernel is better left alone; by then its code has been changed. */
static const char *plan_chunk(struct kernel *kernel)
{
	lay_out_vectors(kernel);
	uint64_t private_bytes = separate_private_memory(kernel);
	struct shapes shapes = analyse_shapes(kernel, kernel->variant.max_rows > 1);
	narrow_addresses(&shapes);
	shapes = tidy_and_analyse(kernel, shapes.with_rows);
	const char *obstacle = find_obstacle(&shapes);
	if (obstacle)
		return obstacle;
	shapes = prepare(kernel, shapes);
	struct shapes one_row = shapes.with_rows ? analyse_shapes(kernel, false) : shapes;
	choose_chunk(kernel, shapes.with_rows && rows_pay(&shapes, &one_row) ? &shapes : &one_row,
	             private_bytes);
	scale_private_memory(kernel);
	return NULL;
}

/* Beside its branch, a comparison of strided values can be settled for all lanes by one scalar test. */
static void sink_comparisons(struct shapes *shapes)
{
	vec_for_each(const struct block *, block, &shapes->flow.blocks) {
		LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ir);
		LLVMValueRef compare = block->splits ? LLVMIsAICmpInst(LLVMGetCondition(branch)) : NULL;
		if (!compare || LLVMGetInstructionParent(compare) == block->ir ||
		    shape_of(shapes, LLVMGetOperand(compare, 0)).kind != SHAPE_STRIDED ||
		    shape_of(shapes, LLVMGetOperand(compare, 1)).kind != SHAPE_STRIDED)
			continue;
		LLVMValueRef copy = build_copy_of(builder_before(branch), compare);
		map_put(&shapes->values, copy, map_get(&shapes->values, compare));
		LLVMSetCondition(branch, copy);
	}
}

/* For a chunk that is a whole sub-group: its items are in step anyway. */
static void drop_sub_group_barriers(struct kernel *kernel)
{
	for_each_instruction(call, kernel->function)
		if (starts_with(callee_name(call), BARRIER_SYMBOL) && !LLVMIsNull(LLVMGetOperand(call, 0)))
			LLVMInstructionEraseFromParent(call);
	kernel->has_sub_group_barriers = false;
}

void vectorise(struct kernel *kernel)
{
	kernel->width = kernel->rows = 1;
	if (kernel->has_sub_group_barriers) {
		/* Sub-groups may pass different barriers, so a chunk must lie within one. */
		kernel->variant.max_width = min_u64(kernel->variant.max_width, KERNEL_SUB_GROUP_SIZE);
		kernel->variant.max_rows = 1;
	}
	kernel->scalar_reason = reason_not_to_try(kernel);
	if (!kernel->scalar_reason) {
		LLVMModuleRef untouched = LLVMCloneModule(kernel->ir);
		if ((kernel->scalar_reason = plan_chunk(kernel))) {
			kernel->ir = untouched;
			kernel->function = LLVMGetNamedFunction(untouched, name_of(kernel->function));
		}
	}
	if (kernel->scalar_reason) {
		explain(kernel, "not vectorised: %s", kernel->scalar_reason);
		return;
	}
	explain(kernel, "%u lanes in %u rows on %s%s", kernel->width * kernel->rows, kernel->rows,
	        kernel->target.name,
	        lane_dimension(kernel) ? format_text(", along dimension %u", lane_dimension(kernel)) : "");
	struct shapes shapes = tidy_and_analyse(kernel, kernel->rows > 1);
	sink_comparisons(&shapes);
	emit_chunk_function(kernel, &shapes);
	if (kernel->has_sub_group_barriers && kernel->width == KERNEL_SUB_GROUP_SIZE)
		drop_sub_group_barriers(kernel);
	run_passes(kernel->ir, &kernel->target, "function(mem2reg,adce," UNROLL_PASS ")");
}
