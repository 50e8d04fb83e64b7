/* Builtins are checked by what the specification says they do. The library's own code is left as it is. */
#include "abi/image.h"
#include "compiler/builtins/signature.h"
#include "compiler/check/checker.h"
#include "compiler/lower/lower.h"

#include <stdlib.h>
#include <string.h>

static LLVMValueRef argument(const struct checker *c, unsigned index)
{
	return LLVMGetOperand(c->at, index);
}

static struct access access_through(struct checker *c, const struct signature *signature, unsigned index,
                                    uint32_t flags, unsigned count)
{
	const struct param_type *type = &signature->params[index];
	struct access access = describe_access(c, argument(c, index), flags, NULL);
	access.unit = access.alignment = element_bytes(type);
	access.count = count;
	access.is_floating = !strcmp(type->element, "half") || !strcmp(type->element, "float") ||
	                     !strcmp(type->element, "double");
	access.builtin = signature->name;
	return access;
}

static void check_vector_access(struct checker *c, const struct signature *signature)
{
	const char *name = signature->name;
	unsigned last = signature->param_count - 1;
	unsigned count = max_u64(strtoul(name + strcspn(name, "0123456789"), NULL, 10), 1);
	bool stores = starts_with(name, "vstore"), is_aligned = strstr(name, "a_half");
	struct access access = access_through(c, signature, last, stores ? SITE_WRITES : SITE_READS, count);
	unsigned step = access.unit * (is_aligned && count == 3 ? 4 : count);
	access.alignment = is_aligned ? step : access.unit;
	check_use_of(c, argument(c, last - 1), "is part of an address");
	access.place.offset =
		LLVMBuildAdd(c->b, access.place.offset,
	                     LLVMBuildMul(c->b, argument(c, last - 1), const_i64(step), ""), "");
	access.stored = stores ? argument(c, 0) : NULL;
	(stores ? check_write : check_read)(c, access);
}

/* Such as sincos, which gives a second result through a pointer. */
static void check_second_result(struct checker *c, const struct signature *signature)
{
	unsigned last = signature->param_count - 1;
	struct access access = access_through(c, signature, last, SITE_WRITES, signature->params[last].count);
	LLVMValueRef origin = origin_of(c, argument(c, 0));
	struct branch guard = begin_guard(c, &access, 1);
	watch_access(c, &access);
	write_shadow(c, &access, origin);
	end_guard(c, &guard, origin, NULL);
}

static LLVMValueRef argument_of_type(const struct checker *c, const struct signature *signature,
                                     const char *type, unsigned otherwise)
{
	for (unsigned i = 0; i < signature->param_count; i++)
		if (!strcmp(signature->params[i].element, type))
			return argument(c, i);
	return const_i32(otherwise);
}

static LLVMValueRef build_ordering(struct checker *c, LLVMValueRef order, LLVMValueRef scope)
{
	return LLVMBuildOr(c->b, order, LLVMBuildShl(c->b, scope, const_i32(8), ""), "");
}

static bool is_c11_atomic(const char *name)
{
	static const char *const parts[] = { "_load", "_store", "_exchange", "_fetch_", "_flag_" };
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (starts_with(name, "atomic") && strstr(name, parts[i]))
			return true;
	return false;
}

/*
 * OpenCL C 1.x has no memory model. Its programs put mem_fence before the atomic that publishes data, and
 * nothing after the one that finds it. So that fence counts for the whole device, and those atomics acquire.
 */
static void check_atomic_function(struct checker *c, const struct signature *signature)
{
	const char *name = signature->name;
	struct access access = access_through(c, signature, 0, SITE_WRITES, 1);
	if (!strcmp(name, "atomic_init")) {
		access.stored = argument(c, 1);
		check_write(c, access);
		return;
	}
	access.ordering =
		build_ordering(c,
	                       argument_of_type(c, signature, "memory_order",
	                                        is_c11_atomic(name) ? ORDER_SEQ_CST : ORDER_ACQUIRE),
	                       argument_of_type(c, signature, "memory_scope", SCOPE_DEVICE));
	bool compares = strstr(name, "compare");
	enum atomic_kind kind = strstr(name, "_load")                              ? ATOMIC_LOAD
	                        : strstr(name, "_store") || strstr(name, "_clear") ? ATOMIC_STORE
	                        : strstr(name, "_xchg") || (strstr(name, "_exchange") && !compares)
	                                ? ATOMIC_EXCHANGE
	                                : ATOMIC_UPDATE;
	check_atomic(c, access, kind, compares ? argument(c, 1) : NULL);
}

static bool is_fence(const char *name)
{
	return strstr(name, "mem_fence") || !strcmp(name, "atomic_work_item_fence");
}

