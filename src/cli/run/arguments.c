#include "cli/run/arguments.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GUARD_BYTES = 64 << 20 };

bool parse_range(const char *option, const char *text, struct range *range)
{
	*range = (struct range){ .items = 1 };
	if (!text)
		return true;
	char *copy = format_text("%s", text), *rest = copy;
	bool ok = true;
	for (char *word; ok && (word = strsep(&rest, ",x"));) {
		uint64_t size;
		ok = range->dimensions < 3 && parse_count(word, &size) && size &&
		     !__builtin_mul_overflow(range->items, size, &range->items);
		if (ok)
			range->size[range->dimensions++] = size;
	}
	free(copy);
	return ok || fail("--%s takes one to three sizes, such as 1024 or 64x32, not '%s'", option, text);
}

static char *argument_text(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name)
{
	size_t size = 0;
	clGetKernelArgInfo(kernel, index, name, 0, NULL, &size);
	char *text = allocate(size + 1, 1);
	clGetKernelArgInfo(kernel, index, name, size, text, NULL);
	return text;
}

static bool describe(struct argument *argument, cl_kernel kernel, cl_uint index)
{
	cl_kernel_arg_type_qualifier qualifiers = 0;
	clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL);
	clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof argument->space,
	                   &argument->space, NULL);
	argument->name = argument_text(kernel, index, CL_KERNEL_ARG_NAME);
	argument->is_writable =
		argument->space == CL_KERNEL_ARG_ADDRESS_GLOBAL && !(qualifiers & CL_KERNEL_ARG_TYPE_CONST);
	char *type = argument_text(kernel, index, CL_KERNEL_ARG_TYPE_NAME);
	argument->values.type = value_type_named(type);
	bool is_image = argument->space == CL_KERNEL_ARG_ADDRESS_GLOBAL && !strchr(type, '*');
	bool ok = (!is_image && strcmp(type, "sampler_t") != 0) ||
	          fail("%s has the type %s; run takes only numbers and buffers", argument->name, type);
	free(type);
	return ok;
}

struct argument *arguments_find(const struct arguments *arguments, const char *name)
{
	struct suggestion suggestion = { .wanted = name };
	for (cl_uint i = 0; i < arguments->count; i++) {
		if (!strcmp(arguments->list[i].name, name))
			return &arguments->list[i];
		suggestion_offer(&suggestion, arguments->list[i].name);
	}
	print_message("the kernel has no argument '%s'%s", name, suggestion_hint(&suggestion, ""));
	return NULL;
}

static bool assign(const struct arguments *arguments, const struct assignment *assignment)
{
	struct argument *argument = arguments_find(arguments, assignment->name);
	if (!argument)
		return false;
	argument->source = assignment->source;
	if (!assignment->type)
		return true;
	argument->values.type = value_type_named(assignment->type);
	return argument->values.type.class != NUMBER_UNKNOWN ||
	       fail("%s: '%s' is not a number type such as float or uint4", argument->name, assignment->type);
}

static bool is_buffer(const struct argument *argument)
{
	return argument->space == CL_KERNEL_ARG_ADDRESS_GLOBAL ||
	       argument->space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
}

static bool give_default(const struct arguments *arguments, struct argument *argument)
{
	const char *name = argument->name;
	if (argument->is_writable)
		argument->source = "zeros";
	else if (is_buffer(argument))
		return fail("the input %s needs values, as in %s=1,2,3 or %s=@FILE or %s=random", name, name,
		            name, name);
	else if (argument->space == CL_KERNEL_ARG_ADDRESS_PRIVATE)
		return fail("the argument %s needs a value, as in %s=1", name, name);
	else if (!arguments->local.dimensions)
		return fail("the local array %s needs a length, as in %s=64, or --local", name, name);
	return true;
}

bool arguments_describe(struct arguments *arguments, cl_kernel kernel, const struct run_request *request)
{
	clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof arguments->count, &arguments->count, NULL);
	arguments->list = allocate(arguments->count, sizeof *arguments->list);
	for (cl_uint i = 0; i < arguments->count; i++)
		if (!describe(&arguments->list[i], kernel, i))
			return false;
	for (size_t i = 0; i < request->assignment_count; i++)
		if (!assign(arguments, &request->assignments[i]))
			return false;
	for (cl_uint i = 0; i < arguments->count; i++)
		if (!arguments->list[i].source && !give_default(arguments, &arguments->list[i]))
			return false;
	return true;
}

