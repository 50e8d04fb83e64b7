/* The vector forms of instructions that touch no memory. Flags that make poison are left off: idle lanes hold
 * anything. */
#include "compiler/vectorise/emitter.h"

static bool is_division(LLVMOpcode opcode)
{
	return opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem;
}

static void drop_poison_flags(LLVMValueRef instruction)
{
	LLVMOpcode opcode = opcode_of(instruction);
	if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl ||
	    opcode == LLVMTrunc) {
		LLVMSetNSW(instruction, false);
		LLVMSetNUW(instruction, false);
	} else if (opcode == LLVMZExt) {
		LLVMSetNNeg(instruction, false);
	} else if (opcode == LLVMGetElementPtr) {
		LLVMGEPSetNoWrapFlags(instruction, 0);
	}
}

static LLVMValueRef scalar_copy(struct emitter *e, LLVMValueRef instruction, unsigned row, bool is_shared)
{
	LLVMOpcode opcode = opcode_of(instruction);
	/* In a first lane that is idle the bits may overlap, and the other lanes count on a sum. */
	if (opcode == LLVMOr && shape_of(e->shapes, instruction).stride)
		return LLVMBuildAdd(e->b, row_value(e, LLVMGetOperand(instruction, 0), row),
		                    row_value(e, LLVMGetOperand(instruction, 1), row), "");
	LLVMValueRef copy = LLVMInstructionClone(instruction);
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		LLVMValueRef operand = row_value(e, LLVMGetOperand(instruction, i), row);
		/* A row with no active lane must not fault. */
		if (!is_shared && e->mask &&
		    (i == address_index(instruction) || (i == 1 && is_division(opcode)))) {
			LLVMValueRef harmless =
				is_division(opcode)
					? const_int(LLVMTypeOf(operand), 1)
					: LLVMBuildPointerCast(e->b, take_buffer(e), LLVMTypeOf(operand), "");
			operand = LLVMBuildSelect(e->b, row_is_active(e, row), operand, harmless, "");
		}
		LLVMSetOperand(copy, i, operand);
	}
	/* The first lane stands for the others, even where its own value is never used. */
	if (!is_shared)
		drop_poison_flags(copy);
	LLVMInsertIntoBuilder(e->b, copy);
	return copy;
}

void emit_scalar_copies(struct emitter *e, LLVMValueRef instruction)
{
	bool is_shared = true;
	unsigned count = 1;
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		is_shared &= is_uniform(shape_of(e->shapes, LLVMGetOperand(instruction, i)));
		count = max_u64(count, part_count(e, LLVMGetOperand(instruction, i)));
	}
	struct parts parts = { 0 };
	for (unsigned row = 0; row < count; row++)
		parts.part[row] = scalar_copy(e, instruction, row, is_shared);
	for (unsigned row = count; row < e->rows; row++)
		parts.part[row] = parts.part[0];
	define(e, instruction, parts);
}

/* x86 has no vector division of integers. A quotient in a type with enough bits truncates to the right one.
 */
static LLVMValueRef divide(struct emitter *e, LLVMValueRef instruction, LLVMValueRef a, LLVMValueRef b)
{
	LLVMOpcode opcode = opcode_of(instruction);
	unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(instruction));
	if (LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)))
		return LLVMBuildBinOp(e->b, opcode, a, b, "");
	if (bits > 32)
		return NULL;
	bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
	LLVMTypeRef real = wide_type(e, bits > 16 ? LLVMDoubleType() : LLVMFloatType());
	LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
	LLVMValueRef exact = LLVMBuildFDiv(e->b, LLVMBuildCast(e->b, to_real, a, real, ""),
	                                   LLVMBuildCast(e->b, to_real, b, real, ""), "");
	LLVMValueRef quotient =
		LLVMBuildCast(e->b, is_signed ? LLVMFPToSI : LLVMFPToUI, exact, LLVMTypeOf(a), "");
	if (opcode == LLVMSDiv || opcode == LLVMUDiv)
		return quotient;
	return LLVMBuildSub(e->b, a, LLVMBuildMul(e->b, quotient, b, ""), "");
}

static LLVMValueRef operand_of(struct emitter *e, LLVMValueRef instruction, unsigned index)
{
	return wide_value(e, LLVMGetOperand(instruction, index));
}

static LLVMValueRef uniform_or_wide(struct emitter *e, LLVMValueRef value)
{
	return is_uniform(shape_of(e->shapes, value)) ? row_value(e, value, 0) : wide_value(e, value);
}

