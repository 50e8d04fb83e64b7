/*
 * Tests each access against its object, and skips one that fails.
 *
 *   before:  %x = load float, ptr %p
 *   after:   if (%p.offset < %p.size - 3 && ...) { watch; %x = load float, ptr %p; read the shadow }
 *            else { fault; %x = 0 }
 */
#include "compiler/check/checker.h"

struct access describe_access(struct checker *c, LLVMValueRef pointer, uint32_t flags, LLVMTypeRef type)
{
	struct access access = {
		.pointer = pointer, .place = provenance_of(c, pointer), .flags = flags, .alignment = 1
	};
	if (!type)
		return access;
	bool has_components = stored_size(type) == element_count(type) * stored_size(element_type(type));
	if (is_aggregate(type) || !has_components) {
		access.bytes = const_i64(stored_size(type));
		return access;
	}
	access.unit = stored_size(element_type(type));
	access.count = element_count(type);
	access.is_floating = is_floating(element_type(type));
	return access;
}

static LLVMValueRef size_of(const struct access *access)
{
	return access->bytes ? access->bytes : const_i64((int64_t)access->unit * access->count);
}

static unsigned add_access_site(struct checker *c, const struct access *access, enum site_action action)
{
	int64_t size = 0;
	is_const_int(size_of(access), &size);
	return add_check_site(c,
	                      (struct check_site){ .action = action,
	                                           .flags = access->flags,
	                                           .size = size <= UINT32_MAX ? size : 0,
	                                           .alignment = access->alignment },
	                      access->builtin);
}

static LLVMValueRef size_operand(const struct access *access)
{
	int64_t size;
	return is_const_int(size_of(access), &size) && size && size <= UINT32_MAX ? NULL : size_of(access);
}

/*
 * Most offsets are a 32-bit index times a size. The limit is then divided instead, so that lanes compare
 * words. It is under 2^31, which a negative index is not when taken as unsigned.
 */
static LLVMValueRef is_below(struct checker *c, LLVMValueRef offset, LLVMValueRef limit)
{
	int64_t size;
	LLVMValueRef index = opcode_of(offset) == LLVMMul ? LLVMGetOperand(offset, 0) : offset;
	if (has_flag(c->kernel, VARIANT_HUGE) || opcode_of(offset) != LLVMMul ||
	    !is_const_int(LLVMGetOperand(offset, 1), &size) || size <= 0 || size > INT32_MAX ||
	    (opcode_of(index) != LLVMSExt && opcode_of(index) != LLVMZExt) ||
	    LLVMTypeOf(LLVMGetOperand(index, 0)) != LLVMInt32Type())
		return LLVMBuildICmp(c->b, LLVMIntULT, offset, limit, "");
	LLVMValueRef count =
		LLVMBuildUDiv(c->b, LLVMBuildAdd(c->b, limit, const_i64(size - 1), ""), const_i64(size), "");
	return LLVMBuildICmp(c->b, LLVMIntULT, LLVMGetOperand(index, 0),
	                     build_adapted(c->b, count, LLVMInt32Type()), "");
}

/* All that does not depend on the offset goes into one limit, which the lanes mostly share. */
static LLVMValueRef build_test(struct checker *c, const struct access *access)
{
	const struct provenance *place = &access->place;
	LLVMValueRef size = size_of(access);
	LLVMValueRef is_denied =
		has_object_flag(c, place, access->flags & SITE_WRITES ? OBJECT_IS_CONSTANT : 0);
	LLVMValueRef never =
		LLVMBuildOr(c->b, is_denied, LLVMBuildICmp(c->b, LLVMIntUGT, size, place->size, ""), "");
	LLVMValueRef limit = LLVMBuildAdd(c->b, LLVMBuildSub(c->b, place->size, size, ""), const_i64(1), "");
	LLVMValueRef passes =
		is_below(c, place->offset, LLVMBuildSelect(c->b, never, const_i64(0), limit, ""));
	if (access->alignment > 1 && has_flag(c->kernel, VARIANT_CHECKS_ALIGNMENT))
		passes = LLVMBuildAnd(c->b, passes,
		                      LLVMBuildIsNull(c->b,
		                                      LLVMBuildAnd(c->b, place->offset,
		                                                   const_i64(access->alignment - 1), ""),
		                                      ""),
		                      "");
	return access->bytes ? LLVMBuildOr(c->b, passes, LLVMBuildIsNull(c->b, size, ""), "") : passes;
}

