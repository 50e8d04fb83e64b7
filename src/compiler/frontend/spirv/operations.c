/* Replaces the calls that stand in for SPIR-V instructions, mostly by those of OpenCL C's builtins. */
#include "compiler/frontend/spirv/spirv.h"
#include "compiler/ir/build.h"

#include <string.h>

/* OpenCL C's numbers. */
enum memory_order { ORDER_RELAXED = 0, ORDER_ACQUIRE = 2, ORDER_RELEASE, ORDER_ACQ_REL, ORDER_SEQ_CST };
enum memory_scope { SCOPE_WORK_ITEM, SCOPE_WORK_GROUP, SCOPE_DEVICE, SCOPE_ALL_DEVICES, SCOPE_SUB_GROUP };

const char *mangled_type(LLVMTypeRef type, bool is_signed)
{
	static const char *const integers[2][9] = { { [1] = "h", [2] = "t", [4] = "j", [8] = "m" },
		                                    { [1] = "c", [2] = "s", [4] = "i", [8] = "l" } };
	static const char *const reals[9] = { [2] = "Dh", [4] = "f", [8] = "d" };
	if (is_vector(type))
		return format_text("Dv%u_%s", element_count(type),
		                   mangled_type(element_type(type), is_signed));
	const char *name = (is_integer(type) || is_floating(type)) && stored_size(type) <= 8
	                           ? (is_integer(type) ? integers[is_signed] : reals)[stored_size(type)]
	                           : NULL;
	if (!name)
		refuse_invalid("an instruction has an operand of type %s", LLVMPrintTypeToString(type));
	return name;
}

LLVMValueRef call_builtin(LLVMBuilderRef builder, const char *name, const char *types, LLVMTypeRef result,
                          LLVMValueRef *args, unsigned count)
{
	LLVMValueRef call =
		build_named_call(builder, format_text("_Z%zu%s%s", strlen(name), name, count ? types : "v"),
	                         result, args, count);
	LLVMValueRef callee = LLVMGetCalledValue(call);
	LLVMSetFunctionCallConv(callee, LLVMSPIRFUNCCallConv);
	LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
	add_attribute(callee, LLVMAttributeFunctionIndex, "convergent", 0);
	add_attribute(callee, LLVMAttributeFunctionIndex, "nounwind", 0);
	return call;
}

static LLVMValueRef lower_bits(LLVMBuilderRef builder, SpvOp opcode, LLVMValueRef *args, LLVMTypeRef type)
{
	const char *value = mangled_type(type, opcode == SpvOpBitFieldSExtract);
	if (opcode == SpvOpBitReverse)
		return call_builtin(builder, "bit_reverse", value, type, args, 1);
	unsigned offset = opcode == SpvOpBitFieldInsert ? 2 : 1;
	for (unsigned i = offset; i < offset + 2; i++)
		args[i] = LLVMBuildIntCast2(builder, args[i], LLVMInt32Type(), false, "");
	if (opcode == SpvOpBitFieldInsert)
		return call_builtin(builder, "bitfield_insert", format_text("%s%sjj", value, value), type,
		                    args, 4);
	return call_builtin(builder,
	                    opcode == SpvOpBitFieldSExtract ? "bitfield_extract_signed"
	                                                    : "bitfield_extract_unsigned",
	                    format_text("%sjj", value), type, args, 3);
}

static LLVMValueRef lower_dot_product(LLVMBuilderRef builder, SpvOp opcode, LLVMValueRef *args,
                                      LLVMTypeRef type)
{
	static const char *const names[] = { "dot_4x8packed_ss_int", "dot_4x8packed_uu_uint",
		                             "dot_4x8packed_su_int" };
	unsigned form = (opcode - SpvOpSDot) % ARRAY_SIZE(names);
	bool is_signed = form != SpvOpUDot - SpvOpSDot;
	for (unsigned i = 0; i < 2; i++) {
		LLVMTypeRef given = LLVMTypeOf(args[i]);
		if (given != LLVMInt32Type() && given != LLVMVectorType(LLVMInt8Type(), 4))
			fail(COMPILER_REJECTED, "the capability DotProductInputAll is not supported");
		args[i] = LLVMBuildBitCast(builder, args[i], LLVMInt32Type(), "");
	}
	LLVMValueRef sum =
		LLVMBuildIntCast2(builder, call_builtin(builder, names[form], "jj", LLVMInt32Type(), args, 2),
	                          type, is_signed, "");
	if (opcode < SpvOpSDotAccSat)
		return sum;
	return build_intrinsic(builder, is_signed ? "llvm.sadd.sat" : "llvm.uadd.sat", &type, 1,
	                       (LLVMValueRef[]){ sum, args[2] });
}