static LLVMValueRef widen_address(struct emitter *e, LLVMValueRef gep)
{
	int count = LLVMGetNumOperands(gep);
	LLVMValueRef operands[count];
	bool any_wide = false;
	for (int i = count; i--;) {
		operands[i] =
			i || any_wide ? uniform_or_wide(e, LLVMGetOperand(gep, i)) : operand_of(e, gep, 0);
		any_wide |= is_vector(LLVMTypeOf(operands[i]));
	}
	return LLVMBuildGEP2(e->b, LLVMGetGEPSourceElementType(gep), operands[0], operands + 1, count - 1,
	                     "");
}

/* Between types with different numbers of components, by shifting them together or apart. */
static LLVMValueRef widen_bitcast(struct emitter *e, LLVMValueRef cast)
{
	LLVMTypeRef from = LLVMTypeOf(LLVMGetOperand(cast, 0)), to = LLVMTypeOf(cast);
	unsigned from_bits = LLVMSizeOfTypeInBits(data_layout(), element_type(from));
	unsigned to_bits = LLVMSizeOfTypeInBits(data_layout(), element_type(to));
	if (from_bits > 64 || to_bits > 64 || (from_bits % to_bits && to_bits % from_bits))
		return NULL;
	LLVMTypeRef from_int = wide_type(e, LLVMIntType(from_bits)),
		    to_int = wide_type(e, LLVMIntType(to_bits));
	LLVMValueRef source = operand_of(e, cast, 0), whole = LLVMGetUndef(wide_type(e, to));
	for (unsigned i = 0; i < element_count(to); i++) {
		LLVMValueRef sum = NULL;
		for (unsigned bit = 0; bit < to_bits; bit += from_bits) {
			unsigned at = i * to_bits + bit;
			LLVMValueRef piece = is_vector(from)
			                             ? LLVMBuildExtractValue(e->b, source, at / from_bits, "")
			                             : source;
			piece = LLVMBuildLShr(e->b, LLVMBuildBitCast(e->b, piece, from_int, ""),
			                      const_int(from_int, at % from_bits), "");
			piece = LLVMBuildShl(e->b, LLVMBuildIntCast2(e->b, piece, to_int, false, ""),
			                     const_int(to_int, bit), "");
			sum = sum ? LLVMBuildOr(e->b, sum, piece, "") : piece;
		}
		sum = LLVMBuildBitCast(e->b, sum, wide_type(e, element_type(to)), "");
		whole = is_vector(to) ? LLVMBuildInsertValue(e->b, whole, sum, i, "") : sum;
	}
	return whole;
}

static LLVMValueRef widen_shuffle(struct emitter *e, LLVMValueRef shuffle)
{
	int count = element_count(LLVMTypeOf(LLVMGetOperand(shuffle, 0)));
	LLVMValueRef sources[] = { operand_of(e, shuffle, 0), operand_of(e, shuffle, 1) };
	LLVMValueRef whole = LLVMGetUndef(wide_type(e, LLVMTypeOf(shuffle)));
	for (unsigned i = 0; i < LLVMGetNumMaskElements(shuffle); i++) {
		int from = LLVMGetMaskValue(shuffle, i);
		if (from >= 0)
			whole = LLVMBuildInsertValue(
				e->b, whole,
				LLVMBuildExtractValue(e->b, sources[from / count], from % count, ""), i, "");
	}
	return whole;
}

static LLVMValueRef widen_member_access(struct emitter *e, LLVMValueRef instruction)
{
	LLVMOpcode opcode = opcode_of(instruction);
	int64_t index;
	if (opcode == LLVMExtractValue || opcode == LLVMInsertValue) {
		if (LLVMGetNumIndices(instruction) != 1)
			return NULL;
		index = LLVMGetIndices(instruction)[0];
	} else if (!is_const_int(LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1), &index) ||
	           (uint64_t)index >= element_count(LLVMTypeOf(LLVMGetOperand(instruction, 0)))) {
		return NULL;
	}
	LLVMValueRef whole = operand_of(e, instruction, 0);
	if (opcode == LLVMExtractValue || opcode == LLVMExtractElement)
		return LLVMBuildExtractValue(e->b, whole, index, "");
	return LLVMBuildInsertValue(e->b, whole, operand_of(e, instruction, 1), index, "");
}

