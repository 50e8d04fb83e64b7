/* Carries out the plan for a load or a store. */
#include "compiler/analysis/objects.h"
#include "compiler/emit/access.h"

/* A row with no active lane may have any address. */
static void redirect_idle_rows(struct emitter *e, LLVMValueRef *rows)
{
	for (unsigned r = 0; e->rows > 1 && r < e->rows; r++)
		rows[r] = LLVMBuildSelect(e->b, row_is_active(e, r), rows[r],
		                          LLVMBuildPointerCast(e->b, take_buffer(e), LLVMTypeOf(rows[r]), ""),
		                          "");
}

static uint64_t row_span(const struct emitter *e, const struct access *access)
{
	return access->stride * (e->width - 1) + access->size * access->components;
}

static LLVMValueRef rows_stay_on_pages(struct emitter *e, const struct access *access,
                                       const LLVMValueRef *rows)
{
	unsigned page = e->kernel->target.page_bytes;
	LLVMValueRef all = NULL;
	for (unsigned r = 0; r < e->rows; r++) {
		LLVMValueRef start = LLVMBuildAnd(e->b, LLVMBuildPtrToInt(e->b, rows[r], LLVMInt32Type(), ""),
		                                  const_i32(page - 1), "");
		LLVMValueRef fits =
			LLVMBuildICmp(e->b, LLVMIntULE, start, const_i32(page - row_span(e, access)), "");
		all = all ? LLVMBuildAnd(e->b, all, fits, "") : fits;
	}
	return all;
}

/*
 * Takes each row's address from one of its lanes, and returns whether the others lie as expected. That lane
 * may be idle and hold anything, if the active ones agree with it. Then it is the middle one, which is the
 * least likely to be clamped at a border.
 */
static LLVMValueRef check_stride(struct emitter *e, const struct access *access, LLVMValueRef *rows,
                                 bool allows_idle)
{
	struct address address = split_address(access->pointer);
	bool is_narrow = address.offset && is_uniform(shape_of(e->shapes, address.base));
	LLVMValueRef wide = wide_value(e, is_narrow ? address.offset : access->pointer),
		     firsts[VARIANT_MOST_ROWS];
	if (!is_narrow)
		wide = LLVMBuildPtrToInt(e->b, wide, wide_type(e, LLVMInt64Type()), "");
	if (allows_idle)
		wide = LLVMBuildFreeze(e->b, wide, "");
	LLVMTypeRef type = element_type(LLVMTypeOf(wide));
	LLVMValueRef distances[e->width];
	for (unsigned lane = 0; lane < e->width; lane++)
		distances[lane] = const_int(type, lane_distance(access, lane));
	for (unsigned r = 0; r < e->rows; r++) {
		unsigned lane = allows_idle ? e->width / 2 : 0;
		LLVMValueRef first = LLVMBuildExtractElement(e->b, wide, const_i32(r * e->width + lane), "");
		if (lane)
			first = LLVMBuildSub(e->b, first, distances[lane], "");
		firsts[r] = LLVMBuildAdd(e->b, build_splat(e->b, first, e->width),
		                         LLVMConstVector(distances, e->width), "");
		rows[r] = is_narrow ? build_offset(e->b,
		                                   build_offset(e->b, row_value(e, address.base, 0), first),
		                                   const_i64(address.constant))
		                    : LLVMBuildIntToPtr(e->b, first, LLVMTypeOf(access->pointer), "");
	}
	LLVMValueRef errors = LLVMBuildXor(e->b, wide, build_concat(e->b, firsts, e->rows), "");
	if (e->mask && allows_idle)
		errors = LLVMBuildSelect(e->b, active_lanes(e, e->mask), errors,
		                         LLVMConstNull(LLVMTypeOf(errors)), "");
	if (!e->mask || allows_idle)
		return is_all_zero(e, errors);
	return LLVMBuildSelect(e->b, all_lanes(e, e->mask), is_all_zero(e, errors),
	                       const_int(LLVMInt1Type(), false), "");
}

static bool finds_rows(enum access_test test)
{
	return test == TEST_STRIDE || test == TEST_ACTIVE_STRIDE || test == TEST_STRIDE_AND_PAGE;
}

static LLVMValueRef make_test(struct emitter *e, const struct access *access, enum access_test test,
                              LLVMValueRef *rows)
{
	if (test == TEST_ALL_ACTIVE)
		return all_lanes(e, e->mask);
	if (test == TEST_TABLE_PAGE)
		return table_lies_in_page(e, access);
	LLVMValueRef passed = finds_rows(test) ? check_stride(e, access, rows, test != TEST_STRIDE) : NULL;
	if (test != TEST_SAME_PAGE && test != TEST_STRIDE_AND_PAGE)
		return passed;
	redirect_idle_rows(e, rows);
	LLVMValueRef stay = rows_stay_on_pages(e, access, rows);
	return passed ? LLVMBuildAnd(e->b, passed, stay, "") : stay;
}

