/* NEON. SVE is left out: most processors that have it give it no wider registers. */
#include "compiler/ir/shuffles.h"
#include "compiler/targets/common.h"

#include <string.h>

enum { REGISTER_BYTES = 16, REGISTER_WORDS = 4, TABLE_REGISTERS = 4 };

/* Estimated from the make-up of Arm's Neoverse cores. None of it has been measured. */
static struct costs neon_costs(void)
{
	struct costs costs = measured_costs;
	/* Four lanes, on about as many vector pipes as there are scalar ones. */
	costs.in_lanes = 3;
	/* There are no gathers, and a lane's address must first leave the vector unit. */
	costs.gather = costs.load_by_lane = 28;
	/* A byte is loaded straight into its lane. */
	costs.byte_packing = 8;
	/* The first-level cache has 64 KiB, in 4 ways. */
	costs.chunk_private_bytes = 48 << 10;
	costs.cache_set_stride = 2048;
	costs.walk_bytes = REGISTER_BYTES;
	costs.table_bytes = 2 * TABLE_REGISTERS * REGISTER_BYTES;
	costs.table_words = TABLE_REGISTERS * REGISTER_WORDS;
	return costs;
}

struct target target_create(const char *name, bool optimises)
{
	LLVMInitializeAArch64TargetInfo();
	LLVMInitializeAArch64Target();
	LLVMInitializeAArch64TargetMC();
	LLVMInitializeAArch64AsmPrinter();

	bool is_extended = name && !strcmp(name, "armv8.2");
	if (name && !is_extended && strcmp(name, "armv8.0") != 0)
		fail(COMPILER_MISUSED, "unknown target '%s': use armv8.0 or armv8.2", name);
	return (struct target){
		.machine = create_machine("aarch64-unknown-linux-gnu", "generic",
		                          is_extended ? "+neon,+lse,+fullfp16,+dotprod" : "+neon", optimises),
		.name = is_extended ? "armv8.2" : "armv8.0",
		.register_bytes = REGISTER_BYTES,
		.register_count = 32,
		.page_bytes = 4096, /* The least that a system may have. */
		.has_byte_dots = is_extended,
		.sleef_prefix = "finz",
		.sleef_suffix = "advsimd",
		.costs = neon_costs(),
	};
}

void build_float_mode(LLVMBuilderRef builder, bool flushes_subnormals)
{
	enum { FLUSH_TO_ZERO = 1 << 24 };
	build_intrinsic(builder, "llvm.aarch64.set.fpcr", NULL, 0,
	                (LLVMValueRef[]){ const_i64(flushes_subnormals ? FLUSH_TO_ZERO : 0) });
}

/* A release orders streaming stores like any others. */
void build_store_drain(LLVMBuilderRef builder)
{
	(void)builder;
}

unsigned rsqrt_estimate_length(const struct target *target)
{
	(void)target;
	return REGISTER_WORDS;
}

/* The instruction gives 8 bits, and a step of Newton's method doubles them. */
LLVMValueRef build_rsqrt_estimate(LLVMBuilderRef builder, LLVMValueRef x)
{
	LLVMTypeRef type = LLVMTypeOf(x);
	LLVMValueRef rough = build_intrinsic(builder, "llvm.aarch64.neon.frsqrte", &type, 1, &x);
	LLVMValueRef step = build_intrinsic(builder, "llvm.aarch64.neon.frsqrts", &type, 1,
	                                    (LLVMValueRef[]){ LLVMBuildFMul(builder, x, rough, ""), rough });
	/* For zero and infinity the step is not a number, and the rough value is exact. */
	return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealORD, step, step, ""),
	                       LLVMBuildFMul(builder, rough, step, ""), rough, "");
}

/* A register of the table's bytes, at indices below its length. It has 1, 2, 4 or 8 registers. */
static LLVMValueRef pick_bytes(LLVMBuilderRef builder, LLVMValueRef table, LLVMValueRef indices)
{
	LLVMTypeRef type = LLVMTypeOf(indices);
	unsigned count = element_count(LLVMTypeOf(table)) / REGISTER_BYTES;
	if (count > TABLE_REGISTERS) {
		/* An index past the end gives zero. */
		unsigned half = count * REGISTER_BYTES / 2;
		return LLVMBuildOr(builder,
		                   pick_bytes(builder, build_slice(builder, table, 0, half), indices),
		                   pick_bytes(builder, build_slice(builder, table, half, half),
		                              LLVMBuildSub(builder, indices, const_int(type, half), "")),
		                   "");
	}
	LLVMValueRef args[TABLE_REGISTERS + 1];
	for (unsigned i = 0; i < count; i++)
		args[i] = build_slice(builder, table, i * REGISTER_BYTES, REGISTER_BYTES);
	args[count] = indices;
	return build_intrinsic(builder, format_text("llvm.aarch64.neon.tbl%u", count), &type, 1, args);
}

