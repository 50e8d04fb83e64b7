#include "core/program/kernel.h"

#include "core/info.h"
#include "core/memory/image.h"
#include "core/memory/sampler.h"
#include "core/platform.h"
#include "trace/writer.h"

#include <stdlib.h>

cl_kernel clCreateKernel(cl_program handle, const char *kernel_name, cl_int *errcode_ret)
{
	TRACE_CALL();
	struct program *program = program_from_handle(handle);
	if (!program)
		return api_result(NULL, invalid_handle(OBJECT_PROGRAM), errcode_ret);
	if (!kernel_name)
		return api_result(NULL, api_error(CL_INVALID_VALUE, "the kernel's name is null"),
		                  errcode_ret);
	struct kernel *kernel = NULL;
	lock_acquire(&program->lock);
	cl_int err = kernel_create(program, kernel_name, &kernel);
	lock_release(&program->lock);
	return api_result(kernel, err, errcode_ret);
}

struct kernel_list {
	struct kernel **kernels;
	cl_uint count;
};

/* Leaves out kernels that differ from device to device. On failure too, the list holds those made. */
static cl_int create_all_kernels(struct program *program, struct kernel_list *list)
{
	const struct executable *executable = program_executable(program);
	if (!executable)
		return api_error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
	list->kernels = calloc((size_t)executable->kernel_count + 1, sizeof *list->kernels);
	if (!list->kernels)
		return out_of_memory();
	for (uint32_t i = 0; i < executable->kernel_count; i++) {
		cl_int err = kernel_create(program, executable->kernels[i].name, &list->kernels[list->count]);
		if (!err)
			list->count++;
		else if (err != CL_INVALID_KERNEL_DEFINITION)
			return err;
	}
	return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint num_kernels, cl_kernel *kernels,
                                cl_uint *num_kernels_ret)
{
	TRACE_CALL();
	struct program *program = program_from_handle(handle);
	if (!program)
		return invalid_handle(OBJECT_PROGRAM);
	struct kernel_list made = { 0 };
	lock_acquire(&program->lock);
	cl_int err = create_all_kernels(program, &made);
	lock_release(&program->lock);
	if (!err && kernels && num_kernels < made.count)
		err = api_error(CL_INVALID_VALUE, "there is room for %u of %u kernels", num_kernels,
		                made.count);
	for (cl_uint i = 0; i < made.count; i++) {
		if (!err && kernels)
			kernels[i] = (cl_kernel)made.kernels[i];
		else
			object_unref(&made.kernels[i]->base);
	}
	if (!err && num_kernels_ret)
		*num_kernels_ret = made.count;
	free(made.kernels);
	return err;
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
	const struct kernel *source = kernel_from_handle(source_kernel);
	struct kernel *clone = NULL;
	cl_int err = source ? kernel_clone(source, &clone) : invalid_handle(OBJECT_KERNEL);
	return api_result(clone, err, errcode_ret);
}