/*
 * An index may leave a row of a tile, or an array in a structure, and stay within the object. An array of one
 * element may stand for a longer one. Once a pointer is moved, it is taken to range over the whole object.
 */
static void check_indices(struct checker *c, const struct access *access)
{
	for (LLVMValueRef gep = access->pointer; LLVMIsAGetElementPtrInst(gep);
	     gep = LLVMGetOperand(gep, 0)) {
		LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
		int64_t size;
		if (LLVMGetNumOperands(gep) != 3 || !LLVMIsNull(LLVMGetOperand(gep, 1)))
			return;
		if (LLVMGetTypeKind(type) != LLVMArrayTypeKind || LLVMGetArrayLength2(type) < 2 ||
		    (is_const_int(access->place.size, &size) && (uint64_t)size == allocated_size(type)))
			continue;
		LLVMValueRef index =
			LLVMBuildIntCast2(c->b, LLVMGetOperand(gep, 2), LLVMInt64Type(), true, "");
		LLVMValueRef is_outside =
			LLVMBuildICmp(c->b, LLVMIntUGE, index, const_i64(LLVMGetArrayLength2(type)), "");
		struct check_site site = { .action = SITE_INDEX,
			                   .flags = access->flags,
			                   .size = LLVMGetArrayLength2(type) };
		if (!LLVMIsNull(is_outside))
			build_check(c, is_outside, add_check_site(c, site, NULL),
			            (struct operands){ access->place.object, access->place.offset, index });
	}
}

struct branch begin_guard(struct checker *c, struct access *accesses, unsigned count)
{
	LLVMValueRef all = NULL, next = LLVMGetNextInstruction(c->at);
	for (struct access *access = accesses; access < accesses + count; access++) {
		check_use_of(c, access->pointer, "is part of an address");
		access->passes = build_test(c, access);
		access->fault_site = add_access_site(c, access, SITE_FAULT);
		all = all ? LLVMBuildAnd(c->b, all, access->passes, "") : access->passes;
	}
	struct branch guard = begin_branch(c, all, next);
	if (guard.skipped) {
		LLVMInstructionRemoveFromParent(c->at);
		LLVMInsertIntoBuilder(c->b, c->at);
		LLVMValueRef branch = LLVMGetBasicBlockTerminator(guard.skipped);
		guard.skipped = add_block(c->b);
		LLVMSetSuccessor(branch, 1, guard.skipped);
		mark_unlikely(branch, 1);
		LLVMPositionBuilderAtEnd(c->b, guard.skipped);
		for (const struct access *access = accesses; access < accesses + count; access++)
			build_check(c, count > 1 ? LLVMBuildNot(c->b, access->passes, "") : NULL,
			            access->fault_site,
			            (struct operands){ access->place.object, access->place.offset,
			                               size_operand(access) });
		LLVMBuildBr(c->b, LLVMGetInstructionParent(next));
	}
	move_builder(c, c->at);
	/* A builtin may be given the address of an array's end, and an offset from there. */
	if (!LLVMIsACallInst(c->at) || accesses->flags & SITE_IS_ATOMIC)
		check_indices(c, accesses);
	return guard;
}

LLVMValueRef end_guard(struct checker *c, const struct branch *guard, LLVMValueRef origin,
                       LLVMValueRef otherwise)
{
	LLVMTypeRef type = LLVMTypeOf(c->at);
	move_builder(c, guard->next);
	if (is_void(type))
		return NULL;
	LLVMValueRef result = branch_result(guard, c->at, otherwise ? otherwise : LLVMConstNull(type));
	if (result != c->at) {
		LLVMReplaceAllUsesWith(c->at, result);
		LLVMSetOperand(result, 0, c->at);
	}
	if (origin && LLVMTypeOf(origin) == origin_type(type))
		set_origin(c, result, branch_result(guard, origin, LLVMConstNull(LLVMTypeOf(origin))));
	if (is_pointer(type))
		trace_pointer(c, result);
	return result;
}

