#include "compiler/emit/emitter.h"
#include "compiler/ir/extras.h"
#include "compiler/lower/lower.h"

unsigned member_count(LLVMTypeRef type)
{
	switch (LLVMGetTypeKind(type)) {
	case LLVMVectorTypeKind: return LLVMGetVectorSize(type);
	case LLVMArrayTypeKind: return LLVMGetArrayLength2(type);
	case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
	default: return 0;
	}
}

LLVMTypeRef member_type(LLVMTypeRef type, unsigned index)
{
	return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
	                                                   : LLVMGetElementType(type);
}

static bool is_flat(const struct emitter *e, LLVMTypeRef type)
{
	return is_vector(type) ? e->plan->packs_vectors : !is_aggregate(type);
}

LLVMTypeRef wide_type(const struct emitter *e, LLVMTypeRef type)
{
	unsigned count = member_count(type);
	if (is_flat(e, type))
		return LLVMVectorType(element_type(type), element_count(type) * e->lanes);
	if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
		return LLVMArrayType2(wide_type(e, LLVMGetElementType(type)), count);
	LLVMTypeRef members[count + 1];
	for (unsigned i = 0; i < count; i++)
		members[i] = wide_type(e, member_type(type, i));
	return LLVMStructType(members, count, false);
}

LLVMValueRef wide_member(struct emitter *e, LLVMValueRef wide, LLVMTypeRef type, unsigned index)
{
	return is_flat(e, type) ? build_pick(e->b, wide, index, element_count(type), e->lanes)
	                        : LLVMBuildExtractValue(e->b, wide, index, "");
}

LLVMValueRef join_members(struct emitter *e, LLVMTypeRef type, const LLVMValueRef *members)
{
	if (is_flat(e, type))
		return build_interleave(e->b, members, element_count(type));
	LLVMValueRef whole = LLVMGetUndef(wide_type(e, type));
	for (unsigned i = 0; i < member_count(type); i++)
		whole = LLVMBuildInsertValue(e->b, whole, members[i], i, "");
	return whole;
}

unsigned part_count(const struct emitter *e, LLVMValueRef value)
{
	struct shape shape = shape_of(e->shapes, value);
	return shape.kind == SHAPE_STRIDED && shape.row_step ? e->rows : 1;
}

static bool is_strided(const struct emitter *e, LLVMValueRef value)
{
	return shape_of(e->shapes, value).kind == SHAPE_STRIDED;
}

LLVMValueRef new_variable(struct emitter *e, LLVMTypeRef type)
{
	LLVMValueRef variable = build_entry_alloca(e->function, type);
	set_marker(variable, TEMPORARY_MARKER);
	return variable;
}

LLVMValueRef read_variable(struct emitter *e, LLVMValueRef variable)
{
	return LLVMBuildLoad2(e->b, LLVMGetAllocatedType(variable), variable, "");
}

LLVMTypeRef stored_type(const struct emitter *e, LLVMTypeRef type)
{
	return type == LLVMInt1Type() ? mask_type(e) : wide_type(e, type);
}

LLVMTypeRef part_type(const struct emitter *e, LLVMValueRef value)
{
	return is_strided(e, value) ? LLVMTypeOf(value) : stored_type(e, LLVMTypeOf(value));
}

struct parts *new_variables(struct emitter *e, LLVMValueRef value)
{
	struct parts *variables = NEW(struct parts, 1);
	for (unsigned i = 0; i < part_count(e, value); i++)
		variables->part[i] = new_variable(e, part_type(e, value));
	return variables;
}

LLVMValueRef to_stored(struct emitter *e, LLVMValueRef wide)
{
	if (map_get(&e->masks, wide))
		return map_get(&e->masks, wide);
	bool is_boolean = LLVMTypeOf(wide) == LLVMVectorType(LLVMInt1Type(), e->lanes);
	return is_boolean ? LLVMBuildSExtOrBitCast(e->b, wide, mask_type(e), "") : wide;
}

LLVMValueRef from_stored(struct emitter *e, LLVMValueRef stored, LLVMTypeRef scalar_type)
{
	return scalar_type == LLVMInt1Type() ? active_lanes(e, stored) : stored;
}

