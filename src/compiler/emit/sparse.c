/* Accesses that must touch only what the active lanes name. */
#include "compiler/emit/access.h"
#include "compiler/ir/extras.h"

static LLVMValueRef active_or_all(struct emitter *e)
{
	return e->mask ? active_lanes(e, e->mask) : LLVMConstAllOnes(wide_type(e, LLVMInt1Type()));
}

void access_masked(struct emitter *e, struct access *access, const LLVMValueRef *rows)
{
	LLVMTypeRef type = LLVMVectorType(access->element, e->width);
	LLVMValueRef pieces[VARIANT_MOST_ROWS];
	for (unsigned r = 0; r < e->rows; r++) {
		LLVMValueRef active = active_lanes(e, build_slice(e->b, e->mask, r * e->width, e->width));
		if (access->stored) {
			LLVMValueRef value = build_slice(e->b, access->stored[0], r * e->width, e->width);
			build_masked_store(e->b, value, rows[r], active);
		} else {
			pieces[r] = build_masked_load(e->b, type, rows[r], active);
		}
	}
	if (!access->stored)
		access->loaded[0] = build_concat(e->b, pieces, e->rows);
}

void access_by_lane(struct emitter *e, struct access *access)
{
	struct lane_loop loop = begin_lanes(e);
	loop.is_brief = true;
	LLVMValueRef address = lane_value(e, &loop, access->pointer), wide;
	LLVMTypeRef type = access->components > 1 ? LLVMVectorType(access->element, access->components)
	                                          : access->element;
	if (access->stored) {
		for (unsigned c = 0; c < access->components; c++)
			build_store(e->b, lane_of_wide(e, &loop, access->stored[c], access->element),
			            build_offset(e->b, address, const_i64(c * access->size)), 1);
		end_lanes(e, &loop, NULL);
		return;
	}
	wide = end_lanes(e, &loop, build_load(e->b, type, address, 1));
	for (unsigned c = 0; c < access->components; c++)
		access->loaded[c] =
			is_aggregate(LLVMTypeOf(wide)) ? LLVMBuildExtractValue(e->b, wide, c, "") : wide;
}

struct targets find_targets(struct emitter *e, LLVMValueRef pointer)
{
	struct address address = split_address(pointer);
	if (!address.offset || !is_uniform(shape_of(e->shapes, address.base)))
		return (struct targets){ wide_value(e, pointer), NULL };
	return (struct targets){ build_offset(e->b, row_value(e, address.base, 0),
		                              const_i64(address.constant)),
		                 wide_value(e, address.offset) };
}

static LLVMValueRef pointers_to(struct emitter *e, struct targets targets)
{
	return targets.offsets ? build_offset(e->b, targets.base, targets.offsets) : targets.base;
}

static LLVMValueRef gather(struct emitter *e, LLVMTypeRef element, struct targets targets)
{
	return build_gather(e->b, wide_type(e, element), pointers_to(e, targets), stored_size(element),
	                    active_or_all(e));
}

LLVMValueRef element_of_word(struct emitter *e, LLVMValueRef words, LLVMValueRef offsets, LLVMTypeRef element)
{
	LLVMTypeRef type = LLVMTypeOf(words);
	if (stored_size(element) < 4) {
		LLVMValueRef shifts = LLVMBuildShl(e->b, LLVMBuildAnd(e->b, offsets, const_int(type, 3), ""),
		                                   const_int(type, 3), "");
		words = LLVMBuildTrunc(e->b, LLVMBuildLShr(e->b, words, shifts, ""),
		                       wide_type(e, LLVMIntType(8 * stored_size(element))), "");
	}
	return LLVMBuildBitCast(e->b, words, wide_type(e, element), "");
}

/* There is no gather of bytes, but the aligned word around an element cannot lie on another page. */
static LLVMValueRef gather_small(struct emitter *e, LLVMTypeRef element, struct targets targets)
{
	LLVMTypeRef words = wide_type(e, LLVMInt32Type());
	LLVMValueRef skew = LLVMBuildAnd(e->b, LLVMBuildPtrToInt(e->b, targets.base, LLVMInt32Type(), ""),
	                                 const_i32(3), "");
	LLVMValueRef offsets = LLVMBuildAdd(e->b, targets.offsets, build_splat(e->b, skew, e->lanes), "");
	targets.base = build_offset(e->b, targets.base, LLVMBuildNeg(e->b, skew, ""));
	targets.offsets = LLVMBuildAnd(e->b, offsets, const_int(words, -4), "");
	return element_of_word(e, gather(e, LLVMInt32Type(), targets), offsets, element);
}

