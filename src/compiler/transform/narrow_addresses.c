/*
 * Rewrites each address that differs along a row as a narrow one (see analysis/linear.h): a uniform base, a
 * 32-bit offset and a constant. That proves accesses consecutive through int and uint arithmetic, and lets
 * gathers use 32-bit indices.
 *
 *   before:  %i = add i32 %id, 1   %w = zext i32 %i to i64   %p = getelementptr float, ptr %a, i64 %w
 *   after:   %o = mul i32 %id, 4   %q = getelementptr i8, ptr %a, i32 %o
 *            %p = getelementptr i8, ptr %q, i64 4
 *
 * Legal only for objects that are well under 2 GiB. The offset of a valid access then fits in 32 bits, so its
 * low 32 bits are all of it, and it does not matter whether an index wrapped on the way.
 */
#include "compiler/analysis/affine.h"
#include "compiler/analysis/objects.h"
#include "compiler/lower/lower.h"
#include "compiler/transform/offsets.h"
#include "compiler/transform/transform.h"

#include <stdlib.h>

_Static_assert(VARIANT_HUGE_SIZE + LARGEST_CONSTANT + OFFSET_MARGIN <= INT32_MAX,
               "a small object leaves room");

struct narrowing {
	const struct shapes *shapes;
	struct map small_objects, bases;
	struct offsets offsets;
};

/* Where a pointer may lead into several objects, the choice among them is its base. */
static LLVMValueRef base_of(struct narrowing *n, LLVMValueRef pointer)
{
	LLVMValueRef base = underlying_object(pointer);
	while (!map_get(&n->bases, base) &&
	       (LLVMIsAGetElementPtrInst(base) || LLVMIsAAddrSpaceCastInst(base)))
		base = LLVMGetOperand(base, 0);
	if (map_get(&n->bases, base))
		base = map_get(&n->bases, base);
	if (base != pointer)
		map_put(&n->bases, pointer, base);
	return base;
}

static bool narrow_address(struct narrowing *n, LLVMValueRef access)
{
	const struct shapes *shapes = n->shapes;
	LLVMValueRef pointer = address_of(access);
	enum address_space space = pointer_space(pointer);
	/* A tile's rows are mostly a constant apart, which a narrow address shows. */
	struct shape shape = shape_of(shapes, pointer);
	if ((space == SPACE_LOCAL ? is_uniform(shape) : is_same_in_row(shape)) ||
	    !stays_in_small_object(shapes->kernel, pointer, &n->small_objects))
		return false;
	LLVMValueRef object = base_of(n, pointer);
	/* Each lane may have left a loop with another value of an object that was found inside it. */
	const struct block *home = block_of(&shapes->flow, object);
	if (!is_uniform(shape_of(shapes, object)) ||
	    (home && !loop_contains(home->loop, block_of(&shapes->flow, access))))
		return false;

	struct offset offset = narrow_offset(&n->offsets, object, pointer);
	LLVMBuilderRef builder = builder_before(access);
	if (!offset.value || labs((int32_t)offset.constant) > LARGEST_CONSTANT)
		offset = (struct offset){ build_whole_offset(builder, offset), 0 };
	/* The address space is what marks an access as local. */
	if (space != declared_space(object))
		object = LLVMBuildPointerCast(builder, object, pointer_type(space), "");
	pointer = build_offset(builder, build_narrow_address(builder, object, offset.value),
	                       const_i64((int32_t)offset.constant));
	LLVMSetOperand(access, address_index(access), pointer);
	return true;
}

bool narrow_addresses(struct kernel *kernel)
{
	struct narrowing narrowing = { .shapes = current_shapes(kernel) };
	bool changed = false;
	vec_for_each(const struct loop *, function, &narrowing.shapes->flow.functions) {
		narrowing.offsets = (struct offsets){ .function = function_of_loop(function) };
		for_each_block_of(block, &narrowing.shapes->flow, function)
			for_each_instruction_in(instruction, block->ir)
				changed |= address_of(instruction) && narrow_address(&narrowing, instruction);
	}
	if (changed)
		tidy_up(kernel);
	return changed;
}