/* Two writes of one value leave the same memory in either order, and are not taken for a race. */
static LLVMValueRef hash_of(struct checker *c, LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value), element = element_type(type);
	LLVMValueRef hash = NULL;
	for (unsigned i = 0; i < element_count(type); i++) {
		/* The fourth component of a vector of three is poison. */
		if (LLVMIsAShuffleVectorInst(value) && LLVMGetMaskValue(value, i) < 0)
			continue;
		LLVMValueRef part =
			is_vector(type) ? LLVMBuildExtractElement(c->b, value, const_i32(i), "") : value;
		part = is_pointer(element) ? LLVMBuildPtrToInt(c->b, part, LLVMInt64Type(), "")
		       : is_floating(element)
		               ? LLVMBuildBitCast(c->b, part, LLVMIntType(8 * stored_size(element)), "")
		               : part;
		if (stored_size(element) > 4)
			part = LLVMBuildAdd(
				c->b,
				LLVMBuildMul(c->b,
			                     LLVMBuildLShr(c->b, part, const_int(LLVMTypeOf(part), 32), ""),
			                     const_int(LLVMTypeOf(part), 0x01000193), ""),
				part, "");
		part = build_adapted(c->b, part, LLVMInt32Type());
		hash = hash ? LLVMBuildAdd(c->b, LLVMBuildMul(c->b, hash, const_i32(0x01000193), ""), part,
		                           "")
		            : part;
	}
	return hash ? LLVMBuildFreeze(c->b, hash, "") : const_i32(0);
}

void watch_access(struct checker *c, const struct access *access)
{
	if (!has_flag(c->kernel, VARIANT_CHECKS_ACCESSES) || !access->flags)
		return;
	LLVMValueRef when = has_object_flag(c, &access->place, OBJECT_IS_WATCHED | denials_of(access->flags));
	if (LLVMIsNull(when))
		return;
	struct access watched = *access;
	LLVMValueRef value = access->ordering ? access->ordering : size_operand(access);
	if (!value && access->stored && access->unit && has_flag(c->kernel, VARIANT_CHECKS_RACES)) {
		value = hash_of(c, access->stored);
		watched.flags |= SITE_HAS_HASH;
	}
	build_check(c, when, add_access_site(c, &watched, SITE_ACCESS),
	            (struct operands){ access->place.object, access->place.offset, value });
}

static LLVMTypeRef components_type(LLVMTypeRef element, unsigned count)
{
	return count > 1 ? LLVMVectorType(element, count) : element;
}

static struct branch begin_shadow(struct checker *c, const struct access *access)
{
	LLVMValueRef has_shadow = has_object_flag(c, &access->place, OBJECT_HAS_SHADOW);
	return begin_branch(c, has_shadow, builder_position(c->b));
}

static bool may_have_shadow(struct checker *c, const struct access *access)
{
	return c->follows_values && !LLVMIsNull(has_object_flag(c, &access->place, OBJECT_HAS_SHADOW));
}

/* Programs read the ragged end of a row of bytes as a word, so an integer with any written byte passes. */
LLVMValueRef read_shadow(struct checker *c, const struct access *access)
{
	if (!access->unit || !may_have_shadow(c, access))
		return NULL;
	struct branch branch = begin_shadow(c, access);
	LLVMTypeRef type = components_type(LLVMIntType(8 * access->unit), access->count);
	LLVMValueRef shadow =
		build_load(c->b, type, build_offset(c->b, access->place.shadow, access->place.offset),
	                   access->alignment);
	LLVMValueRef is_unset = access->is_floating
	                                ? LLVMBuildIsNotNull(c->b, shadow, "")
	                                : LLVMBuildICmp(c->b, LLVMIntEQ, shadow, LLVMConstAllOnes(type), "");
	LLVMValueRef origin = access->flags ? build_origin(c, access->fault_site, access->place.object)
	                                    : const_i32(ORIGIN_KEPT);
	LLVMValueRef none = LLVMConstNull(origin_type(type));
	origin = LLVMBuildSelect(c->b, is_unset,
	                         access->count > 1 ? build_splat(c->b, origin, access->count) : origin, none,
	                         "");
	move_builder(c, branch.next);
	return branch_result(&branch, origin, none);
}

