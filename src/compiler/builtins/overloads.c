/*
 * Vector overloads, made from scalar ones. Where the scalar function is plain arithmetic, the same
 * instructions are applied to whole vectors; otherwise it is called for each element.
 */
#include "compiler/builtins/builtins.h"
#include "compiler/ir/elementwise.h"

#include <string.h>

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
