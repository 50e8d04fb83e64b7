/*
 * The low 32 bits of a sum or product need only the low 32 bits of its terms, so extensions drop out, along
 * with the doubt whether they wrapped. Constants are kept apart, so that a[i] and a[i + 1] share the rest.
 */
#include "compiler/transform/offsets.h"
#include "compiler/analysis/linear.h"
#include "compiler/ir/extras.h"

LLVMValueRef build_whole_offset(LLVMBuilderRef builder, struct offset offset)
{
	LLVMValueRef constant = const_i32(offset.constant);
	return !offset.value      ? constant
	       : !offset.constant ? offset.value
	                          : LLVMBuildAdd(builder, offset.value, constant, "");
}

static struct offset add(LLVMBuilderRef builder, struct offset a, struct offset b)
{
	LLVMValueRef value = !a.value   ? b.value
	                     : !b.value ? a.value
	                                : LLVMBuildAdd(builder, a.value, b.value, "");
	return (struct offset){ value, a.constant + b.constant };
}

static struct offset scale(LLVMBuilderRef builder, struct offset a, uint32_t factor)
{
	LLVMValueRef value = !a.value || factor == 1 || !factor
	                             ? a.value
	                             : LLVMBuildMul(builder, a.value, const_i32(factor), "");
	return (struct offset){ factor ? value : NULL, a.constant * factor };
}

static struct map *known_offsets(struct offsets *offsets, LLVMValueRef object, LLVMValueRef value)
{
	if (!is_pointer(LLVMTypeOf(value)))
		return &offsets->integers;
	if (!map_get(&offsets->by_object, object))
		map_put(&offsets->by_object, object, NEW(struct map, 1));
	return map_get(&offsets->by_object, object);
}

static void remember(struct map *known, LLVMValueRef value, struct offset offset)
{
	struct offset *stored = NEW(struct offset, 1);
	*stored = offset;
	map_put(known, value, stored);
}

static struct offset narrow_phi(struct offsets *offsets, LLVMValueRef object, LLVMValueRef phi)
{
	struct offset result = { LLVMBuildPhi(builder_before(phi), LLVMInt32Type(), ""), 0 };
	remember(known_offsets(offsets, object, phi), phi, result);
	struct map by_block = { 0 };
	for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
		LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
		if (!map_get(&by_block, from)) {
			struct offset incoming = narrow_offset(offsets, object, LLVMGetIncomingValue(phi, i));
			map_put(&by_block, from,
			        build_whole_offset(builder_before(LLVMGetBasicBlockTerminator(from)),
			                           incoming));
		}
		add_incoming(result.value, map_get(&by_block, from), from);
	}
	return result;
}

static LLVMValueRef whole_offset(struct offsets *offsets, LLVMBuilderRef builder, LLVMValueRef object,
                                 LLVMValueRef value)
{
	return build_whole_offset(builder, narrow_offset(offsets, object, value));
}

/* For what is not linear. An operation on 32 bits is its own result. */
static LLVMValueRef build_low_word(struct offsets *offsets, LLVMBuilderRef builder, LLVMValueRef object,
                                   LLVMValueRef value)
{
	LLVMTypeRef word = LLVMInt32Type();
	LLVMOpcode opcode = LLVMTypeOf(value) == word ? 0 : opcode_of(value);
	if (opcode == LLVMSelect || opcode == LLVMMul) {
		unsigned first = opcode == LLVMSelect;
		LLVMValueRef a = whole_offset(offsets, builder, object, LLVMGetOperand(value, first));
		LLVMValueRef b = whole_offset(offsets, builder, object, LLVMGetOperand(value, first + 1));
		return first ? LLVMBuildSelect(builder, LLVMGetOperand(value, 0), a, b, "")
		             : LLVMBuildMul(builder, a, b, "");
	}
	if (opcode == LLVMSExt || opcode == LLVMZExt)
		return LLVMBuildIntCast2(builder, LLVMGetOperand(value, 0), word, opcode == LLVMSExt, "");
	if (!is_pointer(LLVMTypeOf(value)))
		return LLVMBuildTruncOrBitCast(builder, value, word, "");
	return LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, value, word, ""),
	                    LLVMBuildPtrToInt(builder, object, word, ""), "");
}

/*
 * instcombine writes (x & ~3) + 3 as x | 3, which hides that it is a neighbour of (x & ~3) + 2. This finds
 * the constant's bits cleared in the way that the neighbours have them cleared, or returns NULL.
 */
static LLVMValueRef clear_set_bits(LLVMBuilderRef builder, LLVMValueRef value, int64_t *set)
{
	if (opcode_of(value) != LLVMOr || LLVMTypeOf(value) != LLVMInt32Type() ||
	    !is_const_int(LLVMGetOperand(value, 1), set))
		return NULL;
	LLVMValueRef whole = LLVMGetOperand(value, 0);
	uint32_t possible = possible_bits(value, 0), wanted = possible & ~*set;
	for_each_use(use, whole) {
		LLVMValueRef user = LLVMGetUser(use);
		int64_t kept;
		if (opcode_of(user) == LLVMAnd && is_const_int(LLVMGetOperand(user, 1), &kept) &&
		    (uint32_t)(kept & possible) == wanted)
			return LLVMBuildAnd(builder, whole, LLVMGetOperand(user, 1), "");
	}
	return NULL;
}

static struct offset narrow_anew(struct offsets *offsets, LLVMValueRef object, LLVMValueRef value)
{
	if (LLVMIsAPHINode(value) && LLVMTypeOf(value) != LLVMInt32Type())
		return narrow_phi(offsets, object, value);
	LLVMBuilderRef builder = builder_after(value, offsets->function);
	if (LLVMIsAInstruction(value))
		take_location(builder, value);
	struct linear sum;
	if (!split_linear(value, &sum)) {
		int64_t set;
		LLVMValueRef cleared = clear_set_bits(builder, value, &set);
		return cleared ? (struct offset){ cleared, set }
		               : (struct offset){ build_low_word(offsets, builder, object, value), 0 };
	}
	struct offset result = { NULL, sum.constant };
	for (unsigned i = 0; i < sum.count; i++)
		result = add(builder, result,
		             scale(builder, narrow_offset(offsets, object, sum.terms[i].value),
		                   sum.terms[i].factor));
	return result;
}

LLVMValueRef build_narrow_address(LLVMBuilderRef builder, LLVMValueRef base, LLVMValueRef offset)
{
	LLVMValueRef address = build_offset(builder, base, offset);
	if (!LLVMIsAConstant(offset))
		set_marker(address, NARROW_MARKER);
	return address;
}

struct offset narrow_offset(struct offsets *offsets, LLVMValueRef object, LLVMValueRef value)
{
	int64_t constant = 0;
	if (value == object || is_const_int(value, &constant))
		return (struct offset){ NULL, constant };
	struct map *known = known_offsets(offsets, object, value);
	if (!map_get(known, value))
		remember(known, value, narrow_anew(offsets, object, value));
	return *(struct offset *)map_get(known, value);
}
