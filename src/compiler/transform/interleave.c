/*
 * Interleaves the lanes' copies of a private array, so that an index that is the same in all lanes makes one
 * consecutive access. Where lanes are work-groups, the same goes for their local memory.
 *
 *   before:  array + offset
 *   after:   array + offset * lane_count + lane * element_size
 *
 * Legal if the array is only loaded and stored, in aligned elements, through pointers that lead nowhere else.
 * Every byte of each lane's copy then has one new place, and all its accesses are sent there.
 */
#include "compiler/analysis/objects.h"
#include "compiler/analysis/reorder.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"
#include "compiler/transform/offsets.h"
#include "compiler/transform/transform.h"

/* What is interleaved: the components of a vector, unless the kernel keeps its vectors whole. */
static LLVMTypeRef piece_type(const struct kernel *kernel, LLVMValueRef access)
{
	LLVMTypeRef type = accessed_type(access);
	bool stays_whole = kernel->plan->packs_vectors && is_power_of_two(stored_size(type)) &&
	                   stored_size(type) <= LLVMGetAlignment(access);
	return stays_whole ? type : element_type(type);
}

/* Returns the size of the largest element accessed, or 0 if the array cannot be interleaved. */
static unsigned find_accesses(const struct kernel *kernel, LLVMValueRef array, struct vec *accesses)
{
	struct vec pointers = { 0 };
	struct map seen = { 0 };
	unsigned largest = 1;
	vec_push(&pointers, array);
	vec_for_each(LLVMValueRef, pointer, &pointers)
		for_each_use(use, pointer) {
			LLVMValueRef user = LLVMGetUser(use);
			if (address_of(user) && LLVMGetOperandUse(user, address_index(user)) == use) {
				LLVMTypeRef element = piece_type(kernel, user);
				uint64_t size = stored_size(element);
				if (is_aggregate(element) || !is_power_of_two(size) ||
				    size > LLVMGetAlignment(user))
					return 0;
				largest = max_u64(largest, size);
				vec_push(accesses, user);
			} else if (is_pointer(LLVMTypeOf(user)) &&
			           underlying_object(user) == underlying_object(array)) {
				if (map_add(&seen, user))
					vec_push(&pointers, user);
			} else if (!LLVMIsAICmpInst(user)) {
				return 0;
			}
		}
	return largest;
}

struct interleaving {
	LLVMValueRef array, lane, lane_count;
	unsigned unit;
};

static LLVMValueRef lane_address(LLVMBuilderRef builder, const struct interleaving *layout,
                                 struct offset offset, unsigned size)
{
	LLVMValueRef bytes = build_whole_offset(builder, offset);
	LLVMValueRef within = LLVMBuildMul(builder, layout->lane, const_i32(layout->unit), "");
	if (size < layout->unit) {
		within = LLVMBuildAdd(builder, within,
		                      LLVMBuildAnd(builder, bytes, const_i32(layout->unit - 1), ""), "");
		bytes = LLVMBuildAnd(builder, bytes, const_i32(-(int)layout->unit), "");
	}
	bytes = LLVMBuildAdd(builder, LLVMBuildMul(builder, bytes, layout->lane_count, ""), within, "");
	return build_narrow_address(builder, layout->array, bytes);
}

/* Returns what a load gives. */
static LLVMValueRef interleave_access(const struct interleaving *layout, LLVMValueRef access,
                                      LLVMTypeRef element, struct offset offset)
{
	LLVMBuilderRef builder = builder_before(access);
	LLVMTypeRef type = accessed_type(access);
	if (is_atomic_access(access)) {
		LLVMValueRef address = lane_address(builder, layout, offset, stored_size(type)),
			     copy = build_copy_of(builder, access);
		LLVMSetOperand(copy, address_index(copy), address);
		return copy;
	}
	bool in_pieces = element != type;
	LLVMValueRef whole = LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : LLVMGetPoison(type);
	unsigned size = stored_size(element);
	for (unsigned i = 0; i < element_count(type) / element_count(element); i++, offset.constant += size) {
		LLVMValueRef address = lane_address(builder, layout, offset, size), piece;
		if (LLVMIsAStoreInst(access)) {
			piece = in_pieces ? LLVMBuildExtractElement(builder, whole, const_i32(i), "") : whole;
			piece = build_store(builder, piece, address, size);
		} else {
			piece = build_load(builder, element, address, size);
			whole = in_pieces ? LLVMBuildInsertElement(builder, whole, piece, const_i32(i), "")
			                  : piece;
		}
		set_metadata(piece, ALIAS_TAG, get_metadata(access, ALIAS_TAG));
	}
	return whole;
}

/* The accesses count from `array`, and all lanes' copies begin at `start`. */
static bool interleave(const struct kernel *kernel, LLVMValueRef array, LLVMValueRef start)
{
	LLVMValueRef function = function_of(array);
	struct vec accesses = { 0 }, results = { 0 };
	struct interleaving layout = { start, LLVMGetParam(function, ITEM_LANE),
		                       LLVMGetParam(function, ITEM_LANE_COUNT),
		                       find_accesses(kernel, array, &accesses) };
	if (!layout.unit)
		return false;
	struct offsets offsets = { .function = function };
	vec_for_each(LLVMValueRef, access, &accesses)
		vec_push(&results, interleave_access(&layout, access, piece_type(kernel, access),
		                                     narrow_offset(&offsets, array, address_of(access))));
	/* Only now, because an offset may come from one of these loads. */
	for (unsigned i = 0; i < accesses.count; i++) {
		if (!LLVMIsAStoreInst(accesses.items[i]))
			LLVMReplaceAllUsesWith(accesses.items[i], results.items[i]);
		LLVMInstructionEraseFromParent(accesses.items[i]);
	}
	set_marker(array, INTERLEAVED_MARKER);
	return true;
}

bool interleave_private_memory(struct kernel *kernel)
{
	struct vec arrays = { 0 };
	for_each_item_instruction(array, kernel->ir)
		if (LLVMIsAAllocaInst(array) && !has_marker(array, SHARED_TABLE_MARKER))
			vec_push(&arrays, array);
	bool changed = false;
	vec_for_each(LLVMValueRef, array, &arrays)
		changed |= interleave(kernel, array, array);
	if (changed)
		tidy_up(kernel);
	return changed;
}

/* A variable that several functions name keeps its separate copies. */
bool interleave_local_memory(struct kernel *kernel)
{
	struct vec copies = { 0 };
	struct map seen = { 0 }, shared = { 0 };
	for_each_item_instruction(own, kernel->ir) {
		if (!has_marker(own, OWN_COPY_MARKER))
			continue;
		vec_push(&copies, own);
		if (!map_add(&seen, LLVMGetOperand(own, 0)))
			map_add(&shared, LLVMGetOperand(own, 0));
	}
	bool changed = false;
	vec_for_each(LLVMValueRef, own, &copies) {
		LLVMValueRef object = LLVMGetOperand(own, 0);
		if (!map_get(&shared, object))
			changed |= interleave(kernel, own,
			                      LLVMBuildPointerCast(builder_before(own), object,
			                                           pointer_type(SPACE_LOCAL), ""));
	}
	if (changed)
		tidy_up(kernel);
	return changed;
}
