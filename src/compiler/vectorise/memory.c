/* Chooses how to load or store from the shape of the address and from what is known of the mask. */
#include "compiler/vectorise/access.h"

enum { PAGE_BYTES = 4096 };

static bool is_consecutive(const struct access *access)
{
	return access->components == 1 && !is_vector(access->element) && access->stride == access->size;
}

/* Scratch belongs to this thread and has margins, so the elements of idle lanes may be touched too. */
static bool is_in_scratch(LLVMValueRef pointer)
{
	return pointer_space(pointer) == SPACE_LOCAL || LLVMIsAAllocaInst(underlying_object(pointer));
}

/* A row with no active lane may have any address. */
static void redirect_idle_rows(struct emitter *e, LLVMValueRef *rows)
{
	for (unsigned r = 0; e->rows > 1 && r < e->rows; r++)
		rows[r] = LLVMBuildSelect(e->b, row_is_active(e, r), rows[r],
		                          LLVMBuildPointerCast(e->b, take_buffer(e), LLVMTypeOf(rows[r]), ""),
		                          "");
}

static void access_scratch(struct emitter *e, struct access *access, LLVMValueRef *rows)
{
	redirect_idle_rows(e, rows);
	if (access->stored)
		store_blended(e, access, rows);
	else
		access_strided(e, access, rows);
}

static uint64_t row_span(const struct emitter *e, const struct access *access)
{
	return access->stride * (e->width - 1) + access->size * access->components;
}

/* Loading the idle lanes too cannot fault if they are on the same page as an active one. */
static LLVMValueRef rows_stay_on_pages(struct emitter *e, const struct access *access,
                                       const LLVMValueRef *rows)
{
	LLVMValueRef all = NULL;
	for (unsigned r = 0; r < e->rows; r++) {
		LLVMValueRef start = LLVMBuildAnd(e->b, LLVMBuildPtrToInt(e->b, rows[r], LLVMInt32Type(), ""),
		                                  const_i32(PAGE_BYTES - 1), "");
		LLVMValueRef fits = LLVMBuildICmp(e->b, LLVMIntULE, start,
		                                  const_i32(PAGE_BYTES - row_span(e, access)), "");
		all = all ? LLVMBuildAnd(e->b, all, fits, "") : fits;
	}
	return all;
}

/* Takes each row's address from its first lane, and returns whether the others lie as expected. */
static LLVMValueRef check_stride(struct emitter *e, const struct access *access, LLVMValueRef *rows)
{
	struct address address = split_address(access->pointer);
	bool is_narrow = address.offset && is_uniform(shape_of(e->shapes, address.base));
	LLVMValueRef wide = wide_value(e, is_narrow ? address.offset : access->pointer), firsts[MOST_ROWS];
	if (!is_narrow)
		wide = LLVMBuildPtrToInt(e->b, wide, wide_type(e, LLVMInt64Type()), "");
	LLVMTypeRef type = element_type(LLVMTypeOf(wide));
	LLVMValueRef distances[e->width];
	for (unsigned lane = 0; lane < e->width; lane++)
		distances[lane] = const_int(type, lane_distance(access, lane));
	for (unsigned r = 0; r < e->rows; r++) {
		LLVMValueRef first = LLVMBuildExtractElement(e->b, wide, const_i32(r * e->width), "");
		firsts[r] = LLVMBuildAdd(e->b, build_splat(e->b, first, e->width),
		                         LLVMConstVector(distances, e->width), "");
		rows[r] = is_narrow ? build_offset(e->b,
		                                   build_offset(e->b, row_value(e, address.base, 0), first),
		                                   const_i64(address.constant))
		                    : LLVMBuildIntToPtr(e->b, first, LLVMTypeOf(access->pointer), "");
	}
	LLVMValueRef matches =
		to_stored(e, LLVMBuildICmp(e->b, LLVMIntEQ, wide, build_concat(e->b, firsts, e->rows), ""));
	return all_lanes(e, e->mask ? LLVMBuildAnd(e->b, matches, e->mask, "") : matches);
}

