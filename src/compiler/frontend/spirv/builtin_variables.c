/*
 * Turns reads of SPIR-V's builtin variables into calls. Producers reach an element in many ways, and each
 * translator knows only some.
 *
 *   before:  %p = getelementptr i8, ptr @chronocl.builtin.28, i64 8     %y = load i64, ptr %p
 *   after:   %y = call i64 @_Z13get_global_idj(i32 1)
 */
#include "compiler/frontend/spirv/spirv.h"
#include "compiler/ir/build.h"

#include <stdlib.h>
#include <string.h>

enum shape { BY_DIMENSION, SIZE, WORD, MASK };

static const struct builtin {
	SpvBuiltIn number;
	enum shape shape;
	const char *function;
} builtins[] = {
	{ SpvBuiltInNumWorkgroups, BY_DIMENSION, "get_num_groups" },
	{ SpvBuiltInWorkgroupSize, BY_DIMENSION, "get_local_size" },
	{ SpvBuiltInWorkgroupId, BY_DIMENSION, "get_group_id" },
	{ SpvBuiltInLocalInvocationId, BY_DIMENSION, "get_local_id" },
	{ SpvBuiltInGlobalInvocationId, BY_DIMENSION, "get_global_id" },
	{ SpvBuiltInGlobalSize, BY_DIMENSION, "get_global_size" },
	{ SpvBuiltInEnqueuedWorkgroupSize, BY_DIMENSION, "get_enqueued_local_size" },
	{ SpvBuiltInGlobalOffset, BY_DIMENSION, "get_global_offset" },
	{ SpvBuiltInLocalInvocationIndex, SIZE, "get_local_linear_id" },
	{ SpvBuiltInGlobalLinearId, SIZE, "get_global_linear_id" },
	{ SpvBuiltInWorkDim, WORD, "get_work_dim" },
	{ SpvBuiltInSubgroupSize, WORD, "get_sub_group_size" },
	{ SpvBuiltInSubgroupMaxSize, WORD, "get_max_sub_group_size" },
	{ SpvBuiltInNumSubgroups, WORD, "get_num_sub_groups" },
	{ SpvBuiltInNumEnqueuedSubgroups, WORD, "get_enqueued_num_sub_groups" },
	{ SpvBuiltInSubgroupId, WORD, "get_sub_group_id" },
	{ SpvBuiltInSubgroupLocalInvocationId, WORD, "get_sub_group_local_id" },
	{ SpvBuiltInSubgroupEqMask, MASK, "get_sub_group_eq_mask" },
	{ SpvBuiltInSubgroupGeMask, MASK, "get_sub_group_ge_mask" },
	{ SpvBuiltInSubgroupGtMask, MASK, "get_sub_group_gt_mask" },
	{ SpvBuiltInSubgroupLeMask, MASK, "get_sub_group_le_mask" },
	{ SpvBuiltInSubgroupLtMask, MASK, "get_sub_group_lt_mask" },
};

static const struct builtin *builtin_of(LLVMValueRef variable)
{
	unsigned long number = strtoul(name_of(variable) + strlen(BUILTIN_PREFIX), NULL, 10);
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		if (builtins[i].number == number)
			return &builtins[i];
	fail(COMPILER_REJECTED, "the builtin variable %lu of SPIR-V is not supported", number);
}

static LLVMOpcode opcode_or_constant_opcode(LLVMValueRef value)
{
	return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : opcode_of(value);
}

static LLVMValueRef offset_of(LLVMBuilderRef builder, LLVMValueRef pointer)
{
	if (LLVMIsAGlobalVariable(pointer))
		return const_i32(0);
	LLVMValueRef offset = offset_of(builder, LLVMGetOperand(pointer, 0));
	if (opcode_or_constant_opcode(pointer) != LLVMGetElementPtr)
		return offset;
	LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
	for (int i = 1; i < LLVMGetNumOperands(pointer); i++, type = element_type(type)) {
		LLVMValueRef index =
			LLVMBuildIntCast2(builder, LLVMGetOperand(pointer, i), LLVMInt32Type(), true, "");
		offset = LLVMBuildAdd(builder, offset,
		                      LLVMBuildMul(builder, index, const_i32(allocated_size(type)), ""), "");
	}
	return offset;
}

/* The element at an offset, which may be narrowed. */
static LLVMValueRef read_element(LLVMBuilderRef builder, const struct builtin *builtin, LLVMValueRef offset,
                                 LLVMTypeRef type)
{
	LLVMTypeRef element = builtin->shape <= SIZE ? LLVMInt64Type() : LLVMInt32Type();
	LLVMValueRef size = const_i32(stored_size(element)), index = LLVMBuildUDiv(builder, offset, size, "");
	LLVMValueRef value = call_builtin(builder, builtin->function, "j",
	                                  builtin->shape == MASK ? LLVMVectorType(element, 4) : element,
	                                  &index, builtin->shape == BY_DIMENSION);
	if (builtin->shape == MASK)
		value = LLVMBuildExtractElement(builder, value, index, "");
	LLVMValueRef shift =
		LLVMBuildMul(builder, LLVMBuildURem(builder, offset, size, ""), const_i32(8), "");
	if (!LLVMIsNull(shift))
		value = LLVMBuildLShr(builder, value, LLVMBuildZExt(builder, shift, element, ""), "");
	return LLVMBuildIntCast2(builder, value, type, false, "");
}

static void replace_load(const struct builtin *builtin, LLVMValueRef load)
{
	LLVMBuilderRef builder = builder_before(load);
	take_location(builder, load);
	LLVMTypeRef type = LLVMTypeOf(load), element = element_type(type);
	if (!is_integer(element))
		refuse_invalid("a builtin variable is read as %s", LLVMPrintTypeToString(type));
	LLVMValueRef first = offset_of(builder, LLVMGetOperand(load, 0)), whole = LLVMGetPoison(type);
	for (unsigned i = 0; i < element_count(type); i++) {
		LLVMValueRef offset = LLVMBuildAdd(builder, first, const_i32(i * stored_size(element)), "");
		LLVMValueRef value = read_element(builder, builtin, offset, element);
		whole = is_vector(type) ? LLVMBuildInsertElement(builder, whole, value, const_i32(i), "")
		                        : value;
	}
	replace_and_erase(load, whole);
}

static void replace_loads(LLVMValueRef variable, LLVMValueRef pointer)
{
	for_each_use(use, pointer) {
		LLVMValueRef user = LLVMGetUser(use);
		LLVMOpcode opcode = opcode_or_constant_opcode(user);
		if (opcode == LLVMLoad) {
			replace_load(builtin_of(variable), user);
		} else if (opcode == LLVMGetElementPtr || opcode == LLVMBitCast ||
		           opcode == LLVMAddrSpaceCast) {
			replace_loads(variable, user);
			if (LLVMIsAInstruction(user))
				LLVMInstructionEraseFromParent(user);
		} else if (LLVMIsAInstruction(user)) {
			fail(COMPILER_REJECTED, "the variable for %s() is used other than by loading it",
			     builtin_of(variable)->function);
		}
	}
}

void lower_builtin_variables(LLVMModuleRef ir)
{
	for_each_global(variable, ir)
		if (starts_with(name_of(variable), BUILTIN_PREFIX)) {
			replace_loads(variable, variable);
			LLVMReplaceAllUsesWith(variable, LLVMGetPoison(LLVMTypeOf(variable)));
			LLVMDeleteGlobal(variable);
		}
}
