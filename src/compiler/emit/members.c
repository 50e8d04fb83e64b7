/* The wide forms of instructions that take vectors and aggregates apart, or put them together. */
#include "compiler/emit/emitter.h"

static LLVMValueRef operand_member(struct emitter *e, LLVMValueRef instruction, unsigned operand,
                                   unsigned index)
{
	LLVMValueRef value = LLVMGetOperand(instruction, operand);
	return wide_member(e, wide_value(e, value), LLVMTypeOf(value), index);
}

/* Between types with different numbers of components, by shifting them together or apart. */
static LLVMValueRef widen_bitcast(struct emitter *e, LLVMValueRef cast)
{
	LLVMTypeRef from = LLVMTypeOf(LLVMGetOperand(cast, 0)), to = LLVMTypeOf(cast);
	if (e->plan->packs_vectors)
		return LLVMBuildBitCast(e->b, wide_value(e, LLVMGetOperand(cast, 0)), wide_type(e, to), "");
	unsigned from_bits = LLVMSizeOfTypeInBits(data_layout(), element_type(from));
	unsigned to_bits = LLVMSizeOfTypeInBits(data_layout(), element_type(to));
	if (from_bits > 64 || to_bits > 64 || (from_bits % to_bits && to_bits % from_bits))
		return NULL;
	LLVMTypeRef from_int = wide_type(e, LLVMIntType(from_bits)),
		    to_int = wide_type(e, LLVMIntType(to_bits));
	LLVMValueRef members[element_count(to)];
	for (unsigned i = 0; i < element_count(to); i++) {
		LLVMValueRef sum = NULL;
		for (unsigned bit = 0; bit < to_bits; bit += from_bits) {
			unsigned at = i * to_bits + bit;
			LLVMValueRef piece = LLVMBuildBitCast(
				e->b, operand_member(e, cast, 0, at / from_bits), from_int, "");
			piece = LLVMBuildLShr(e->b, piece, const_int(from_int, at % from_bits), "");
			piece = LLVMBuildShl(e->b, LLVMBuildIntCast2(e->b, piece, to_int, false, ""),
			                     const_int(to_int, bit), "");
			sum = sum ? LLVMBuildOr(e->b, sum, piece, "") : piece;
		}
		members[i] = LLVMBuildBitCast(e->b, sum, wide_type(e, element_type(to)), "");
	}
	return join_members(e, to, members);
}

/* The same shuffle within each lane's part. sources counts through a's components, then b's. */
static LLVMValueRef shuffle_packed(struct emitter *e, LLVMValueRef a, LLVMValueRef b, const unsigned *sources,
                                   unsigned count)
{
	unsigned length = element_count(LLVMTypeOf(a)), components = length / e->lanes,
		 indices[count * e->lanes];
	for (unsigned i = 0; i < count * e->lanes; i++)
		indices[i] = sources[i % count] / components * length + i / count * components +
		             sources[i % count] % components;
	return build_shuffle(e->b, a, b, indices, count * e->lanes);
}

static LLVMValueRef widen_shuffle(struct emitter *e, LLVMValueRef shuffle)
{
	unsigned components = element_count(LLVMTypeOf(LLVMGetOperand(shuffle, 0)));
	unsigned count = LLVMGetNumMaskElements(shuffle), sources[count];
	for (unsigned i = 0; i < count; i++)
		sources[i] = LLVMGetMaskValue(shuffle, i) < 0 ? 0 : LLVMGetMaskValue(shuffle, i);
	if (e->plan->packs_vectors)
		return shuffle_packed(e, wide_value(e, LLVMGetOperand(shuffle, 0)),
		                      wide_value(e, LLVMGetOperand(shuffle, 1)), sources, count);
	LLVMValueRef members[count];
	for (unsigned i = 0; i < count; i++)
		members[i] = operand_member(e, shuffle, sources[i] / components, sources[i] % components);
	return join_members(e, LLVMTypeOf(shuffle), members);
}

static LLVMValueRef widen_insert(struct emitter *e, LLVMValueRef insert, unsigned index)
{
	LLVMValueRef whole = wide_value(e, LLVMGetOperand(insert, 0)),
		     member = wide_value(e, LLVMGetOperand(insert, 1));
	if (is_aggregate(LLVMTypeOf(whole)))
		return LLVMBuildInsertValue(e->b, whole, member, index, "");
	unsigned count = element_count(LLVMTypeOf(insert)), sources[count];
	for (unsigned i = 0; i < count; i++)
		sources[i] = i == index ? count + i : i;
	return shuffle_packed(e, whole, build_stretch(e->b, member, count), sources, count);
}

static bool find_index(LLVMValueRef instruction, int64_t *index)
{
	if (LLVMIsAExtractValueInst(instruction) || LLVMIsAInsertValueInst(instruction)) {
		*index = LLVMGetIndices(instruction)[0];
		return LLVMGetNumIndices(instruction) == 1;
	}
	return is_const_int(LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1), index) &&
	       (uint64_t)*index < element_count(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
}

LLVMValueRef widen_rearrangement(struct emitter *e, LLVMValueRef instruction)
{
	int64_t index;
	switch (opcode_of(instruction)) {
	case LLVMExtractElement:
	case LLVMExtractValue:
		return find_index(instruction, &index) ? operand_member(e, instruction, 0, index) : NULL;
	case LLVMInsertElement:
	case LLVMInsertValue:
		return find_index(instruction, &index) ? widen_insert(e, instruction, index) : NULL;
	case LLVMShuffleVector: return widen_shuffle(e, instruction);
	case LLVMBitCast: return widen_bitcast(e, instruction);
	default: return NULL;
	}
}
