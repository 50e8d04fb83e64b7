#include "compiler/builtins/builtins.h"
#include "compiler/passes/passes.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void explain(const struct kernel *kernel, const char *format, ...)
{
	if (!kernel->explain)
		return;
	va_list args;
	va_start(args, format);
	fprintf(stderr, "%s: ", kernel->info->name);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
	va_end(args);
}

static void add_builtins(struct kernel *kernel)
{
	link_builtins(kernel->ir);
}

static void add_guards(struct kernel *kernel)
{
	guard_divisions(kernel->ir);
}

/* Callees are simplified first, so that the work is not repeated for each call. */
static void inline_everything(struct kernel *kernel)
{
	run_passes(kernel->ir, &kernel->target,
	           "cgscc(inline<only-mandatory>,function(lower-expect,sroa<modify-cfg>,early-cse,"
	           "simplifycfg)),globaldce");
}

static bool comes_from_phi(LLVMValueRef value, struct map *seen)
{
	if (!LLVMIsAInstruction(value) || !map_add(seen, value))
		return false;
	for (int i = 0; !LLVMIsAPHINode(value) && i < LLVMGetNumOperands(value); i++)
		if (comes_from_phi(LLVMGetOperand(value, i), seen))
			return true;
	return LLVMIsAPHINode(value);
}

static bool may_index_by_counter(LLVMValueRef function)
{
	struct map seen = { 0 };
	for_each_instruction(access, function)
		if (address_of(access) && comes_from_phi(address_of(access), &seen))
			return true;
	return false;
}

/*
 * Far shorter than default<O2>, which takes twice as long and hides the index arithmetic from the vectoriser.
 * So does GVN's partial redundancy elimination, with the phis that it puts where lanes meet.
 */
static void optimise_item(struct kernel *kernel)
{
	/*
	 * Twice LLVM's own limit takes in the usual 3x3 windows and 9 directions, whose arrays then dissolve.
	 * But it counts a barrier as one instruction, and would multiply those. And plain arithmetic would
	 * become one long block, whose registers LLVM works through one after another.
	 */
	if (!(kernel->info->traits & KERNEL_COOPERATES) && may_index_by_counter(kernel->function))
		LLVMParseCommandLineOptions(2, (const char *[]){ "", "-unroll-threshold=300" }, NULL);
	run_passes(kernel->ir, &kernel->target,
	           "function(sroa<modify-cfg>," INSTCOMBINE
	           ",simplifycfg,loop-mssa(loop-rotate,licm),simplifycfg,"
	           "lower-constant-intrinsics,loop(loop-deletion,loop-unroll-full),sroa<modify-cfg>,"
	           "gvn<no-pre>," INSTCOMBINE ",adce,simplifycfg)");
}

/* No instcombine, which would undo the vectoriser's choices of mask and address forms. */
static void optimise_group(struct kernel *kernel)
{
	run_passes(kernel->ir, &kernel->target,
	           "always-inline,globaldce,function(sroa<preserve-cfg>,early-cse<memssa>,simplifycfg,loop-"
	           "mssa(licm),adce,sink)");
}

static void verify(struct kernel *kernel)
{
	char *message;
	if (LLVMVerifyModule(kernel->ir, LLVMReturnStatusAction, &message))
		fail(COMPILER_REJECTED, "internal compiler error: %s", message);
}

static const struct {
	const char *name;
	void (*run)(struct kernel *);
	bool is_optional;
} pipeline[] = {
	{ "load", load_kernel, false },
	{ "count", count_source_operations, false },
	{ "builtins", add_builtins, false },
	{ "retarget", retarget, false },
	{ "guards", add_guards, false },
	{ "item", create_item_function, false },
	{ "inline", inline_everything, false },
	{ "primitives", lower_primitives, false },
	{ "printf", lower_printf, false },
	{ "aliases", tag_accesses, true },
	{ "optimise-item", optimise_item, true },
	{ "merge-counts", merge_counts, false },
	{ "mark-tallies", mark_tallies, true },
	{ "vectorise", vectorise, false },
	{ "optimise-lone-item", optimise_lone_item, true },
	{ "lower-counts", lower_counts, false },
	{ "vector-library", lower_vector_library_calls, false },
	{ "lower-tallies", lower_tallies, false },
	{ "atomics", avoid_bus_locks, true },
	{ "variables", place_variables, false },
	{ "barriers", split_at_barriers, false },
	{ "alignment", relax_alignment, false },
	{ "group-loop", create_group_loop, false },
	{ "verify", verify, false },
	{ "optimise-group", optimise_group, true },
	{ "masks", keep_masks_wide, false },
	{ "export", export_code, false },
};

void run_pipeline(struct kernel *kernel, const char *print_after)
{
	for (size_t i = 0; i < ARRAY_SIZE(pipeline); i++) {
		if (!pipeline[i].is_optional || !has_flag(kernel, VARIANT_REFERENCE))
			pipeline[i].run(kernel);
		if (print_after && !strcmp(print_after, pipeline[i].name))
			LLVMDumpModule(kernel->ir);
	}
}
