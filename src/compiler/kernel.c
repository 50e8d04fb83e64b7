#include "compiler/kernel.h"

#include "compiler/ir/extras.h"
#include "compiler/ir/passes.h"
#include "compiler/plan/plan.h"

#include <stdarg.h>
#include <stdio.h>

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

bool apply_passes(struct kernel *kernel, const char *pipeline)
{
	uint64_t before = fingerprint(kernel->ir);
	run_passes(kernel->ir, kernel->target.machine, pipeline);
	kernel->shapes = NULL;
	return fingerprint(kernel->ir) != before;
}

const struct shapes *current_shapes(struct kernel *kernel)
{
	const struct plan *plan = kernel->plan;
	bool with_rows = (plan->width ? plan->rows : plan->max_rows) > 1;
	if (!kernel->shapes || kernel->shapes->with_rows != with_rows || kernel->shapes->width != plan->width)
		kernel->shapes = analyse_shapes(kernel, with_rows, plan->width);
	return kernel->shapes;
}
