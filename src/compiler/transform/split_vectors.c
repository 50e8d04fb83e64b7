/*
 * Takes the program's own vectors apart, so that each component has a shape of its own and fills whole
 * registers with lanes. The plan may keep them whole instead.
 *
 *   before:  %c = fadd <2 x float> %a, %b
 *   after:   %c.0 = fadd float %a.0, %b.0     %c.1 = fadd float %a.1, %b.1
 *
 * Legal because these operations treat each component by itself.
 */
#include "compiler/ir/passes.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"

bool split_vectors(struct kernel *kernel)
{
	if (!kernel->plan->has_vectors || kernel->plan->packs_vectors)
		return false;
	return apply_and_canonicalise(kernel,
	                              "function(scalarizer,early-cse," INSTCOMBINE ",adce,simplifycfg)");
}
