/* Reads a kernel's description from clang's metadata and from the code that the kernel reaches. */
#include "compiler/builtins/builtins.h"
#include "compiler/frontend/frontend.h"
#include "compiler/plan/plan.h"

#include <CL/cl.h>
#include <string.h>

#define SUB_GROUP_SIZE_KIND "intel_reqd_sub_group_size"

/* Operand `index` of the kernel's metadata of that kind, or NULL. */
static LLVMValueRef metadata_operand(LLVMValueRef kernel, const char *kind, unsigned index)
{
	LLVMValueRef node = global_metadata(kernel, kind);
	return node && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

const char *metadata_text(LLVMValueRef kernel, const char *kind, unsigned index)
{
	LLVMValueRef operand = metadata_operand(kernel, kind, index);
	unsigned length = 0;
	const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
	return format_text("%.*s", (int)length, text ? text : "");
}

static uint32_t metadata_number(LLVMValueRef kernel, const char *kind, unsigned index)
{
	LLVMValueRef operand = metadata_operand(kernel, kind, index);
	int64_t number = 0;
	return operand && is_const_int(operand, &number) ? number : 0;
}

static enum kernel_arg_kind arg_kind(LLVMValueRef kernel, unsigned index)
{
	LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, index));
	if (!is_pointer(type) || find_attribute(kernel, index + 1, "byval"))
		return KERNEL_ARG_VALUE;
	const char *base = metadata_text(kernel, "kernel_arg_base_type", index);
	if (!strcmp(base, "sampler_t"))
		return KERNEL_ARG_SAMPLER;
	if (starts_with(base, "image") && !strchr(base, '*'))
		return KERNEL_ARG_IMAGE;
	switch (LLVMGetPointerAddressSpace(type)) {
	case SPACE_GLOBAL: return KERNEL_ARG_GLOBAL;
	case SPACE_CONSTANT: return KERNEL_ARG_CONSTANT;
	case SPACE_LOCAL: return KERNEL_ARG_LOCAL;
	default:
		fail(COMPILER_REJECTED,
		     "argument %u of kernel '%s' has type %s, which this device does not support", index,
		     name_of(kernel), base);
	}
}

