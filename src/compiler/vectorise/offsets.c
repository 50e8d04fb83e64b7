/*
 * The low 32 bits of a sum or product need only the low 32 bits of its terms, so extensions drop out, along
 * with the doubt whether they wrapped. Constants are kept apart, so that a[i] and a[i + 1] share the rest.
 */
#include "compiler/vectorise/offsets.h"

LLVMValueRef build_whole_offset(LLVMBuilderRef builder, struct offset offset)
{
	LLVMValueRef constant = const_i32(offset.constant);
	return !offset.value      ? constant
	       : !offset.constant ? offset.value
	                          : LLVMBuildAdd(builder, offset.value, constant, "");
}

static struct offset add(LLVMBuilderRef builder, struct offset a, struct offset b)
{
	LLVMValueRef value = !a.value   ? b.value
	                     : !b.value ? a.value
	                                : LLVMBuildAdd(builder, a.value, b.value, "");
	return (struct offset){ value, a.constant + b.constant };
}

static struct offset scale(LLVMBuilderRef builder, struct offset a, uint32_t factor)
{
	LLVMValueRef value =
		!a.value || factor == 1 ? a.value : LLVMBuildMul(builder, a.value, const_i32(factor), "");
	return (struct offset){ factor ? value : NULL, a.constant * factor };
}

static struct offset narrow_address(struct offsets *offsets, LLVMBuilderRef builder, LLVMValueRef object,
                                    LLVMValueRef gep)
{
	struct offset sum = narrow_offset(offsets, object, LLVMGetOperand(gep, 0));
	LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
	for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
		LLVMValueRef index = LLVMGetOperand(gep, i);
		if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
			unsigned field = LLVMConstIntGetZExtValue(index);
			sum.constant += LLVMOffsetOfElement(data_layout(), type, field);
			type = LLVMStructGetTypeAtIndex(type, field);
			continue;
		}
		if (i > 1)
			type = LLVMGetElementType(type);
		sum = add(builder, sum,
		          scale(builder, narrow_offset(offsets, object, index), allocated_size(type)));
	}
	return sum;
}

static struct map *known_offsets(struct offsets *offsets, LLVMValueRef object, LLVMValueRef value)
{
	if (!is_pointer(LLVMTypeOf(value)))
		return &offsets->integers;
	if (!map_get(&offsets->by_object, object))
		map_put(&offsets->by_object, object, NEW(struct map, 1));
	return map_get(&offsets->by_object, object);
}

static void remember(struct map *known, LLVMValueRef value, struct offset offset)
{
	struct offset *stored = NEW(struct offset, 1);
	*stored = offset;
	map_put(known, value, stored);
}

static struct offset narrow_phi(struct offsets *offsets, LLVMValueRef object, LLVMValueRef phi)
{
	struct offset result = { LLVMBuildPhi(builder_before(phi), LLVMInt32Type(), ""), 0 };
	remember(known_offsets(offsets, object, phi), phi, result);
	struct map by_block = { 0 };
	for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
		LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
		if (!map_get(&by_block, from)) {
			struct offset incoming = narrow_offset(offsets, object, LLVMGetIncomingValue(phi, i));
			map_put(&by_block, from,
			        build_whole_offset(builder_before(LLVMGetBasicBlockTerminator(from)),
			                           incoming));
		}
		add_incoming(result.value, map_get(&by_block, from), from);
	}
	return result;
}

/* instcombine writes an extension from 32 bits, and its scaling, as two shifts or a mask. */
static LLVMValueRef shifted_by_32(LLVMValueRef value)
{
	int64_t amount;
	bool is_shift = opcode_of(value) == LLVMShl && is_const_int(LLVMGetOperand(value, 1), &amount);
	return is_shift && amount == 32 ? LLVMGetOperand(value, 0) : NULL;
}

