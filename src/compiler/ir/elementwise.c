#include "compiler/ir/elementwise.h"

#include <string.h>

static const struct {
	const char *name;
	bool overloads_result;
} intrinsics[] = {
	{ "abs", false },     { "bitreverse", false }, { "bswap", false },     { "canonicalize", false },
	{ "ceil", false },    { "copysign", false },   { "ctlz", false },      { "ctpop", false },
	{ "cttz", false },    { "fabs", false },       { "floor", false },     { "fma", false },
	{ "fmuladd", false }, { "fptosi.sat", true },  { "fptoui.sat", true }, { "fshl", false },
	{ "fshr", false },    { "is.fpclass", false }, { "maximum", false },   { "maxnum", false },
	{ "minimum", false }, { "minnum", false },     { "nearbyint", false }, { "rint", false },
	{ "round", false },   { "roundeven", false },  { "sadd", false },      { "scmp", true },
	{ "smax", false },    { "smin", false },       { "smul", false },      { "sqrt", false },
	{ "ssub", false },    { "trunc", false },      { "uadd", false },      { "ucmp", true },
	{ "umax", false },    { "umin", false },       { "umul", false },      { "usub", false },
};

static int find_intrinsic(LLVMValueRef call)
{
	const char *name = callee_name(call);
	if (!starts_with(name, "llvm."))
		return -1;
	name += strlen("llvm.");
	for (size_t i = 0; i < ARRAY_SIZE(intrinsics); i++)
		if (starts_with(name, intrinsics[i].name) && name[strlen(intrinsics[i].name)] == '.')
			return i;
	return -1;
}

bool is_elementwise(LLVMValueRef instruction)
{
	LLVMTypeRef type = LLVMTypeOf(instruction);
	if (LLVMIsACastInst(instruction))
		return is_vector(type) == is_vector(LLVMTypeOf(LLVMGetOperand(instruction, 0))) &&
		       element_count(type) == element_count(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
	if (LLVMIsASelectInst(instruction))
		return !is_aggregate(type) &&
		       is_vector(type) == is_vector(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
	return LLVMIsABinaryOperator(instruction) || LLVMIsACmpInst(instruction) ||
	       opcode_of(instruction) == LLVMFNeg || find_intrinsic(instruction) >= 0;
}

bool is_immediate(LLVMValueRef instruction, unsigned operand)
{
	return LLVMIsACallInst(instruction) &&
	       (operand == LLVMGetNumArgOperands(instruction) ||
	        find_attribute(LLVMGetCalledValue(instruction), operand + 1, "immarg"));
}

static LLVMValueRef build_operation(LLVMBuilderRef builder, LLVMValueRef model, LLVMValueRef *operands)
{
	LLVMOpcode opcode = opcode_of(model);
	LLVMTypeRef from = LLVMTypeOf(operands[0]), result = element_type(LLVMTypeOf(model));
	switch (opcode) {
	case LLVMICmp:
		return LLVMBuildICmp(builder, LLVMGetICmpPredicate(model), operands[0], operands[1], "");
	case LLVMFCmp:
		return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(model), operands[0], operands[1], "");
	case LLVMFNeg: return LLVMBuildFNeg(builder, operands[0], "");
	case LLVMSelect: return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
	case LLVMCall: {
		bool both = intrinsics[find_intrinsic(model)].overloads_result;
		LLVMTypeRef types[] = { both ? LLVMVectorType(result, element_count(from)) : from, from };
		LLVMModuleRef ir = LLVMGetGlobalParent(builder_function(builder));
		unsigned id = LLVMGetIntrinsicID(LLVMGetCalledValue(model));
		return build_call(builder, LLVMGetIntrinsicDeclaration(ir, id, types, 1 + both), operands);
	}
	default:
		if (!LLVMIsACastInst(model))
			return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
		/* Processors convert signed integers at least as fast, and some far faster. */
		if (opcode == LLVMUIToFP && LLVMGetNNeg(model))
			opcode = LLVMSIToFP;
		return LLVMBuildCast(builder, opcode, operands[0],
		                     LLVMVectorType(result, element_count(from)), "");
	}
}

LLVMValueRef build_elementwise(LLVMBuilderRef builder, LLVMValueRef model, LLVMValueRef *operands)
{
	LLVMValueRef result = build_operation(builder, model, operands);
	if (LLVMIsAInstruction(result) && result != operands[0] && LLVMCanValueUseFastMathFlags(model) &&
	    LLVMCanValueUseFastMathFlags(result))
		LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(model));
	return result;
}
