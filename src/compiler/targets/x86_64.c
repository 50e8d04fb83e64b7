#include "compiler/ir/extras.h"
#include "compiler/ir/shuffles.h"
#include "compiler/targets/common.h"

#include <string.h>

/* An estimate for the processors whose gathers are not microcoded, as AMD's are. */
enum { COST_OF_FAST_GATHER = 12 };

static const struct instruction_set {
	const char *name, *cpu, *sleef_suffix;
	unsigned register_bytes;
	const char *needs[3];
} instruction_sets[] = {
	{ "avx512", "x86-64-v4", "avx512f", 64, { "+avx512bw,", "+avx512dq,", "+avx512vl," } },
	{ "avx2", "x86-64-v3", "avx2", 32, { "+avx2,", "+fma," } },
	{ "sse4.2", "x86-64-v2", "sse4", 16, { "+sse4.2," } },
	{ "sse2", "x86-64", "sse2", 16, { NULL } },
};

static bool runs_on(const struct instruction_set *set, const char *features)
{
	for (size_t i = 0; i < ARRAY_SIZE(set->needs) && set->needs[i]; i++)
		if (!strstr(features, set->needs[i]))
			return false;
	return true;
}

static struct target describe(const struct instruction_set *set, bool has_fast_gather)
{
	bool has_avx2 = set->register_bytes >= 32, has_avx512 = set->register_bytes == 64;
	struct target target = {
		.name = set->name,
		.register_bytes = set->register_bytes,
		.register_count = has_avx512 ? 32 : 16,
		.page_bytes = 4096,
		.has_masked_memory = has_avx2,
		.has_mask_registers = has_avx512,
		.has_masked_bytes = has_avx512,
		.has_wide_permutes = has_avx512,
		.has_ternary_logic = has_avx512,
		.has_fast_scatter = has_avx512 && has_fast_gather,
		.has_ordering_atomics = true,
		.sleef_prefix = has_avx2 ? "finz" : "cinz",
		.sleef_suffix = set->sleef_suffix,
		.costs = measured_costs,
	};
	if (has_avx2) {
		target.costs.table_bytes = 96;
		target.costs.table_words = 24;
	}
	if (has_avx512) {
		target.costs.widest_chunk_code = 48;
		target.costs.permuted_table_bytes = 1024;
	}
	if (has_avx2 && has_fast_gather)
		target.costs.gather = COST_OF_FAST_GATHER;
	return target;
}

struct target target_create(const char *name, bool optimises)
{
	LLVMInitializeX86TargetInfo();
	LLVMInitializeX86Target();
	LLVMInitializeX86TargetMC();
	LLVMInitializeX86AsmPrinter();

	const char *features = name ? "" : format_text("%s,", LLVMGetHostCPUFeatures());
	const struct instruction_set *set = instruction_sets;
	while (name ? strcmp(name, set->name) != 0 : !runs_on(set, features))
		if (++set == instruction_sets + ARRAY_SIZE(instruction_sets))
			fail(COMPILER_MISUSED, "unknown target '%s': use sse2, sse4.2, avx2 or avx512", name);

	struct target target = describe(set, name || !__builtin_cpu_is("amd"));
	target.has_byte_dots = set->register_bytes >= 32 &&
	                       strstr(features, set->register_bytes == 64 ? "+avx512vnni," : "+avxvnni,");
	/* Its time grows with the square of the code, and it only spares a few moves between registers. */
	set_llvm_option("disable-x86-domain-reassignment", "true");
	/* These processors reorder instructions by themselves. */
	set_llvm_option("disable-post-ra", "true");
	/* The plan has chosen its gathers and its register size, so LLVM must not choose again. */
	target.machine = create_machine(
		"x86_64-unknown-linux-gnu", name ? set->cpu : LLVMGetHostCPUName(),
		format_text("%s+fast-gather,-prefer-no-gather,-prefer-256-bit", features), optimises);
	return target;
}

