/* Asks the compiler what the OpenCL API does not tell: what is behind a typedef, and a struct's layout. */
#pragma once

#include "cli/opencl.h"
#include "cli/values/value_type.h"

/* What a kernel was built from. */
struct kernel_source {
	cl_context context;
	cl_device_id device;
	const char *text, *options, *kernel;
};

/* A description of each argument, as abi/private_info.h defines it; or NULL if the compiler cannot tell. */
json_t *kernel_types_ask(const struct kernel_source *source);

/* A type that is not known, unless the description, which may be NULL, is of numbers alone. */
struct value_type kernel_types_layout(const struct kernel_source *source, const json_t *description,
                                      const char *type_name);