LLVMValueRef take_buffer(struct emitter *e)
{
	if (e->buffers_used == e->buffers.count) {
		LLVMValueRef buffer = new_variable(
			e, LLVMArrayType2(LLVMInt8Type(), max_u64(16 * e->lanes, LONGEST_IDLE_ROW)));
		LLVMSetAlignment(buffer, e->kernel->target.register_bytes);
		vec_push(&e->buffers, buffer);
	}
	return e->buffers.items[e->buffers_used++];
}

void define(struct emitter *e, LLVMValueRef value, struct parts parts)
{
	map_put(&e->defined, value, COPY(parts));
	const struct parts *variables = map_get(&e->variables, value);
	for (unsigned i = 0; variables && i < part_count(e, value); i++)
		LLVMBuildStore(e->b, is_strided(e, value) ? parts.part[i] : to_stored(e, parts.part[i]),
		               variables->part[i]);
}

void define_wide(struct emitter *e, LLVMValueRef value, LLVMValueRef wide)
{
	define(e, value, (struct parts){ { wide } });
}

static LLVMValueRef param_value(struct emitter *e, LLVMValueRef param, unsigned row)
{
	unsigned index = argument_number(param);
	if (index >= ITEM_PARAMS) {
		LLVMValueRef stored = ((const struct parts *)map_get(&e->parameters, param))->part[row];
		return is_strided(e, param) ? stored : from_stored(e, stored, LLVMTypeOf(param));
	}
	LLVMValueRef first = LLVMGetParam(e->function, index);
	if (index == ITEM_LANE_COUNT)
		return const_i32(e->lanes);
	if (index == ITEM_LANE)
		return const_i32(row * e->width);
	return row ? LLVMBuildNUWAdd(e->b, first, const_int(LLVMTypeOf(first), row), "") : first;
}

static LLVMValueRef part_of(struct emitter *e, LLVMValueRef value, unsigned index)
{
	if (LLVMIsAArgument(value))
		return param_value(e, value, index);
	if (!LLVMIsAInstruction(value))
		return value;
	const struct parts *parts = map_get(&e->defined, value);
	if (parts)
		return parts->part[index];
	parts = map_get(&e->variables, value);
	LLVMValueRef stored = read_variable(e, parts->part[index]);
	return is_strided(e, value) ? stored : from_stored(e, stored, LLVMTypeOf(value));
}

LLVMValueRef row_value(struct emitter *e, LLVMValueRef value, unsigned row)
{
	return part_of(e, value, part_count(e, value) > 1 ? row : 0);
}

/*
 * A constant step becomes part of the instruction, where each row's own offset would take a register. Legal
 * with all lanes active: the first then makes a valid access, so its offset is too far from the limit to
 * wrap.
 */
LLVMValueRef row_address(struct emitter *e, LLVMValueRef pointer, unsigned row)
{
	struct address address = split_address(pointer);
	int64_t step = address.offset ? shape_of(e->shapes, address.offset).row_step : NO_ROW_STEP;
	if (!row || e->mask || !e->plan->steps_down_rows || step <= 0 ||
	    step > OFFSET_MARGIN / VARIANT_MOST_ROWS || !is_uniform(shape_of(e->shapes, address.base)))
		return row_value(e, pointer, row);
	e->used_choices |= CHOICE_ROW_STEPS;
	return build_offset(e->b, row_value(e, pointer, 0), const_i64(step * row));
}

static LLVMValueRef member_of(struct emitter *e, LLVMValueRef whole, unsigned index)
{
	return is_vector(LLVMTypeOf(whole)) ? LLVMBuildExtractElement(e->b, whole, const_i32(index), "")
	                                    : LLVMBuildExtractValue(e->b, whole, index, "");
}

static LLVMValueRef spread_rows(struct emitter *e, const LLVMValueRef *rows, unsigned row_count,
                                unsigned width)
{
	LLVMTypeRef type = LLVMTypeOf(rows[0]);
	LLVMValueRef pieces[VARIANT_MOST_ROWS];
	if (is_flat(e, type)) {
		for (unsigned r = 0; r < row_count; r++)
			pieces[r] = is_vector(type)
			                    ? build_slice(e->b, rows[r], 0, width * element_count(type))
			                    : build_splat(e->b, rows[r], width);
		return build_concat(e->b, pieces, row_count);
	}
	LLVMValueRef *members = NEW(LLVMValueRef, member_count(type));
	for (unsigned i = 0; i < member_count(type); i++) {
		for (unsigned r = 0; r < row_count; r++)
			pieces[r] = member_of(e, rows[r], i);
		members[i] = spread_rows(e, pieces, row_count, width);
	}
	return join_members(e, type, members);
}