void build_float_mode(LLVMBuilderRef builder, bool flushes_subnormals)
{
	enum { MXCSR_DEFAULT = 0x1f80, SUBNORMALS_ARE_ZERO = 0x40, FLUSH_TO_ZERO = 0x8000 };
	LLVMValueRef mode = build_entry_alloca(builder_function(builder), LLVMInt32Type());
	LLVMBuildStore(
		builder,
		const_i32(MXCSR_DEFAULT | (flushes_subnormals ? SUBNORMALS_ARE_ZERO | FLUSH_TO_ZERO : 0)),
		mode);
	build_intrinsic(builder, "llvm.x86.sse.ldmxcsr", NULL, 0, &mode);
}

void build_store_drain(LLVMBuilderRef builder)
{
	build_intrinsic(builder, "llvm.x86.sse.sfence", NULL, 0, NULL);
}

/* AVX-512 has estimates of its own, which differ. */
unsigned rsqrt_estimate_length(const struct target *target)
{
	return target->register_bytes >= 32 ? 8 : 4;
}

LLVMValueRef build_rsqrt_estimate(LLVMBuilderRef builder, LLVMValueRef x)
{
	return build_intrinsic(builder,
	                       element_count(LLVMTypeOf(x)) == 8 ? "llvm.x86.avx.rsqrt.ps.256"
	                                                         : "llvm.x86.sse.rsqrt.ps",
	                       NULL, 0, &x);
}

unsigned table_piece_length(unsigned element_bytes)
{
	return element_bytes == 1 ? 16 : 8;
}

LLVMValueRef build_table_lookup(LLVMBuilderRef builder, LLVMValueRef piece, LLVMValueRef indices)
{
	bool has_bytes = element_type(LLVMTypeOf(piece)) == LLVMInt8Type();
	return build_intrinsic(builder, has_bytes ? "llvm.x86.ssse3.pshuf.b.128" : "llvm.x86.avx2.permd",
	                       NULL, 0, (LLVMValueRef[]){ piece, indices });
}

/* One register of the result. With AVX-512 an instruction picks from two registers, and with AVX2 from one.
 */
static LLVMValueRef permute_register(LLVMBuilderRef builder, LLVMValueRef words, LLVMValueRef indices)
{
	unsigned count = element_count(LLVMTypeOf(words)), length = element_count(LLVMTypeOf(indices));
	if (count == length)
		return build_intrinsic(builder,
		                       length == 8 ? "llvm.x86.avx2.permd" : "llvm.x86.avx512.permvar.si.512",
		                       NULL, 0, (LLVMValueRef[]){ words, indices });
	LLVMValueRef low = build_slice(builder, words, 0, count / 2),
		     high = build_slice(builder, words, count / 2, count / 2);
	if (length == 16)
		return build_intrinsic(builder, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0,
		                       (LLVMValueRef[]){ low, indices, high });
	LLVMValueRef top =
		LLVMBuildShl(builder, indices, const_int(LLVMTypeOf(indices), 32 - __builtin_ctz(count)), "");
	return LLVMBuildSelect(
		builder, LLVMBuildICmp(builder, LLVMIntSLT, top, LLVMConstNull(LLVMTypeOf(top)), ""),
		permute_register(builder, high, indices), permute_register(builder, low, indices), "");
}

LLVMValueRef build_permutation(const struct target *target, LLVMBuilderRef builder, LLVMValueRef words,
                               LLVMValueRef indices)
{
	unsigned count = element_count(LLVMTypeOf(indices)),
		 length = min_u64(target->register_bytes / 4, count);
	LLVMValueRef result = indices, pieces[4];
	if (target->register_bytes >= 32) {
		for (unsigned i = 0; i < count / length; i++)
			pieces[i] = permute_register(builder, words,
			                             build_slice(builder, indices, i * length, length));
		return build_concat(builder, pieces, count / length);
	}
	for (unsigned i = 0; i < count; i++) {
		LLVMValueRef index = LLVMBuildExtractElement(builder, indices, const_i32(i), "");
		result = LLVMBuildInsertElement(builder, result,
		                                LLVMBuildExtractElement(builder, words, index, ""),
		                                const_i32(i), "");
	}
	return result;
}

