#include "cli/run/arguments.h"

#include "cli/run/sampler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GUARD_BYTES = 64 << 20 };

static void describe(struct argument *argument, cl_kernel kernel, cl_uint index)
{
	cl_kernel_arg_type_qualifier qualifiers = 0;
	cl_kernel_arg_address_qualifier space = 0;
	cl_kernel_arg_access_qualifier access = 0;
	clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL);
	clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
	clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
	argument->name = argument_text(kernel, index, CL_KERNEL_ARG_NAME);
	argument->type_name = argument_text(kernel, index, CL_KERNEL_ARG_TYPE_NAME);
	if (access != CL_KERNEL_ARG_ACCESS_NONE) {
		argument->kind = ARGUMENT_IMAGE;
		argument->is_writable = access != CL_KERNEL_ARG_ACCESS_READ_ONLY;
	} else if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
		argument->kind = strcmp(argument->type_name, "sampler_t") ? ARGUMENT_VALUE : ARGUMENT_SAMPLER;
	} else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
		argument->kind = ARGUMENT_LOCAL;
	} else {
		argument->kind = ARGUMENT_BUFFER;
		argument->is_writable =
			space == CL_KERNEL_ARG_ADDRESS_GLOBAL && !(qualifiers & CL_KERNEL_ARG_TYPE_CONST);
	}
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
	argument->stated_type = assignment->type;
	return true;
}

/* The compiler runs only for an argument that needs it, and only once. */
struct type_oracle {
	const struct kernel_source *source;
	json_t *types;
	bool asked;
};

static const json_t *ask_about(struct type_oracle *oracle, cl_uint index)
{
	if (!oracle->asked)
		oracle->types = kernel_types_ask(oracle->source);
	oracle->asked = true;
	return json_array_get(oracle->types, index);
}

static bool find_image_type(struct argument *argument, const json_t *description)
{
	struct image *image = &argument->image;
	const char *access = text_member(description, "access"), *declared = text_member(description, "name");
	image->name = argument->name;
	image->access = *access == 'f' ? "f" : *access == 'i' ? "i" : *access == 'u' ? "ui" : "";
	image->kind = image_kind_named(*declared ? declared : argument->type_name);
	if (!image->kind)
		return fail("%s has the type %s, which run does not take", argument->name,
		            argument->type_name);
	return !argument->stated_type || image_parse_format(image, argument->stated_type);
}

static bool find_type(struct argument *argument, struct type_oracle *oracle, cl_uint index)
{
	struct value_type *type = &argument->values.type;
	if (argument->kind == ARGUMENT_IMAGE)
		return find_image_type(argument, ask_about(oracle, index));
	if (argument->kind == ARGUMENT_SAMPLER)
		return !argument->stated_type ||
		       fail("%s is a sampler, whose modes follow the '=', as in %s=linear", argument->name,
		            argument->name);
	*type = value_type_named(argument->stated_type ? argument->stated_type : argument->type_name);
	if (type->numbers)
		return true;
	if (argument->stated_type)
		return fail("%s: '%s' is not a number type such as float or uint4", argument->name,
		            argument->stated_type);
	const json_t *description = ask_about(oracle, index);
	if (!strcmp(text_member(description, "name"), "sampler_t")) {
		argument->kind = ARGUMENT_SAMPLER;
		return true;
	}
	*type = kernel_types_layout(oracle->source, description, argument->type_name);
	argument->is_opaque = !type->numbers;
	if (argument->is_opaque)
		*type = value_type_named("uchar");
	return true;
}

static bool give_default(const struct arguments *arguments, struct argument *argument)
{
	const char *name = argument->name;
	if (argument->is_writable)
		argument->source = "zeros";
	else if (argument->kind == ARGUMENT_BUFFER || argument->kind == ARGUMENT_IMAGE)
		return fail("the input %s needs values, as in %s=1,2,3 or %s=@FILE or %s=random", name, name,
		            name, name);
	else if (argument->kind == ARGUMENT_VALUE)
		return fail("the argument %s needs a value, as in %s=1", name, name);
	else if (argument->kind == ARGUMENT_LOCAL && !arguments->local.dimensions)
		return fail("the local array %s needs a length, as in %s=64, or --local", name, name);
	return true;
}

