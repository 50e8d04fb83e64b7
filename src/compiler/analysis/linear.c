#include "compiler/analysis/linear.h"

static bool add_term(struct linear *sum, LLVMValueRef value, uint64_t factor)
{
	int64_t constant;
	if (is_const_int(value, &constant))
		sum->constant += constant * factor;
	else if (sum->count < MOST_TERMS)
		sum->terms[sum->count++] = (struct term){ value, factor };
	else
		return false;
	return true;
}

static unsigned bits_of(LLVMValueRef integer)
{
	return LLVMGetIntTypeWidth(LLVMTypeOf(integer));
}

static bool split_element_address(LLVMValueRef gep, struct linear *sum)
{
	add_term(sum, LLVMGetOperand(gep, 0), 1);
	LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
	for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
		LLVMValueRef index = LLVMGetOperand(gep, i);
		if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
			unsigned field = LLVMConstIntGetZExtValue(index);
			sum->constant += LLVMOffsetOfElement(data_layout(), type, field);
			type = LLVMStructGetTypeAtIndex(type, field);
			continue;
		}
		if (i > 1)
			type = LLVMGetElementType(type);
		unsigned bits = LLVMIsAConstantInt(index) ? 64 : bits_of(index);
		if (bits < 32 || !add_term(sum, index, allocated_size(type)))
			return false;
		sum->is_exact &= bits == 64;
	}
	return true;
}

/* The low 32 bits are those of the operand. */
static bool keep_low_word(struct linear *sum, LLVMValueRef operand, uint64_t factor)
{
	sum->is_exact = false;
	return bits_of(operand) >= 32 && add_term(sum, operand, factor);
}

/* instcombine writes an extension from 32 bits, and its scaling, as two shifts. */
static bool split_right_shift(LLVMValueRef shifted, uint64_t amount, struct linear *sum)
{
	int64_t left;
	return amount <= 32 && opcode_of(shifted) == LLVMShl && bits_of(shifted) == 64 &&
	       is_const_int(LLVMGetOperand(shifted, 1), &left) && left == 32 &&
	       keep_low_word(sum, LLVMGetOperand(shifted, 0), UINT64_C(1) << (32 - amount));
}

static bool split_binary(LLVMValueRef value, struct linear *sum)
{
	LLVMValueRef a = LLVMGetOperand(value, 0), b = LLVMGetOperand(value, 1);
	int64_t constant = 0;
	bool is_constant = is_const_int(b, &constant);
	switch (opcode_of(value)) {
	case LLVMOr: return LLVMGetIsDisjoint(value) && add_term(sum, a, 1) && add_term(sum, b, 1);
	case LLVMAdd: return add_term(sum, a, 1) && add_term(sum, b, 1);
	case LLVMSub: return add_term(sum, a, 1) && add_term(sum, b, -1);
	case LLVMXor: return constant == -1 && add_term(sum, a, -1) && add_term(sum, b, 1);
	case LLVMMul:
		return is_constant ? add_term(sum, a, constant)
		                   : is_const_int(a, &constant) && add_term(sum, b, constant);
	case LLVMShl: return is_constant && add_term(sum, a, UINT64_C(1) << (constant & 63));
	case LLVMAnd: return (uint32_t)constant == UINT32_MAX && keep_low_word(sum, a, 1);
	case LLVMAShr:
	case LLVMLShr: return is_constant && split_right_shift(a, constant, sum);
	default: return false;
	}
}

bool split_linear(LLVMValueRef value, struct linear *sum)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	if (!is_pointer(type) && !(is_integer(type) && bits_of(value) >= 8 && bits_of(value) <= 64))
		return false;
	sum->count = sum->constant = 0;
	sum->is_exact = true;
	switch (LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : opcode_of(value)) {
	case LLVMGetElementPtr: return split_element_address(value, sum);
	case LLVMAddrSpaceCast:
	case LLVMTrunc: return add_term(sum, LLVMGetOperand(value, 0), 1);
	case LLVMSExt:
	case LLVMZExt: return keep_low_word(sum, LLVMGetOperand(value, 0), 1);
	default: return LLVMIsABinaryOperator(value) && split_binary(value, sum);
	}
}

struct address split_address(LLVMValueRef pointer)
{
	struct address address = { pointer, NULL, 0 };
	if (is_byte_offset(pointer) && is_const_int(LLVMGetOperand(pointer, 1), &address.constant))
		address.base = LLVMGetOperand(pointer, 0);
	if (is_byte_offset(address.base) && has_marker(address.base, NARROW_MARKER)) {
		address.offset = LLVMGetOperand(address.base, 1);
		address.base = LLVMGetOperand(address.base, 0);
	}
	return address;
}
