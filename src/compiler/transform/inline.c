/*
 * Replaces calls by the functions' bodies, as far as the plan's budget goes.
 *
 *   before:  %y = call float @twice(float %x)
 *   after:   %y = fadd float %x, %x
 *
 * Legal because no function is recursive, and none can tell whether it was called.
 */
#include "compiler/ir/calls.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"

bool inline_calls(struct kernel *kernel)
{
	struct map required = must_be_inlined(kernel), chosen = choose_inlined(kernel, &required);
	inline_functions(kernel, &chosen, "lower-expect,sroa<modify-cfg>,early-cse,simplifycfg");
	return chosen.count > required.count;
}
