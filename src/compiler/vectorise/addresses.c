/*
 * Rewrites each address that differs along a row as a uniform base, a 32-bit offset and a constant.
 *
 *   before:  %i = add i32 %id, 1   %w = zext i32 %i to i64   %p = getelementptr float, ptr %a, i64 %w
 *   after:   %o = mul i32 %id, 4   %q = getelementptr i8, ptr %a, i32 %o
 *            %p = getelementptr i8, ptr %q, i64 4
 *
 *
 * Unless the variant is huge, every object is well under 2 GiB. So the offset of a valid access fits, and it
 * does not matter whether the index wrapped on the way, or in a lane that is not active. That proves accesses
 * consecutive through int and uint arithmetic, and lets gathers use 32-bit indices.
 */
#include "compiler/vectorise/offsets.h"
#include "compiler/vectorise/steps.h"

#include <stdlib.h>

/* Must leave the offset within 32 bits; variant_choose() keeps that much room. */
enum { LARGEST_CONSTANT = 1 << 18 };

/* The block of program-scope variables. */
static bool is_from_launch(const struct kernel *kernel, LLVMValueRef object)
{
	return LLVMIsALoadInst(object) &&
	       split_address(address_of(object)).base == item_param(kernel, ITEM_LAUNCH);
}

/* A pointer that the kernel finds in memory may lead to any of the host's, whose size nobody has checked. */
static bool stays_in_small_object(const struct kernel *kernel, LLVMValueRef pointer)
{
	LLVMValueRef objects[MOST_OBJECTS];
	unsigned count = find_objects(pointer, objects);
	for (unsigned i = 0; i < count; i++)
		if (!LLVMIsAAllocaInst(objects[i]) && !LLVMIsAConstant(objects[i]) &&
		    (has_flag(kernel, VARIANT_HUGE) ||
		     !(source_argument(kernel, objects[i]) || is_from_launch(kernel, objects[i]))))
			return false;
	return count;
}

/* Where a pointer may lead into several objects, the choice among them is its base. */
static LLVMValueRef base_of(LLVMValueRef pointer)
{
	LLVMValueRef base = underlying_object(pointer);
	while (LLVMIsAGetElementPtrInst(base) || LLVMIsAAddrSpaceCastInst(base))
		base = LLVMGetOperand(base, 0);
	return base;
}

static void narrow_address(const struct shapes *shapes, struct offsets *offsets, LLVMValueRef access)
{
	LLVMValueRef pointer = address_of(access), object = base_of(pointer);
	enum address_space space = pointer_space(pointer);
	if (is_same_in_row(shape_of(shapes, pointer)) || !is_uniform(shape_of(shapes, object)) ||
	    (space != SPACE_LOCAL && !stays_in_small_object(shapes->kernel, pointer)))
		return;
	/* Each lane may have left a loop with another value of an object that was loaded inside it. */
	if (LLVMIsAInstruction(object) &&
	    !loop_contains(block_of(&shapes->flow, object)->loop, block_of(&shapes->flow, access)))
		return;

	struct offset offset = narrow_offset(offsets, object, pointer);
	LLVMBuilderRef builder = builder_before(access);
	if (!offset.value || labs((int32_t)offset.constant) > LARGEST_CONSTANT)
		offset = (struct offset){ build_whole_offset(builder, offset), 0 };
	/* The address space is what marks an access as local. */
	if (space != LLVMGetPointerAddressSpace(LLVMTypeOf(object)))
		object = LLVMBuildPointerCast(builder, object, pointer_type(space), "");
	pointer = build_offset(builder, build_offset(builder, object, offset.value),
	                       const_i64((int32_t)offset.constant));
	LLVMSetOperand(access, address_index(access), pointer);
}

void narrow_addresses(const struct shapes *shapes)
{
	struct offsets offsets = { .function = shapes->kernel->function };
	for_each_instruction(instruction, shapes->kernel->function)
		if (address_of(instruction))
			narrow_address(shapes, &offsets, instruction);
}

struct address split_address(LLVMValueRef pointer)
{
	struct address address = { pointer, NULL, 0 };
	if (is_byte_offset(pointer) && is_const_int(LLVMGetOperand(pointer, 1), &address.constant))
		address.base = LLVMGetOperand(pointer, 0);
	if (is_byte_offset(address.base) && LLVMTypeOf(LLVMGetOperand(address.base, 1)) == LLVMInt32Type()) {
		address.offset = LLVMGetOperand(address.base, 1);
		address.base = LLVMGetOperand(address.base, 0);
	}
	return address;
}
