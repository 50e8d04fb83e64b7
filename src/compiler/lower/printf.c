/* Turns each printf into a call of launch->print, with the arguments packed as kernel_print_fn says. */
#include "compiler/lower/lower.h"

static LLVMValueRef pack(LLVMBuilderRef builder, LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	if (is_pointer(type))
		return LLVMBuildPtrToInt(builder, value, LLVMInt64Type(), "");
	if (is_floating(type))
		value = LLVMBuildFPCast(builder, value, LLVMDoubleType(), "");
	return is_aggregate(type) ? const_i64(0)
	                          : LLVMBuildZExtOrBitCast(builder, value, LLVMInt64Type(), "");
}

static void lower_call(LLVMValueRef call)
{
	LLVMBuilderRef builder = builder_before(call);
	struct vec values = { 0 };
	for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++) {
		LLVMValueRef arg = LLVMGetOperand(call, i);
		bool vector = is_vector(LLVMTypeOf(arg));
		for (unsigned e = 0; e < element_count(LLVMTypeOf(arg)); e++)
			vec_push(&values, pack(builder, vector ? LLVMBuildExtractElement(builder, arg,
			                                                                 const_i32(e), "")
			                                       : arg));
	}
	LLVMValueRef packed =
		build_entry_alloca(function_of(call), LLVMArrayType2(LLVMInt64Type(), values.count + 1));
	for (unsigned i = 0; i < values.count; i++)
		build_store(builder, values.items[i], build_offset(builder, packed, const_i64(8 * i)), 8);

	LLVMTypeRef pointer = pointer_type(SPACE_PRIVATE);
	LLVMValueRef launch = LLVMGetParam(function_of(call), ITEM_LAUNCH);
	LLVMValueRef print =
		build_fixed_load(builder, pointer, launch, offsetof(struct kernel_launch, print));
	LLVMValueRef args[] = {
		build_fixed_load(builder, pointer, launch, offsetof(struct kernel_launch, print_output)),
		LLVMBuildPointerCast(builder, LLVMGetOperand(call, 0), pointer, ""),
		packed,
		const_i32(values.count),
	};
	LLVMTypeRef params[] = { pointer, pointer, pointer, LLVMInt32Type() };
	LLVMTypeRef type = LLVMFunctionType(LLVMInt32Type(), params, ARRAY_SIZE(params), false);
	replace_and_erase(call, LLVMBuildCall2(builder, type, print, args, ARRAY_SIZE(args), ""));
}

bool lower_printf(struct kernel *kernel)
{
	LLVMValueRef function = LLVMGetNamedFunction(kernel->ir, "printf");
	if (function)
		for_each_use(use, function)
			lower_call(LLVMGetUser(use));
	return true;
}
