#include "compiler/ir/shuffles.h"

#include <string.h>

LLVMValueRef build_shuffle(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b, const unsigned *indices,
                           unsigned count)
{
	LLVMValueRef mask[count];
	for (unsigned i = 0; i < count; i++)
		mask[i] = const_i32(indices[i]);
	return LLVMBuildShuffleVector(builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
	                              LLVMConstVector(mask, count), "");
}

LLVMValueRef build_splat(LLVMBuilderRef builder, LLVMValueRef scalar, unsigned count)
{
	LLVMValueRef poison = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
	return LLVMBuildShuffleVector(builder,
	                              LLVMBuildInsertElement(builder, poison, scalar, const_i32(0), ""),
	                              poison, LLVMConstNull(LLVMVectorType(LLVMInt32Type(), count)), "");
}

LLVMValueRef build_pick(LLVMBuilderRef builder, LLVMValueRef vector, unsigned first, int step, unsigned count)
{
	unsigned length = element_count(LLVMTypeOf(vector)), indices[count];
	if (first == 0 && step == 1 && count == length)
		return vector;
	for (unsigned i = 0; i < count; i++)
		indices[i] = (first + i * step) % length;
	return build_shuffle(builder, vector, NULL, indices, count);
}

LLVMValueRef build_slice(LLVMBuilderRef builder, LLVMValueRef vector, unsigned first, unsigned count)
{
	return build_pick(builder, vector, first, 1, count);
}

LLVMValueRef build_stretch(LLVMBuilderRef builder, LLVMValueRef vector, unsigned times)
{
	unsigned count = times * element_count(LLVMTypeOf(vector)), indices[count];
	for (unsigned i = 0; i < count; i++)
		indices[i] = i / times;
	return build_shuffle(builder, vector, NULL, indices, count);
}

LLVMValueRef build_concat(LLVMBuilderRef builder, const LLVMValueRef *pieces, unsigned count)
{
	if (count == 1)
		return pieces[0];
	unsigned half = (count + 1) / 2;
	LLVMValueRef low = build_concat(builder, pieces, half),
		     high = build_concat(builder, pieces + half, count - half);
	high = build_slice(builder, high, 0, element_count(LLVMTypeOf(low)));
	unsigned length = count * element_count(LLVMTypeOf(pieces[0]));
	return LLVMBuildShuffleVector(builder, low, high, const_steps(LLVMInt32Type(), length, 0, 1), "");
}

LLVMValueRef build_interleave(LLVMBuilderRef builder, const LLVMValueRef *vectors, unsigned count)
{
	unsigned length = element_count(LLVMTypeOf(vectors[0])), indices[count * length];
	if (count == 1)
		return vectors[0];
	for (unsigned i = 0; i < count * length; i++)
		indices[i] = i % count * length + i / count;
	return build_shuffle(builder, build_concat(builder, vectors, count), NULL, indices, count * length);
}

/* Within each square, alternates the low (or high) halves of a and b. */
static LLVMValueRef unpack(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b, unsigned square, bool high)
{
	unsigned length = element_count(LLVMTypeOf(a)), indices[length];
	for (unsigned i = 0; i < length; i++)
		indices[i] = i % 2 * length + i / square * square + high * square / 2 + i % square / 2;
	return build_shuffle(builder, a, b, indices, length);
}

void transpose_squares(LLVMBuilderRef builder, LLVMValueRef *vectors, unsigned count)
{
	LLVMValueRef next[count];
	for (unsigned round = 1; round < count; round *= 2) {
		for (unsigned i = 0; i < count; i++)
			next[i] = unpack(builder, vectors[i / 2], vectors[i / 2 + count / 2], count, i % 2);
		memcpy(vectors, next, sizeof next);
	}
}
