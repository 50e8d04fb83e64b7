#include "layer/capture/arguments.h"

#include "layer/handle_map.h"

#include <stdlib.h>

enum { NAME_BYTES = 1024 };

enum argument_kind { NOT_SET, VALUE, NO_VALUE, MEMORY, SAMPLER, SVM_POINTER };

struct argument {
	enum argument_kind kind;
	size_t size;
	void *bytes, *pointer;
};

struct kernel {
	bool follows_pointers; /* To SVM that is no argument. */
	cl_uint count;
	struct argument arguments[];
};

struct svm_block {
	struct span bytes;
	struct svm_block *older;
};

static struct handle_map kernels;
/*
 * A driver need not tell an argument's type, so a value is a handle if one has been created at that address.
 * Old ones stay, as no sound program passes them.
 */
static struct handle_map handle_kinds;
static struct svm_block *newest_svm;

static struct kernel *find_kernel(cl_kernel handle)
{
	lock_acquire(&capture.lock);
	struct kernel *kernel = capture.is_over ? NULL : handle_map_get(&kernels, handle);
	lock_release(&capture.lock);
	return kernel;
}

bool is_wanted_kernel(cl_kernel kernel)
{
	return find_kernel(kernel);
}

static void free_kernel(struct kernel *kernel)
{
	for (cl_uint i = 0; kernel && i < kernel->count; i++)
		free(kernel->arguments[i].bytes);
	free(kernel);
}

static struct kernel *make_if_wanted(cl_kernel handle)
{
	char name[NAME_BYTES];
	cl_uint count;
	if (below.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL) ||
	    below.clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL))
		return NULL;
	bool is_wanted = !strcmp(name, capture.kernel);
	size_t length = strlen(name);
	name[length] = '\n';
	capture_append(CAPTURE_KERNELS, (struct span){ name, length + 1 });
	struct kernel *kernel =
		is_wanted ? calloc(1, sizeof *kernel + count * sizeof(struct argument)) : NULL;
	if (kernel)
		kernel->count = count;
	return kernel;
}

static cl_kernel meet_kernel(cl_kernel handle)
{
	if (!handle || capture.is_over)
		return handle;
	struct kernel *kernel = make_if_wanted(handle);
	lock_acquire(&capture.lock);
	free_kernel(handle_map_get(&kernels, handle));
	if (!handle_map_set(&kernels, handle, kernel))
		free(kernel);
	lock_release(&capture.lock);
	return handle;
}

static cl_kernel hook_clCreateKernel(cl_program program, const char *name, cl_int *error)
{
	return meet_kernel(below.clCreateKernel(program, name, error));
}

static cl_int hook_clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *created,
                                            cl_uint *count)
{
	cl_uint own_count = 0;
	count = count ? count : &own_count;
	cl_int error = below.clCreateKernelsInProgram(program, room, created, count);
	for (cl_uint i = 0; !error && created && i < *count; i++)
		meet_kernel(created[i]);
	return error;
}

static void set_argument(struct kernel *kernel, cl_uint index, struct argument argument)
{
	if (!kernel || index >= kernel->count)
		return;
	struct blob copy = { 0 };
	if (argument.bytes && !blob_copy(&copy, (struct span){ argument.bytes, argument.size }))
		argument.kind = NOT_SET;
	free(kernel->arguments[index].bytes);
	kernel->arguments[index] = argument;
	kernel->arguments[index].bytes = copy.data;
}

static cl_kernel hook_clCloneKernel(cl_kernel original, cl_int *error)
{
	cl_kernel handle = meet_kernel(below.clCloneKernel(original, error));
	struct kernel *from = find_kernel(original), *to = find_kernel(handle);
	for (cl_uint i = 0; from && to && i < from->count; i++) {
		set_argument(to, i, from->arguments[i]);
		to->follows_pointers = from->follows_pointers;
	}
	return handle;
}

static enum argument_kind kind_of_handle(cl_kernel kernel, cl_uint index, void *handle)
{
	lock_acquire(&capture.lock);
	enum argument_kind kind = (enum argument_kind)(uintptr_t)handle_map_get(&handle_kinds, handle);
	lock_release(&capture.lock);
	if (kind || !handle)
		return kind ? kind : VALUE;
	/* Memory from an extension, such as a texture of OpenGL's. */
	cl_kernel_arg_address_qualifier space = CL_KERNEL_ARG_ADDRESS_PRIVATE;
	below.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
	return space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? VALUE : MEMORY;
}

static cl_int hook_clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void *value)
{
	cl_int error = below.clSetKernelArg(handle, index, size, value);
	struct kernel *kernel = error ? NULL : find_kernel(handle);
	struct argument argument = { value ? VALUE : NO_VALUE, size, (void *)value, NULL };
	if (kernel && value && size == sizeof argument.pointer) {
		memcpy(&argument.pointer, value, size);
		argument.kind = kind_of_handle(handle, index, argument.pointer);
	}
	set_argument(kernel, index, argument);
	return error;
}

static cl_int hook_clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void *pointer)
{
	cl_int error = below.clSetKernelArgSVMPointer(handle, index, pointer);
	if (!error)
		set_argument(find_kernel(handle), index,
		             (struct argument){ pointer ? SVM_POINTER : NO_VALUE, sizeof pointer, NULL,
		                                (void *)pointer });
	return error;
}