bool arguments_describe(struct arguments *arguments, cl_kernel kernel, const struct kernel_source *source,
                        const struct run_request *request)
{
	clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof arguments->count, &arguments->count, NULL);
	arguments->list = allocate(arguments->count, sizeof *arguments->list);
	for (cl_uint i = 0; i < arguments->count; i++)
		describe(&arguments->list[i], kernel, i);
	bool ok = true;
	for (size_t i = 0; ok && i < request->assignment_count; i++)
		ok = assign(arguments, &request->assignments[i]);
	struct type_oracle oracle = { .source = source };
	for (cl_uint i = 0; ok && i < arguments->count; i++)
		ok = find_type(&arguments->list[i], &oracle, i) &&
		     (arguments->list[i].source || give_default(arguments, &arguments->list[i]));
	json_decref(oracle.types);
	return ok;
}

static bool load_values(struct argument *argument, size_t default_count)
{
	const char *name = argument->name, *source = argument->source;
	if (argument->is_opaque && (*source != '@' || file_format(source) != FILE_RAW))
		return fail("cannot tell which numbers are in %s, whose type is %s; name a type, as in "
		            "%s:float=..., or give @FILE.bin",
		            name, argument->type_name, name);
	return values_load(&argument->values, name, source, default_count);
}

static bool is_better_range(const struct argument *image, const struct argument *best)
{
	if (best && image->image.size.dimensions == best->image.size.dimensions)
		return image->is_writable && !best->is_writable;
	return image->image.size.dimensions > (best ? best->image.size.dimensions : 0);
}

/* Without --global, there is a work-item for each pixel of an image that has a size of its own. */
static bool load_given_images(struct arguments *arguments)
{
	const struct argument *best = NULL;
	for (struct argument *at = arguments->list; at < arguments->list + arguments->count; at++) {
		if (at->kind != ARGUMENT_IMAGE)
			continue;
		if (!source_is_generator(at->source) &&
		    !image_load(&at->image, &at->values, at->source, &arguments->global, NULL))
			return false;
		if (is_better_range(at, best))
			best = at;
	}
	if (best && !arguments->global.dimensions)
		arguments->global = best->image.size;
	return true;
}

/* Failing that, there is one for each value of the first buffer that has a length of its own. */
static bool load_sized_buffers(struct arguments *arguments)
{
	for (struct argument *at = arguments->list; at < arguments->list + arguments->count; at++) {
		if (at->kind != ARGUMENT_BUFFER || source_needs_count(at->source))
			continue;
		if (!load_values(at, 0))
			return false;
		if (!arguments->global.dimensions && !at->is_opaque)
			arguments->global = (struct range){ 1, { at->values.count }, at->values.count };
	}
	return true;
}

/* The first image that the kernel only reads, once it has its format. */
static const struct image *model_image(const struct arguments *arguments)
{
	for (const struct argument *at = arguments->list; at < arguments->list + arguments->count; at++)
		if (at->kind == ARGUMENT_IMAGE && !at->is_writable && at->values.count)
			return &at->image;
	return NULL;
}

static bool plan_generated_images(struct arguments *arguments, bool writable)
{
	for (struct argument *at = arguments->list; at < arguments->list + arguments->count; at++)
		if (at->kind == ARGUMENT_IMAGE && at->is_writable == writable && !at->values.data &&
		    !image_load(&at->image, &at->values, at->source, &arguments->global,
		                writable ? model_image(arguments) : NULL))
			return false;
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
	argument->memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes,
	                                  mapping + GUARD_BYTES + pages - bytes, &error);
	return succeeded(error, "create a buffer");
}

static bool find_local_bytes(const struct argument *argument, uint64_t length, size_t *bytes)
{
	if (argument->source && (!parse_count(argument->source, &length) || !length || length > UINT32_MAX))
		return fail("the local array %s takes a length, not '%s'", argument->name, argument->source);
	*bytes = length * argument->values.type.bytes;
	return !argument->is_opaque ||
	       fail("the local array %s needs a type, as in %s:float=64", argument->name, argument->name);
}

