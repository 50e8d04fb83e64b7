/* A table that fits in a few registers is looked up by shuffles, with no access for each lane. */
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

/* A power of two, and two registers at least. */
static unsigned permuted_bytes(const struct emitter *e, const struct access *access)
{
	unsigned bytes = 2 * e->kernel->target.register_bytes;
	while (bytes < table_reach(e->shapes, access->instruction))
		bytes *= 2;
	return bytes;
}

/* The table may be shorter than its index could reach, but an active lane's load proves its page mapped. */
LLVMValueRef table_lies_in_page(struct emitter *e, const struct access *access)
{
	unsigned page = e->kernel->target.page_bytes;
	LLVMValueRef start =
		LLVMBuildPtrToInt(e->b, find_targets(e, access->pointer).base, LLVMInt32Type(), "");
	return LLVMBuildICmp(e->b, LLVMIntULE, LLVMBuildAnd(e->b, start, const_i32(page - 1), ""),
	                     const_i32(page - permuted_bytes(e, access)), "");
}

/* For each offset the word that holds it, out of `count` pairs of registers. */
static LLVMValueRef pick_word(struct emitter *e, const LLVMValueRef *pairs, unsigned count,
                              LLVMValueRef offsets)
{
	LLVMTypeRef type = LLVMTypeOf(offsets);
	unsigned pair_bytes = 2 * e->kernel->target.register_bytes;
	if (count == 1)
		return build_permutation(
			&e->kernel->target, e->b, pairs[0],
			LLVMBuildLShr(e->b, LLVMBuildAnd(e->b, offsets, const_int(type, pair_bytes - 1), ""),
		                      const_int(type, 2), ""));
	LLVMValueRef half = LLVMBuildAnd(e->b, offsets, const_int(type, count / 2 * pair_bytes), "");
	return LLVMBuildSelect(e->b, LLVMBuildIsNull(e->b, half, ""), pick_word(e, pairs, count / 2, offsets),
	                       pick_word(e, pairs + count / 2, count / 2, offsets), "");
}

void access_permuted_table(struct emitter *e, struct access *access)
{
	unsigned length = e->kernel->target.register_bytes / 4,
		 pair_count = permuted_bytes(e, access) / (8 * length),
		 piece_count = divide_up(e->lanes, length);
	struct targets targets = find_targets(e, access->pointer);
	LLVMValueRef offsets = LLVMBuildFreeze(e->b, targets.offsets, ""), pairs[pair_count],
		     pieces[piece_count];
	for (unsigned i = 0; i < pair_count; i++)
		pairs[i] = LLVMBuildFreeze(
			e->b,
			build_load(e->b, LLVMVectorType(LLVMInt32Type(), 2 * length),
		                   build_offset(e->b, targets.base, const_i64((uint64_t)i * 8 * length)), 1),
			"");
	for (unsigned i = 0; i < piece_count; i++)
		pieces[i] = pick_word(e, pairs, pair_count, build_slice(e->b, offsets, i * length, length));
	LLVMValueRef words = build_slice(e->b, build_concat(e->b, pieces, piece_count), 0, e->lanes);
	access->loaded[0] = element_of_word(e, words, offsets, access->element);
}
