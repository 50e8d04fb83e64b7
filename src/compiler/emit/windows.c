/*
 * Lanes whose addresses have no fixed stride often still lie close together: after a scaling, at a border, or
 * where a tile's row wraps round. Two registers of memory then hold what a register of lanes wants, and one
 * permutation picks it out. The first window starts at the first lane, and the second ends at the last.
 *
 * Legal because the addresses are tested, and each window is moved so as to stay on the pages that its lane
 * loads from anyway. What else it holds is discarded.
 */
#include "compiler/emit/access.h"

/* Each trial that misses adds to the access's count, and each visit takes one off. */
enum { COST_OF_MISS = 16, TOO_MANY_MISSES = 32 };

struct piece {
	LLVMValueRef starts[2];
	LLVMValueRef places; /* Of each lane, in bytes from the start of the two windows laid end to end. */
};

static unsigned window_bytes(const struct emitter *e)
{
	return e->kernel->target.register_bytes;
}

static LLVMValueRef place_in_page(struct emitter *e, LLVMValueRef base, LLVMValueRef offset)
{
	LLVMValueRef address =
		LLVMBuildAdd(e->b, LLVMBuildPtrToInt(e->b, base, LLVMInt32Type(), ""), offset, "");
	return LLVMBuildAnd(e->b, address, const_i32(e->kernel->target.page_bytes - 1), "");
}

/* `farthest` gains each lane's distance from the start of the nearer window. */
static struct piece find_windows(struct emitter *e, LLVMValueRef base, LLVMValueRef offsets, unsigned slack,
                                 LLVMValueRef *farthest)
{
	LLVMTypeRef type = LLVMTypeOf(offsets);
	unsigned count = element_count(type);
	LLVMValueRef first = LLVMBuildExtractElement(e->b, offsets, const_i32(0), ""),
		     last = LLVMBuildExtractElement(e->b, offsets, const_i32(count - 1), "");
	LLVMValueRef place = place_in_page(e, base, first),
		     latest = const_i32(e->kernel->target.page_bytes - window_bytes(e));
	LLVMValueRef excess = LLVMBuildSub(e->b, place, build_umin(e->b, place, latest), "");
	LLVMValueRef starts[2] = {
		LLVMBuildSub(e->b, first, excess, ""),
		LLVMBuildSub(e->b, last, build_umin(e->b, place_in_page(e, base, last), const_i32(slack)),
		             ""),
	};
	LLVMValueRef low = LLVMBuildSub(e->b, offsets, build_splat(e->b, starts[0], count), ""),
		     high = LLVMBuildSub(e->b, offsets, build_splat(e->b, starts[1], count), "");
	LLVMValueRef nearer = build_umin(e->b, low, high);
	*farthest = *farthest ? build_intrinsic(e->b, "llvm.umax", &type, 1,
	                                        (LLVMValueRef[]){ *farthest, nearer })
	                      : nearer;
	return (struct piece){
		{ build_offset(e->b, base, starts[0]), build_offset(e->b, base, starts[1]) },
		LLVMBuildSelect(e->b, LLVMBuildICmp(e->b, LLVMIntULE, low, const_int(type, slack), ""), low,
		                LLVMBuildAdd(e->b, high, const_int(type, window_bytes(e)), ""), ""),
	};
}

/* For each lane, a word or two that start with its bytes. */
static LLVMValueRef pick_words(struct emitter *e, const struct access *access, const struct piece *piece)
{
	const struct target *target = &e->kernel->target;
	LLVMTypeRef type = LLVMTypeOf(piece->places),
		    window = LLVMVectorType(LLVMInt32Type(), window_bytes(e) / 4);
	LLVMValueRef windows[2], indices[2];
	for (unsigned i = 0; i < 2; i++)
		windows[i] = LLVMBuildFreeze(e->b, build_load(e->b, window, piece->starts[i], 1), "");
	LLVMValueRef words = build_concat(e->b, windows, 2);
	indices[0] = LLVMBuildLShr(e->b, piece->places, const_int(type, 2), "");
	indices[1] = LLVMBuildAnd(e->b, LLVMBuildAdd(e->b, indices[0], const_int(type, 1), ""),
	                          const_int(type, window_bytes(e) / 2 - 1), "");
	if (access->size == 8)
		return build_permutation(target, e->b, words, build_interleave(e->b, indices, 2));
	LLVMValueRef low = build_permutation(target, e->b, words, indices[0]);
	if (access->size == 4)
		return low;
	LLVMValueRef high = access->size * access->components == 1
	                            ? low
	                            : build_permutation(target, e->b, words, indices[1]);
	LLVMValueRef shifts = LLVMBuildShl(e->b, piece->places, const_int(type, 3), "");
	return build_intrinsic(e->b, "llvm.fshr", &type, 1, (LLVMValueRef[]){ high, low, shifts });
}