/* What is not a constant is taken as the strongest. */
static enum memory_order order_for(LLVMValueRef semantics)
{
	int64_t bits;
	if (!is_const_int(semantics, &bits) || bits & SpvMemorySemanticsSequentiallyConsistentMask)
		return ORDER_SEQ_CST;
	return bits & SpvMemorySemanticsAcquireReleaseMask ? ORDER_ACQ_REL
	       : bits & SpvMemorySemanticsAcquireMask      ? ORDER_ACQUIRE
	       : bits & SpvMemorySemanticsReleaseMask      ? ORDER_RELEASE
	                                                   : ORDER_RELAXED;
}

static enum memory_scope scope_for(LLVMValueRef scope)
{
	int64_t number;
	switch (is_const_int(scope, &number) ? number : SpvScopeCrossDevice) {
	case SpvScopeDevice: return SCOPE_DEVICE;
	case SpvScopeWorkgroup: return SCOPE_WORK_GROUP;
	case SpvScopeSubgroup: return SCOPE_SUB_GROUP;
	case SpvScopeInvocation: return SCOPE_WORK_ITEM;
	default: return SCOPE_ALL_DEVICES;
	}
}

static LLVMValueRef lower_float_atomic(LLVMBuilderRef builder, SpvOp opcode, LLVMValueRef *args,
                                       LLVMTypeRef type)
{
	const char *name = opcode == SpvOpAtomicFAddEXT   ? "add"
	                   : opcode == SpvOpAtomicFMinEXT ? "min"
	                                                  : "max";
	const char *value = mangled_type(type, true);
	return call_builtin(builder, format_text("atomic_fetch_%s_explicit", name),
	                    format_text("PU3AS%uVU7_Atomic%s%s12memory_order12memory_scope",
	                                declared_space(args[0]), value, value),
	                    type,
	                    (LLVMValueRef[]){ args[0], args[3], const_i32(order_for(args[2])),
	                                      const_i32(scope_for(args[1])) },
	                    4);
}

static LLVMValueRef lower_clock(LLVMBuilderRef builder, SpvOp opcode, LLVMValueRef *args, LLVMTypeRef type)
{
	(void)opcode;
	enum memory_scope scope = scope_for(args[0]);
	const char *name = scope == SCOPE_SUB_GROUP    ? "clock_read_sub_group"
	                   : scope == SCOPE_WORK_GROUP ? "clock_read_work_group"
	                                               : "clock_read_device";
	return LLVMBuildBitCast(builder, call_builtin(builder, name, "", LLVMInt64Type(), NULL, 0), type, "");
}

static LLVMValueRef lower_pointer_pair(LLVMBuilderRef builder, SpvOp opcode, LLVMValueRef *args,
                                       LLVMTypeRef type)
{
	if (opcode != SpvOpPtrDiff)
		return LLVMBuildICmp(builder, opcode == SpvOpPtrEqual ? LLVMIntEQ : LLVMIntNE, args[0],
		                     args[1], "");
	return LLVMBuildIntCast2(builder,
	                         LLVMBuildPtrDiff2(builder, LLVMTypeOf(args[2]), args[0], args[1], ""), type,
	                         true, "");
}

/* Between a pointer and 64 bits of any other type. */
static LLVMValueRef cast_pointer_bits(LLVMBuilderRef builder, SpvOp opcode, LLVMValueRef *args,
                                      LLVMTypeRef type)
{
	(void)opcode;
	if (is_pointer(type))
		return LLVMBuildIntToPtr(builder, LLVMBuildBitCast(builder, *args, LLVMInt64Type(), ""), type,
		                         "");
	return LLVMBuildBitCast(builder, LLVMBuildPtrToInt(builder, *args, LLVMInt64Type(), ""), type, "");
}

