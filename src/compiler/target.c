#include "compiler/target.h"

#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

static const struct instruction_set {
	const char *cpu;
	const char *needs[3];
	struct target target;
} instruction_sets[] = {
	{ "x86-64-v4",
	  { "+avx512bw,", "+avx512dq,", "+avx512vl," },
	  { .name = "avx512",
	    .sleef_prefix = "finz",
	    .sleef_suffix = "avx512f",
	    .register_bytes = 64,
	    .register_count = 32,
	    .has_masked_memory = true,
	    .has_mask_registers = true } },
	{ "x86-64-v3",
	  { "+avx2,", "+fma," },
	  { .name = "avx2",
	    .sleef_prefix = "finz",
	    .sleef_suffix = "avx2",
	    .register_bytes = 32,
	    .register_count = 16,
	    .has_masked_memory = true } },
	{ "x86-64-v2",
	  { "+sse4.2," },
	  { .name = "sse4.2",
	    .sleef_prefix = "cinz",
	    .sleef_suffix = "sse4",
	    .register_bytes = 16,
	    .register_count = 16 } },
	{ "x86-64",
	  { NULL },
	  { .name = "sse2",
	    .sleef_prefix = "cinz",
	    .sleef_suffix = "sse2",
	    .register_bytes = 16,
	    .register_count = 16 } },
};

static bool runs_on(const struct instruction_set *set, const char *features)
{
	for (size_t i = 0; i < ARRAY_SIZE(set->needs) && set->needs[i]; i++)
		if (!strstr(features, set->needs[i]))
			return false;
	return true;
}

struct target target_create(const char *name, bool is_reference)
{
	static const char triple[] = "x86_64-unknown-linux-gnu";
	LLVMInitializeX86TargetInfo();
	LLVMInitializeX86Target();
	LLVMInitializeX86TargetMC();
	LLVMInitializeX86AsmPrinter();

	const char *features = name ? "" : format_text("%s,", LLVMGetHostCPUFeatures());
	const struct instruction_set *set = instruction_sets;
	while (name ? strcmp(name, set->target.name) != 0 : !runs_on(set, features))
		if (++set == instruction_sets + ARRAY_SIZE(instruction_sets))
			fail(COMPILER_MISUSED, "unknown target '%s': use sse2, sse4.2, avx2 or avx512", name);

	struct target target = set->target;
	/* AMD's gathers are microcoded. */
	target.has_fast_gather = target.has_masked_memory && (name || !__builtin_cpu_is("amd"));
	LLVMTargetRef x86;
	char *message;
	if (LLVMGetTargetFromTriple(triple, &x86, &message))
		fail(COMPILER_MISUSED, "%s", message);
	/* The vectoriser has chosen its gathers and its register size, so LLVM must not choose again. */
	target.machine = LLVMCreateTargetMachine(
		x86, triple, name ? set->cpu : LLVMGetHostCPUName(),
		format_text("%s+fast-gather,-prefer-no-gather,-prefer-256-bit", features),
		is_reference ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault, LLVMRelocPIC,
		LLVMCodeModelSmall);
	return target;
}

void run_passes(LLVMModuleRef ir, const struct target *target, const char *pipeline)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMErrorRef error = LLVMRunPasses(ir, pipeline, target ? target->machine : NULL, options);
	if (error)
		fail(COMPILER_MISUSED, "%s", LLVMGetErrorMessage(error));
	LLVMDisposePassBuilderOptions(options);
}