static void check_fence(struct checker *c, const struct signature *signature)
{
	unsigned order = starts_with(signature->name, "read_")    ? ORDER_ACQUIRE
	                 : starts_with(signature->name, "write_") ? ORDER_RELEASE
	                                                          : ORDER_ACQ_REL;
	if (has_flag(c->kernel, VARIANT_CHECKS_RACES))
		build_check(c, NULL,
		            add_check_site(c, (struct check_site){ .action = SITE_FENCE }, signature->name),
		            (struct operands){
				    .object = argument(c, 0),
				    .value = build_ordering(
					    c, argument_of_type(c, signature, "memory_order", order),
					    argument_of_type(c, signature, "memory_scope", SCOPE_DEVICE)) });
}

bool may_release(LLVMValueRef instruction)
{
	const char *name = parse_signature(callee_name(instruction)).name;
	return is_atomic_access(instruction) || is_fence(name) || is_c11_atomic(name);
}

/* Only a barrier orders memory. The other functions that all items must reach promise no such thing. */
static void check_meeting(struct checker *c, const struct signature *signature)
{
	const char *name = signature->name;
	LLVMValueRef fences = strstr(name, "barrier") ? argument(c, 0) : const_i32(0);
	LLVMValueRef shared = build_adapted(c->b, fences, LLVMInt64Type());
	/* Of a broadcast, only one item's value is used. */
	bool broadcasts = strstr(name, "broadcast"), waits = !strcmp(name, "wait_group_events");
	for (unsigned i = broadcasts; !waits && i < signature->param_count; i++) {
		check_use_of(c, argument(c, i), "is passed to a function of the whole group");
		if (broadcasts)
			shared = LLVMBuildAdd(
				c->b, LLVMBuildMul(c->b, shared, const_i64(KERNEL_MAX_GROUP_SIZE), ""),
				build_adapted(c->b, argument(c, i), LLVMInt64Type()), "");
	}
	if (!has_flag(c->kernel, VARIANT_CHECKS_BY_GROUP))
		return;
	struct check_site site = { .action = SITE_ARRIVAL,
		                   .flags = (starts_with(name, "sub_group") ? SITE_OF_SUB_GROUP : 0) |
		                            (waits ? SITE_ENDS_COPIES : 0) };
	build_check(c, NULL, add_check_site(c, site, name),
	            (struct operands){ .object = fences, .value = shared });
	move_builder(c, LLVMGetNextInstruction(c->at));
	site.action = SITE_DEPARTURE;
	build_check(c, NULL, add_check_site(c, site, name), (struct operands){ 0 });
}

/* Any items may call these. The value of a shuffle is another item's, and is taken as initialised. */
static void check_exchange(struct checker *c, const struct signature *signature)
{
	const char *name = signature->name;
	unsigned first = strstr(name, "shuffle") || strstr(name, "rotate") || strstr(name, "broadcast");
	first += starts_with(name, "intel_") && signature->param_count == 3;
	for (unsigned i = first; i < signature->param_count; i++)
		check_use_of(c, argument(c, i), "is passed to a function of the sub-group");
}

static bool is_meeting(const char *name)
{
	static const char *const whole_names[] = {
		"barrier",       "wait_group_events", "sub_group_barrier",
		"sub_group_all", "sub_group_any",     "sub_group_broadcast"
	};
	for (size_t i = 0; i < ARRAY_SIZE(whole_names); i++)
		if (!strcmp(name, whole_names[i]))
			return true;
	return starts_with(name, "work_group_") || starts_with(name, "sub_group_reduce_") ||
	       starts_with(name, "sub_group_scan_");
}

/* Such a write is kept within the image, and may cover only a part of a texel. It is not watched. */
static void follow_block_write(struct checker *c)
{
	if (!c->follows_values)
		return;
	struct access access =
		describe_access(c, argument(c, 0), SITE_IS_TEXEL | SITE_WRITES, LLVMInt8Type());
	access.place.offset = argument(c, 1);
	access.bytes = build_adapted(c->b, argument(c, 2), LLVMInt64Type());
	access.unit = 0;
	begin_branch(c, LLVMBuildICmp(c->b, LLVMIntSGE, access.place.offset, const_i64(0), ""), c->at);
	write_shadow(c, &access, NULL);
	move_builder(c, c->at);
}

static LLVMValueRef locate_texel(struct checker *c, const struct signature *signature, unsigned coordinates)
{
	const char *type = signature->params[0].element;
	LLVMValueRef given = argument(c, coordinates);
	LLVMValueRef at = LLVMConstNull(LLVMVectorType(element_type(LLVMTypeOf(given)), 3));
	unsigned axes = type[strlen("image")] - '0', is_array = strstr(type, "array") != NULL;
	for (unsigned i = 0; i < axes + is_array; i++) {
		bool is_scalar = !is_vector(LLVMTypeOf(given));
		LLVMValueRef origin = origin_of(c, given);
		check_use(c, NULL,
		          is_scalar ? origin : LLVMBuildExtractElement(c->b, origin, const_i32(i), ""),
		          "is a coordinate in an image");
		at = LLVMBuildInsertElement(
			c->b, at, is_scalar ? given : LLVMBuildExtractElement(c->b, given, const_i32(i), ""),
			const_i32(i < axes ? i : 2), "");
	}
	LLVMValueRef args[] = {
		LLVMBuildPointerCast(c->b, argument(c, 0), pointer_type(SPACE_GENERIC), ""),
		coordinates > 1 ? LLVMBuildPtrToInt(c->b, argument(c, 1), LLVMInt32Type(), "")
				: const_i32(KERNEL_SAMPLER_NEAREST),
		const_i32(axes),
		at,
	};
	const char *function = starts_with(signature->name, "write")       ? "__chronocl_locate_write"
	                       : is_floating(element_type(LLVMTypeOf(at))) ? "__chronocl_locate_sample"
	                                                                   : "__chronocl_locate_read";
	return build_named_call(c->b, function, LLVMInt64Type(), args, ARRAY_SIZE(args));
}