static LLVMValueRef copy_logically(LLVMBuilderRef builder, SpvOp opcode, LLVMValueRef *args, LLVMTypeRef type)
{
	if (LLVMTypeOf(*args) == type || !is_aggregate(type) || !is_aggregate(LLVMTypeOf(*args)))
		return *args;
	bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
	LLVMValueRef copy = LLVMGetPoison(type);
	for (unsigned i = 0; i < (is_struct ? LLVMCountStructElementTypes(type) : LLVMGetArrayLength2(type));
	     i++) {
		LLVMValueRef member = LLVMBuildExtractValue(builder, *args, i, "");
		member = copy_logically(builder, opcode, &member,
		                        is_struct ? LLVMStructGetTypeAtIndex(type, i)
		                                  : LLVMGetElementType(type));
		copy = LLVMBuildInsertValue(builder, copy, member, i, "");
	}
	return copy;
}

enum { MOST_ARGS = 4 };

static const struct operation {
	SpvOp first, last;
	unsigned arg_count;
	LLVMValueRef (*lower)(LLVMBuilderRef, SpvOp, LLVMValueRef *args, LLVMTypeRef result);
} operations[] = {
	{ SpvOpBitcast, SpvOpBitcast, 1, cast_pointer_bits },
	{ SpvOpBitFieldInsert, SpvOpBitFieldInsert, 4, lower_bits },
	{ SpvOpBitFieldSExtract, SpvOpBitFieldUExtract, 3, lower_bits },
	{ SpvOpBitReverse, SpvOpBitReverse, 1, lower_bits },
	{ SpvOpCopyLogical, SpvOpCopyLogical, 1, copy_logically },
	{ SpvOpPtrEqual, SpvOpPtrNotEqual, 2, lower_pointer_pair },
	{ SpvOpPtrDiff, SpvOpPtrDiff, 3, lower_pointer_pair },
	{ SpvOpSDot, SpvOpSUDot, 2, lower_dot_product },
	{ SpvOpSDotAccSat, SpvOpSUDotAccSat, 3, lower_dot_product },
	{ SpvOpReadClockKHR, SpvOpReadClockKHR, 1, lower_clock },
	{ SpvOpAtomicFMinEXT, SpvOpAtomicFMaxEXT, 4, lower_float_atomic },
	{ SpvOpAtomicFAddEXT, SpvOpAtomicFAddEXT, 4, lower_float_atomic },
};

static const struct operation *find_operation(SpvOp opcode)
{
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		if (opcode >= operations[i].first && opcode <= operations[i].last)
			return &operations[i];
	return NULL;
}

bool is_operation(SpvOp opcode)
{
	return find_operation(opcode) || is_group_operation(opcode);
}

unsigned literal_index(spirv_instruction instruction)
{
	const struct operation *operation = find_operation(spirv_opcode(instruction));
	if (operation)
		return operation->lower == lower_dot_product ? 3 + operation->arg_count : 0;
	return has_group_literal(spirv_opcode(instruction)) ? 4 : 0;
}

static LLVMValueRef lower_call(spirv_instruction instruction, LLVMValueRef call)
{
	LLVMBuilderRef builder = builder_before(call);
	take_location(builder, call);
	const struct operation *operation = find_operation(spirv_opcode(instruction));
	if (!operation)
		return lower_group_operation(builder, instruction, call);
	if (LLVMGetNumArgOperands(call) != operation->arg_count)
		return NULL;
	LLVMValueRef args[MOST_ARGS];
	for (unsigned i = 0; i < operation->arg_count; i++)
		args[i] = LLVMGetOperand(call, i);
	return operation->lower(builder, spirv_opcode(instruction), args, LLVMTypeOf(call));
}

void lower_operations(const struct spirv *spirv, LLVMModuleRef ir)
{
	for (unsigned i = 0; i < spirv->operations.count; i++) {
		spirv_instruction instruction = spirv->operations.items[i];
		LLVMValueRef function = LLVMGetNamedFunction(ir, format_text(OPERATION_PREFIX "%u", i));
		if (!function)
			continue;
		for_each_use(use, function) {
			LLVMValueRef call = LLVMGetUser(use), result = lower_call(instruction, call);
			if (!result || LLVMTypeOf(result) != LLVMTypeOf(call))
				refuse_invalid(
					"the instruction that defines %%%u has the wrong operands or type",
					instruction[2]);
			replace_and_erase(call, result);
		}
		LLVMDeleteFunction(function);
	}
}