static void access_either_way(struct emitter *e, struct access *access, LLVMValueRef is_dense,
                              const LLVMValueRef *rows, bool can_mask)
{
	LLVMBasicBlockRef after = add_block(e->b), sparse = add_block(e->b), dense = add_block(e->b);
	LLVMBuildCondBr(e->b, is_dense, dense, sparse);
	LLVMPositionBuilderAtEnd(e->b, dense);
	struct access fast = *access;
	fast.loaded = NEW(LLVMValueRef, access->components);
	access_strided(e, &fast, rows);
	LLVMBuildBr(e->b, after);

	LLVMPositionBuilderAtEnd(e->b, sparse);
	if (can_mask)
		access_masked(e, access, rows);
	else if (access->components > 1 || is_vector(access->element))
		access_by_lane(e, access);
	else
		access_scattered(e, access);
	sparse = LLVMGetInsertBlock(e->b);
	LLVMBuildBr(e->b, after);

	LLVMPositionBuilderAtEnd(e->b, after);
	for (unsigned c = 0; !access->stored && c < access->components; c++) {
		LLVMValueRef phi = LLVMBuildPhi(e->b, LLVMTypeOf(fast.loaded[c]), "");
		add_incoming(phi, fast.loaded[c], dense);
		add_incoming(phi, access->loaded[c], sparse);
		access->loaded[c] = phi;
	}
}

static void access_chunk(struct emitter *e, struct access *access, enum shape_kind kind)
{
	LLVMValueRef rows[MOST_ROWS] = { NULL };
	bool crosses_rows = !e->mask && kind == SHAPE_STRIDED &&
	                    is_scattered(e->shapes, access->instruction) &&
	                    relate_rows(e->shapes, access->instruction) == ROWS_ADJACENT;
	if (kind >= SHAPE_LIKELY && reads_small_table(e->shapes, access->instruction)) {
		access_small_table(e, access);
		return;
	}
	if (!e->mask && !is_vector(access->element) && e->width <= PATTERN_LANES)
		access->pattern = find_pattern(e->shapes, access->instruction, access->size);
	if (access->pattern) {
		access->stride = 0;
		kind = SHAPE_LIKELY;
	}
	if (kind == SHAPE_VARYING || (access->stored && !access->stride) || crosses_rows) {
		access_scattered(e, access);
		return;
	}
	if (kind == SHAPE_LIKELY) {
		access_either_way(e, access, check_stride(e, access, rows), rows, false);
		return;
	}
	for (unsigned r = 0; r < e->rows; r++)
		rows[r] = row_value(e, access->pointer, r);
	bool can_mask = is_consecutive(access) && access->size >= 4 && e->kernel->target.has_masked_memory;
	if (!e->mask) {
		access_strided(e, access, rows);
	} else if (is_consecutive(access) && is_in_scratch(access->pointer)) {
		access_scratch(e, access, rows);
	} else if (can_mask && (!access->stored || e->kernel->target.has_mask_registers)) {
		access_masked(e, access, rows);
	} else if (!access->stored && access->stride > 0 && access->stride < PAGE_BYTES &&
	           row_span(e, access) <= BUFFER_BYTES) {
		redirect_idle_rows(e, rows);
		access_either_way(e, access, rows_stay_on_pages(e, access, rows), rows, false);
	} else {
		/* A masked store is several times slower than a test and a plain one. */
		access_either_way(e, access, all_lanes(e, e->mask), rows, can_mask);
	}
}

/* Only if nothing else in the kernel touches the buffer, or tells another of the store. */
static bool may_stream(const struct emitter *e, LLVMValueRef store)
{
	LLVMValueRef object = underlying_object(address_of(store));
	if (!has_flag(e->kernel, VARIANT_STREAMING) || e->mask || pointer_space(object) != SPACE_GLOBAL)
		return false;
	for_each_instruction(other, e->kernel->function) {
		LLVMValueRef address = address_of(other);
		if (LLVMIsAFenceInst(other) ||
		    (address && pointer_space(address) != SPACE_LOCAL && !is_plain_access(other)) ||
		    (address && other != store && underlying_object(address) == object))
			return false;
	}
	return true;
}

