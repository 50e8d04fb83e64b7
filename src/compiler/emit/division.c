/* Vector units do not divide integers. A real quotient with enough bits truncates to theirs. */
#include "compiler/emit/emitter.h"
#include "compiler/ir/extras.h"

/*
 * A divisor that the lanes share is inverted once. Rounding must not take a whole quotient below itself, so
 * the inverse is made a little too large; for a dividend under 2^50 that lifts no other to the next integer.
 */
#define NUDGED_ONE (1 + 0x1p-51)
enum { EXACT_BITS = 50, SMALL_BITS = 15 };

struct division {
	struct emitter *e;
	LLVMValueRef a, b;
	LLVMValueRef shared_b; /* A scalar, or NULL. */
	bool is_signed, gives_remainder;
};

static LLVMTypeRef like(const struct division *d, LLVMTypeRef element)
{
	return LLVMVectorType(element, element_count(LLVMTypeOf(d->a)));
}

static LLVMValueRef real_constant(const struct division *d, double value)
{
	return build_splat(d->e->b, LLVMConstReal(LLVMDoubleType(), value), element_count(LLVMTypeOf(d->a)));
}

static LLVMValueRef to_real(const struct division *d, LLVMValueRef integer, LLVMTypeRef real)
{
	return LLVMBuildCast(d->e->b, d->is_signed ? LLVMSIToFP : LLVMUIToFP, integer, real, "");
}

static LLVMValueRef double_quotient(const struct division *d, LLVMValueRef a, LLVMValueRef b)
{
	LLVMBuilderRef builder = d->e->b;
	if (!d->shared_b)
		return LLVMBuildFDiv(builder, a, b, "");
	LLVMValueRef inverse = LLVMBuildFDiv(builder, LLVMConstReal(LLVMDoubleType(), NUDGED_ONE),
	                                     to_real(d, d->shared_b, LLVMDoubleType()), "");
	return LLVMBuildFMul(builder, a, build_splat(builder, inverse, element_count(LLVMTypeOf(a))), "");
}

static LLVMValueRef quotient_of_shorts(const struct division *d)
{
	LLVMTypeRef real = like(d, LLVMFloatType());
	LLVMValueRef exact = LLVMBuildFDiv(d->e->b, to_real(d, d->a, real), to_real(d, d->b, real), "");
	return LLVMBuildCast(d->e->b, d->is_signed ? LLVMFPToSI : LLVMFPToUI, exact, LLVMTypeOf(d->a), "");
}

static LLVMValueRef quotient_of_words(const struct division *d)
{
	LLVMBuilderRef builder = d->e->b;
	LLVMTypeRef real = like(d, LLVMDoubleType()), type = LLVMTypeOf(d->a);
	LLVMValueRef exact = double_quotient(d, to_real(d, d->a, real), to_real(d, d->b, real));
	/*
	 * The signed conversion is the one that every target has, and only a division by 1 can give more than
	 * it holds.
	 */
	LLVMValueRef quotient = LLVMBuildTruncOrBitCast(
		builder, LLVMBuildFPToSI(builder, exact, like(d, LLVMInt32Type()), ""), type, "");
	if (d->is_signed)
		return quotient;
	return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, d->b, const_int(type, 1), ""), d->a,
	                       quotient, "");
}

/* From 2^52 on, the low bits of a double are an integer. */
static LLVMValueRef small_to_double(const struct division *d, LLVMValueRef integer)
{
	LLVMValueRef base = real_constant(d, 0x1p52);
	LLVMValueRef bits =
		LLVMBuildOr(d->e->b, integer, LLVMBuildBitCast(d->e->b, base, LLVMTypeOf(integer), ""), "");
	return LLVMBuildFSub(d->e->b, LLVMBuildBitCast(d->e->b, bits, LLVMTypeOf(base), ""), base, "");
}

static LLVMValueRef divide_small_longs(const struct division *d)
{
	LLVMBuilderRef builder = d->e->b;
	LLVMTypeRef real = like(d, LLVMDoubleType()), type = LLVMTypeOf(d->a);
	LLVMValueRef a = small_to_double(d, d->a), b = small_to_double(d, d->b),
		     base = real_constant(d, 0x1p52);
	LLVMValueRef result = build_intrinsic(builder, "llvm.trunc", &real, 1,
	                                      (LLVMValueRef[]){ double_quotient(d, a, b) });
	if (d->gives_remainder)
		result = LLVMBuildFSub(builder, a, LLVMBuildFMul(builder, result, b, ""), "");
	LLVMValueRef bits = LLVMBuildBitCast(builder, LLVMBuildFAdd(builder, result, base, ""), type, "");
	return LLVMBuildXor(builder, bits, LLVMBuildBitCast(builder, base, type, ""), "");
}