LLVMValueRef build_ternary_logic(const struct target *target, LLVMBuilderRef builder,
                                 const LLVMValueRef inputs[3], uint8_t table)
{
	LLVMTypeRef type = LLVMTypeOf(inputs[0]);
	bool has_longs = element_type(type) == LLVMInt64Type();
	unsigned size = has_longs ? 8 : 4, length = target->register_bytes / size,
		 count = stored_size(type) / target->register_bytes;
	LLVMTypeRef whole = LLVMVectorType(LLVMIntType(8 * size), count * length);
	LLVMValueRef pieces[count], args[4] = { [3] = const_i32(table) };
	for (unsigned p = 0; p < count; p++) {
		for (unsigned i = 0; i < 3; i++)
			args[i] = build_slice(builder, LLVMBuildBitCast(builder, inputs[i], whole, ""),
			                      p * length, length);
		pieces[p] = build_intrinsic(builder,
		                            has_longs ? "llvm.x86.avx512.pternlog.q.512"
		                                      : "llvm.x86.avx512.pternlog.d.512",
		                            NULL, 0, args);
	}
	return LLVMBuildBitCast(builder, build_concat(builder, pieces, count), type, "");
}

/* The low or the high byte of each half of a word, extended to the half. */
static LLVMValueRef widen_bytes(LLVMBuilderRef builder, LLVMValueRef words, bool are_high, bool are_signed)
{
	LLVMTypeRef type = LLVMVectorType(LLVMInt16Type(), 2 * element_count(LLVMTypeOf(words)));
	LLVMValueRef halves = LLVMBuildBitCast(builder, words, type, "");
	if (!are_high)
		halves = LLVMBuildShl(builder, halves, const_int(type, 8), "");
	return LLVMBuildBinOp(builder, are_signed ? LLVMAShr : LLVMLShr, halves, const_int(type, 8), "");
}

/* The operands are declared as words in some releases of LLVM, and as bytes in others. */
static LLVMValueRef unsigned_by_signed(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b)
{
	LLVMTypeRef type = LLVMTypeOf(a);
	LLVMValueRef function = declare_intrinsic(
		builder, format_text("llvm.x86.avx512.vpdpbusd.%u", 32 * element_count(type)), NULL, 0);
	LLVMTypeRef bytes = LLVMTypeOf(LLVMGetParam(function, 1));
	return build_call(builder, function,
	                  (LLVMValueRef[]){ LLVMConstNull(type), LLVMBuildBitCast(builder, a, bytes, ""),
	                                    LLVMBuildBitCast(builder, b, bytes, "") });
}

LLVMValueRef build_byte_dots(const struct target *target, LLVMBuilderRef builder, LLVMValueRef a,
                             bool a_is_signed, LLVMValueRef b, bool b_is_signed)
{
	if (target->has_byte_dots && a_is_signed != b_is_signed)
		return unsigned_by_signed(builder, a, b);
	if (target->has_byte_dots) {
		/* A byte changes its kind with its top bit, and a second product takes that 128 away again.
		 */
		LLVMValueRef tops = const_int(LLVMTypeOf(a), 0x80808080);
		LLVMValueRef other = LLVMBuildXor(builder, a_is_signed ? a : b, tops, "");
		return LLVMBuildSub(
			builder,
			unsigned_by_signed(builder, a_is_signed ? other : a, a_is_signed ? b : other),
			unsigned_by_signed(builder, a_is_signed ? tops : a, a_is_signed ? b : tops), "");
	}
	const char *name = target->register_bytes == 64   ? "llvm.x86.avx512.pmaddw.d.512"
	                   : target->register_bytes == 32 ? "llvm.x86.avx2.pmadd.wd"
	                                                  : "llvm.x86.sse2.pmadd.wd";
	LLVMValueRef sums[2];
	for (unsigned i = 0; i < 2; i++)
		sums[i] = build_intrinsic(builder, name, NULL, 0,
		                          (LLVMValueRef[]){ widen_bytes(builder, a, i, a_is_signed),
		                                            widen_bytes(builder, b, i, b_is_signed) });
	return LLVMBuildAdd(builder, sums[0], sums[1], "");
}