static cl_int hook_clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size,
                                       const void *value)
{
	cl_int error = below.clSetKernelExecInfo(handle, name, size, value);
	struct kernel *kernel = error ? NULL : find_kernel(handle);
	if (kernel && name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
		kernel->follows_pointers = size;
	return error;
}

static void *meet_handle(void *handle, enum argument_kind kind)
{
	lock_acquire(&capture.lock);
	bool is_known =
		!handle || capture.is_over || handle_map_set(&handle_kinds, handle, (void *)(uintptr_t)kind);
	lock_release(&capture.lock);
	/* Otherwise it would be saved as a number. */
	if (!is_known)
		capture.is_over = !capture_fail("the program ran out of memory");
	return handle;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): they are lists of parameters and of arguments. */
#define MEMORY_HOOK(type, name, parameters, arguments, ...)       \
	static type hook_##name parameters                        \
	{                                                         \
		return meet_handle(below.name arguments, MEMORY); \
	}
/* NOLINTEND(bugprone-macro-parentheses) */
MEMORY_CALLS(MEMORY_HOOK)

static cl_sampler hook_clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                                       cl_filter_mode filter, cl_int *error)
{
	return meet_handle(below.clCreateSampler(context, normalized, addressing, filter, error), SAMPLER);
}

static cl_sampler hook_clCreateSamplerWithProperties(cl_context context,
                                                     const cl_sampler_properties *properties, cl_int *error)
{
	return meet_handle(below.clCreateSamplerWithProperties(context, properties, error), SAMPLER);
}

static void *hook_clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
	void *pointer = below.clSVMAlloc(context, flags, size, alignment);
	struct svm_block *block = pointer && !capture.is_over ? malloc(sizeof *block) : NULL;
	if (block) {
		lock_acquire(&capture.lock);
		*block = (struct svm_block){ { pointer, size }, newest_svm };
		newest_svm = block;
		lock_release(&capture.lock);
	}
	return pointer;
}

/* Blocks that have been freed stay in the list, but the newest that holds a valid pointer is alive. */
static const struct svm_block *svm_block_of(const void *pointer)
{
	lock_acquire(&capture.lock);
	const struct svm_block *block = newest_svm;
	lock_release(&capture.lock);
	while (block && (uintptr_t)pointer - (uintptr_t)block->bytes.data >= block->bytes.size)
		block = block->older;
	return block;
}

static void write_sampler(cl_sampler sampler, struct byte_writer *manifest)
{
	cl_uint normalized = 0, addressing = 0, filter = 0;
	below.clGetSamplerInfo(sampler, CL_SAMPLER_NORMALIZED_COORDS, sizeof normalized, &normalized, NULL);
	below.clGetSamplerInfo(sampler, CL_SAMPLER_ADDRESSING_MODE, sizeof addressing, &addressing, NULL);
	below.clGetSamplerInfo(sampler, CL_SAMPLER_FILTER_MODE, sizeof filter, &filter, NULL);
	write_format(manifest, "\"sampler\": {\"normalized\": %u, \"addressing\": %u, \"filter\": %u}",
	             normalized, addressing, filter);
}

static bool save_argument(const struct argument *argument, cl_uint index, struct snapshot *snapshot,
                          struct byte_writer *manifest)
{
	size_t object;
	const struct svm_block *block;
	switch (argument->kind) {
	case VALUE:
		write_format(manifest, "\"value\": ");
		write_json_hex(manifest, (struct span){ argument->bytes, argument->size });
		return true;
	case NO_VALUE: write_format(manifest, "\"size\": %zu", argument->size); return true;
	case SAMPLER: write_sampler(argument->pointer, manifest); return true;
	case MEMORY:
		if (!snapshot_add_memory(snapshot, argument->pointer, &object))
			return false;
		write_format(manifest, "\"memory\": %zu", object);
		return true;
	case SVM_POINTER:
		if (!(block = svm_block_of(argument->pointer)))
			return capture_fail("argument %u points to memory that is not from clSVMAlloc",
			                    index);
		if (!snapshot_add_svm(snapshot, block->bytes, &object))
			return false;
		write_format(manifest, "\"memory\": %zu, \"offset\": %td", object,
		             (const char *)argument->pointer - (const char *)block->bytes.data);
		return true;
	default:
		return capture_fail("argument %u is not set, or was set through an extension such as USM",
		                    index);
	}
}

bool save_arguments(cl_kernel handle, struct snapshot *snapshot, struct byte_writer *manifest)
{
	const struct kernel *kernel = find_kernel(handle);
	if (!kernel)
		return false;
	if (kernel->follows_pointers)
		return capture_fail(
			"it follows pointers into other SVM, whose addresses a replay cannot restore");
	write_format(manifest, " \"arguments\": [");
	for (cl_uint i = 0; i < kernel->count; i++) {
		write_format(manifest, "%s\n  {", i ? "," : "");
		char name[NAME_BYTES];
		if (!below.clGetKernelArgInfo(handle, i, CL_KERNEL_ARG_NAME, sizeof name, name, NULL)) {
			write_format(manifest, "\"name\": ");
			write_json_text(manifest, name);
			write_format(manifest, ", ");
		}
		if (!save_argument(&kernel->arguments[i], i, snapshot, manifest))
			return false;
		write_format(manifest, "}");
	}
	write_format(manifest, "\n ],\n");
	return true;
}

void argument_hooks_install(cl_icd_dispatch *table)
{
	MEMORY_CALLS(INSTALL_HOOK)
	INSTALL(clCreateSampler);
	INSTALL(clCreateSamplerWithProperties);
	INSTALL(clSVMAlloc);
	INSTALL(clCreateKernel);
	INSTALL(clCreateKernelsInProgram);
	INSTALL(clCloneKernel);
	INSTALL(clSetKernelArg);
	INSTALL(clSetKernelArgSVMPointer);
	INSTALL(clSetKernelExecInfo);
}
