/*
 * Gives each lane its own copy of the private arrays that stay in memory. Where an array is only loaded and
 * stored, the lanes' elements are interleaved, so that an index that is the same in all lanes makes one
 * consecutive access:
 *
 *   before:  array + offset
 *   after:   array + offset * lane_count + lane * element_size
 *
 * Otherwise the copies lie one after another. Either way the alloca itself is uniform afterwards. A table of
 * constants needs no copies.
 */
#include "compiler/vectorise/offsets.h"
#include "compiler/vectorise/steps.h"

enum { MOST_UNROLLED_PIECES = 16 };

static bool is_private(LLVMValueRef pointer)
{
	return LLVMIsAAllocaInst(underlying_object(pointer));
}

static void move_piece(LLVMBuilderRef builder, LLVMValueRef call, LLVMTypeRef type, LLVMValueRef offset)
{
	LLVMValueRef source = LLVMGetOperand(call, 1), value;
	unsigned size = stored_size(type);
	if (LLVMIsAMemSetInst(call))
		value = LLVMBuildMul(builder, LLVMBuildZExtOrBitCast(builder, source, type, ""),
		                     const_int(type, 0x0101010101010101), "");
	else
		value = build_load(builder, type, build_offset(builder, source, offset), size);
	build_store(builder, value, build_offset(builder, LLVMGetOperand(call, 0), offset), size);
}

static uint64_t param_alignment(LLVMValueRef call, unsigned param)
{
	LLVMAttributeRef align =
		LLVMGetCallSiteEnumAttribute(call, param + 1, LLVMGetEnumAttributeKindForName("align", 5));
	return align ? LLVMGetEnumAttributeValue(align) : 1;
}

/* Loads and stores can be vectorised, where a call would be made for each lane. */
static void expand_memory_call(LLVMValueRef call)
{
	int64_t size;
	bool is_copy = LLVMIsAMemCpyInst(call);
	if (LLVMIsAMemMoveInst(call) || !is_const_int(LLVMGetOperand(call, 2), &size))
		return;
	uint64_t bits = size | 4 | param_alignment(call, 0) | (is_copy ? param_alignment(call, 1) : 0);
	int64_t piece = bits & -bits;
	LLVMTypeRef type = LLVMIntType(8 * piece);
	if (size <= MOST_UNROLLED_PIECES * piece) {
		for (int64_t at = 0; at < size; at += piece)
			move_piece(builder_before(call), call, type, const_i64(at));
	} else if (is_private(LLVMGetOperand(call, 0)) || (is_copy && is_private(LLVMGetOperand(call, 1)))) {
		LLVMBuilderRef builder = builder_in(split_before(call));
		struct counted_loop loop = begin_loop(builder, LLVMInt64Type());
		move_piece(builder, call, type, loop.index);
		end_loop(builder, loop, const_i64(piece), const_i64(size));
		LLVMBuildBr(builder, LLVMGetInstructionParent(call));
	} else {
		return;
	}
	LLVMInstructionEraseFromParent(call);
}

/* What is interleaved: the components of a vector, unless the kernel keeps its vectors whole. */
static LLVMTypeRef piece_type(const struct kernel *kernel, LLVMValueRef access)
{
	LLVMTypeRef type = accessed_type(access);
	bool stays_whole = kernel->packs_vectors && is_power_of_two(stored_size(type)) &&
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
			if (is_ordinary_access(user) && LLVMGetOperandUse(user, address_index(user)) == use) {
				LLVMTypeRef element = piece_type(kernel, user);
				uint64_t size = stored_size(element);
				if (is_aggregate(element) || !is_power_of_two(size) ||
				    size > LLVMGetAlignment(user))
					return 0;
				largest = max_u64(largest, size);
				vec_push(accesses, user);
			} else if (is_pointer(LLVMTypeOf(user)) && underlying_object(user) == array) {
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
	return build_offset(builder, layout->array, bytes);
}

static void interleave_access(const struct interleaving *layout, LLVMValueRef access, LLVMTypeRef element,
                              struct offset offset)
{
	LLVMBuilderRef builder = builder_before(access);
	LLVMTypeRef type = accessed_type(access);
	bool in_pieces = element != type;
	LLVMValueRef whole = LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : LLVMGetPoison(type);
	unsigned size = stored_size(element);
	for (unsigned i = 0; i < element_count(type) / element_count(element); i++, offset.constant += size) {
		LLVMValueRef address = lane_address(builder, layout, offset, size);
		if (LLVMIsAStoreInst(access)) {
			build_store(builder,
			            in_pieces ? LLVMBuildExtractElement(builder, whole, const_i32(i), "")
			                      : whole,
			            address, size);
		} else {
			LLVMValueRef loaded = build_load(builder, element, address, size);
			whole = in_pieces ? LLVMBuildInsertElement(builder, whole, loaded, const_i32(i), "")
			                  : loaded;
		}
	}
	if (LLVMIsALoadInst(access))
		LLVMReplaceAllUsesWith(access, whole);
}

static bool is_at_fixed_place(LLVMValueRef pointer)
{
	for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0))
		for (int i = 1; i < LLVMGetNumOperands(pointer); i++)
			if (!LLVMIsAConstant(LLVMGetOperand(pointer, i)))
				return false;
	return true;
}