/* The plan decides speed alone. Whatever it says, no form is written without the facts that make it right. */
static bool is_legal(const struct emitter *e, const struct access *access, struct move move,
                     enum access_test passed)
{
	bool is_strided = shape_of(e->shapes, access->pointer).kind == SHAPE_STRIDED;
	bool is_consecutive = (is_strided || passed == TEST_ACTIVE_STRIDE) && access->components == 1 &&
	                      access->stride == access->size;
	bool lie_at_stride = passed == TEST_STRIDE || (is_strided && (!e->mask || passed == TEST_ALL_ACTIVE));
	uint64_t bytes = access->size * access->components;
	switch (move.form) {
	case FORM_SPAN:
		if (move.permutes && (access->stride != (int64_t)bytes || access->pattern))
			return false;
		if (access->stored && access->stride != (int64_t)bytes && access->stride != -(int64_t)bytes)
			return false;
		__attribute__((fallthrough));
	case FORM_STRIDED:
		if (passed == TEST_SAME_PAGE || passed == TEST_STRIDE_AND_PAGE)
			return (is_strided || finds_rows(passed)) && !access->stored && access->stride >= 0 &&
			       row_span(e, access) <= LONGEST_IDLE_ROW;
		return lie_at_stride;
	case FORM_SPACED:
		return access->stored && !is_vector(access->element) && access->stride >= (int64_t)bytes &&
		       access->stride % access->size == 0 && lie_at_stride;
	case FORM_MASKED: return is_consecutive;
	case FORM_SCRATCH_SPAN:
		return is_consecutive && is_in_scratch(access->pointer) &&
		       row_span(e, access) <= SCRATCH_MARGIN;
	case FORM_UNROLLED:
		return move.rows ? !e->mask && move.rows == relate_rows(e->shapes, access->instruction)
		                 : !e->mask || !access->stored;
	case FORM_TABLE: return !access->stored && LLVMIsAGlobalVariable(split_address(access->pointer).base);
	case FORM_PERMUTED_TABLE:
		return passed == TEST_TABLE_PAGE && access->size <= 4 &&
		       table_reach(e->shapes, access->instruction);
	case FORM_GATHER: return !access->stored;
	case FORM_SCATTER: return access->stored && access->components == 1;
	default: return move.form == FORM_LOOP;
	}
}

/* A quicker way to make an access, which has been written up to the end of `block`. */
struct shortcut {
	struct access access;
	LLVMBasicBlockRef block;
};

static struct shortcut begin_shortcut(const struct access *access)
{
	struct shortcut shortcut = { *access, NULL };
	shortcut.access.loaded = NEW(LLVMValueRef, access->components);
	return shortcut;
}

static void end_shortcut(struct emitter *e, struct shortcut *shortcut, LLVMBasicBlockRef long_way)
{
	shortcut->block = LLVMGetInsertBlock(e->b);
	LLVMPositionBuilderAtEnd(e->b, long_way);
}

static void join_shortcut(struct emitter *e, struct access *access, const struct shortcut *shortcut)
{
	LLVMBasicBlockRef long_way = LLVMGetInsertBlock(e->b), after = add_block(e->b);
	LLVMBuildBr(e->b, after);
	LLVMPositionBuilderAtEnd(e->b, shortcut->block);
	LLVMBuildBr(e->b, after);
	LLVMPositionBuilderAtEnd(e->b, after);
	for (unsigned c = 0; !access->stored && c < access->components; c++) {
		LLVMValueRef phi = LLVMBuildPhi(e->b, LLVMTypeOf(access->loaded[c]), "");
		add_incoming(phi, shortcut->access.loaded[c], shortcut->block);
		add_incoming(phi, access->loaded[c], long_way);
		access->loaded[c] = phi;
	}
}

static void make_move(struct emitter *e, struct access *access, struct move move, enum access_test passed,
                      LLVMValueRef *rows)
{
	require(is_legal(e, access, move, passed));
	struct shortcut windows = begin_shortcut(access);
	if (move.tries_windows) {
		LLVMBasicBlockRef far_apart = add_block(e->b);
		try_windows(e, &windows.access, far_apart);
		end_shortcut(e, &windows, far_apart);
	}
	access->transposes = move.transposes;
	access->permutes = move.permutes;
	switch (move.form) {
	case FORM_TABLE: access_small_table(e, access); break;
	case FORM_PERMUTED_TABLE: access_permuted_table(e, access); break;
	case FORM_SPAN: access_span(e, access, rows); break;
	case FORM_SPACED: store_spaced(e, access, rows); break;
	case FORM_STRIDED: access_strided(e, access, rows); break;
	case FORM_MASKED: access_masked(e, access, rows); break;
	case FORM_SCRATCH_SPAN:
		redirect_idle_rows(e, rows);
		(access->stored ? store_blended : access_span)(e, access, rows);
		break;
	case FORM_GATHER: access_by_gather(e, access); break;
	case FORM_SCATTER: access_by_scatter(e, access); break;
	case FORM_UNROLLED: access_unrolled(e, access, move.rows); break;
	default: access_by_lane(e, access); break;
	}
	if (move.tries_windows)
		join_shortcut(e, access, &windows);
}