static bool bind_one(const struct arguments *arguments, cl_uint index, cl_context context, cl_kernel kernel)
{
	struct argument *argument = &arguments->list[index];
	const void *value = &argument->memory;
	size_t bytes = sizeof argument->memory;
	bool ok = false;
	switch (argument->kind) {
	case ARGUMENT_VALUE:
		ok = load_values(argument, 1);
		value = argument->values.data;
		bytes = values_bytes(&argument->values);
		break;
	case ARGUMENT_BUFFER:
		ok = (argument->values.data || load_values(argument, arguments->global.items)) &&
		     create_guarded_buffer(argument, context);
		break;
	case ARGUMENT_LOCAL:
		ok = find_local_bytes(argument, arguments->local.items, &bytes);
		value = NULL;
		break;
	case ARGUMENT_IMAGE:
		argument->memory = image_create(&argument->image, &argument->values, context);
		ok = argument->memory &&
		     (argument->values.data || load_values(argument, argument->values.count));
		break;
	case ARGUMENT_SAMPLER:
		ok = (argument->sampler = sampler_create(context, argument->name, argument->source));
		value = &argument->sampler;
		bytes = sizeof argument->sampler;
	}
	if (!ok)
		return false;
	cl_int error = clSetKernelArg(kernel, index, bytes, value);
	if (error == CL_INVALID_ARG_SIZE && argument->kind == ARGUMENT_VALUE)
		return fail("%s takes one value, and '%s' is not the size of one", argument->name,
		            argument->source);
	return succeeded(error, "set an argument");
}

bool arguments_bind(struct arguments *arguments, cl_context context, cl_kernel kernel)
{
	if (!load_given_images(arguments) || !load_sized_buffers(arguments) ||
	    !plan_generated_images(arguments, false) || !plan_generated_images(arguments, true))
		return false;
	if (!arguments->global.dimensions)
		return fail("no input has a length; give the number of work-items with --global");
	if (arguments->local.dimensions && arguments->local.dimensions != arguments->global.dimensions)
		return fail("--local and --global need the same number of sizes");
	bool ok = true;
	for (cl_uint i = 0; ok && i < arguments->count; i++)
		ok = bind_one(arguments, i, context, kernel);
	return ok;
}

static cl_int transfer(const struct argument *argument, cl_command_queue queue, bool to_device)
{
	void *data = argument->values.data;
	size_t bytes = values_bytes(&argument->values);
	if (argument->kind == ARGUMENT_IMAGE)
		return image_transfer(&argument->image, argument->memory, data, queue, to_device);
	return to_device
	               ? clEnqueueWriteBuffer(queue, argument->memory, CL_TRUE, 0, bytes, data, 0, NULL, NULL)
	               : clEnqueueReadBuffer(queue, argument->memory, CL_TRUE, 0, bytes, data, 0, NULL, NULL);
}

bool arguments_write(const struct arguments *arguments, cl_command_queue queue)
{
	cl_int error = CL_SUCCESS;
	for (cl_uint i = 0; !error && i < arguments->count; i++)
		if (arguments->list[i].memory)
			error = transfer(&arguments->list[i], queue, true);
	return succeeded(error, "write the inputs");
}

bool arguments_read(const struct arguments *arguments, cl_command_queue queue)
{
	cl_int error = CL_SUCCESS;
	for (cl_uint i = 0; !error && i < arguments->count; i++)
		if (arguments->list[i].is_writable)
			error = transfer(&arguments->list[i], queue, false);
	return succeeded(error, "read the results");
}

void arguments_free(struct arguments *arguments)
{
	for (cl_uint i = 0; i < arguments->count; i++) {
		struct argument *argument = &arguments->list[i];
		if (argument->memory)
			clReleaseMemObject(argument->memory);
		if (argument->sampler)
			clReleaseSampler(argument->sampler);
		if (argument->mapping.data)
			munmap(argument->mapping.data, argument->mapping.size);
		values_free(&argument->values);
		free(argument->type_name);
		free(argument->name);
	}
	free(arguments->list);
}
