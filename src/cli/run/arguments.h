/* A kernel's range and arguments, as the command line of `run` describes them. Failures say why. */
#pragma once

#include "cli/run/image.h"
#include "cli/run/launch.h"
#include "cli/values/kernel_types.h"
#include "util/file.h"

enum argument_kind { ARGUMENT_VALUE, ARGUMENT_BUFFER, ARGUMENT_LOCAL, ARGUMENT_IMAGE, ARGUMENT_SAMPLER };

struct argument {
	char *name, *type_name;
	enum argument_kind kind;
	bool is_writable;
	const char *stated_type, *source; /* From the command line, or NULL. */
	bool is_opaque;                   /* Its type is not known, so its values are bytes. */
	struct values values;
	struct image image;
	cl_mem memory;
	cl_sampler sampler;
	struct blob mapping;
};

/* Starts with the two ranges set, and the rest zeroed. */
struct arguments {
	struct range global, local;
	struct argument *list;
	cl_uint count;
};

/* Matches the assignments to the kernel's parameters. */
bool arguments_describe(struct arguments *arguments, cl_kernel kernel, const struct kernel_source *source,
                        const struct run_request *request);
struct argument *arguments_find(const struct arguments *arguments, const char *name);
/* Loads the values, completes the global range, and sets the kernel's arguments. */
bool arguments_bind(struct arguments *arguments, cl_context context, cl_kernel kernel);
/* The first gives buffers and images their input values; the second replaces those with the results. */
bool arguments_write(const struct arguments *arguments, cl_command_queue queue);
bool arguments_read(const struct arguments *arguments, cl_command_queue queue);
void arguments_free(struct arguments *arguments);
