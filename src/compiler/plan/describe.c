#include "compiler/plan/planner.h"

#include <stdio.h>

static const char *move_text(struct move move)
{
	static const char *const forms[] = {
		[FORM_SHARED] = "shared",     [FORM_COPIES] = "copies",
		[FORM_COMBINED] = "combined", [FORM_TABLE] = "table",
		[FORM_FILTERED] = "filtered", [FORM_PERMUTED_TABLE] = "permuted table",
		[FORM_SPAN] = "span",         [FORM_STRIDED] = "strided",
		[FORM_MASKED] = "masked",     [FORM_SCRATCH_SPAN] = "scratch span",
		[FORM_GATHER] = "gather",     [FORM_UNROLLED] = "unrolled",
		[FORM_SCATTER] = "scatter",   [FORM_LOOP] = "loop",
		[FORM_SPACED] = "spaced",
	};
	return format_text("%s%s%s%s%s", move.tries_windows ? "windows or " : "", forms[move.form],
	                   move.transposes ? " and transposed" : "", move.permutes ? " and permuted" : "",
	                   move.rows ? " for all rows" : "");
}

static const char *route_text(const struct route *route)
{
	static const char *const tests[] = { [TEST_STRIDE] = "the stride holds",
		                             [TEST_ACTIVE_STRIDE] = "it holds for the active",
		                             [TEST_STRIDE_AND_PAGE] = "it holds for the active, in one page",
		                             [TEST_ALL_ACTIVE] = "all are active",
		                             [TEST_SAME_PAGE] = "in one page",
		                             [TEST_TABLE_PAGE] = "in one page" };
	const char *text = move_text(route->move);
	if (route->test)
		text = format_text("%s if %s, else %s", text,
		                   route->pattern ? "the pattern holds" : tests[route->test],
		                   move_text(route->fallback));
	return route->streams ? format_text("%s, streaming", text) : text;
}

void print_plan(struct kernel *kernel)
{
	const struct plan *plan = kernel->plan;
	vec_for_each(const struct block *, block, &current_shapes(kernel)->flow.blocks)
		for_each_instruction_in(instruction, block->ir) {
			const struct access_plan *access = map_get(&plan->accesses, instruction);
			if (!access || has_marker(instruction, "invariant.load"))
				continue;
			unsigned line = LLVMGetDebugLocLine(instruction);
			fprintf(stderr, "; plan: %s%s %s%s: %s; under a mask: %s\n",
			        line ? format_text("line %u: ", line) : "",
			        is_atomic_access(instruction)  ? "atomic"
			        : LLVMIsALoadInst(instruction) ? "load"
			                                       : "store",
			        LLVMPrintTypeToString(accessed_type(instruction)),
			        access->as_words ? " as words" : "", route_text(&access->routes[0]),
			        route_text(&access->routes[1]));
		}
}
