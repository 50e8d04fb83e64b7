#include "compiler/passes/passes.h"
void vectorise(struct kernel *kernel)
{
	kernel->width = kernel->rows = 1;
	kernel->scalar_reason = "this compiler runs one work-item at a time";
}