/* What has been reported counts as written from then on, so that one bug gives one finding. */
void write_shadow(struct checker *c, const struct access *access, LLVMValueRef origin)
{
	if (!c->follows_values)
		return;
	LLVMValueRef is_global = has_object_flag(c, &access->place, OBJECT_IS_GLOBAL);
	if (origin)
		check_use(c, is_global, origin, "is written to global memory");
	if (!may_have_shadow(c, access))
		return;
	struct branch branch = begin_shadow(c, access);
	LLVMValueRef shadow = build_offset(c->b, access->place.shadow, access->place.offset);
	if (access->unit) {
		LLVMTypeRef type = components_type(LLVMIntType(8 * access->unit), access->count);
		LLVMValueRef bytes = LLVMConstNull(type);
		if (origin && !LLVMIsNull(origin))
			bytes = LLVMBuildSExt(
				c->b,
				LLVMBuildSelect(c->b, is_global,
			                        LLVMBuildICmp(c->b, LLVMIntEQ, origin,
			                                      const_int(LLVMTypeOf(origin), ORIGIN_KEPT), ""),
			                        LLVMBuildIsNotNull(c->b, origin, ""), ""),
				type, "");
		build_store(c->b, bytes, shadow, access->alignment);
	} else {
		LLVMBuildMemSet(c->b, shadow, const_int(LLVMInt8Type(), 0), access->bytes, access->alignment);
	}
	move_builder(c, branch.next);
}

void let_escape(struct checker *c, LLVMValueRef pointer)
{
	struct provenance place = provenance_of(c, pointer);
	bool may_be_private =
		declared_space(pointer) == SPACE_PRIVATE || declared_space(pointer) == SPACE_GENERIC;
	if (!c->follows_values || !may_be_private)
		return;
	struct branch branch =
		begin_branch(c, has_object_flag(c, &place, OBJECT_IS_PRIVATE), builder_position(c->b));
	LLVMBuildMemSet(c->b, place.shadow, const_int(LLVMInt8Type(), 0), place.size, 1);
	move_builder(c, branch.next);
}

void check_read(struct checker *c, struct access access)
{
	struct branch guard = begin_guard(c, &access, 1);
	watch_access(c, &access);
	end_guard(c, &guard, read_shadow(c, &access), NULL);
}

void check_write(struct checker *c, struct access access)
{
	if (is_pointer(LLVMTypeOf(access.stored)))
		let_escape(c, access.stored);
	struct branch guard = begin_guard(c, &access, 1);
	watch_access(c, &access);
	write_shadow(c, &access, origin_of(c, access.stored));
	end_guard(c, &guard, NULL, NULL);
}

