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

/* Stores a vector where its elements can be indexed at run time. */
static LLVMValueRef spill(LLVMBuilderRef builder, LLVMValueRef vector)
{
	LLVMValueRef array = build_entry_alloca(builder_function(builder), LLVMTypeOf(vector));
	LLVMBuildStore(builder, vector, array);
	return array;
}

static LLVMValueRef element_address(LLVMBuilderRef builder, LLVMValueRef array, unsigned size,
                                    LLVMValueRef index)
{
	return build_offset(builder, array, LLVMBuildNUWMul(builder, index, const_i64(size), ""));
}

/* arrays has each argument, or for a vector its copy in memory. */
static void call_for_element(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef scalar,
                             const LLVMValueRef *arrays, LLVMValueRef results, LLVMValueRef index)
{
	struct signature signature = parse_signature(name_of(function));
	LLVMValueRef args[SIGNATURE_MAX_PARAMS];
	for (unsigned i = 0; i < signature.param_count; i++) {
		const struct param_type *param = &signature.params[i];
		args[i] = param->count == 1
		                  ? arrays[i]
		                  : element_address(builder, arrays[i], element_bytes(param), index);
		if (param->count > 1 && !param->indirection)
			args[i] = LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(scalar, i)), args[i], "");
	}
	LLVMValueRef result = build_adapted_call(builder, scalar, args);
	LLVMBuildStore(builder, result,
	               element_address(builder, results, stored_size(LLVMTypeOf(result)), index));
}

/*
 * Long vectors get a loop, which LLVM unrolls if the function is short: 16 copies of pow take long to
 * compile.
 */
static LLVMValueRef call_for_each(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef scalar,
                                  unsigned count)
{
	enum { MOST_UNROLLED = 4 };
	LLVMTypeRef type = LLVMVectorType(LLVMGetReturnType(LLVMGlobalGetValueType(scalar)), count);
	LLVMValueRef results = build_entry_alloca(function, type), arrays[SIGNATURE_MAX_PARAMS];
	LLVMGetParams(function, arrays);
	for (unsigned i = 0; i < LLVMCountParams(function); i++)
		if (is_vector(LLVMTypeOf(arrays[i])))
			arrays[i] = spill(builder, arrays[i]);
	if (count <= MOST_UNROLLED) {
		for (unsigned e = 0; e < count; e++)
			call_for_element(builder, function, scalar, arrays, results, const_i64(e));
	} else {
		struct counted_loop loop = begin_loop(builder, LLVMInt64Type());
		call_for_element(builder, function, scalar, arrays, results, loop.index);
		end_loop(builder, loop, const_i64(1), const_i64(count));
	}
	return LLVMBuildLoad2(builder, type, results, "");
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
