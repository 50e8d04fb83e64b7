/* Loading programs, and launching their kernels. */
#include "intel/program.h"

#include "abi/sizes.h"
#include "core/queue/launch.h"
#include "intel/dispatch.h"
#include "intel/image.h"

#include <stdlib.h>

/* A launch's encoding. */
struct gpu_launch {
	struct bo printf_buffer;
	struct ndrange range;
	uint64_t slm_bytes;
	char arguments[]; /* As struct dispatch has them. */
};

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
	if (!bo_create_for_code(&executable->gpu->i915, zebin->image.size, &executable->image))
		return api_error(CL_OUT_OF_RESOURCES, "the GPU has no room for the program");
	zebin_place(zebin, (uint8_t *)executable->image.memory, executable->image.address);
	executable->base = (struct executable){ .kernels = zebin->infos,
		                                .kernel_count = zebin->kernel_count,
		                                .variable_bytes = zebin->variable_bytes };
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

uint32_t gpu_group_size(const struct gpu_executable *executable, uint32_t kernel_index)
{
	const struct gpu_device *gpu = executable->gpu;
	uint32_t threads = gpu->i915.facts.least_subslice_eus * gpu->product->generation->threads_per_eu;

	return min_u64(GPU_MAX_GROUP_SIZE, threads * executable->zebin.kernels[kernel_index].simd);
}

static struct kernel_limits kernel_limits(const struct executable *executable, uint32_t index)
{
	const struct gpu_kernel *kernel = kernel_at(executable, index);

	return (struct kernel_limits){
		.group_size = gpu_group_size((const struct gpu_executable *)executable, index),
		.group_multiple = kernel->simd,
		.sub_group_size = kernel->simd,
		.pads_sub_groups = true,
		.required_sub_group_size = kernel->requires_simd ? kernel->simd : 0,
		.spill_bytes = kernel->scratch_bytes,
		.encoding_bytes = sizeof(struct gpu_launch) + executable->kernels[index].args_bytes,
	};
}

static const struct gpu_executable *executable_of(const struct launch *launch)
{
	return (const struct gpu_executable *)launch->code->executable;
}

static void choose_local_size(const struct device *device, const struct launch *launch, struct ndrange *range)
{
	uint32_t room = gpu_group_size(executable_of(launch), launch_kernel_index(launch));

	(void)device;
	for (int d = 0; d < 3; d++) {
		uint32_t size = min_u64(room, range->global_size[d]);

		while (range->global_size[d] % size)
			size--;
		range->local_size[d] = size;
		room /= size;
	}
}

static struct gpu_launch *encoding_of(struct launch *launch)
{
	return (struct gpu_launch *)launch->encoding;
}

static cl_int check_memory(const struct launch *launch, const char *arguments)
{
	const struct gpu_device *gpu = executable_of(launch)->gpu;

	for (uint32_t i = 0; i < launch->info->arg_count; i++) {
		const struct kernel_arg_info *argument = &launch->info->args[i];
		const struct mem *mem = launch_mems(launch)[i];

		if (argument_svm_pointer(arguments, argument) && (!mem || !gpu->base.info.svm_capabilities))
			return api_error(CL_INVALID_OPERATION,
			                 "argument %u of %s points to memory that is not shared with the GPU",
			                 i, launch->info->name);
		cl_int error = argument->kind == KERNEL_ARG_IMAGE
		                       ? gpu_check_image(gpu, (const struct image *)mem, argument->access)
		                       : CL_SUCCESS;
		if (error)
			return error;
	}
	return CL_SUCCESS;
}

