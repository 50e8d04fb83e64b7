/* A kernel's range and arguments, as the command line of `run` describes them. Failures say why. */
#pragma once

#include "cli/opencl.h"
#include "cli/run/launch.h"
#include "util/file.h"

struct range {
	cl_uint dimensions; /* 0 if none is given. */
	size_t size[3], items;
};

/* From "1024", "32,32" or "32x32". text may be NULL. */
bool parse_range(const char *option, const char *text, struct range *range);

struct argument {
	char *name;
	cl_kernel_arg_address_qualifier space;
	bool is_writable;
	const char *source;
	struct values values;
	cl_mem buffer;
	struct blob mapping;
};

/* Starts with the two ranges set, and the rest zeroed. */
struct arguments {
	struct range global, local;
	struct argument *list;
	cl_uint count;
};

/* Matches the assignments to the kernel's parameters. */
bool arguments_describe(struct arguments *arguments, cl_kernel kernel, const struct run_request *request);
struct argument *arguments_find(const struct arguments *arguments, const char *name);
/* Loads the values, completes the global range, and sets the kernel's arguments. */
bool arguments_bind(struct arguments *arguments, cl_context context, cl_kernel kernel);
/* The first gives the buffers their input values; the second replaces those with the results. */
bool arguments_write(const struct arguments *arguments, cl_command_queue queue);
bool arguments_read(const struct arguments *arguments, cl_command_queue queue);
void arguments_free(struct arguments *arguments);
