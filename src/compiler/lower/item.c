/* Makes the entry: an item function that calls the kernel with what it unpacks from the argument block. */
#include "abi/image.h"
#include "compiler/lower/lower.h"

#include <string.h>

static LLVMTypeRef param_type(const struct kernel *kernel, enum item_param param)
{
	if (param < ITEM_LOCAL_ID)
		return pointer_type(SPACE_PRIVATE);
	bool may_be_huge = param >= ITEM_GLOBAL_ID && param < ITEM_GROUP_SIZE;
	return may_be_huge && has_flag(kernel, VARIANT_HUGE) ? LLVMInt64Type() : LLVMInt32Type();
}

/* Knowing that ids are small lets LLVM do index arithmetic in 32 bits. */
static void limit_param(LLVMValueRef function, enum item_param param, uint64_t low, uint64_t end)
{
	if (LLVMTypeOf(LLVMGetParam(function, param)) == LLVMInt32Type())
		LLVMAddAttributeAtIndex(function, param + 1,
		                        LLVMCreateConstantRangeAttribute(
						LLVMGetGlobalContext(),
						LLVMGetEnumAttributeKindForName("range", 5), 32, &low, &end));
}

void add_frame_attributes(LLVMValueRef function)
{
	add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
	add_attribute(function, LLVMAttributeFunctionIndex, "uwtable", 2);
	/* Without one LLVM does not align the stack, and spilled registers straddle cache lines. */
	LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "all");
}

LLVMValueRef declare_item_function(const struct kernel *kernel, LLVMTypeRef result, const LLVMTypeRef *own,
                                   unsigned count)
{
	LLVMTypeRef *types = NEW(LLVMTypeRef, ITEM_PARAMS + count);
	for (unsigned i = 0; i < ITEM_PARAMS + count; i++)
		types[i] = i < ITEM_PARAMS ? param_type(kernel, i) : own[i - ITEM_PARAMS];
	LLVMValueRef item = LLVMAddFunction(kernel->ir, "chronocl.item",
	                                    LLVMFunctionType(result, types, ITEM_PARAMS + count, false));
	LLVMAddTargetDependentFunctionAttr(item, ITEM_ATTRIBUTE, "");
	add_frame_attributes(item);
	add_attribute(item, ITEM_LAUNCH + 1, "dereferenceable", sizeof(struct kernel_launch));
	if (kernel->info->args_bytes)
		add_attribute(item, ITEM_ARGS + 1, "dereferenceable", kernel->info->args_bytes);
	for (int d = 0; d < 3; d++) {
		uint32_t size = box_size(kernel, d);
		limit_param(item, ITEM_LOCAL_ID + d, 0, size ? size : KERNEL_MAX_GROUP_SIZE);
		limit_param(item, ITEM_GLOBAL_ID + d, 0, INT32_MAX);
		limit_param(item, ITEM_GROUP_ID + d, 0, INT32_MAX);
		limit_param(item, ITEM_GROUP_SIZE + d, 1, KERNEL_MAX_GROUP_SIZE + 1);
	}
	if (runs_by_sub_group(kernel)) {
		unsigned size = kernel_sub_group_size(kernel->info);
		limit_param(item, ITEM_LANE, 0, size);
		limit_param(item, ITEM_SUB_GROUP, 0, KERNEL_MAX_GROUP_SIZE / size);
	}
	return item;
}

/* A private copy dissolves into registers, which makes its fields uniform and its format a constant. */
static LLVMValueRef copy_image(LLVMBuilderRef builder, LLVMValueRef image, const uint32_t *format)
{
	LLVMValueRef copy = LLVMBuildAlloca(
		builder, LLVMArrayType2(LLVMInt64Type(), sizeof(struct kernel_image) / 8), "");
	for (size_t at = 0; at < sizeof(struct kernel_image);) {
		LLVMTypeRef type =
			at < offsetof(struct kernel_image, width) ? LLVMInt64Type() : LLVMInt32Type();
		LLVMValueRef field = format && at == offsetof(struct kernel_image, format)
		                             ? const_i32(*format)
		                             : build_fixed_load(builder, type, image, at);
		build_store(builder, field, build_offset(builder, copy, const_i64(at)), stored_size(type));
		at += stored_size(type);
	}
	return copy;
}

static LLVMValueRef unpack_arg(const struct kernel *kernel, LLVMBuilderRef builder, LLVMValueRef callee,
                               unsigned index, const uint32_t *constant)
{
	const struct kernel_arg_info *arg = &kernel->info->args[index];
	LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(callee, index));
	LLVMValueRef block = LLVMGetParam(kernel->entry, ITEM_ARGS), value;
	if (find_attribute(callee, index + 1, "byval")) {
		/* The block has no alignment, and the kernel may change its copy. */
		value = LLVMBuildAlloca(builder, LLVMArrayType2(LLVMInt8Type(), arg->size), "");
		LLVMSetAlignment(value, KERNEL_ALIGNMENT);
		LLVMBuildMemCpy(builder, value, KERNEL_ALIGNMENT,
		                build_offset(builder, block, const_i64(arg->offset)), 1,
		                const_i64(arg->size));
		remove_attribute(callee, index + 1, "byval");
	} else if (arg->kind == KERNEL_ARG_LOCAL) {
		value = LLVMBuildPointerCast(builder, LLVMGetParam(kernel->entry, ITEM_LOCAL_ARGS), type, "");
		value = build_offset(builder, value,
		                     build_fixed_load(builder, LLVMInt64Type(), block, arg->offset));
	} else if (arg->kind == KERNEL_ARG_IMAGE) {
		value = copy_image(builder, build_fixed_load(builder, type, block, arg->offset), constant);
	} else if (arg->kind == KERNEL_ARG_SAMPLER && constant) {
		value = LLVMConstIntToPtr(const_i64(*constant), type);
	} else {
		return build_fixed_load(builder, type, block, arg->offset);
	}
	return LLVMBuildPointerCast(builder, value, type, "");
}

bool create_item_function(struct kernel *kernel)
{
	LLVMValueRef callee = kernel->source;
	kernel->entry = declare_item_function(kernel, LLVMInt32Type(), NULL, 0);
	LLVMBuilderRef builder = builder_in(LLVMAppendBasicBlock(kernel->entry, ""));
	LLVMValueRef *args = NEW(LLVMValueRef, kernel->info->arg_count);
	unsigned constants = 0;
	for (unsigned i = 0; i < kernel->info->arg_count; i++) {
		enum kernel_arg_kind kind = kernel->info->args[i].kind;
		bool known = (kind == KERNEL_ARG_IMAGE || kind == KERNEL_ARG_SAMPLER) &&
		             constants < VARIANT_MAX_CONSTANTS && !has_flag(kernel, VARIANT_REFERENCE);
		args[i] = unpack_arg(kernel, builder, callee, i,
		                     known ? &kernel->variant.constants[constants++] : NULL);
	}
	build_call(builder, callee, args);
	LLVMBuildRet(builder, const_i32(STATE_FINISHED));
	return true;
}
