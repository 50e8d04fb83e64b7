/*
 * Ballots, reductions and scans of a vector that has a sub-group's values. Chunks and items that run alone
 * share this code, so reals are combined in one order, and give the same bits either way.
 */
#include "compiler/ir/shuffles.h"
#include "compiler/lower/lower.h"

static LLVMValueRef combine(LLVMBuilderRef b, LLVMValueRef exchange, LLVMValueRef x, LLVMValueRef y)
{
	static const struct {
		LLVMOpcode opcodes[2]; /* For integers and for reals. */
		const char *intrinsics[2];
	} combiners[] = {
		[COMBINE_ADD] = { .opcodes = { LLVMAdd, LLVMFAdd } },
		[COMBINE_MUL] = { .opcodes = { LLVMMul, LLVMFMul } },
		[COMBINE_MIN] = { .intrinsics = { "llvm.smin", "llvm.minnum" } },
		[COMBINE_MAX] = { .intrinsics = { "llvm.smax", "llvm.maxnum" } },
		[COMBINE_UNSIGNED_MIN] = { .intrinsics = { "llvm.umin" } },
		[COMBINE_UNSIGNED_MAX] = { .intrinsics = { "llvm.umax" } },
		[COMBINE_AND] = { .opcodes = { LLVMAnd } },
		[COMBINE_OR] = { .opcodes = { LLVMOr } },
		[COMBINE_XOR] = { .opcodes = { LLVMXor } },
	};
	LLVMTypeRef type = LLVMTypeOf(x);
	unsigned combiner = LLVMConstIntGetZExtValue(LLVMGetOperand(exchange, EXCHANGE_COMBINER));
	bool is_real = is_floating(element_type(type));
	const char *intrinsic = combiners[combiner].intrinsics[is_real];
	return intrinsic ? build_intrinsic(b, intrinsic, &type, 1, (LLVMValueRef[]){ x, y })
	                 : LLVMBuildBinOp(b, combiners[combiner].opcodes[is_real], x, y, "");
}

static LLVMValueRef reduce(LLVMBuilderRef b, LLVMValueRef exchange, LLVMValueRef values)
{
	for (unsigned half = element_count(LLVMTypeOf(values)) / 2; half > 1; half /= 2)
		values = combine(b, exchange, build_slice(b, values, 0, half),
		                 build_slice(b, values, half, half));
	return combine(b, exchange, LLVMBuildExtractElement(b, values, const_i32(0), ""),
	               LLVMBuildExtractElement(b, values, const_i32(1), ""));
}

/* The size is a constant unless LLVM's optimisations are off, and the selects then fold away. */
static LLVMValueRef reduce_clusters(LLVMBuilderRef b, LLVMValueRef exchange, LLVMValueRef values,
                                    LLVMValueRef size)
{
	unsigned lanes = element_count(LLVMTypeOf(values)), indices[KERNEL_SUB_GROUP_SIZE];
	for (unsigned distance = 1; distance < lanes; distance *= 2) {
		for (unsigned lane = 0; lane < lanes; lane++)
			indices[lane] = lane ^ distance;
		LLVMValueRef pairs =
			combine(b, exchange, values, build_shuffle(b, values, NULL, indices, lanes));
		values = LLVMBuildSelect(
			b, LLVMBuildICmp(b, LLVMIntUGT, size, const_int(LLVMTypeOf(size), distance), ""),
			pairs, values, "");
	}
	return values;
}

static LLVMValueRef shift_up(LLVMBuilderRef b, LLVMValueRef values, LLVMValueRef identities,
                             unsigned distance)
{
	unsigned lanes = element_count(LLVMTypeOf(values));
	return LLVMBuildShuffleVector(b, identities, values,
	                              const_steps(LLVMInt32Type(), lanes, lanes - distance, 1), "");
}

/* Eight lanes at a time, since shuffles across registers are slow. Then each half's total joins the next. */
static LLVMValueRef scan(LLVMBuilderRef b, LLVMValueRef exchange, LLVMValueRef values,
                         LLVMValueRef identities)
{
	unsigned lanes = element_count(LLVMTypeOf(values)), indices[KERNEL_SUB_GROUP_SIZE];
	for (unsigned distance = 1; distance < lanes; distance *= 2) {
		for (unsigned lane = 0; lane < lanes; lane++)
			if (distance < KERNEL_SMALLEST_SUB_GROUP)
				indices[lane] = lane % KERNEL_SMALLEST_SUB_GROUP >= distance ? lane - distance
				                                                             : lanes + lane;
			else
				indices[lane] = lane & distance ? (lane & -distance) - 1 : lanes + lane;
		values = combine(b, exchange, build_shuffle(b, values, identities, indices, lanes), values);
	}
	return values;
}

LLVMValueRef build_collective(LLVMBuilderRef builder, LLVMValueRef exchange, LLVMValueRef values,
                              LLVMValueRef active, LLVMValueRef cluster_size)
{
	unsigned lanes = element_count(LLVMTypeOf(values));
	LLVMValueRef identities = build_splat(builder, LLVMGetOperand(exchange, EXCHANGE_IDENTITY), lanes);
	enum exchange_kind kind = exchange_kind_of(exchange);
	if (kind == EXCHANGE_BALLOT) {
		LLVMValueRef votes = LLVMBuildFreeze(builder, LLVMBuildIsNotNull(builder, values, ""), "");
		if (active)
			votes = LLVMBuildAnd(builder, votes, active, "");
		return build_adapted(builder, LLVMBuildBitCast(builder, votes, LLVMIntType(lanes), ""),
		                     LLVMInt32Type());
	}
	values = LLVMBuildFreeze(builder, values, "");
	if (active)
		values = LLVMBuildSelect(builder, active, values, identities, "");
	if (kind == EXCHANGE_REDUCE)
		return reduce(builder, exchange, values);
	if (kind == EXCHANGE_REDUCE_CLUSTERS)
		return reduce_clusters(builder, exchange, values, cluster_size);
	values = scan(builder, exchange, values, identities);
	return kind == EXCHANGE_SCAN_EXCLUSIVE ? shift_up(builder, values, identities, 1) : values;
}