static LLVMValueRef spread_boolean(struct emitter *e, LLVMValueRef value)
{
	LLVMValueRef rows[VARIANT_MOST_ROWS] = { NULL };
	unsigned count = part_count(e, value);
	for (unsigned r = 0; r < count; r++)
		rows[r] = LLVMBuildSExt(e->b, LLVMBuildFreeze(e->b, part_of(e, value, r), ""),
		                        LLVMInt32Type(), "");
	return spread_rows(e, rows, count, count > 1 ? e->width : e->lanes);
}

/*
 * Each lane tests its row's bit. LLVM would put a vector of booleans together a bit at a time, and its back
 * end can loop for ever on masks that are cast from integers.
 */
static LLVMValueRef spread_bits(struct emitter *e, LLVMValueRef value)
{
	LLVMValueRef bits = const_i32(0), own_bits[VARIANT_MOST_ROWS];
	for (unsigned r = 0; r < e->rows; r++) {
		LLVMValueRef bit = LLVMBuildSelect(e->b, LLVMBuildFreeze(e->b, part_of(e, value, r), ""),
		                                   const_i32(1 << r), const_i32(0), "");
		bits = LLVMBuildOr(e->b, bits, bit, "");
		own_bits[r] = const_int(LLVMVectorType(LLVMInt32Type(), e->width), 1 << r);
	}
	return LLVMBuildIsNotNull(e->b,
	                          LLVMBuildAnd(e->b, build_splat(e->b, bits, e->lanes),
	                                       build_concat(e->b, own_bits, e->rows), ""),
	                          "");
}

LLVMValueRef wide_value(struct emitter *e, LLVMValueRef value)
{
	struct shape shape = shape_of(e->shapes, value);
	if (shape.kind != SHAPE_STRIDED)
		return part_of(e, value, 0);
	if (LLVMTypeOf(value) == LLVMInt1Type() && !e->kernel->target.has_mask_registers)
		return active_lanes(e, spread_boolean(e, value));
	if (LLVMTypeOf(value) == LLVMInt1Type() && part_count(e, value) > 1)
		return spread_bits(e, value);
	/* Undefined lanes must not poison a mask that they are combined with. */
	if (LLVMIsUndef(value))
		return LLVMGetUndef(wide_type(e, LLVMTypeOf(value)));
	LLVMValueRef rows[VARIANT_MOST_ROWS] = { NULL };
	unsigned count = part_count(e, value);
	for (unsigned r = 0; r < count; r++)
		rows[r] = part_of(e, value, r);
	LLVMValueRef firsts = spread_rows(e, rows, count, count > 1 ? e->width : e->lanes);
	if (!shape.stride)
		return firsts;
	LLVMTypeRef type = LLVMTypeOf(value);
	LLVMValueRef steps =
		const_steps(is_pointer(type) ? LLVMInt64Type() : type, e->width, 0, shape.stride);
	steps = build_slice(e->b, steps, 0, e->lanes);
	return is_pointer(type) ? build_offset(e->b, firsts, steps) : LLVMBuildAdd(e->b, firsts, steps, "");
}

LLVMValueRef select_wide(struct emitter *e, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no)
{
	LLVMTypeRef type = LLVMTypeOf(yes);
	if (is_vector(LLVMTypeOf(condition)) && element_count(type) > e->lanes)
		condition = active_lanes(
			e, build_stretch(e->b, to_stored(e, condition), element_count(type) / e->lanes));
	if (!is_aggregate(type))
		return LLVMBuildSelect(e->b, condition, yes, no, "");
	LLVMValueRef whole = LLVMGetUndef(type);
	for (unsigned i = 0; i < member_count(type); i++)
		whole = LLVMBuildInsertValue(
			e->b, whole, select_wide(e, condition, member_of(e, yes, i), member_of(e, no, i)), i,
			"");
	return whole;
}
