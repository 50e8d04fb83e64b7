/*
 * Where the lanes of a row share a vector and use only its components, each component is loaded by itself.
 * The load then spreads it over the lanes, for which a component in a register needs a shuffle.
 *
 *   before:  %v = load <2 x float>, %p      %x = extractelement %v, 0      %y = extractelement %v, 1
 *   after:   %x = load float, %p            %y = load float, %p + 4
 *
 * Legal because the load is neither volatile nor atomic, and the new ones read the same bytes at the same
 * place.
 */
#include "compiler/analysis/affine.h"
#include "compiler/analysis/reorder.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"

static bool is_taken_apart(LLVMValueRef load)
{
	LLVMTypeRef type = LLVMTypeOf(load);
	for_each_use(use, load) {
		int64_t index;
		if (!LLVMIsAExtractElementInst(LLVMGetUser(use)) ||
		    !is_const_int(LLVMGetOperand(LLVMGetUser(use), 1), &index) ||
		    (uint64_t)index >= element_count(type))
			return false;
	}
	return is_vector(type) && stored_size(element_type(type)) >= 4;
}

static void split(LLVMValueRef load)
{
	LLVMBuilderRef builder = builder_before(load);
	LLVMTypeRef element = element_type(LLVMTypeOf(load));
	LLVMValueRef address = address_of(load);
	int64_t constant = split_address(address).constant, size = stored_size(element);
	if (constant)
		address = LLVMGetOperand(address, 0);
	for_each_use(use, load) {
		LLVMValueRef extract = LLVMGetUser(use);
		int64_t at = constant + size * LLVMConstIntGetSExtValue(LLVMGetOperand(extract, 1));
		LLVMValueRef part =
			build_load(builder, element, build_offset(builder, address, const_i64(at)),
		                   min_u64(LLVMGetAlignment(load), size));
		set_metadata(part, ALIAS_TAG, get_metadata(load, ALIAS_TAG));
		replace_and_erase(extract, part);
	}
	LLVMInstructionEraseFromParent(load);
}

bool split_shared_loads(struct kernel *kernel)
{
	if (!kernel->plan->has_vectors || has_flag(kernel, VARIANT_WARPS))
		return false;
	const struct shapes *shapes = current_shapes(kernel);
	struct vec loads = { 0 };
	for_each_item_instruction(load, kernel->ir)
		if (LLVMIsALoadInst(load) && is_plain_access(load) && !has_marker(load, "invariant.load") &&
		    is_taken_apart(load) && is_same_in_row(shape_of(shapes, load)))
			vec_push(&loads, load);
	vec_for_each(LLVMValueRef, load, &loads)
		split(load);
	return loads.count;
}