/* The library keeps within the image by itself, so the call needs no guard. A texel's shadow is its first
 * byte. */
static void check_image_access(struct checker *c, const struct signature *signature)
{
	bool writes = starts_with(signature->name, "write");
	struct access access = describe_access(
		c, argument(c, 0), SITE_IS_TEXEL | (writes ? SITE_WRITES : SITE_READS), LLVMInt8Type());
	access.builtin = signature->name;
	access.place.offset = locate_texel(c, signature, writes ? 1 : signature->param_count - 1);
	LLVMValueRef is_outside =
		LLVMBuildICmp(c->b, LLVMIntSLT, access.place.offset, const_i64(KERNEL_TEXEL_BORDER), "");
	access.fault_site = add_check_site(
		c,
		(struct check_site){ .action = SITE_FAULT, .flags = access.flags, .size = 1, .alignment = 1 },
		access.builtin);
	build_check(c, is_outside, access.fault_site,
	            (struct operands){ access.place.object, access.place.offset, NULL });
	if (!c->follows_values && !has_flag(c->kernel, VARIANT_CHECKS_ACCESSES))
		return;
	/* An image may have one channel, and then the others mean nothing. */
	if (writes) {
		LLVMValueRef colour = origin_of(c, argument(c, 2));
		check_use(c, NULL,
		          is_vector(LLVMTypeOf(colour))
		                  ? LLVMBuildExtractElement(c->b, colour, const_i32(0), "")
		                  : colour,
		          "is written to an image");
	}

	struct branch inside = begin_branch(
		c, LLVMBuildICmp(c->b, LLVMIntSGE, access.place.offset, const_i64(0), ""), c->at);
	access.stored = writes ? argument(c, 2) : NULL;
	watch_access(c, &access);
	LLVMValueRef origin = writes ? NULL : read_shadow(c, &access);
	if (writes) {
		LLVMValueRef field = build_offset(c->b, argument(c, 0),
		                                  const_i64(offsetof(struct kernel_image, pixel_bytes)));
		access.bytes =
			build_adapted(c->b, build_load(c->b, LLVMInt32Type(), field, 4), LLVMInt64Type());
		access.unit = 0;
		write_shadow(c, &access, NULL);
	}
	move_builder(c, c->at);
	if (!origin)
		return;
	origin = branch_result(&inside, origin, const_i32(0));
	LLVMTypeRef type = LLVMTypeOf(c->at);
	set_origin(c, c->at, is_vector(type) ? build_splat(c->b, origin, element_count(type)) : origin);
}

void check_builtin(struct checker *c)
{
	const struct signature signature = parse_signature(callee_name(c->at));
	const char *name = signature.name;
	bool takes_pointer = signature.param_count && signature.params[signature.param_count - 1].indirection;
	if (LLVMIsAMemIntrinsic(c->at)) {
		check_memory_intrinsic(c);
	} else if (starts_with(name, "llvm.lifetime.start")) {
		move_builder(c, LLVMGetNextInstruction(c->at));
		reset_variable(c, argument(c, LLVMGetNumArgOperands(c->at) - 1));
	} else if (!strcmp(name, "printf")) {
		for (unsigned i = 1; i < LLVMGetNumArgOperands(c->at); i++)
			check_use_of(c, argument(c, i), "is printed");
	} else if (starts_with(name, "vload") || starts_with(name, "vstore")) {
		check_vector_access(c, &signature);
	} else if (is_fence(name)) {
		check_fence(c, &signature);
	} else if (starts_with(name, "atom")) {
		check_atomic_function(c, &signature);
	} else if (starts_with(name, "async_work_group")) {
		check_async_copy(c, &signature);
	} else if (is_meeting(name)) {
		check_meeting(c, &signature);
	} else if (starts_with(name, "sub_group_") || starts_with(name, "intel_sub_group_")) {
		check_exchange(c, &signature);
	} else if (!strcmp(name, IMAGE_BLOCK_WRITE)) {
		follow_block_write(c);
	} else if (starts_with(name, "read_image") || starts_with(name, "write_image")) {
		check_image_access(c, &signature);
	} else if (takes_pointer && is_floating(element_type(LLVMTypeOf(c->at)))) {
		check_second_result(c, &signature);
	} else {
		follow_value(c, c->at);
	}
}
