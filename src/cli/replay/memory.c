/* Makes a capture's memory objects and samplers again, and moves their contents. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "cli/replay/trial.h"

#include "util/cl_status.h"

#include <stdlib.h>

static cl_mem parent_of(const struct stage *stage, const struct saved_memory *saved)
{
	return saved->parent ? stage->memory[saved->parent - stage->launch->memory].mem : NULL;
}

static cl_mem create_image(const struct stage *stage, const struct saved_memory *saved, cl_int *error)
{
	cl_mem_object_type type = saved->image_type;
	const size_t *region = saved->region;
	cl_image_desc shape = {
		.image_type = type,
		.image_width = region[0],
		.image_height = region[1],
		.image_depth = region[2],
		.image_array_size = region[type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2],
		.image_row_pitch = type == CL_MEM_OBJECT_IMAGE2D ? saved->row_pitch : 0,
	};
	shape.buffer = parent_of(stage, saved);
	cl_mem image = clCreateImage(stage->context, saved->flags, &saved->format, &shape, NULL, error);
	/* A transfer of the region must fit the bytes that were saved. */
	size_t bytes = 0;
	if (image)
		clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof bytes, &bytes, NULL);
	bool overflows = false;
	for (int i = 0; i < 3; i++)
		overflows |= __builtin_mul_overflow(bytes, region[i], &bytes);
	if (image && (overflows || bytes != saved->size))
		*error = CL_INVALID_IMAGE_SIZE;
	return image;
}

static bool create_object(const struct stage *stage, size_t index)
{
	const struct saved_memory *saved = &stage->launch->memory[index];
	struct live_memory *live = &stage->memory[index];
	cl_int error = CL_SUCCESS;
	if (saved->type == MEMORY_SVM) {
		if (!device_number(stage->device, CL_DEVICE_SVM_CAPABILITIES))
			return fail("the launch uses SVM, which this device lacks");
		live->svm = clSVMAlloc(stage->context, CL_MEM_READ_WRITE, saved->size, 0);
		error = live->svm ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
	} else if (saved->type == MEMORY_IMAGE) {
		live->mem = create_image(stage, saved, &error);
	} else if (saved->parent) {
		live->mem =
			clCreateSubBuffer(parent_of(stage, saved), saved->flags, CL_BUFFER_CREATE_TYPE_REGION,
		                          &(cl_buffer_region){ saved->origin, saved->size }, &error);
	} else {
		live->mem = clCreateBuffer(stage->context, saved->flags, saved->size, NULL, &error);
	}
	if (!saved->parent)
		live->result = allocate(saved->size, 1);
	return !error || fail("cannot create memory[%zu] of capture.json on this device: %s", index,
	                      cl_status_name(error));
}

/* Local memory is as a rule sized by the group, so it grows with it. It never shrinks, in case it is not. */
static size_t local_bytes(const struct stage *stage, cl_uint index, size_t saved_bytes)
{
	const struct range *saved = &stage->launch->local, *tried = &stage->trial->local;
	cl_kernel_arg_address_qualifier space = CL_KERNEL_ARG_ADDRESS_LOCAL;
	clGetKernelArgInfo(stage->kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
	if (space != CL_KERNEL_ARG_ADDRESS_LOCAL || !saved->dimensions || !tried->dimensions)
		return saved_bytes;
	return saved_bytes * divide_up(tried->items, saved->items);
}

static cl_int set_argument(const struct stage *stage, cl_uint index)
{
	const struct saved_argument *argument = &stage->launch->arguments[index];
	cl_kernel kernel = stage->kernel;
	const struct live_memory *live = &stage->memory[argument->memory];
	cl_int error;
	switch (argument->kind) {
	case SAVED_VALUE: return clSetKernelArg(kernel, index, argument->value.size, argument->value.data);
	case SAVED_SIZE:
		return clSetKernelArg(kernel, index, local_bytes(stage, index, argument->size), NULL);
	case SAVED_MEMORY:
		return live->svm
		               ? clSetKernelArgSVMPointer(kernel, index, (char *)live->svm + argument->offset)
		               : clSetKernelArg(kernel, index, sizeof(cl_mem), &live->mem);
	default:
		stage->samplers[index] = clCreateSampler(stage->context, argument->normalized,
		                                         argument->addressing, argument->filter, &error);
		return error ? error
		             : clSetKernelArg(kernel, index, sizeof(cl_sampler), &stage->samplers[index]);
	}
}

bool bind_arguments(struct stage *stage)
{
	const struct saved_launch *launch = stage->launch;
	stage->memory = allocate(launch->memory_count, sizeof *stage->memory);
	stage->samplers = allocate(launch->argument_count, sizeof *stage->samplers);
	cl_uint count = 0;
	clGetKernelInfo(stage->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
	if (count != launch->argument_count)
		return fail("%s has %u arguments in %s, and %zu in capture.json", launch->kernel, count,
		            launch->programs->path, launch->argument_count);
	for (size_t i = 0; i < launch->memory_count; i++)
		if (!create_object(stage, i))
			return false;
	for (cl_uint i = 0; i < count; i++) {
		cl_int error = set_argument(stage, i);
		if (error)
			return fail("arguments[%u] of capture.json does not suit the kernel: %s", i,
			            cl_status_name(error));
	}
	return true;
}

static cl_int transfer(const struct stage *stage, size_t index, bool to_device)
{
	static const size_t origin[3];
	const struct saved_memory *saved = &stage->launch->memory[index];
	const struct live_memory *live = &stage->memory[index];
	cl_command_queue queue = stage->queue;
	if (saved->parent)
		return CL_SUCCESS;
	if (live->svm)
		return clEnqueueSVMMemcpy(queue, CL_TRUE, to_device ? live->svm : live->result,
		                          to_device ? saved->input.data : live->svm, saved->size, 0, NULL,
		                          NULL);
	if (saved->type == MEMORY_IMAGE)
		return to_device ? clEnqueueWriteImage(queue, live->mem, CL_TRUE, origin, saved->region, 0, 0,
		                                       saved->input.data, 0, NULL, NULL)
		                 : clEnqueueReadImage(queue, live->mem, CL_TRUE, origin, saved->region, 0, 0,
		                                      live->result, 0, NULL, NULL);
	return to_device ? clEnqueueWriteBuffer(queue, live->mem, CL_TRUE, 0, saved->size, saved->input.data,
	                                        0, NULL, NULL)
	                 : clEnqueueReadBuffer(queue, live->mem, CL_TRUE, 0, saved->size, live->result, 0,
	                                       NULL, NULL);
}

static bool transfer_all(const struct stage *stage, bool to_device)
{
	cl_int error = CL_SUCCESS;
	for (size_t i = 0; !error && i < stage->launch->memory_count; i++)
		error = transfer(stage, i, to_device);
	return succeeded(error, to_device ? "write the inputs" : "read the outputs");
}

bool restore_inputs(const struct stage *stage)
{
	return transfer_all(stage, true);
}

bool read_results(const struct stage *stage)
{
	return transfer_all(stage, false);
}

void release_memory(const struct stage *stage)
{
	for (size_t i = stage->memory ? stage->launch->memory_count : 0; i--;) {
		if (stage->memory[i].mem)
			clReleaseMemObject(stage->memory[i].mem);
		if (stage->memory[i].svm)
			clSVMFree(stage->context, stage->memory[i].svm);
		free(stage->memory[i].result);
	}
	for (size_t i = 0; stage->samplers && i < stage->launch->argument_count; i++)
		if (stage->samplers[i])
			clReleaseSampler(stage->samplers[i]);
	free(stage->memory);
	free(stage->samplers);
}