/* Returns false if the operation is not linear. */
static bool narrow_arithmetic(struct offsets *offsets, LLVMBuilderRef builder, LLVMValueRef object,
                              LLVMValueRef value, struct offset *result)
{
	LLVMValueRef a = LLVMGetOperand(value, 0), b = LLVMGetOperand(value, 1);
	LLVMOpcode opcode = opcode_of(value);
	int64_t constant = 0;
	bool is_constant = is_const_int(b, &constant);
	uint32_t factor;
	if (opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && LLVMGetIsDisjoint(value))) {
		struct offset left = narrow_offset(offsets, object, a),
			      right = narrow_offset(offsets, object, b);
		*result = add(builder, left, scale(builder, right, opcode == LLVMSub ? -1 : 1));
		return true;
	}
	if (opcode == LLVMMul && !is_constant && LLVMTypeOf(value) != LLVMInt32Type()) {
		LLVMValueRef left = build_whole_offset(builder, narrow_offset(offsets, object, a));
		LLVMValueRef right = build_whole_offset(builder, narrow_offset(offsets, object, b));
		*result = (struct offset){ LLVMBuildMul(builder, left, right, ""), 0 };
		return true;
	}
	if (!is_constant)
		return false;
	if (opcode == LLVMMul) {
		factor = constant;
	} else if (opcode == LLVMShl) {
		factor = UINT64_C(1) << (constant & 63);
	} else if (opcode == LLVMAnd && (uint32_t)constant == UINT32_MAX) {
		factor = 1;
	} else if ((opcode == LLVMAShr || opcode == LLVMLShr) && constant <= 32 && shifted_by_32(a)) {
		factor = UINT64_C(1) << (32 - constant);
		a = shifted_by_32(a);
	} else {
		return false;
	}
	*result = scale(builder, narrow_offset(offsets, object, a), factor);
	return true;
}

static struct offset narrow_anew(struct offsets *offsets, LLVMValueRef object, LLVMValueRef value)
{
	LLVMBuilderRef builder = builder_after(value, offsets->function);
	LLVMOpcode opcode = LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : opcode_of(value);
	LLVMTypeRef type = LLVMTypeOf(value);
	struct offset result;
	if (opcode == LLVMGetElementPtr)
		return narrow_address(offsets, builder, object, value);
	if (opcode == LLVMPHI && type != LLVMInt32Type())
		return narrow_phi(offsets, object, value);
	if (opcode == LLVMSelect && type != LLVMInt32Type()) {
		LLVMValueRef yes =
			build_whole_offset(builder, narrow_offset(offsets, object, LLVMGetOperand(value, 1)));
		LLVMValueRef no =
			build_whole_offset(builder, narrow_offset(offsets, object, LLVMGetOperand(value, 2)));
		return (struct offset){ LLVMBuildSelect(builder, LLVMGetOperand(value, 0), yes, no, ""), 0 };
	}
	if (opcode == LLVMAddrSpaceCast || opcode == LLVMTrunc)
		return narrow_offset(offsets, object, LLVMGetOperand(value, 0));
	if (opcode == LLVMSExt || opcode == LLVMZExt) {
		LLVMValueRef source = LLVMGetOperand(value, 0);
		if (LLVMGetIntTypeWidth(LLVMTypeOf(source)) >= 32)
			return narrow_offset(offsets, object, source);
		return (struct offset){ LLVMBuildCast(builder, opcode, source, LLVMInt32Type(), ""), 0 };
	}
	if (LLVMIsABinaryOperator(value) && narrow_arithmetic(offsets, builder, object, value, &result))
		return result;
	return (struct offset){ LLVMBuildTruncOrBitCast(builder, value, LLVMInt32Type(), ""), 0 };
}

struct offset narrow_offset(struct offsets *offsets, LLVMValueRef object, LLVMValueRef value)
{
	int64_t constant = 0;
	if (value == object || is_const_int(value, &constant))
		return (struct offset){ NULL, constant };
	struct map *known = known_offsets(offsets, object, value);
	if (!map_get(known, value))
		remember(known, value, narrow_anew(offsets, object, value));
	return *(struct offset *)map_get(known, value);
}