/* Pixels and runs of bytes move as words, which gathers, masked accesses and transposes can take. */
static void access_as_words(struct emitter *e, struct access *access, enum shape_kind kind)
{
	unsigned bytes = access->size * access->components, word_size = access->size == 4 ? 8 : 4;
	unsigned bits = 8 * access->size, per_word = word_size / access->size;
	struct access whole = *access;
	whole.element = LLVMIntType(8 * word_size);
	whole.size = word_size;
	whole.components = bytes / word_size;
	whole.stored = access->stored ? NEW(LLVMValueRef, whole.components) : NULL;
	whole.loaded = NEW(LLVMValueRef, whole.components);
	LLVMTypeRef words = wide_type(e, whole.element), pieces = wide_type(e, LLVMIntType(bits));
	for (unsigned c = 0; access->stored && c < access->components; c++) {
		LLVMValueRef piece =
			LLVMBuildFreeze(e->b, LLVMBuildBitCast(e->b, access->stored[c], pieces, ""), "");
		LLVMValueRef *word = &whole.stored[c / per_word];
		piece = LLVMBuildShl(e->b, LLVMBuildZExt(e->b, piece, words, ""),
		                     const_int(words, c % per_word * bits), "");
		*word = *word ? LLVMBuildOr(e->b, *word, piece, "") : piece;
	}
	access_chunk(e, &whole, kind);
	for (unsigned c = 0; !access->stored && c < access->components; c++) {
		LLVMValueRef piece = LLVMBuildLShr(e->b, whole.loaded[c / per_word],
		                                   const_int(words, c % per_word * bits), "");
		access->loaded[c] = LLVMBuildBitCast(e->b, LLVMBuildTrunc(e->b, piece, pieces, ""),
		                                     wide_type(e, access->element), "");
	}
}

static bool moves_as_words(const struct access *access, struct shape shape)
{
	unsigned bytes = access->size * access->components;
	if (access->components == 1 || bytes % 4)
		return false;
	return access->size < 4 || (bytes == 8 && shape.kind == SHAPE_VARYING);
}

void emit_access(struct emitter *e, LLVMValueRef instruction)
{
	LLVMTypeRef type = accessed_type(instruction), element = element_type(type);
	LLVMValueRef stored = LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
	struct shape shape = shape_of(e->shapes, address_of(instruction));
	if (is_same_in_row(shape) && (!stored || is_same_in_row(shape_of(e->shapes, stored)))) {
		emit_scalar_copies(e, instruction);
		return;
	}
	uint64_t size = is_aggregate(type) ? 0 : LLVMSizeOfTypeInBits(data_layout(), element) / 8;
	/* Other threads can tell how often shared memory is accessed, and no vector form says volatile. */
	bool is_watched = LLVMGetVolatile(instruction) && !is_in_scratch(address_of(instruction));
	if (is_watched || !is_power_of_two(size) || size > 8 || size != stored_size(element) ||
	    (!stored && !LLVMGetFirstUse(instruction))) {
		define_wide(e, instruction, emit_for_each_lane(e, instruction));
		return;
	}

	bool is_split = is_vector(type) && !e->kernel->packs_vectors;
	struct access access = {
		.instruction = instruction,
		.pointer = address_of(instruction),
		.element = is_split ? element : type,
		.size = is_split ? size : stored_size(type),
		.components = is_split ? element_count(type) : 1,
		.stride = shape.stride,
		.stored = stored ? NEW(LLVMValueRef, element_count(type)) : NULL,
		.streams = stored && may_stream(e, instruction),
		.loaded = NEW(LLVMValueRef, element_count(type)),
	};
	for (unsigned c = 0; stored && c < access.components; c++)
		access.stored[c] =
			is_split ? wide_member(e, wide_value(e, stored), type, c) : wide_value(e, stored);
	(moves_as_words(&access, shape) ? access_as_words : access_chunk)(e, &access, shape.kind);
	if (!stored)
		define_wide(e, instruction,
		            is_split ? join_members(e, type, access.loaded) : access.loaded[0]);
}