static void test_and_move(struct emitter *e, struct access *access, const struct route *route,
                          LLVMValueRef *rows)
{
	LLVMValueRef passed = make_test(e, access, route->test, rows);
	LLVMBasicBlockRef slow = add_block(e->b), fast = add_block(e->b);
	LLVMBuildCondBr(e->b, passed, fast, slow);
	LLVMPositionBuilderAtEnd(e->b, fast);
	struct shortcut quick = begin_shortcut(access);
	make_move(e, &quick.access, route->move, route->test, rows);
	end_shortcut(e, &quick, slow);
	make_move(e, access, route->fallback, TEST_NONE, rows);
	join_shortcut(e, access, &quick);
}

static void follow_route(struct emitter *e, struct access *access, const struct route *route)
{
	LLVMValueRef rows[VARIANT_MOST_ROWS] = { NULL };
	bool starts_from_rows = route->move.form >= FORM_SPAN && route->move.form <= FORM_SCRATCH_SPAN;
	for (unsigned r = 0; starts_from_rows && !finds_rows(route->test) && r < e->rows; r++)
		rows[r] = row_address(e, access->pointer, r);
	if (route->test)
		test_and_move(e, access, route, rows);
	else
		make_move(e, access, route->move, TEST_NONE, rows);
}

/* The wide form of each of the plan's components. */
static LLVMValueRef *take_apart(struct emitter *e, const struct access_plan *plan, LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value), words = wide_type(e, plan->element);
	LLVMValueRef whole = wide_value(e, value), *parts = NEW(LLVMValueRef, plan->components);
	unsigned bits = 8 * stored_size(element_type(type)),
		 per_word = element_count(type) / plan->components;
	if (plan->element == type)
		parts[0] = whole;
	for (unsigned c = 0; plan->element != type && c < element_count(type); c++) {
		LLVMValueRef piece = wide_member(e, whole, type, c), *word = &parts[c / per_word];
		if (plan->as_words) {
			piece = LLVMBuildFreeze(
				e->b, LLVMBuildBitCast(e->b, piece, wide_type(e, LLVMIntType(bits)), ""), "");
			piece = LLVMBuildShl(e->b, LLVMBuildZExt(e->b, piece, words, ""),
			                     const_int(words, c % per_word * bits), "");
		}
		*word = *word ? LLVMBuildOr(e->b, *word, piece, "") : piece;
	}
	return parts;
}

static LLVMValueRef put_together(struct emitter *e, const struct access_plan *plan, LLVMTypeRef type,
                                 const LLVMValueRef *parts)
{
	if (plan->element == type)
		return parts[0];
	if (!plan->as_words)
		return join_members(e, type, parts);
	LLVMValueRef *members = NEW(LLVMValueRef, element_count(type));
	unsigned bits = 8 * stored_size(element_type(type)),
		 per_word = element_count(type) / plan->components;
	for (unsigned c = 0; c < element_count(type); c++) {
		LLVMValueRef word = parts[c / per_word];
		word = LLVMBuildLShr(e->b, word, const_int(LLVMTypeOf(word), c % per_word * bits), "");
		members[c] = LLVMBuildBitCast(e->b,
		                              LLVMBuildTrunc(e->b, word, wide_type(e, LLVMIntType(bits)), ""),
		                              wide_type(e, element_type(type)), "");
	}
	return join_members(e, type, members);
}

static void move_data(struct emitter *e, LLVMValueRef instruction, const struct access_plan *plan,
                      const struct route *route)
{
	require(!is_atomic_access(instruction) &&
	        (!LLVMGetVolatile(instruction) || is_in_scratch(address_of(instruction))));
	struct access access = {
		.instruction = instruction,
		.pointer = address_of(instruction),
		.element = plan->element,
		.size = plan->size,
		.components = plan->components,
		.lanes = e->lanes,
		.number = plan->number,
		.stride = shape_of(e->shapes, address_of(instruction)).stride,
		.pattern = route->pattern,
		.stored = LLVMIsAStoreInst(instruction) ? take_apart(e, plan, LLVMGetOperand(instruction, 0))
		                                        : NULL,
		.streams = route->streams,
		.loaded = NEW(LLVMValueRef, plan->components),
	};
	follow_route(e, &access, route);
	if (!access.stored)
		define_wide(e, instruction, put_together(e, plan, LLVMTypeOf(instruction), access.loaded));
}

void emit_access(struct emitter *e, LLVMValueRef instruction)
{
	const struct access_plan *plan = map_get(&e->plan->accesses, instruction);
	const struct route *route = &plan->routes[e->mask != NULL];
	e->used_choices |= route->choices;
	switch (route->move.form) {
	case FORM_SHARED:
		require(is_same_in_row(shape_of(e->shapes, address_of(instruction))) &&
		        !is_atomic_access(instruction));
		emit_scalar_copies(e, instruction);
		break;
	case FORM_COPIES: define_wide(e, instruction, emit_for_each_lane(e, instruction)); break;
	case FORM_COMBINED: emit_combined_atomic(e, instruction); break;
	case FORM_FILTERED: emit_filtered_atomic(e, instruction); break;
	default: move_data(e, instruction, plan, route); break;
	}
}