static LLVMValueRef widen_scalar_operation(struct emitter *e, LLVMValueRef instruction)
{
	LLVMOpcode opcode = opcode_of(instruction);
	LLVMValueRef a = operand_of(e, instruction, 0);
	if (LLVMIsACastInst(instruction)) {
		/* x86 converts signed integers far faster. */
		if (opcode == LLVMUIToFP && LLVMGetNNeg(instruction))
			opcode = LLVMSIToFP;
		return LLVMBuildCast(e->b, opcode, a, wide_type(e, LLVMTypeOf(instruction)), "");
	}
	if (opcode == LLVMFNeg)
		return LLVMBuildFNeg(e->b, a, "");
	LLVMValueRef b = operand_of(e, instruction, 1);
	if (opcode == LLVMICmp)
		return LLVMBuildICmp(e->b, LLVMGetICmpPredicate(instruction), a, b, "");
	if (opcode == LLVMFCmp)
		return LLVMBuildFCmp(e->b, LLVMGetFCmpPredicate(instruction), a, b, "");
	return is_division(opcode) ? divide(e, instruction, a, b) : LLVMBuildBinOp(e->b, opcode, a, b, "");
}

static LLVMValueRef mask_operand(struct emitter *e, LLVMValueRef instruction, unsigned index)
{
	return to_stored(e, operand_of(e, instruction, index));
}

/* Logic is done on masks, which stay the size of the values that they select. */
static LLVMValueRef widen_logic(struct emitter *e, LLVMValueRef instruction)
{
	LLVMValueRef a = mask_operand(e, instruction, 0), b = mask_operand(e, instruction, 1);
	if (opcode_of(instruction) != LLVMSelect)
		return active_lanes(e, LLVMBuildBinOp(e->b, opcode_of(instruction), a, b, ""));
	/* Unlike `and` and `or`, a select ignores poison in the operand that it does not take. */
	LLVMValueRef yes = LLVMBuildAnd(e->b, a, LLVMBuildFreeze(e->b, b, ""), "");
	LLVMValueRef no = LLVMBuildFreeze(e->b, mask_operand(e, instruction, 2), "");
	if (LLVMIsNull(LLVMGetOperand(instruction, 2)))
		return active_lanes(e, yes);
	if (LLVMGetOperand(instruction, 1) == const_int(LLVMInt1Type(), true))
		return active_lanes(e, LLVMBuildOr(e->b, a, no, ""));
	return active_lanes(
		e, LLVMBuildOr(e->b, yes, LLVMBuildAnd(e->b, LLVMBuildNot(e->b, a, ""), no, ""), ""));
}

/* NULL if the instruction has no vector form. */
static LLVMValueRef widen(struct emitter *e, LLVMValueRef instruction)
{
	LLVMValueRef first = LLVMGetOperand(instruction, 0);
	bool on_vectors = is_vector(LLVMTypeOf(first));
	LLVMOpcode opcode = opcode_of(instruction);
	if (LLVMTypeOf(instruction) == LLVMInt1Type() &&
	    (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMSelect))
		return widen_logic(e, instruction);
	switch (opcode) {
	case LLVMExtractElement:
	case LLVMInsertElement:
	case LLVMExtractValue:
	case LLVMInsertValue: return widen_member_access(e, instruction);
	case LLVMShuffleVector: return widen_shuffle(e, instruction);
	case LLVMFreeze: return LLVMBuildFreeze(e->b, wide_value(e, first), "");
	case LLVMGetElementPtr:
		return is_vector(LLVMTypeOf(instruction)) ? NULL : widen_address(e, instruction);
	case LLVMSelect:
		return on_vectors ? NULL
		                  : select_wide(e, uniform_or_wide(e, first), operand_of(e, instruction, 1),
		                                operand_of(e, instruction, 2));
	case LLVMBitCast:
		if (on_vectors || is_vector(LLVMTypeOf(instruction)))
			return widen_bitcast(e, instruction);
		__attribute__((fallthrough));
	default: return on_vectors ? NULL : widen_scalar_operation(e, instruction);
	}
}

void emit_instruction(struct emitter *e, LLVMValueRef instruction)
{
	e->buffers_used = 0;
	if (LLVMIsACallInst(instruction)) {
		emit_call(e, instruction);
	} else if (is_ordinary_access(instruction)) {
		emit_access(e, instruction);
	} else if (address_of(instruction)) {
		emit_atomic(e, instruction);
	} else if (LLVMIsAFenceInst(instruction) || shape_of(e->shapes, instruction).kind == SHAPE_STRIDED) {
		emit_scalar_copies(e, instruction);
	} else {
		LLVMValueRef wide = widen(e, instruction);
		if (LLVMIsAInstruction(wide) && opcode_of(wide) == opcode_of(instruction) &&
		    LLVMCanValueUseFastMathFlags(instruction) && LLVMCanValueUseFastMathFlags(wide))
			LLVMSetFastMathFlags(wide, LLVMGetFastMathFlags(instruction));
		define_wide(e, instruction, wide ? wide : emit_for_each_lane(e, instruction));
	}
}
