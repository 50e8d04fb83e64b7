/*
 * Follows uninitialised values through arithmetic. It is no fault to read one, or to compute with it: tiles
 * have corners that nothing fills, and vectors have spare components. The fault is to let one decide
 * something.
 *
 *   before:  %sum = fadd float %a, %b
 *   after:   the same, and %sum.origin = umax(%a.origin, %b.origin)
 */
#include "compiler/builtins/signature.h"
#include "compiler/check/checker.h"

#include <string.h>

LLVMTypeRef origin_type(LLVMTypeRef type)
{
	return is_vector(type) ? LLVMVectorType(LLVMInt32Type(), element_count(type)) : LLVMInt32Type();
}

LLVMValueRef origin_of(struct checker *c, LLVMValueRef value)
{
	LLVMValueRef origin = map_get(&c->origins, value);
	return origin ? origin : LLVMConstNull(origin_type(LLVMTypeOf(value)));
}

void set_origin(struct checker *c, LLVMValueRef value, LLVMValueRef origin)
{
	require(LLVMTypeOf(origin) == origin_type(LLVMTypeOf(value)));
	map_put(&c->origins, value, origin);
}

LLVMValueRef build_origin(struct checker *c, unsigned site, LLVMValueRef object)
{
	enum { NO_SITE = (1 << ORIGIN_SITE_BITS) - 1 };
	LLVMValueRef fits = LLVMBuildICmp(c->b, LLVMIntULT, object, const_i32(ORIGIN_MOST_OBJECTS), "");
	object = LLVMBuildSelect(c->b, fits, object, const_i32(OBJECT_FOREIGN), "");
	return LLVMBuildOr(c->b, LLVMBuildShl(c->b, object, const_i32(ORIGIN_SITE_BITS), ""),
	                   const_i32(min_u64(site, NO_SITE)), "");
}

static LLVMValueRef either(struct checker *c, LLVMValueRef a, LLVMValueRef b)
{
	if (LLVMIsNull(a) || LLVMIsNull(b) || a == b)
		return LLVMIsNull(a) ? b : a;
	return build_intrinsic(c->b, "llvm.umax", (LLVMTypeRef[]){ LLVMTypeOf(a) }, 1,
	                       (LLVMValueRef[]){ a, b });
}

static LLVMValueRef component(struct checker *c, LLVMValueRef origin, unsigned i)
{
	return is_vector(LLVMTypeOf(origin)) ? LLVMBuildExtractElement(c->b, origin, const_i32(i), "")
	                                     : origin;
}

/* Each component of the result stands for those of the origin that lie in the same part of the value. */
static LLVMValueRef reshape(struct checker *c, LLVMValueRef origin, LLVMTypeRef type)
{
	if (LLVMTypeOf(origin) == type || LLVMIsNull(origin))
		return LLVMIsNull(origin) ? LLVMConstNull(type) : origin;
	unsigned from = element_count(LLVMTypeOf(origin)), to = element_count(type);
	LLVMValueRef result = LLVMConstNull(type);
	for (unsigned i = 0; i < to; i++) {
		LLVMValueRef part = const_i32(0);
		for (unsigned k = i * from / to; k * to < (i + 1) * from; k++)
			part = either(c, part, component(c, origin, k));
		result =
			is_vector(type) ? LLVMBuildInsertElement(c->b, result, part, const_i32(i), "") : part;
	}
	return result;
}

static LLVMValueRef of_operands(struct checker *c, LLVMValueRef instruction, unsigned first, unsigned end)
{
	LLVMTypeRef type = origin_type(LLVMTypeOf(instruction));
	LLVMValueRef origin = LLVMConstNull(type);
	for (unsigned i = first; i < end; i++)
		origin = either(c, origin, reshape(c, origin_of(c, LLVMGetOperand(instruction, i)), type));
	return origin;
}

static LLVMValueRef choose(struct checker *c, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no)
{
	return yes == no ? yes : LLVMBuildSelect(c->b, condition, yes, no, "");
}

/* clang writes `?:` on vectors with masks, so what an initialised zero hides must not count. */
static LLVMValueRef of_and(struct checker *c, LLVMValueRef instruction)
{
	LLVMValueRef origin = of_operands(c, instruction, 0, 2);
	for (unsigned i = 0; i < 2; i++) {
		LLVMValueRef operand = LLVMGetOperand(instruction, i);
		if (LLVMIsNull(origin_of(c, LLVMGetOperand(instruction, !i))))
			continue;
		LLVMValueRef hides = LLVMBuildAnd(c->b, LLVMBuildIsNull(c->b, operand, ""),
		                                  LLVMBuildIsNull(c->b, origin_of(c, operand), ""), "");
		origin = choose(c, hides, LLVMConstNull(LLVMTypeOf(origin)), origin);
	}
	return origin;
}