static LLVMValueRef as_bytes(LLVMBuilderRef builder, LLVMValueRef vector)
{
	return LLVMBuildBitCast(builder, vector,
	                        LLVMVectorType(LLVMInt8Type(), stored_size(LLVMTypeOf(vector))), "");
}

/* Of two vectors of bytes or of words. Each index is below their length. */
static LLVMValueRef permute(LLVMBuilderRef builder, LLVMValueRef table, LLVMValueRef indices)
{
	LLVMTypeRef type = LLVMTypeOf(indices);
	if (element_type(type) == LLVMInt32Type())
		indices =
			LLVMBuildAdd(builder, LLVMBuildMul(builder, indices, const_int(type, 0x04040404), ""),
		                     const_int(type, 0x03020100), "");
	table = as_bytes(builder, table);
	indices = as_bytes(builder, indices);
	unsigned count = stored_size(type) / REGISTER_BYTES;
	LLVMValueRef pieces[2 * TABLE_REGISTERS];
	for (unsigned i = 0; i < count; i++)
		pieces[i] = pick_bytes(builder, table,
		                       build_slice(builder, indices, i * REGISTER_BYTES, REGISTER_BYTES));
	return LLVMBuildBitCast(builder, build_concat(builder, pieces, count), type, "");
}

unsigned table_piece_length(unsigned element_bytes)
{
	return TABLE_REGISTERS * REGISTER_BYTES / element_bytes;
}

LLVMValueRef build_table_lookup(LLVMBuilderRef builder, LLVMValueRef piece, LLVMValueRef indices)
{
	LLVMTypeRef type = LLVMTypeOf(piece);
	return permute(builder, piece,
	               LLVMBuildAnd(builder, indices, const_int(type, element_count(type) - 1), ""));
}

LLVMValueRef build_permutation(const struct target *target, LLVMBuilderRef builder, LLVMValueRef words,
                               LLVMValueRef indices)
{
	(void)target;
	return permute(builder, words, indices);
}

/* NEON has no such instruction, so the target does not offer it. */
LLVMValueRef build_ternary_logic(const struct target *target, LLVMBuilderRef builder,
                                 const LLVMValueRef inputs[3], uint8_t table)
{
	(void)builder, (void)table;
	require(target->has_ternary_logic);
	return inputs[0];
}

static LLVMValueRef dot_instruction(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b, bool are_signed)
{
	LLVMTypeRef words = LLVMTypeOf(a);
	LLVMValueRef args[] = { LLVMConstNull(words), as_bytes(builder, a), as_bytes(builder, b) };
	return build_intrinsic(builder, are_signed ? "llvm.aarch64.neon.sdot" : "llvm.aarch64.neon.udot",
	                       (LLVMTypeRef[]){ words, LLVMTypeOf(args[1]) }, 2, args);
}

static LLVMValueRef widen_bytes(LLVMBuilderRef builder, LLVMValueRef words, bool are_signed)
{
	return LLVMBuildIntCast2(builder, as_bytes(builder, words),
	                         LLVMVectorType(LLVMInt32Type(), REGISTER_BYTES), are_signed, "");
}

static LLVMValueRef add_pairs(LLVMBuilderRef builder, LLVMValueRef vector)
{
	unsigned count = element_count(LLVMTypeOf(vector)) / 2;
	return LLVMBuildAdd(builder, build_pick(builder, vector, 0, 2, count),
	                    build_pick(builder, vector, 1, 2, count), "");
}

LLVMValueRef build_byte_dots(const struct target *target, LLVMBuilderRef builder, LLVMValueRef a,
                             bool a_is_signed, LLVMValueRef b, bool b_is_signed)
{
	if (!target->has_byte_dots) {
		LLVMValueRef products = LLVMBuildMul(builder, widen_bytes(builder, a, a_is_signed),
		                                     widen_bytes(builder, b, b_is_signed), "");
		return add_pairs(builder, add_pairs(builder, products));
	}
	if (a_is_signed == b_is_signed)
		return dot_instruction(builder, a, b, a_is_signed);
	/* With its top bit flipped a byte is signed and 128 less, and a second product makes up for that. */
	LLVMValueRef tops = const_int(LLVMTypeOf(a), 0x80808080);
	return LLVMBuildSub(builder, dot_instruction(builder, LLVMBuildXor(builder, a, tops, ""), b, true),
	                    dot_instruction(builder, tops, b, true), "");
}
