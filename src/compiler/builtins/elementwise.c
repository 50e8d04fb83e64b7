/*
 * Vector overloads, made from scalar ones. Where the scalar function is plain arithmetic, the same
 * instructions are applied to whole vectors; otherwise it is called for each element.
 */
#include "compiler/builtins/elementwise.h"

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
		/* x86 converts signed integers far faster. */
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

static bool is_plain_arithmetic(LLVMValueRef function)
{
	for_each_instruction(instruction, function) {
		LLVMTypeRef type = LLVMTypeOf(instruction);
		if (!LLVMIsAReturnInst(instruction) &&
		    !(is_elementwise(instruction) && (is_integer(type) || is_floating(type))))
			return false;
	}
	return true;
}

static LLVMValueRef apply_to_vectors(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef scalar,
                                     unsigned count)
{
	struct map vectors = { 0 };
	for (unsigned i = 0; i < LLVMCountParams(function); i++) {
		LLVMValueRef param = LLVMGetParam(function, i);
		map_put(&vectors, LLVMGetParam(scalar, i),
		        is_vector(LLVMTypeOf(param)) ? param : build_splat(builder, param, count));
	}
	for_each_instruction(instruction, scalar) {
		LLVMValueRef operands[MOST_ELEMENTWISE_OPERANDS] = { NULL };
		for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
			operands[i] = LLVMGetOperand(instruction, i);
			if (!is_immediate(instruction, i))
				operands[i] = LLVMIsAConstant(operands[i])
				                      ? build_splat(builder, operands[i], count)
				                      : map_get(&vectors, operands[i]);
		}
		if (LLVMIsAReturnInst(instruction))
			return operands[0];
		map_put(&vectors, instruction, build_elementwise(builder, instruction, operands));
	}
	return NULL;
}

static LLVMValueRef element_argument(LLVMBuilderRef builder, LLVMValueRef arg, const struct param_type *type,
                                     unsigned index)
{
	if (type->count == 1)
		return arg;
	if (!type->indirection)
		return LLVMBuildExtractElement(builder, arg, const_i32(index), "");
	return build_offset(builder, arg, const_i64(element_bytes(type) * index));
}

static LLVMValueRef call_for_each(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef scalar,
                                  unsigned count)
{
	struct signature signature = parse_signature(name_of(function));
	LLVMTypeRef element = LLVMGetReturnType(LLVMGlobalGetValueType(scalar));
	LLVMValueRef whole = LLVMGetPoison(LLVMVectorType(element, count)), args[SIGNATURE_MAX_PARAMS];
	for (unsigned e = 0; e < count; e++) {
		for (unsigned i = 0; i < signature.param_count; i++)
			args[i] =
				element_argument(builder, LLVMGetParam(function, i), &signature.params[i], e);
		whole = LLVMBuildInsertElement(builder, whole, build_adapted_call(builder, scalar, args),
		                               const_i32(e), "");
	}
	return whole;
}

void define_from_scalar(LLVMValueRef function, LLVMValueRef scalar)
{
	const char *name = parse_signature(name_of(function)).name;
	LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
	if (!is_vector(type))
		fail(COMPILER_REJECTED, "the builtin library lacks %s", readable_name(name_of(function)));
	LLVMBuilderRef builder = builder_in(LLVMAppendBasicBlock(function, ""));
	LLVMValueRef result = (is_plain_arithmetic(scalar) ? apply_to_vectors : call_for_each)(
		builder, function, scalar, element_count(type));
	/* A test gives 1 for a scalar, and all ones for an element. */
	if (starts_with(name, "is") || !strcmp(name, "signbit"))
		result = LLVMBuildSExt(builder, LLVMBuildIsNotNull(builder, result, ""), type, "");
	LLVMBuildRet(builder, result);
}