static LLVMValueRef of_shuffle(struct checker *c, LLVMValueRef shuffle)
{
	LLVMValueRef result = LLVMConstNull(origin_type(LLVMTypeOf(shuffle)));
	int width = element_count(LLVMTypeOf(LLVMGetOperand(shuffle, 0)));
	for (unsigned i = 0; i < LLVMGetNumMaskElements(shuffle); i++) {
		int index = LLVMGetMaskValue(shuffle, i);
		if (index >= 0)
			result = LLVMBuildInsertElement(
				c->b, result,
				component(c, origin_of(c, LLVMGetOperand(shuffle, index / width)),
			                  index % width),
				const_i32(i), "");
	}
	return result;
}

static LLVMValueRef of_call(struct checker *c, LLVMValueRef call)
{
	const char *name = parse_signature(callee_name(call)).name;
	if (!strcmp(name, "select")) {
		LLVMValueRef mask = LLVMGetOperand(call, 2);
		LLVMValueRef takes_second =
			LLVMBuildICmp(c->b, is_vector(LLVMTypeOf(mask)) ? LLVMIntSLT : LLVMIntNE, mask,
		                      LLVMConstNull(LLVMTypeOf(mask)), "");
		return either(
			c, origin_of(c, mask),
			choose(c, takes_second, of_operands(c, call, 1, 2), of_operands(c, call, 0, 1)));
	}
	/* Only the mask is sure to matter. */
	unsigned count = LLVMGetNumArgOperands(call);
	return of_operands(c, call,
	                   starts_with(name, "shuffle") || !strcmp(name, "bitselect") ? count - 1 : 0, count);
}

static LLVMValueRef of_result(struct checker *c, LLVMValueRef instruction)
{
	LLVMValueRef first = LLVMGetOperand(instruction, 0);
	switch (opcode_of(instruction)) {
	case LLVMAnd: return of_and(c, instruction);
	case LLVMCall: return of_call(c, instruction);
	case LLVMShuffleVector: return of_shuffle(c, instruction);
	case LLVMSelect:
		return either(c, of_operands(c, instruction, 0, 1),
		              choose(c, first, of_operands(c, instruction, 1, 2),
		                     of_operands(c, instruction, 2, 3)));
	case LLVMExtractElement:
		return either(c, of_operands(c, instruction, 1, 2),
		              LLVMBuildExtractElement(c->b, origin_of(c, first),
		                                      LLVMGetOperand(instruction, 1), ""));
	case LLVMInsertElement:
		return LLVMBuildInsertElement(c->b, origin_of(c, first),
		                              origin_of(c, LLVMGetOperand(instruction, 1)),
		                              LLVMGetOperand(instruction, 2), "");
	/* An aggregate has one origin for all its members, which would blame the wrong one. */
	case LLVMInsertValue: return const_i32(0);
	default: return of_operands(c, instruction, 0, LLVMGetNumOperands(instruction));
	}
}

void follow_value(struct checker *c, LLVMValueRef instruction)
{
	if (!c->follows_values || is_void(LLVMTypeOf(instruction)))
		return;
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		if (!LLVMIsNull(origin_of(c, LLVMGetOperand(instruction, i)))) {
			set_origin(c, instruction, of_result(c, instruction));
			return;
		}
	}
}

void check_use(struct checker *c, LLVMValueRef when, LLVMValueRef origin, const char *how)
{
	if (LLVMIsNull(origin) || (when && LLVMIsNull(when)))
		return;
	origin = reshape(c, origin, LLVMInt32Type());
	LLVMValueRef is_unset = LLVMBuildICmp(c->b, LLVMIntUGT, origin, const_i32(ORIGIN_KEPT), "");
	build_check(c, when ? LLVMBuildAnd(c->b, when, is_unset, "") : is_unset,
	            add_check_site(c, (struct check_site){ .action = SITE_USE }, how),
	            (struct operands){ .object = origin });
}

void check_use_of(struct checker *c, LLVMValueRef value, const char *how)
{
	check_use(c, NULL, origin_of(c, value), how);
}
