/*
 * Tells LLVM, and may_reorder(), which accesses cannot meet. Each gets a type in a tree of LLVM's type-based
 * alias analysis.
 *
 *   before:  store %x, ptr addrspace(1) %a          load ptr addrspace(1) %b
 *   after:   store ..., !tbaa "argument at 0"       load ..., !tbaa "argument at 8"
 *
 * Legal because local and global memory are apart, as are different local variables, and the runtime chooses
 * another variant if two arguments overlap. Barriers, fences and atomics get no type, so nothing moves past
 * them, as it could with `noalias` parameters.
 */
#include "compiler/analysis/objects.h"
#include "compiler/analysis/reorder.h"
#include "compiler/transform/transform.h"

#include <string.h>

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

bool tag_accesses(struct kernel *kernel)
{
	bool changed = false;
	for_each_item_instruction(access, kernel->ir) {
		LLVMValueRef type =
			is_plain_access(access) ? type_of_access(kernel, address_of(access)) : NULL;
		if (type)
			set_metadata(access, ALIAS_TAG,
			             LLVMMDNode((LLVMValueRef[]){ type, type, const_i64(0) }, 3));
		changed |= type != NULL;
	}
	return changed;
}
