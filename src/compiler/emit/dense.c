/* Accesses in which every lane takes part, so whole registers can be moved and then rearranged. */
#include "compiler/emit/access.h"
#include "compiler/ir/extras.h"

static LLVMValueRef at(struct emitter *e, LLVMValueRef address, int64_t bytes)
{
	return build_offset(e->b, address, const_i64(bytes));
}

static LLVMValueRef row_of(struct emitter *e, LLVMValueRef wide, unsigned row)
{
	return build_slice(e->b, wide, row * e->width, e->width);
}

/* Vector i of a square has lanes i, i + square, ..., so that the transposed vectors have them in order. */
static void access_transposed(struct emitter *e, struct access *access, const LLVMValueRef *lanes)
{
	unsigned square = SQUARE_BYTES / access->size, groups = access->lanes / square;
	LLVMTypeRef piece_type = LLVMVectorType(access->element, square);
	for (unsigned first = 0; first < access->components; first += square) {
		LLVMValueRef vectors[SQUARE_BYTES], *pieces = NEW(LLVMValueRef, groups);
		for (unsigned i = 0; i < square; i++) {
			for (unsigned g = 0; !access->stored && g < groups; g++)
				pieces[g] = build_load(e->b, piece_type,
				                       at(e, lanes[g * square + i], first * access->size), 1);
			vectors[i] = access->stored ? access->stored[first + i]
			                            : build_concat(e->b, pieces, groups);
		}
		transpose_squares(e->b, vectors, square);
		for (unsigned i = 0; i < square; i++)
			access->loaded[first + i] = vectors[i];
	}
	for (unsigned lane = 0; access->stored && lane < access->lanes; lane++)
		for (unsigned first = 0; first < access->components; first += square)
			build_store(e->b,
			            build_slice(e->b, access->loaded[first + lane % square],
			                        lane / square * square, square),
			            at(e, lanes[lane], first * access->size), 1);
}

/* One load for a row, from its lowest element to its highest; all that lies between is in the same object. */
static void load_span(struct emitter *e, struct access *access, const LLVMValueRef *rows)
{
	int64_t lowest = 0, highest = 0, size = access->size;
	for (unsigned lane = 0; lane < e->width; lane++) {
		int64_t distance = lane_distance(access, lane);
		lowest = distance < lowest ? distance : lowest;
		highest = distance > highest ? distance : highest;
	}
	LLVMTypeRef type = LLVMVectorType(access->element, (highest - lowest) / size + access->components);
	LLVMValueRef spans[VARIANT_MOST_ROWS], pieces[VARIANT_MOST_ROWS];
	for (unsigned r = 0; r < e->rows; r++)
		spans[r] = build_load(e->b, type, at(e, rows[r], lowest), 1);
	for (unsigned c = 0; c < access->components; c++) {
		unsigned *indices = NEW(unsigned, e->width);
		for (unsigned lane = 0; lane < e->width; lane++)
			indices[lane] = (lane_distance(access, lane) - lowest) / size + c;
		for (unsigned r = 0; r < e->rows; r++)
			pieces[r] = !access->pattern && access->stride == size && access->components == 1
			                    ? spans[r]
			                    : build_shuffle(e->b, spans[r], NULL, indices, e->width);
		access->loaded[c] = build_concat(e->b, pieces, e->rows);
	}
}

/* Whole aligned lines can go past the caches, which spares reading them first. */
static void store_piece(struct emitter *e, const struct access *access, LLVMValueRef value,
                        LLVMValueRef address)
{
	unsigned line = e->kernel->target.costs.cache_line;
	if (!access->streams || stored_size(LLVMTypeOf(value)) % line) {
		build_store(e->b, value, address, 1);
		return;
	}
	LLVMValueRef bits = LLVMBuildPtrToInt(e->b, address, LLVMInt32Type(), "");
	LLVMValueRef aligned = LLVMBuildIsNull(e->b, LLVMBuildAnd(e->b, bits, const_i32(line - 1), ""), "");
	LLVMBasicBlockRef after = add_block(e->b), cached = add_block(e->b), streamed = add_block(e->b);
	LLVMBuildCondBr(e->b, aligned, streamed, cached);
	LLVMPositionBuilderAtEnd(e->b, streamed);
	set_marker(build_store(e->b, value, address, line), "nontemporal");
	LLVMBuildBr(e->b, after);
	LLVMPositionBuilderAtEnd(e->b, cached);
	build_store(e->b, value, address, 1);
	LLVMBuildBr(e->b, after);
	LLVMPositionBuilderAtEnd(e->b, after);
}

static void store_span(struct emitter *e, const struct access *access, const LLVMValueRef *rows)
{
	LLVMValueRef components[access->components];
	for (unsigned r = 0; r < e->rows; r++) {
		for (unsigned c = 0; c < access->components; c++) {
			components[c] = row_of(e, access->stored[c], r);
			if (access->stride < 0)
				components[c] = build_pick(e->b, components[c], e->width - 1, -1, e->width);
		}
		LLVMValueRef value = build_interleave(e->b, components, access->components);
		LLVMValueRef address =
			at(e, rows[r], access->stride < 0 ? access->stride * (e->width - 1) : 0);
		store_piece(e, access, value, address);
	}
}