static void load_from_windows(struct emitter *e, struct access *access, const struct piece *pieces,
                              unsigned count)
{
	LLVMValueRef picked[count];
	for (unsigned i = 0; i < count; i++)
		picked[i] = pick_words(e, access, &pieces[i]);
	LLVMValueRef words = build_concat(e->b, picked, count);
	words = build_slice(e->b, words, 0, e->lanes * divide_up(access->size, 4));
	LLVMTypeRef type = wide_type(e, access->element),
		    integers = wide_type(e, LLVMIntType(8 * access->size));
	for (unsigned c = 0; c < access->components; c++) {
		LLVMValueRef shift = const_int(LLVMTypeOf(words), (int64_t)8 * c * access->size);
		LLVMValueRef bits = LLVMBuildCast(e->b, access->size < 4 ? LLVMTrunc : LLVMBitCast,
		                                  LLVMBuildLShr(e->b, words, shift, ""), integers, "");
		access->loaded[c] = is_pointer(access->element) ? LLVMBuildIntToPtr(e->b, bits, type, "")
		                                                : LLVMBuildBitCast(e->b, bits, type, "");
	}
}

static void go_on_if(struct emitter *e, LLVMValueRef condition, LLVMBasicBlockRef otherwise)
{
	LLVMBasicBlockRef next = add_block(e->b);
	LLVMBuildCondBr(e->b, condition, next, otherwise);
	LLVMPositionBuilderAtEnd(e->b, next);
}

/* Volatile keeps the counts out of the registers. */
static void set_count(LLVMBuilderRef builder, LLVMValueRef count, LLVMValueRef address)
{
	LLVMSetVolatile(build_store(builder, count, address, 1), true);
}

void try_windows(struct emitter *e, struct access *access, LLVMBasicBlockRef otherwise)
{
	unsigned bytes = access->size * access->components, slack = window_bytes(e) - bytes;
	struct targets targets = find_targets(e, access->pointer);
	require(!access->stored && targets.offsets && !is_vector(access->element) &&
	        (bytes <= 4 || (bytes == 8 && access->components == 1)));

	LLVMTypeRef byte = LLVMInt8Type();
	LLVMValueRef misses_at = build_offset(e->b, LLVMGetParam(e->function, ITEM_WINDOW_MISSES),
	                                      const_i64(access->number % WINDOW_COUNTERS));
	LLVMValueRef misses = build_load(e->b, byte, misses_at, 1);
	LLVMSetVolatile(misses, true);
	set_count(e->b, LLVMBuildSub(e->b, misses, build_umin(e->b, misses, const_int(byte, 1)), ""),
	          misses_at);
	go_on_if(e, LLVMBuildICmp(e->b, LLVMIntULT, misses, const_int(byte, TOO_MANY_MISSES), ""), otherwise);

	unsigned length = window_bytes(e) / max_u64(bytes, 4), count = divide_up(e->lanes, length);
	LLVMValueRef offsets = LLVMBuildFreeze(e->b, fill_idle_lanes(e, targets.offsets), "");
	LLVMValueRef farthest = NULL, place_bits = NULL;
	struct piece pieces[count];
	for (unsigned i = 0; i < count; i++) {
		pieces[i] = find_windows(e, targets.base, build_slice(e->b, offsets, i * length, length),
		                         slack, &farthest);
		place_bits = i ? LLVMBuildOr(e->b, place_bits, pieces[i].places, "") : pieces[i].places;
	}
	LLVMTypeRef type = LLVMTypeOf(farthest);
	LLVMValueRef outside = LLVMBuildICmp(e->b, LLVMIntUGT, farthest, const_int(type, slack), "");
	if (access->size >= 4)
		outside = LLVMBuildOr(
			e->b, outside,
			LLVMBuildIsNotNull(e->b, LLVMBuildAnd(e->b, place_bits, const_int(type, 3), ""), ""),
			"");

	LLVMBuilderRef missed = builder_in(add_block(e->b));
	take_location(missed, access->instruction);
	set_count(missed, LLVMBuildAdd(missed, misses, const_int(byte, COST_OF_MISS), ""), misses_at);
	LLVMBuildBr(missed, otherwise);
	go_on_if(e, LLVMBuildIsNull(e->b, LLVMBuildBitCast(e->b, outside, LLVMIntType(length), ""), ""),
	         LLVMGetInsertBlock(missed));
	load_from_windows(e, access, pieces, count);
}