cl_int clRetainKernel(cl_kernel kernel)
{
	return object_retain(kernel, OBJECT_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
	return object_release(kernel, OBJECT_KERNEL);
}

static cl_int set_word(struct kernel *kernel, cl_uint index, uint64_t word, struct mem *mem)
{
	kernel_set_argument(kernel, index, &word, mem);
	return CL_SUCCESS;
}

static cl_int refuse_other_context(cl_uint index)
{
	return api_error(CL_INVALID_CONTEXT, "argument %u belongs to another context than the kernel", index);
}

static cl_int set_buffer(struct kernel *kernel, cl_uint index, cl_mem handle)
{
	if (!handle)
		return set_word(kernel, index, 0, NULL);
	struct mem *buffer = buffer_from_handle(handle);
	if (!buffer)
		return api_error(CL_INVALID_MEM_OBJECT, "argument %u is not a buffer", index);
	if (buffer->context != kernel->program->context)
		return refuse_other_context(index);
	return set_word(kernel, index, 0, buffer);
}

/* A type that is named by a typedef cannot be told, and takes any image. */
static bool takes_image_type(const struct kernel_arg_info *arg, cl_mem_object_type type)
{
	static const struct {
		const char *name;
		cl_mem_object_type type;
	} types[] = {
		{ "image2d_t", CL_MEM_OBJECT_IMAGE2D },
		{ "image3d_t", CL_MEM_OBJECT_IMAGE3D },
		{ "image1d_t", CL_MEM_OBJECT_IMAGE1D },
		{ "image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER },
		{ "image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY },
		{ "image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY },
		{ "image2d_depth_t", CL_MEM_OBJECT_IMAGE2D },
		{ "image2d_array_depth_t", CL_MEM_OBJECT_IMAGE2D_ARRAY },
	};
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (!strcmp(arg->type_name, types[i].name))
			return type == types[i].type;
	return true;
}

static cl_int set_image(struct kernel *kernel, cl_uint index, cl_mem handle)
{
	const struct kernel_arg_info *arg = &kernel->info->args[index];
	struct image *image = image_from_handle(handle);
	if (!image || !takes_image_type(arg, image->mem.type))
		return api_error(CL_INVALID_MEM_OBJECT, "argument %u is not an %s", index, arg->type_name);
	if (image->mem.context != kernel->program->context)
		return refuse_other_context(index);
	if ((arg->access == CL_KERNEL_ARG_ACCESS_READ_ONLY && image->mem.flags & CL_MEM_WRITE_ONLY) ||
	    (arg->access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY && image->mem.flags & CL_MEM_READ_ONLY))
		return api_error(CL_INVALID_ARG_VALUE, "the image's flags forbid what argument %u does",
		                 index);
	return set_word(kernel, index, 0, &image->mem);
}

static cl_int set_sampler(struct kernel *kernel, cl_uint index, cl_sampler handle)
{
	const struct sampler *sampler = sampler_from_handle(handle);
	if (!sampler)
		return api_error(CL_INVALID_SAMPLER, "argument %u is not a sampler", index);
	if (sampler->context != kernel->program->context)
		return refuse_other_context(index);
	kernel_set_argument(kernel, index, &sampler->modes, NULL);
	return CL_SUCCESS;
}

static cl_int set_local(struct kernel *kernel, cl_uint index, size_t size, const void *value)
{
	if (value)
		return api_error(CL_INVALID_ARG_VALUE, "argument %u is local, so its value must be null",
		                 index);
	if (!size && platform_version() < OPENCL_3_1)
		return api_error(CL_INVALID_ARG_SIZE, "argument %u is local, so its size cannot be 0", index);
	return set_word(kernel, index, size, NULL);
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
	struct kernel *kernel = kernel_from_handle(handle);
	cl_int err = kernel_check_index(kernel, arg_index);
	if (err)
		return err;
	const struct kernel_arg_info *arg = &kernel->info->args[arg_index];
	if (arg->kind == KERNEL_ARG_LOCAL)
		return set_local(kernel, arg_index, arg_size, arg_value);
	bool is_buffer = arg->kind == KERNEL_ARG_GLOBAL || arg->kind == KERNEL_ARG_CONSTANT;
	if (!arg_value && arg->kind == KERNEL_ARG_VALUE)
		return api_error(CL_INVALID_ARG_VALUE, "the value of argument %u is null", arg_index);
	if (arg_size != arg->size)
		return api_error(CL_INVALID_ARG_SIZE, "argument %u of %s has %u bytes, not %zu", arg_index,
		                 kernel->info->name, arg->size, arg_size);
	if (arg->kind == KERNEL_ARG_VALUE) {
		kernel_set_argument(kernel, arg_index, arg_value, NULL);
		return CL_SUCCESS;
	}
	void *object = NULL;
	if (arg_value)
		memcpy(&object, arg_value, sizeof object);
	if (is_buffer)
		return set_buffer(kernel, arg_index, object);
	return arg->kind == KERNEL_ARG_IMAGE ? set_image(kernel, arg_index, object)
	                                     : set_sampler(kernel, arg_index, object);
}