static struct kernel_arg_info describe_arg(LLVMValueRef kernel, unsigned index)
{
	const char *access = metadata_text(kernel, "kernel_arg_access_qual", index);
	const char *qualifiers = metadata_text(kernel, "kernel_arg_type_qual", index);
	struct kernel_arg_info arg = {
		.name = metadata_text(kernel, "kernel_arg_name", index),
		.type_name = metadata_text(kernel, "kernel_arg_type", index),
		.kind = arg_kind(kernel, index),
		.access = !strcmp(access, "read_only")    ? CL_KERNEL_ARG_ACCESS_READ_ONLY
		          : !strcmp(access, "write_only") ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
		          : !strcmp(access, "read_write") ? CL_KERNEL_ARG_ACCESS_READ_WRITE
		                                          : CL_KERNEL_ARG_ACCESS_NONE,
		.qualifiers = (strstr(qualifiers, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
		              (strstr(qualifiers, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
		              (strstr(qualifiers, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0),
	};
	LLVMAttributeRef by_value = find_attribute(kernel, index + 1, "byval");
	arg.size = allocated_size(by_value ? LLVMGetTypeAttributeValue(by_value)
	                                   : LLVMTypeOf(LLVMGetParam(kernel, index)));
	return arg;
}

static const char *hinted_type(LLVMValueRef kernel)
{
	LLVMTypeRef type = LLVMTypeOf(metadata_operand(kernel, "vec_type_hint", 0)),
		    element = element_type(type);
	static const char *const integers[] = { [1] = "char", [2] = "short", [4] = "int", [8] = "long" };
	static const char *const reals[] = { [1] = "", [2] = "half", [4] = "float", [8] = "double" };
	bool is_unsigned = is_integer(element) && !metadata_number(kernel, "vec_type_hint", 1);
	return format_text("%s%s%.0u", is_unsigned ? "u" : "",
	                   (is_integer(element) ? integers : reals)[stored_size(element)],
	                   is_vector(type) ? element_count(type) : 0);
}

static const char *describe_attributes(LLVMValueRef kernel)
{
	static const char *const sizes[] = { "reqd_work_group_size", "work_group_size_hint" };
	const char *text = "";
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		if (metadata_operand(kernel, sizes[i], 0))
			text = format_text(
				"%s %s(%u,%u,%u)", text, sizes[i], metadata_number(kernel, sizes[i], 0),
				metadata_number(kernel, sizes[i], 1), metadata_number(kernel, sizes[i], 2));
	if (metadata_operand(kernel, "vec_type_hint", 0))
		text = format_text("%s vec_type_hint(%s)", text, hinted_type(kernel));
	if (metadata_operand(kernel, SUB_GROUP_SIZE_KIND, 0))
		text = format_text("%s " SUB_GROUP_SIZE_KIND "(%u)", text,
		                   metadata_number(kernel, SUB_GROUP_SIZE_KIND, 0));
	return *text ? text + 1 : text;
}

static void add_needs_of(struct kernel_info *info, LLVMValueRef global)
{
	if (!LLVMIsAFunction(global)) {
		if (declared_space(global) == SPACE_LOCAL)
			info->local_bytes += allocated_size(LLVMGlobalGetValueType(global));
	} else if (LLVMIsDeclaration(global)) {
		info->traits |= LLVMGetIntrinsicID(global) ? 0 : builtin_traits(name_of(global));
	} else {
		if (find_attribute(global, LLVMAttributeFunctionIndex, REFERENCE_ATTRIBUTE))
			info->traits |= KERNEL_WANTS_REFERENCE;
		for_each_instruction_in(instruction, LLVMGetEntryBasicBlock(global))
			if (LLVMIsAAllocaInst(instruction) && is_aggregate(LLVMGetAllocatedType(instruction)))
				info->private_bytes += allocated_size(LLVMGetAllocatedType(instruction));
	}
}

static uint32_t sub_group_traits(LLVMValueRef kernel)
{
	uint32_t size = metadata_number(kernel, SUB_GROUP_SIZE_KIND, 0);
	if (size && size != 8 && size != 16 && size != 32)
		fail(COMPILER_REJECTED,
		     "kernel '%s' has " SUB_GROUP_SIZE_KIND
		     "(%u), but this device's sub-groups have 8, 16 or 32 work-items",
		     name_of(kernel), size);
	return size / 8 * KERNEL_SUB_GROUPS_OF_8;
}

struct kernel_info describe_kernel(LLVMValueRef kernel)
{
	struct kernel_info info = {
		.name = name_of(kernel),
		.attributes = describe_attributes(kernel),
		.traits = sub_group_traits(kernel),
		.arg_count = LLVMCountParams(kernel),
		.args = NEW(struct kernel_arg_info, LLVMCountParams(kernel)),
	};
	for (unsigned d = 0; d < 3; d++)
		info.required_size[d] = metadata_number(kernel, "reqd_work_group_size", d);
	for (unsigned i = 0; i < info.arg_count; i++) {
		info.args[i] = describe_arg(kernel, i);
		if (info.args[i].kind == KERNEL_ARG_LOCAL)
			info.traits |= KERNEL_COOPERATES;
	}
	struct vec reached = reachable_from(kernel);
	vec_for_each(LLVMValueRef, global, &reached)
		add_needs_of(&info, global);
	if (info.local_bytes)
		info.traits |= KERNEL_COOPERATES;
	info.traits |= orientation_traits(&reached, info.traits);

	unsigned length;
	LLVMAttributeRef uniform =
		find_attribute(kernel, LLVMAttributeFunctionIndex, "uniform-work-group-size");
	if (!uniform || *LLVMGetStringAttributeValue(uniform, &length) != 't')
		info.traits |= KERNEL_ALLOWS_NON_UNIFORM;
	print_types_if_asked(kernel, &info);
	return info;
}
