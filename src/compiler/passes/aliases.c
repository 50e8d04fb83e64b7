/*
 * Tells LLVM which accesses cannot meet: local and global ones, those of different local variables, and,
 * unless the runtime found an overlap, those of different arguments. Each gets a type in a tree of LLVM's
 * type-based alias analysis. Barriers, fences and atomics get none, so nothing moves past them, as it could
 * with `noalias` parameters.
 */
#include "compiler/passes/passes.h"

#include <string.h>

static unsigned tag_kind(void)
{
	return LLVMGetMDKindID("tbaa", 4);
}

static LLVMValueRef without_offset(LLVMValueRef pointer, int64_t *offset)
{
	*offset = 0;
	bool has_offset = is_byte_offset(pointer) && is_const_int(LLVMGetOperand(pointer, 1), offset);
	return has_offset ? LLVMGetOperand(pointer, 0) : pointer;
}

const struct kernel_arg_info *source_argument(const struct kernel *kernel, LLVMValueRef object)
{
	if (opcode_of(object) == LLVMIntToPtr)
		object = LLVMGetOperand(object, 0);
	if (!LLVMIsALoadInst(object))
		return NULL;
	int64_t offset;
	LLVMValueRef base = without_offset(address_of(object), &offset);
	if (base != item_param(kernel, ITEM_ARGS)) {
		const struct kernel_arg_info *holder = source_argument(kernel, base);
		return holder && holder->kind == KERNEL_ARG_IMAGE ? holder : NULL;
	}
	for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
		const struct kernel_arg_info *arg = &kernel->info->args[i];
		if (arg->offset == offset)
			return arg->kind == KERNEL_ARG_VALUE ? NULL : arg;
	}
	return NULL;
}

static LLVMValueRef named_type(const char *name, LLVMValueRef parent)
{
	LLVMValueRef parts[] = { LLVMMDString(name, strlen(name)), parent, const_i64(0) };
	return LLVMMDNode(parts, parent ? ARRAY_SIZE(parts) : 1);
}

/* NULL if the address may be in any space. */
static LLVMValueRef type_of_access(const struct kernel *kernel, LLVMValueRef address)
{
	enum address_space space = pointer_space(address);
	if (space == SPACE_PRIVATE || space == SPACE_GENERIC)
		return NULL;
	LLVMValueRef type = named_type(space == SPACE_LOCAL ? "local" : "global", named_type("memory", NULL));
	LLVMValueRef object = underlying_object(address);
	if (space == SPACE_LOCAL)
		return LLVMIsAGlobalVariable(object) ? named_type(name_of(object), type) : type;
	const struct kernel_arg_info *arg =
		has_flag(kernel, VARIANT_OVERLAPPING) ? NULL : source_argument(kernel, object);
	return arg ? named_type(format_text("argument at %u", (unsigned)arg->offset), type) : type;
}

void tag_accesses(struct kernel *kernel)
{
	for_each_instruction(instruction, kernel->function) {
		LLVMValueRef type =
			is_plain_access(instruction) ? type_of_access(kernel, address_of(instruction)) : NULL;
		if (address_of(instruction))
			LLVMSetMetadata(instruction, tag_kind(),
			                type ? LLVMMDNode((LLVMValueRef[]){ type, type, const_i64(0) }, 3)
			                     : NULL);
	}
}

static bool descends_from(LLVMValueRef type, LLVMValueRef ancestor)
{
	while (type != ancestor && LLVMGetMDNodeNumOperands(type) > 1)
		type = LLVMGetOperand(type, 1);
	return type == ancestor;
}

bool lie_in_different_objects(LLVMValueRef a, LLVMValueRef b)
{
	LLVMValueRef tag_a = LLVMGetMetadata(a, tag_kind()), tag_b = LLVMGetMetadata(b, tag_kind());
	if (!tag_a || !tag_b)
		return false;
	LLVMValueRef type_a = LLVMGetOperand(tag_a, 0), type_b = LLVMGetOperand(tag_b, 0);
	return !descends_from(type_a, type_b) && !descends_from(type_b, type_a);
}