/* Legal because a masked store neither writes nor faults on the elements that it leaves out. */
void store_spaced(struct emitter *e, const struct access *access, const LLVMValueRef *rows)
{
	unsigned places = access->stride / access->size;
	LLVMValueRef parts[places], is_stored[places * e->width];
	for (unsigned i = 0; i < places * e->width; i++)
		is_stored[i] = const_int(LLVMInt1Type(), i % places < access->components);
	for (unsigned r = 0; r < e->rows; r++) {
		for (unsigned c = 0; c < places; c++)
			parts[c] = row_of(e, access->stored[min_u64(c, access->components - 1)], r);
		build_masked_store(e->b, build_interleave(e->b, parts, places), rows[r],
		                   LLVMConstVector(is_stored, places * e->width));
	}
}

/* The components that alternate in the vector go to parts[0], parts[step] and so on. */
static void separate(struct emitter *e, LLVMValueRef vector, LLVMValueRef *parts, size_t step)
{
	unsigned length = element_count(LLVMTypeOf(vector));
	if (length == e->lanes)
		parts[0] = vector;
	for (unsigned odd = 0; length > e->lanes && odd < 2; odd++)
		separate(e, build_pick(e->b, vector, odd, 2, length / 2), parts + odd * step, 2 * step);
}

static LLVMValueRef mingle(struct emitter *e, const LLVMValueRef *parts, unsigned count, size_t step)
{
	if (count == 1)
		return parts[0];
	LLVMValueRef halves[2] = { mingle(e, parts, count / 2, 2 * step),
		                   mingle(e, parts + step, count / 2, 2 * step) };
	return build_interleave(e->b, halves, 2);
}

/* The lanes' vectors lie end to end. Each stage parts the even elements from the odd, or does the reverse. */
static void access_permuted(struct emitter *e, struct access *access, const LLVMValueRef *rows)
{
	unsigned length = e->width * access->components;
	LLVMValueRef whole = access->stored ? mingle(e, access->stored, access->components, 1) : NULL,
		     spans[VARIANT_MOST_ROWS];
	for (unsigned r = 0; r < e->rows; r++)
		if (access->stored)
			store_piece(e, access, build_slice(e->b, whole, r * length, length), rows[r]);
		else
			spans[r] = build_load(e->b, LLVMVectorType(access->element, length), rows[r], 1);
	if (!access->stored)
		separate(e, build_concat(e->b, spans, e->rows), access->loaded, 1);
}

/* Packed vectors need no rearranging. Each piece is a lane's vector, or a row's if those are adjacent. */
static void access_packed(struct emitter *e, struct access *access, const LLVMValueRef *addresses,
                          unsigned lanes_each)
{
	unsigned length = element_count(access->element) * lanes_each, count = access->lanes / lanes_each;
	LLVMTypeRef type = LLVMVectorType(element_type(access->element), length);
	LLVMValueRef *pieces = NEW(LLVMValueRef, count);
	for (unsigned i = 0; i < count; i++) {
		if (access->stored)
			store_piece(e, access, build_slice(e->b, access->stored[0], i * length, length),
			            addresses[i]);
		else
			pieces[i] = build_load(e->b, type, addresses[i], 1);
	}
	if (!access->stored)
		access->loaded[0] = build_concat(e->b, pieces, count);
}

static void access_elements(struct emitter *e, struct access *access, const LLVMValueRef *lanes)
{
	for (unsigned c = 0; c < access->components; c++)
		access->loaded[c] = LLVMGetPoison(LLVMVectorType(access->element, access->lanes));
	for (unsigned lane = 0; lane < access->lanes; lane++)
		for (unsigned c = 0; c < access->components; c++) {
			LLVMValueRef address = at(e, lanes[lane], c * access->size), index = const_i32(lane);
			if (access->stored)
				build_store(e->b, LLVMBuildExtractElement(e->b, access->stored[c], index, ""),
				            address, 1);
			else
				access->loaded[c] = LLVMBuildInsertElement(
					e->b, access->loaded[c],
					build_load(e->b, access->element, address, 1), index, "");
		}
}

void access_each_lane(struct emitter *e, struct access *access, const LLVMValueRef *lanes)
{
	if (is_vector(access->element))
		access_packed(e, access, lanes, 1);
	else
		(access->transposes ? access_transposed : access_elements)(e, access, lanes);
}

void access_span(struct emitter *e, struct access *access, const LLVMValueRef *rows)
{
	if (is_vector(access->element))
		access_packed(e, access, rows, e->width);
	else if (access->permutes)
		access_permuted(e, access, rows);
	else if (access->stored)
		store_span(e, access, rows);
	else
		load_span(e, access, rows);
}

void access_strided(struct emitter *e, struct access *access, const LLVMValueRef *rows)
{
	LLVMValueRef *lanes = NEW(LLVMValueRef, e->lanes);
	for (unsigned lane = 0; lane < e->lanes; lane++)
		lanes[lane] = at(e, rows[lane / e->width], lane_distance(access, lane % e->width));
	access_each_lane(e, access, lanes);
}

void store_blended(struct emitter *e, struct access *access, const LLVMValueRef *rows)
{
	for (unsigned r = 0; r < e->rows; r++) {
		LLVMValueRef value = row_of(e, access->stored[0], r),
			     old = build_load(e->b, LLVMTypeOf(value), rows[r], 1);
		LLVMValueRef active = active_lanes(e, row_of(e, e->mask, r));
		build_store(e->b, LLVMBuildSelect(e->b, active, value, old, ""), rows[r], 1);
	}
}