/* Gives buffers their host addresses, and local pointers their offsets. Returns the local bytes. */
static uint64_t encode_arguments(struct launch *launch, const char *arguments, uint64_t local_bytes)
{
	char *block = memcpy(encoding_of(launch)->arguments, arguments, launch->info->args_bytes);

	for (uint32_t i = 0; i < launch->info->arg_count; i++) {
		const struct kernel_arg_info *argument = &launch->info->args[i];
		const struct mem *mem = launch_mems(launch)[i];

		if (mem && !mem_is_svm_allocation(mem)) {
			memcpy(block + argument->offset, &mem->data, sizeof mem->data);
		} else if (argument->kind == KERNEL_ARG_LOCAL) {
			memcpy(block + argument->offset, &local_bytes, sizeof local_bytes);
			local_bytes += align_up(argument_word(arguments, argument), KERNEL_ALIGNMENT);
		}
	}
	return local_bytes;
}

static cl_int encode(struct launch *launch, const struct launch_request *request)
{
	const struct gpu_kernel *kernel = kernel_at(launch->code->executable, launch_kernel_index(launch));
	const struct ndrange *range = request->range;
	uint64_t slm_bytes =
		encode_arguments(launch, request->arguments, align_up(kernel->slm_bytes, KERNEL_ALIGNMENT));

	for (int d = 0; d < 3; d++) {
		if (range->global_size[d] > UINT32_MAX)
			return api_error(CL_INVALID_GLOBAL_WORK_SIZE, "the GPU's work-item ids have 32 bits");
		if (range->global_offset[d] + range->global_size[d] - 1 > UINT32_MAX)
			return api_error(CL_INVALID_GLOBAL_OFFSET, "the GPU's work-item ids have 32 bits");
	}
	if (slm_bytes > GPU_SLM_BYTES)
		return api_error(CL_OUT_OF_RESOURCES,
		                 "with each part padded to %d bytes, the local memory of %s is too large",
		                 KERNEL_ALIGNMENT, launch->info->name);
	if (kernel->scratch_bytes > GPU_MAX_SCRATCH_BYTES)
		return api_error(CL_OUT_OF_RESOURCES, "%s needs over 2 MiB of scratch space a thread",
		                 launch->info->name);
	*encoding_of(launch) = (struct gpu_launch){ .range = *range, .slm_bytes = slm_bytes };
	return check_memory(launch, request->arguments);
}

/* The printf buffer is made only now, so that a long queue does not hold one for every launch. */
cl_int gpu_emit_launch(struct submission *submission, struct command *command)
{
	struct gpu_batch *batch = gpu_batch_of(submission);
	struct launch *launch = command_launch(command);
	struct gpu_launch *encoding = encoding_of(launch);
	struct bo *output = launch->info->traits & KERNEL_PRINTS ? &encoding->printf_buffer : NULL;

	if (output && !output->size && !bo_create_shared(&batch->gpu->i915, GPU_PRINTF_BYTES, output))
		return api_error(CL_OUT_OF_RESOURCES, "the GPU has no room for a printf buffer");
	if (output)
		gpu_printf_reset(output);
	return emit_dispatch(batch, &(struct dispatch){
					    .executable = (struct gpu_executable *)launch->code->executable,
					    .kernel_index = launch_kernel_index(launch),
					    .range = &encoding->range,
					    .slm_bytes = encoding->slm_bytes,
					    .arguments = encoding->arguments,
					    .mems = launch_mems(launch),
					    .mem_count = launch->mem_count,
					    .printf_buffer = output,
				    });
}

static void finish(struct launch *launch)
{
	if (encoding_of(launch)->printf_buffer.size)
		gpu_printf_drain(&encoding_of(launch)->printf_buffer, &executable_of(launch)->image);
}

static void release(struct launch *launch)
{
	bo_destroy(&executable_of(launch)->gpu->i915, &encoding_of(launch)->printf_buffer);
}

const struct program_ops gpu_program_ops = {
	.target = target,
	.translate = gpu_translate,
	.load = load,
	.unload = unload,
	.kernel_limits = kernel_limits,
	.choose_local_size = choose_local_size,
	.encode = encode,
	.finish = finish,
	.release = release,
};
