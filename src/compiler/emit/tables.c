/* A constant table that fits in a few registers is looked up by shuffles, with no access to memory. */
#include "compiler/emit/access.h"

static LLVMValueRef look_up(struct emitter *e, LLVMValueRef piece, LLVMValueRef indices)
{
	unsigned length = element_count(LLVMTypeOf(piece)), count = divide_up(e->lanes, length);
	LLVMValueRef *results = NEW(LLVMValueRef, count);
	for (unsigned i = 0; i < count; i++)
		results[i] = build_table_lookup(e->b, piece, build_slice(e->b, indices, i * length, length));
	return build_slice(e->b, build_concat(e->b, results, count), 0, e->lanes);
}

void access_small_table(struct emitter *e, struct access *access)
{
	struct address address = split_address(access->pointer);
	LLVMTypeRef element = LLVMIntType(8 * access->size), wide = wide_type(e, element);
	LLVMValueRef offsets = LLVMBuildFreeze(e->b, wide_value(e, address.offset), ""), found = NULL;
	offsets = LLVMBuildAdd(e->b, offsets, const_int(LLVMTypeOf(offsets), address.constant), "");
	offsets =
		LLVMBuildLShr(e->b, offsets, const_int(LLVMTypeOf(offsets), __builtin_ctz(access->size)), "");
	LLVMValueRef indices = LLVMBuildTruncOrBitCast(e->b, offsets, wide, "");
	unsigned entries = allocated_size(LLVMGlobalGetValueType(address.base)) / access->size;
	unsigned length = table_piece_length(access->size);
	for (unsigned first = 0; first < entries; first += length) {
		LLVMValueRef piece = build_load(
			e->b, LLVMVectorType(element, min_u64(length, entries - first)),
			build_offset(e->b, address.base, const_i64((uint64_t)first * access->size)), 1);
		LLVMValueRef values = look_up(e, build_slice(e->b, piece, 0, length), indices);
		LLVMValueRef is_here = LLVMBuildICmp(e->b, LLVMIntSGE, indices, const_int(wide, first), "");
		found = found ? LLVMBuildSelect(e->b, is_here, values, found, "") : values;
	}
	access->loaded[0] = LLVMBuildBitCast(e->b, found, wide_type(e, access->element), "");
}
