#include "body.h"

#include <stdio.h>
#include <stdlib.h>

void run_program(const char *functions, const char *body, const char *options, size_t global, size_t local,
                 cl_int out[ITEMS])
{
	char *source, *all_options;
	assert_true(asprintf(&source,
	                     "%s\nkernel void k(global int *out) { int i = get_global_id(0);"
	                     "global int *row = out + %d + i * %d; %s }",
	                     functions, ITEMS, ROW, body) > 0);
	assert_true(asprintf(&all_options, "-cl-std=CL3.0 %s", options) > 0);
	cl_kernel kernel = build_kernel(source, "k", all_options);
	cl_mem buffer = make_buffer(ITEMS * (1 + ROW) * sizeof *out, NULL);
	set_arg(kernel, 0, buffer);
	run_kernel(kernel, global, local);
	read_buffer(buffer, ITEMS * sizeof *out, out);
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseKernel(kernel));
	free(source);
	free(all_options);
}

void force_lanes(bool forced)
{
	setenv("CHRONOCL_CPU_WIDTH", forced ? "16" : "0", true);
}
