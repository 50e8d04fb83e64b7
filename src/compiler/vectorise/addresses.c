/*
 * Rewrites each address that differs along a row as a uniform base, a 32-bit offset and a constant.
 *
 *   before:  %i = add i32 %id, 1   %w = zext i32 %i to i64   %p = getelementptr float, ptr %a, i64 %w
 *   after:   %o = mul i32 %id, 4   %q = getelementptr i8, ptr %a, i32 %o   %p = getelementptr i8, ptr %q, i64
 * 4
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

static void narrow_address(const struct shapes *shapes, struct offsets *offsets, LLVMValueRef access)
{
	LLVMValueRef pointer = address_of(access), object = underlying_object(pointer);
	enum address_space space = pointer_space(pointer);
	bool is_small =
		!has_flag(shapes->kernel, VARIANT_HUGE) || space == SPACE_LOCAL || LLVMIsAAllocaInst(object);
	if (!is_small || is_same_in_row(shape_of(shapes, pointer)) || !is_uniform(shape_of(shapes, object)))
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

static bool is_byte_offset(LLVMValueRef pointer)
{
	return LLVMIsAGetElementPtrInst(pointer) && LLVMGetNumOperands(pointer) == 2 &&
	       LLVMGetGEPSourceElementType(pointer) == LLVMInt8Type();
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
