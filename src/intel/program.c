/* Loading programs, and launching their kernels. */
#include "intel/program.h"

#include "core/launch.h"
#include "intel/dispatch.h"

#include <stdlib.h>

_Static_assert(sizeof(struct bo) <= LAUNCH_ENGINE_BYTES, "the printf buffer lies in launch->engine");

static const char *target(const struct device *device)
{
	return gpu_of(device)->product->target;
}

static void unload(struct executable *base)
{
	struct gpu_executable *executable = (struct gpu_executable *)base;

	bo_destroy(&executable->gpu->i915, &executable->image);
	zebin_finish(&executable->zebin);
	free(executable);
}

static cl_int read_and_place(struct gpu_executable *executable, struct span code, struct build_log *log)
{
	struct zebin *zebin = &executable->zebin;

	if (!zebin_read(zebin, code)) {
		if (zebin->out_of_memory)
			return out_of_memory();
		log_error(log, "%s", zebin->complaint);
		return api_error(CL_INVALID_BINARY, "%s", zebin->complaint);
	}
	if (!bo_create_shared(&executable->gpu->i915, zebin->image.size, &executable->image))
		return api_error(CL_OUT_OF_RESOURCES, "the GPU has no room for the program");
	zebin_place(zebin, (uint8_t *)executable->image.memory, executable->image.address);
	executable->base =
		(struct executable){ .kernels = zebin->infos, .kernel_count = zebin->kernel_count };
	return CL_SUCCESS;
}

static cl_int load(struct device *device, struct span code, struct executable **loaded, struct build_log *log)
{
	struct gpu_executable *executable = calloc(1, sizeof *executable);

	if (!executable)
		return out_of_memory();
	executable->gpu = gpu_of(device);
	cl_int error = read_and_place(executable, code, log);
	if (error)
		unload(&executable->base);
	else
		*loaded = &executable->base;
	return error;
}

static const struct gpu_kernel *kernel_at(const struct executable *executable, uint32_t index)
{
	return &((const struct gpu_executable *)executable)->zebin.kernels[index];
}

static struct kernel_limits kernel_limits(const struct executable *executable, uint32_t index)
{
	uint32_t simd = kernel_at(executable, index)->simd;

	return (struct kernel_limits){ .group_size = GPU_MAX_GROUP_SIZE,
		                       .group_multiple = simd,
		                       .sub_group_size = simd };
}

static void choose_local_size(const struct queue *queue, const struct launch *launch,
                              struct kernel_launch *range)
{
	uint32_t room = GPU_MAX_GROUP_SIZE;

	(void)queue;
	(void)launch;
	for (int d = 0; d < 3; d++) {
		uint32_t size = min_u64(room, range->global_size[d]);

		while (range->global_size[d] % size)
			size--;
		range->local_size[d] = size;
		room /= size;
	}
}

static struct bo *printf_buffer(struct launch *launch)
{
	return (struct bo *)launch->engine;
}

static cl_int prepare(struct queue *queue, struct launch *launch, struct build *build)
{
	const struct gpu_kernel *kernel = kernel_at(launch->code->executable, launch_kernel_index(launch));
	const struct kernel_launch *range = &launch->range;

	(void)queue;
	(void)build;
	for (int d = 0; d < 3; d++) {
		if (range->global_size[d] > UINT32_MAX)
			return api_error(CL_INVALID_GLOBAL_WORK_SIZE, "the GPU's work-item ids have 32 bits");
		if (range->global_offset[d] + range->global_size[d] - 1 > UINT32_MAX)
			return api_error(CL_INVALID_GLOBAL_OFFSET, "the GPU's work-item ids have 32 bits");
	}
	if (dispatch_slm_bytes(kernel, range) > GPU_SLM_BYTES)
		return api_error(CL_OUT_OF_RESOURCES,
		                 "with each part padded to %d bytes, the local memory of %s is too large",
		                 KERNEL_ALIGNMENT, launch->info->name);
	if (kernel->scratch_bytes > GPU_MAX_SCRATCH_BYTES)
		return api_error(CL_OUT_OF_RESOURCES, "%s needs over 2 MiB of scratch space a thread",
		                 launch->info->name);
	if (launch->reaches_svm)
		return api_error(CL_INVALID_OPERATION, "the GPU has no shared virtual memory");
	for (uint32_t i = 0; i < launch->info->arg_count; i++)
		if (launch->info->args[i].kind == KERNEL_ARG_IMAGE)
			return api_error(CL_INVALID_OPERATION, "the GPU has no images");
	*printf_buffer(launch) = (struct bo){ 0 };
	return CL_SUCCESS;
}

/* The printf buffer is made only now, so that a long queue does not hold one for every launch. */
cl_int gpu_emit_launch(struct stream *stream, struct command *command)
{
	struct launch *launch = command_launch(command);
	struct bo *output = launch->info->traits & KERNEL_PRINTS ? printf_buffer(launch) : NULL;

	if (output && !output->handle &&
	    !bo_create_shared(&gpu_of(stream->queue->device)->i915, GPU_PRINTF_BYTES, output))
		return api_error(CL_OUT_OF_RESOURCES, "the GPU has no room for a printf buffer");
	if (output)
		gpu_printf_reset(output);
	return emit_dispatch(stream->engine,
	                     &(struct dispatch){
				     .executable = (const struct gpu_executable *)launch->code->executable,
				     .kernel_index = launch_kernel_index(launch),
				     .range = &launch->range,
				     .arguments = launch->arguments,
				     .mems = launch_mems(launch),
				     .printf_buffer = output,
			     });
}

static void finish(struct launch *launch)
{
	if (printf_buffer(launch)->handle)
		gpu_printf_drain(printf_buffer(launch),
		                 &((struct gpu_executable *)launch->code->executable)->image);
}

static void release(struct launch *launch)
{
	bo_destroy(&((struct gpu_executable *)launch->code->executable)->gpu->i915, printf_buffer(launch));
}

const struct program_ops gpu_program_ops = {
	.target = target,
	.translate = gpu_translate,
	.load = load,
	.unload = unload,
	.kernel_limits = kernel_limits,
	.choose_local_size = choose_local_size,
	.prepare = prepare,
	.finish = finish,
	.release = release,
};