/* Another thread may see the new value at once, so the shadow is written before it and read after. */
void check_atomic(struct checker *c, struct access access, enum atomic_kind kind, LLVMValueRef expected)
{
	static const char use[] = "is used in an atomic operation";
	access.flags = SITE_IS_ATOMIC | (kind != ATOMIC_STORE ? SITE_READS : 0) |
	               (kind != ATOMIC_LOAD ? SITE_WRITES : 0);
	struct access accesses[] = { access, access };
	if (expected) {
		accesses[1].pointer = expected;
		accesses[1].place = provenance_of(c, expected);
		accesses[1].flags = SITE_READS;
		accesses[1].ordering = NULL;
	}
	for (int i = 0; i < LLVMGetNumOperands(c->at); i++)
		if (!is_pointer(LLVMTypeOf(LLVMGetOperand(c->at, i))))
			check_use_of(c, LLVMGetOperand(c->at, i), use);
	struct branch guard = begin_guard(c, accesses, expected ? 2 : 1);
	watch_access(c, &accesses[0]);
	LLVMValueRef origin = expected ? read_shadow(c, &accesses[1]) : NULL;
	if (origin)
		check_use(c, NULL, origin, use);
	origin = kind == ATOMIC_EXCHANGE ? read_shadow(c, &accesses[0]) : NULL;
	if (kind == ATOMIC_STORE || kind == ATOMIC_EXCHANGE)
		write_shadow(c, &accesses[0], NULL);

	move_builder(c, LLVMGetNextInstruction(c->at));
	if (kind != ATOMIC_STORE && c->checks->may_release && has_flag(c->kernel, VARIANT_CHECKS_RACES))
		build_check(c, has_object_flag(c, &access.place, OBJECT_IS_WATCHED),
		            add_access_site(c, &access, SITE_ACQUIRE),
		            (struct operands){ access.place.object, access.place.offset, access.ordering });
	if (kind == ATOMIC_LOAD || kind == ATOMIC_UPDATE)
		origin = read_shadow(c, &accesses[0]);
	if (origin && kind == ATOMIC_UPDATE)
		check_use(c, NULL, origin, use);
	/* A loop that retries a skipped exchange must end. */
	end_guard(c, &guard, kind == ATOMIC_UPDATE ? NULL : origin,
	          expected ? const_int(LLVMTypeOf(c->at), true) : NULL);
}

/* To assign to a component, clang loads the vector, changes it and stores it. The source reads nothing. */
static bool is_written_back(LLVMValueRef load)
{
	for (LLVMValueRef value = load; is_vector(LLVMTypeOf(value));) {
		LLVMUseRef use = LLVMGetFirstUse(value);
		if (!use || LLVMGetNextUse(use))
			return false;
		LLVMValueRef user = LLVMGetUser(use);
		if (LLVMIsAStoreInst(user))
			return value != load && address_of(user) == address_of(load);
		if (!LLVMIsAInsertElementInst(user) && !LLVMIsAShuffleVectorInst(user))
			return false;
		value = user;
	}
	return false;
}

static unsigned order_of(LLVMValueRef atomic)
{
	switch (LLVMIsAAtomicCmpXchgInst(atomic) ? LLVMGetCmpXchgSuccessOrdering(atomic)
	                                         : LLVMGetOrdering(atomic)) {
	case LLVMAtomicOrderingAcquire: return ORDER_ACQUIRE;
	case LLVMAtomicOrderingRelease: return ORDER_RELEASE;
	case LLVMAtomicOrderingAcquireRelease:
	case LLVMAtomicOrderingSequentiallyConsistent: return ORDER_ACQ_REL;
	default: return ORDER_RELAXED;
	}
}

void check_instruction_access(struct checker *c)
{
	LLVMValueRef instruction = c->at;
	bool loads = LLVMIsALoadInst(instruction), stores = LLVMIsAStoreInst(instruction);
	struct access access = describe_access(c, address_of(instruction), loads ? SITE_READS : SITE_WRITES,
	                                       accessed_type(instruction));
	access.alignment = LLVMGetAlignment(instruction);
	if (is_atomic_access(instruction)) {
		access.ordering = const_i64(CHECK_ORDERING(order_of(instruction), SCOPE_DEVICE));
		bool exchanges = LLVMIsAAtomicRMWInst(instruction) &&
		                 LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg;
		check_atomic(c, access,
		             loads       ? ATOMIC_LOAD
		             : stores    ? ATOMIC_STORE
		             : exchanges ? ATOMIC_EXCHANGE
		                         : ATOMIC_UPDATE,
		             NULL);
	} else if (stores) {
		access.stored = LLVMGetOperand(instruction, 0);
		check_write(c, access);
	} else if (is_written_back(instruction)) {
		access.flags = 0;
		check_read(c, access);
	} else if (LLVMGetVolatile(instruction) && access.count == 1 && access.unit >= 4 &&
	           declared_space(access.pointer) != SPACE_PRIVATE) {
		/* OpenCL C 1.x has no other atomic load. */
		access.ordering = const_i64(CHECK_ORDERING(ORDER_ACQUIRE, SCOPE_DEVICE));
		check_atomic(c, access, ATOMIC_LOAD, NULL);
	} else {
		check_read(c, access);
	}
}