/* A table that one block fills with constants is the same for every item that may read it. */
static bool is_constant_table(LLVMValueRef array)
{
	struct vec pointers = { 0 };
	LLVMBasicBlockRef filler = NULL;
	vec_push(&pointers, array);
	vec_for_each(LLVMValueRef, pointer, &pointers)
		for_each_use(use, pointer) {
			LLVMValueRef user = LLVMGetUser(use);
			if (LLVMIsAGetElementPtrInst(user)) {
				vec_push(&pointers, user);
			} else if (LLVMIsAStoreInst(user)) {
				if (!LLVMIsAConstant(LLVMGetOperand(user, 0)) ||
				    !is_at_fixed_place(pointer) ||
				    (filler && filler != LLVMGetInstructionParent(user)))
					return false;
				filler = LLVMGetInstructionParent(user);
			} else if (!LLVMIsALoadInst(user)) {
				return false;
			}
		}
	return true;
}

static uint64_t lane_size(LLVMValueRef array)
{
	return align_up(allocated_size(LLVMGetAllocatedType(array)), max_u64(LLVMGetAlignment(array), 8));
}

static void separate(struct kernel *kernel, LLVMValueRef array)
{
	struct vec accesses = { 0 };
	struct interleaving layout = { array, item_param(kernel, ITEM_LANE),
		                       item_param(kernel, ITEM_LANE_COUNT),
		                       find_accesses(kernel, array, &accesses) };
	if (layout.unit) {
		/* One at a time, because an offset may come from a load that has just been replaced. */
		vec_for_each(LLVMValueRef, access, &accesses) {
			struct offsets offsets = { .function = kernel->function };
			interleave_access(&layout, access, piece_type(kernel, access),
			                  narrow_offset(&offsets, array, address_of(access)));
			LLVMInstructionEraseFromParent(access);
		}
		return;
	}
	LLVMBuilderRef builder = builder_after(array, NULL);
	LLVMValueRef own = build_offset(builder, array,
	                                LLVMBuildMul(builder, layout.lane, const_i32(lane_size(array)), ""));
	LLVMReplaceAllUsesWith(array, own);
	LLVMSetOperand(own, 0, array);
}

uint64_t separate_private_memory(struct kernel *kernel)
{
	struct vec arrays = { 0 }, calls = { 0 };
	for_each_instruction(instruction, kernel->function) {
		if (starts_with(callee_name(instruction), "llvm.lifetime."))
			LLVMInstructionEraseFromParent(instruction);
		else if (LLVMIsAMemIntrinsic(instruction))
			vec_push(&calls, instruction);
		else if (LLVMIsAAllocaInst(instruction))
			vec_push(&arrays, instruction);
	}
	vec_for_each(LLVMValueRef, call, &calls)
		expand_memory_call(call);
	uint64_t bytes = 0;
	vec_for_each(LLVMValueRef, array, &arrays) {
		if (is_constant_table(array))
			continue;
		bytes += lane_size(array);
		separate(kernel, array);
	}
	return bytes;
}

void scale_private_memory(struct kernel *kernel)
{
	unsigned lanes = kernel->width * kernel->rows;
	LLVMReplaceAllUsesWith(item_param(kernel, ITEM_LANE_COUNT), const_i32(lanes));
	for_each_instruction(array, kernel->function)
		if (LLVMIsAAllocaInst(array))
			LLVMSetOperand(array, 0,
			               const_i32(divide_up(
					       lanes * lane_size(array),
					       max_u64(allocated_size(LLVMGetAllocatedType(array)), 1))));
}