/* Without --global, there is a work-item for each value of the first buffer that has a length of its own. */
static bool load_sized_buffers(struct arguments *arguments)
{
	for (cl_uint i = 0; i < arguments->count; i++) {
		struct argument *argument = &arguments->list[i];
		if (!is_buffer(argument) || source_needs_count(argument->source))
			continue;
		if (!values_load(&argument->values, argument->name, argument->source, 0))
			return false;
		size_t count = argument->values.count;
		if (!arguments->global.dimensions && argument->values.type.class != NUMBER_UNKNOWN)
			arguments->global = (struct range){ 1, { count }, count };
	}
	if (!arguments->global.dimensions)
		return fail("no input has a length; give the number of work-items with --global");
	if (arguments->local.dimensions && arguments->local.dimensions != arguments->global.dimensions)
		return fail("--local and --global need the same number of sizes");
	return true;
}

/* The buffer ends where unmapped memory begins, so that an overrun on the CPU crashes instead of passing. */
static bool create_guarded_buffer(struct argument *argument, cl_context context)
{
	size_t bytes = values_bytes(&argument->values), pages = align_up(bytes, getpagesize());
	size_t size = GUARD_BYTES + pages + GUARD_BYTES;
	char *mapping = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapping != MAP_FAILED)
		argument->mapping = (struct blob){ mapping, size };
	if (mapping == MAP_FAILED || mprotect(mapping + GUARD_BYTES, pages, PROT_READ | PROT_WRITE))
		return fail("cannot allocate %s: %s", argument->name, strerror(errno));
	cl_int error;
	argument->buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes,
	                                  mapping + GUARD_BYTES + pages - bytes, &error);
	return succeeded(error, "create a buffer");
}

static bool bind_one(const struct arguments *arguments, cl_uint index, cl_context context, cl_kernel kernel)
{
	struct argument *argument = &arguments->list[index];
	struct values *values = &argument->values;
	cl_int error;
	if (argument->space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
		uint64_t length = arguments->local.items;
		if (argument->source &&
		    (!parse_count(argument->source, &length) || !length || length > UINT32_MAX))
			return fail("the local array %s takes a length, not '%s'", argument->name,
			            argument->source);
		if (values->type.class == NUMBER_UNKNOWN)
			return fail("the local array %s needs a type, as in %s:float=64", argument->name,
			            argument->name);
		error = clSetKernelArg(kernel, index, length * value_type_bytes(values->type), NULL);
	} else if (is_buffer(argument)) {
		if ((!values->data &&
		     !values_load(values, argument->name, argument->source, arguments->global.items)) ||
		    !create_guarded_buffer(argument, context))
			return false;
		error = clSetKernelArg(kernel, index, sizeof argument->buffer, &argument->buffer);
	} else {
		if (!values_load(values, argument->name, argument->source, 1))
			return false;
		error = clSetKernelArg(kernel, index, values_bytes(values), values->data);
		if (error == CL_INVALID_ARG_SIZE)
			return fail("%s takes one value, and '%s' is not the size of one", argument->name,
			            argument->source);
	}
	return succeeded(error, "set an argument");
}

bool arguments_bind(struct arguments *arguments, cl_context context, cl_kernel kernel)
{
	bool ok = load_sized_buffers(arguments);
	for (cl_uint i = 0; ok && i < arguments->count; i++)
		ok = bind_one(arguments, i, context, kernel);
	return ok;
}

bool arguments_write(const struct arguments *arguments, cl_command_queue queue)
{
	cl_int error = CL_SUCCESS;
	for (const struct argument *at = arguments->list; !error && at < arguments->list + arguments->count;
	     at++)
		if (at->buffer)
			error = clEnqueueWriteBuffer(queue, at->buffer, CL_TRUE, 0, values_bytes(&at->values),
			                             at->values.data, 0, NULL, NULL);
	return succeeded(error, "write the inputs");
}

bool arguments_read(const struct arguments *arguments, cl_command_queue queue)
{
	cl_int error = CL_SUCCESS;
	for (const struct argument *at = arguments->list; !error && at < arguments->list + arguments->count;
	     at++)
		if (at->buffer && at->is_writable)
			error = clEnqueueReadBuffer(queue, at->buffer, CL_TRUE, 0, values_bytes(&at->values),
			                            at->values.data, 0, NULL, NULL);
	return succeeded(error, "read the results");
}

void arguments_free(struct arguments *arguments)
{
	for (cl_uint i = 0; i < arguments->count; i++) {
		struct argument *argument = &arguments->list[i];
		if (argument->buffer)
			clReleaseMemObject(argument->buffer);
		if (argument->mapping.data)
			munmap(argument->mapping.data, argument->mapping.size);
		free(argument->values.data);
		free(argument->name);
	}
	free(arguments->list);
}