/* Most are indices, or products of two words. The others go a lane at a time. */
static LLVMValueRef divide_longs(const struct division *d, LLVMValueRef instruction)
{
	struct emitter *e = d->e;
	LLVMTypeRef type = LLVMTypeOf(d->a);
	e->used_choices |= CHOICE_FLOAT_DIVISION;
	LLVMValueRef bits = LLVMBuildOr(e->b, d->a, d->b, "");
	if (e->mask)
		bits = LLVMBuildSelect(e->b, active_lanes(e, e->mask), bits, LLVMConstNull(type), "");
	bits = build_intrinsic(e->b, "llvm.vector.reduce.or", &type, 1,
	                       (LLVMValueRef[]){ LLVMBuildFreeze(e->b, bits, "") });
	LLVMBasicBlockRef after = add_block(e->b), large = add_block(e->b), small = add_block(e->b);
	LLVMBuildCondBr(e->b, LLVMBuildICmp(e->b, LLVMIntULT, bits, const_i64(INT64_C(1) << EXACT_BITS), ""),
	                small, large);

	LLVMPositionBuilderAtEnd(e->b, small);
	LLVMValueRef in_doubles = divide_small_longs(d);
	LLVMBuildBr(e->b, after);
	LLVMPositionBuilderAtEnd(e->b, large);
	LLVMValueRef by_lane = emit_for_each_lane(e, instruction);
	large = LLVMGetInsertBlock(e->b);
	LLVMBuildBr(e->b, after);

	LLVMPositionBuilderAtEnd(e->b, after);
	LLVMValueRef result = LLVMBuildPhi(e->b, type, "");
	add_incoming(result, in_doubles, small);
	add_incoming(result, by_lane, large);
	return result;
}

/*
 * As for a local id that is spread over a tile. With a dividend of n bits and a divisor of m, the inverse
 * rounded up to n + m binary places gives every quotient (Granlund and Montgomery), and the product fits a
 * word.
 */
static LLVMValueRef divide_small(const struct division *d, unsigned bits, uint32_t divisor)
{
	LLVMBuilderRef builder = d->e->b;
	LLVMTypeRef words = like(d, LLVMInt32Type());
	unsigned places = bits + 32 - __builtin_clz(divisor);
	LLVMValueRef a = LLVMBuildTruncOrBitCast(builder, d->a, words, ""),
		     product = LLVMBuildMul(builder, a,
	                                    const_int(words, divide_up(UINT64_C(1) << places, divisor)), ""),
		     result = LLVMBuildLShr(builder, product, const_int(words, places), "");
	if (d->gives_remainder)
		result = LLVMBuildSub(builder, a,
		                      LLVMBuildMul(builder, result, const_int(words, divisor), ""), "");
	return LLVMBuildZExtOrBitCast(builder, result, LLVMTypeOf(d->a), "");
}

LLVMValueRef widen_division(struct emitter *e, LLVMValueRef division, LLVMValueRef a, LLVMValueRef b)
{
	LLVMOpcode opcode = opcode_of(division);
	LLVMValueRef divisor = LLVMGetOperand(division, 1);
	bool is_scalar = !is_vector(LLVMTypeOf(division));
	const struct division d = {
		.e = e,
		.a = a,
		.b = b,
		.shared_b = is_scalar && is_uniform(shape_of(e->shapes, divisor)) ? row_value(e, divisor, 0)
		                                                                  : NULL,
		.is_signed = opcode == LLVMSDiv || opcode == LLVMSRem,
		.gives_remainder = opcode == LLVMSRem || opcode == LLVMURem,
	};
	unsigned bits = LLVMGetIntTypeWidth(element_type(LLVMTypeOf(division)));
	int64_t constant;
	if (bits >= 32 && is_const_int(divisor, &constant) && constant > 0 && !(constant >> SMALL_BITS) &&
	    e->plan->divides_small && !(possible_bits(division, 0) >> SMALL_BITS)) {
		e->used_choices |= CHOICE_SMALL_DIVISION;
		return divide_small(&d, 64 - __builtin_clzll(possible_bits(division, 0) | 1), constant);
	}
	if (bits == 64 && is_scalar && LLVMGetFirstUse(division) && e->plan->divides_longs_in_floats &&
	    !(is_const_int(divisor, &constant) &&
	      (constant <= 0 || constant >> EXACT_BITS || is_power_of_two(constant))))
		return divide_longs(&d, division);
	if (LLVMIsAConstant(divisor))
		return LLVMBuildBinOp(e->b, opcode, a, b, "");
	if (bits > 32 || !e->plan->divides_in_floats)
		return NULL;
	e->used_choices |= CHOICE_FLOAT_DIVISION;
	LLVMValueRef quotient = bits > 16 ? quotient_of_words(&d) : quotient_of_shorts(&d);
	return d.gives_remainder ? LLVMBuildSub(e->b, a, LLVMBuildMul(e->b, quotient, b, ""), "") : quotient;
}