LLVMValueRef fill_idle_lanes(struct emitter *e, LLVMValueRef wide)
{
	if (!e->mask)
		return wide;
	LLVMTypeRef type = element_type(LLVMTypeOf(wide));
	LLVMValueRef buffer = take_buffer(e);
	LLVMValueRef first =
		build_intrinsic(e->b, "llvm.cttz", (LLVMTypeRef[]){ LLVMInt64Type() }, 1,
	                        (LLVMValueRef[]){ mask_bits(e, e->mask), const_int(LLVMInt1Type(), true) });
	build_store(e->b, wide, buffer, 1);
	LLVMValueRef valid = build_load(e->b, type, LLVMBuildGEP2(e->b, type, buffer, &first, 1, ""), 1);
	return LLVMBuildSelect(e->b, active_lanes(e, e->mask), wide, build_splat(e->b, valid, e->lanes), "");
}

/* An idle lane repeats the address of an active one. */
static void access_targets(struct emitter *e, struct access *access, struct targets targets)
{
	LLVMValueRef wide = fill_idle_lanes(e, targets.offsets ? targets.offsets : targets.base),
		     buffer = take_buffer(e);
	LLVMTypeRef type = element_type(LLVMTypeOf(wide));
	/*
	 * Loads take the lanes out of a vector faster than shuffles do; volatile keeps LLVM from changing
	 * that.
	 */
	LLVMSetVolatile(build_store(e->b, wide, buffer, 1), true);
	/* Small elements come with little other work, so the number of loads is their limit. */
	bool in_pairs = targets.offsets && access->size < 4 && access->lanes > 1;
	LLVMValueRef lanes[access->lanes], pair = NULL;
	for (unsigned lane = 0; lane < access->lanes; lane++) {
		LLVMValueRef place = build_offset(e->b, buffer, const_i64(lane * stored_size(type)));
		if (!in_pairs) {
			lanes[lane] = build_load(e->b, type, place, 1);
		} else if (lane % 2 == 0) {
			LLVMSetVolatile(pair = build_load(e->b, LLVMInt64Type(), place, 1), true);
			lanes[lane] = LLVMBuildTrunc(e->b, pair, type, "");
		} else {
			lanes[lane] = LLVMBuildAShr(e->b, pair, const_i64(32), "");
		}
		if (targets.offsets)
			lanes[lane] = build_offset(e->b, targets.base, lanes[lane]);
	}
	access_each_lane(e, access, lanes);
}

/* The first row's addresses serve all: as they are, or each for a vector with an element from every row. */
static void access_for_all_rows(struct emitter *e, struct access *access, struct targets targets,
                                enum row_relation relation)
{
	unsigned rows = e->rows;
	LLVMValueRef stored[VARIANT_MOST_ROWS], loaded[VARIANT_MOST_ROWS];
	struct access row_access = *access;
	if (relation == ROWS_ADJACENT) {
		row_access.components = rows;
		row_access.loaded = loaded;
		row_access.stored = access->stored ? stored : NULL;
		for (unsigned r = 0; access->stored && r < rows; r++)
			stored[r] = build_slice(e->b, access->stored[0], r * e->width, e->width);
	}
	targets.offsets = build_slice(e->b, targets.offsets, 0, e->width);
	row_access.lanes = e->width;
	access_targets(e, &row_access, targets);
	for (unsigned c = 0; !access->stored && c < access->components; c++) {
		for (unsigned r = 0; relation == ROWS_SAME && r < rows; r++)
			loaded[r] = access->loaded[c];
		access->loaded[c] = build_concat(e->b, loaded, rows);
	}
}

void access_unrolled(struct emitter *e, struct access *access, enum row_relation rows)
{
	struct targets targets = find_targets(e, access->pointer);
	if (rows == ROWS_UNRELATED)
		access_targets(e, access, targets);
	else
		access_for_all_rows(e, access, targets, rows);
}

void access_by_gather(struct emitter *e, struct access *access)
{
	struct targets targets = find_targets(e, access->pointer);
	require(access->size >= 4 ||
	        (targets.offsets && LLVMGetAlignment(access->instruction) >= access->size));
	for (unsigned c = 0; c < access->components; c++) {
		access->loaded[c] = (access->size < 4 ? gather_small : gather)(e, access->element, targets);
		targets.base = build_offset(e->b, targets.base, const_i64(access->size));
	}
}

/* Where lanes share an address the last one wins, as in a loop over them. */
void access_by_scatter(struct emitter *e, struct access *access)
{
	build_scatter(e->b, access->stored[0], pointers_to(e, find_targets(e, access->pointer)),
	              active_or_all(e));
}
