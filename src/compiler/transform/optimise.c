/*
 * LLVM's own optimisations, of one work-item and of the finished group loop.
 *
 *   before:  for (k = 0; k < 2; k++) sum += a[k] * 1;
 *   after:   sum + a[0] + a[1]
 *
 * Legal because the IR says all that LLVM must respect: divisions are guarded, a barrier is a convergent call
 * that may touch any memory, and the kernel's volatile and atomic accesses are LLVM's.
 */
#include "compiler/ir/extras.h"
#include "compiler/ir/passes.h"
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"

/*
 * Far shorter than default<O2>, which takes twice as long and hides the index arithmetic from the vectoriser.
 * So does GVN's partial redundancy elimination, with the phis that it puts where lanes meet.
 */
bool optimise_item(struct kernel *kernel)
{
	unsigned limit = unrolling_limit(kernel);
	if (limit)
		set_llvm_option("unroll-threshold", format_text("%u", limit));
	/* A loop's bounds settle many of a checked kernel's tests, and it can then be unrolled as it would
	 * have been. */
	const char *ranges = kernel->checks ? "correlated-propagation,loop(indvars),simplifycfg," : "";
	set_llvm_option("indvars-widen-indvars", "false");
	set_llvm_option("disable-lftr", "true");
	bool changed = apply_passes(
		kernel, format_text("function(sroa<modify-cfg>," INSTCOMBINE
	                            ",simplifycfg,loop-mssa(loop-rotate,licm),simplifycfg,%s"
	                            "lower-constant-intrinsics,loop(loop-deletion,loop-unroll-full),"
	                            "sroa<modify-cfg>,gvn<no-pre>," INSTCOMBINE ",adce,simplifycfg)",
	                            ranges));
	set_llvm_option("unroll-threshold", NULL);
	set_llvm_option("indvars-widen-indvars", NULL);
	set_llvm_option("disable-lftr", NULL);
	return changed;
}

/* No instcombine, which would undo the plan's choices of mask and address forms. */
bool optimise_group(struct kernel *kernel)
{
	const char *unroll = kernel->used_choices & CHOICE_UNROLLED_ITEMS ? UNROLL_PASS ",simplifycfg," : "";
	return apply_passes(
		kernel, format_text("deadargelim,function(sroa<preserve-cfg>,early-cse<memssa>,simplifycfg,"
	                            "loop-mssa(licm),%sadce,sink)",
	                            unroll));
}
