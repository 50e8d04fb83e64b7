/* Copies and fills of many bytes. A copy takes the shadow along, so padding may be copied anywhere. */
#include "compiler/builtins/signature.h"
#include "compiler/check/checker.h"

#include <string.h>

static unsigned param_alignment(LLVMValueRef call, unsigned param)
{
	LLVMAttributeRef align =
		LLVMGetCallSiteEnumAttribute(call, param + 1, LLVMGetEnumAttributeKindForName("align", 5));
	return align ? LLVMGetEnumAttributeValue(align) : 1;
}

/* The type of what a pointer leads to, as far as its making shows; or NULL. */
static LLVMTypeRef pointee_type(LLVMValueRef pointer)
{
	if (LLVMIsAAddrSpaceCastInst(pointer))
		return pointee_type(LLVMGetOperand(pointer, 0));
	if (!LLVMIsAGetElementPtrInst(pointer))
		return LLVMIsAAllocaInst(pointer) ? LLVMGetAllocatedType(pointer) : NULL;
	LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
	for (int i = 2; i < LLVMGetNumOperands(pointer); i++)
		type = LLVMGetTypeKind(type) == LLVMStructTypeKind
		               ? LLVMStructGetTypeAtIndex(
					 type, LLVMConstIntGetZExtValue(LLVMGetOperand(pointer, i)))
		               : LLVMGetElementType(type);
	return type;
}

/* Of an array or a union a program may well use only a part, and clang also spells padding as an array. */
static void check_members(struct checker *c, struct access source, LLVMTypeRef type, LLVMValueRef when)
{
	if (!is_aggregate(type)) {
		struct access member = describe_access(c, source.pointer, SITE_READS, element_type(type));
		member.place = source.place;
		member.fault_site = source.fault_site;
		LLVMValueRef origin = read_shadow(c, &member);
		if (origin)
			check_use(c, when, origin, "is written to global memory, as a member of a structure");
		return;
	}
	if (LLVMGetTypeKind(type) != LLVMStructTypeKind || !LLVMGetStructName(type) ||
	    !starts_with(LLVMGetStructName(type), "struct."))
		return;
	LLVMValueRef start = source.place.offset;
	for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
		source.place.offset =
			LLVMBuildAdd(c->b, start, const_i64(LLVMOffsetOfElement(data_layout(), type, i)), "");
		LLVMTypeRef member = LLVMStructGetTypeAtIndex(type, i);
		/* A single byte of padding looks like a char. */
		if (member != LLVMInt8Type() || !i)
			check_members(c, source, member, when);
	}
}

static void copy_shadow(struct checker *c, const struct access *to, const struct access *from)
{
	LLVMTypeRef type =
		pointee_type(to->pointer) ? pointee_type(to->pointer) : pointee_type(from->pointer);
	LLVMValueRef is_global = has_object_flag(c, &to->place, OBJECT_IS_GLOBAL);
	if (type && to->bytes == const_i64(allocated_size(type)) &&
	    declared_space(to->pointer) != SPACE_PRIVATE && !LLVMIsNull(is_global))
		check_members(c, *from, type, is_global);

	LLVMValueRef has_source = has_object_flag(c, &from->place, OBJECT_HAS_SHADOW);
	struct branch clearing = begin_branch(c, LLVMBuildNot(c->b, has_source, ""), c->at);
	write_shadow(c, to, NULL);
	move_builder(c, clearing.next);
	struct branch copying = begin_branch(
		c, LLVMBuildAnd(c->b, has_source, has_object_flag(c, &to->place, OBJECT_HAS_SHADOW), ""),
		c->at);
	(LLVMIsAMemMoveInst(c->at) ? LLVMBuildMemMove : LLVMBuildMemCpy)(
		c->b, build_offset(c->b, to->place.shadow, to->place.offset), to->alignment,
		build_offset(c->b, from->place.shadow, from->place.offset), from->alignment, to->bytes);
	move_builder(c, copying.next);
}

void check_memory_intrinsic(struct checker *c)
{
	struct access accesses[2];
	unsigned count = LLVMIsAMemSetInst(c->at) ? 1 : 2;
	for (unsigned i = 0; i < count; i++) {
		accesses[i] =
			describe_access(c, LLVMGetOperand(c->at, i), i ? SITE_READS : SITE_WRITES, NULL);
		accesses[i].bytes = build_adapted(c->b, LLVMGetOperand(c->at, 2), LLVMInt64Type());
		accesses[i].alignment = param_alignment(c->at, i);
	}
	struct branch guard = begin_guard(c, accesses, count);
	for (unsigned i = count; i--;)
		watch_access(c, &accesses[i]);
	if (count == 1)
		write_shadow(c, accesses, NULL);
	else if (c->follows_values)
		copy_shadow(c, &accesses[0], &accesses[1]);
	end_guard(c, &guard, NULL, NULL);
}

/* From the first element to the end of the last. Past 2^32 of either, it is more than any object has. */
static LLVMValueRef span_of(struct checker *c, LLVMValueRef count, LLVMValueRef stride, unsigned element)
{
	LLVMValueRef most = const_i64(INT64_C(1) << 48);
	LLVMValueRef steps = LLVMBuildMul(c->b, LLVMBuildSub(c->b, count, const_i64(1), ""), stride, "");
	LLVMValueRef is_vast = LLVMBuildICmp(c->b, LLVMIntUGT, LLVMBuildOr(c->b, count, stride, ""),
	                                     const_i64(UINT32_MAX), "");
	steps = LLVMBuildSelect(c->b, is_vast, most, build_umin(c->b, steps, most), "");
	LLVMValueRef bytes =
		LLVMBuildMul(c->b, LLVMBuildAdd(c->b, steps, const_i64(1), ""), const_i64(element), "");
	return LLVMBuildSelect(c->b, LLVMBuildIsNull(c->b, count, ""), const_i64(0), bytes, "");
}

/* The copy is the group's and not any item's, so the hook keeps its shadow and finds its races. */
void check_async_copy(struct checker *c, const struct signature *signature)
{
	const struct param_type *type = &signature->params[0];
	unsigned element = element_bytes(type) * (type->count == 3 ? 4 : type->count);
	LLVMValueRef count = LLVMGetOperand(c->at, 2), strides[2];
	check_use_of(c, count, "is the length of a copy");
	struct access sides[2];
	for (unsigned i = 0; i < 2; i++) {
		sides[i] = describe_access(c, LLVMGetOperand(c->at, i), i ? SITE_READS : SITE_WRITES, NULL);
		bool is_strided =
			strstr(signature->name, "strided") && declared_space(sides[i].pointer) != SPACE_LOCAL;
		strides[i] = is_strided ? LLVMGetOperand(c->at, 3) : const_i64(1);
		sides[i].bytes = span_of(c, count, strides[i], element);
		sides[i].alignment = element;
		sides[i].builtin = signature->name;
	}
	struct branch guard = begin_guard(c, sides, 2);
	for (unsigned i = 2; has_flag(c->kernel, VARIANT_CHECKS_BY_GROUP) && i--;) {
		struct check_site site = { .action = i ? SITE_COPY_SOURCE : SITE_COPY_TARGET,
			                   .flags = sides[i].flags,
			                   .size = element,
			                   .alignment = element };
		LLVMValueRef shape =
			LLVMBuildOr(c->b, count, LLVMBuildShl(c->b, strides[i], const_i64(32), ""), "");
		build_check(c, NULL, add_check_site(c, site, signature->name),
		            (struct operands){ sides[i].place.object, sides[i].place.offset, shape });
	}
	end_guard(c, &guard, NULL, NULL);
}
