/* Prints the types of a kernel's arguments for `chronocl run`, from the debug information. */
#include "abi/private_info.h"
#include "compiler/frontend/frontend.h"

#include <inttypes.h>
#include <llvm-c/DebugInfo.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <string.h>

enum {
#define HANDLE_DW_TAG(number, name, ...) DW_TAG_##name = (number),
#include <llvm/BinaryFormat/Dwarf.def>
};

/* Where debug nodes keep what the C API has no function for. */
enum {
	SUBRANGE_COUNT = 0,
	TYPE_BASE = LLVM_VERSION_MAJOR >= 21 ? 5 : 3,
	TYPE_ELEMENTS = TYPE_BASE + 1,
	SIGNATURE_TYPES = TYPE_BASE,
	SUBPROGRAM_SIGNATURE = 4,
};

static unsigned tag_of(LLVMValueRef node)
{
	return node ? LLVMGetDINodeTag(LLVMValueAsMetadata(node)) : 0;
}

static uint64_t type_bytes(LLVMValueRef type)
{
	return type ? LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(type)) / 8 : 0;
}

static const char *type_name(LLVMValueRef type)
{
	size_t length;
	const char *name = LLVMDITypeGetName(LLVMValueAsMetadata(type), &length);
	return format_text("%.*s", (int)length, length ? name : "");
}

/* Through typedefs, qualifiers and enums. NULL is void. */
static LLVMValueRef underlying_type(LLVMValueRef type)
{
	for (;; type = LLVMGetOperand(type, TYPE_BASE)) {
		switch (tag_of(type)) {
		case DW_TAG_typedef:
		case DW_TAG_const_type:
		case DW_TAG_volatile_type:
		case DW_TAG_restrict_type:
		case DW_TAG_atomic_type:
		case DW_TAG_enumeration_type: break;
		default: return type;
		}
	}
}

static void print_type(LLVMValueRef type);

static void print_array(LLVMValueRef type)
{
	LLVMValueRef dimensions = LLVMGetOperand(type, TYPE_ELEMENTS);
	uint64_t count = 1;
	for (unsigned i = 0; i < LLVMGetMDNodeNumOperands(dimensions); i++) {
		LLVMValueRef length = LLVMGetOperand(LLVMGetOperand(dimensions, i), SUBRANGE_COUNT);
		int64_t number;
		count *= length && is_const_int(length, &number) ? number : 0;
	}
	printf("\"count\":%" PRIu64 ",\"of\":", count);
	print_type(LLVMGetOperand(type, TYPE_BASE));
}

static void print_members(LLVMValueRef type)
{
	LLVMValueRef members = LLVMGetOperand(type, TYPE_ELEMENTS);
	unsigned printed = 0;
	printf("\"members\":[");
	for (unsigned i = 0; i < LLVMGetMDNodeNumOperands(members); i++) {
		LLVMValueRef member = LLVMGetOperand(members, i);
		if (tag_of(member) != DW_TAG_member || !type_bytes(member))
			continue;
		printf("%s{\"name\":\"%s\",\"offset\":%" PRIu64 ",\"type\":", printed++ ? "," : "",
		       type_name(member), LLVMDITypeGetOffsetInBits(LLVMValueAsMetadata(member)) / 8);
		print_type(LLVMGetOperand(member, TYPE_BASE));
		putchar('}');
		if (tag_of(type) == DW_TAG_union_type)
			break;
	}
	putchar(']');
}

/* As OpenCL C spells it. */
static const char *number_name(LLVMValueRef type)
{
	const char *name = tag_of(type) == DW_TAG_pointer_type ? "ulong" : type_name(type);
	if (starts_with(name, "unsigned "))
		return format_text("u%s", name + strlen("unsigned "));
	if (!strcmp(name, "_Bool") || !strcmp(name, "bool"))
		return "uchar";
	return starts_with(name, "signed ") ? name + strlen("signed ") : name;
}

static void print_type(LLVMValueRef type)
{
	type = underlying_type(type);
	uint64_t bytes = type_bytes(type);
	if (!bytes || bytes > MAX_DESCRIBED_BYTES) {
		printf("null");
		return;
	}
	printf("{\"bytes\":%" PRIu64 ",", bytes);
	switch (tag_of(type)) {
	case DW_TAG_array_type: print_array(type); break;
	case DW_TAG_structure_type:
	case DW_TAG_union_type: print_members(type); break;
	default: printf("\"name\":\"%s\"", number_name(type));
	}
	putchar('}');
}

/* The code is not optimised yet, so an image passes through variables and helpers on its way to a builtin. */
static const char *image_access(LLVMValueRef image)
{
	struct vec holders = { 0 };
	vec_push(&holders, image);
	vec_for_each(LLVMValueRef, holder, &holders) {
		for_each_use(use, holder) {
			LLVMValueRef user = LLVMGetUser(use), next = LLVMIsALoadInst(user);
			if (LLVMIsAStoreInst(user))
				next = LLVMGetOperand(user, 1);
			LLVMValueRef callee =
				LLVMIsACallInst(user) ? LLVMIsAFunction(LLVMGetCalledValue(user)) : NULL;
			for (unsigned i = 0; callee && i < LLVMCountParams(callee); i++)
				if (LLVMGetOperandUse(user, i) == use)
					next = LLVMGetParam(callee, i);
			const char *name = callee && LLVMIsDeclaration(callee) ? name_of(callee) : "";
			if (strstr(name, "read_image") || strstr(name, "write_image"))
				return strstr(name, "_imageui") ? "ui" : strstr(name, "_imagei") ? "i" : "f";
			if (next && !vec_contains(&holders, next))
				vec_push(&holders, next);
		}
	}
	return "";
}

/* abi/private_info.h has the format. */
static void print_arg_types(LLVMValueRef kernel, const struct kernel_info *info)
{
	LLVMMetadataRef subprogram = LLVMGetSubprogram(kernel);
	if (!subprogram)
		return;
	LLVMValueRef signature =
		LLVMGetOperand(LLVMMetadataAsValue(LLVMGetGlobalContext(), subprogram), SUBPROGRAM_SIGNATURE);
	LLVMValueRef types = LLVMGetOperand(signature, SIGNATURE_TYPES); /* The result's comes first. */
	if (LLVMGetMDNodeNumOperands(types) != info->arg_count + 1)
		return;
	putchar('[');
	for (unsigned i = 0; i < info->arg_count; i++) {
		LLVMValueRef type = underlying_type(LLVMGetOperand(types, i + 1));
		fputs(i ? "," : "", stdout);
		if (info->args[i].kind == KERNEL_ARG_IMAGE)
			printf("{\"name\":\"%s\",\"access\":\"%s\"}",
			       metadata_text(kernel, "kernel_arg_base_type", i),
			       image_access(LLVMGetParam(kernel, i)));
		else if (info->args[i].kind == KERNEL_ARG_SAMPLER)
			printf("{\"name\":\"sampler_t\"}");
		else
			print_type(tag_of(type) == DW_TAG_pointer_type ? LLVMGetOperand(type, TYPE_BASE)
			                                               : type);
	}
	puts("]");
	fflush(stdout);
}

void print_types_if_asked(LLVMValueRef kernel, const struct kernel_info *info)
{
	unsigned length;
	LLVMAttributeRef wanted = find_attribute(kernel, LLVMAttributeFunctionIndex, PRINT_TYPES_ATTRIBUTE);
	const char *name = wanted ? LLVMGetStringAttributeValue(wanted, &length) : NULL;
	if (name && length == strlen(info->name) && !strncmp(name, info->name, length))
		print_arg_types(kernel, info);
}
