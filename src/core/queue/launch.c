#include "core/queue/launch.h"

#include "core/memory/svm.h"
#include "core/queue/queue.h"

static void finish_launch(struct command *command)
{
	struct launch *launch = command_launch(command);
	if (launch->code->ops->finish)
		launch->code->ops->finish(launch);
}

static void unref_code(void *code)
{
	code_unref(code);
}

static void release_encoding(struct command *command, struct unref_batch *batch)
{
	(void)batch;
	struct launch *launch = command_launch(command);
	if (launch->code->ops->release)
		launch->code->ops->release(launch);
}

static void release_references(struct command *command, struct unref_batch *batch)
{
	struct launch *launch = command_launch(command);
	if (launch->code_ready)
		object_unref(&launch->code_ready->base);
	struct mem **mems = launch_mems(launch);
	for (uint32_t i = 0; i < launch->mem_count; i++)
		if (mems[i])
			object_unref_later(&mems[i]->base, batch);
	unref_batch_add(batch, launch->code, &launch->code->refs, unref_code);
}

static void release_launch(struct command *command, struct unref_batch *batch)
{
	release_encoding(command, batch);
	release_references(command, batch);
}

static const struct command_hooks unencoded_hooks = { .release = release_references };
static const struct command_hooks copy_hooks = { .finish = finish_launch, .release = release_encoding };
static const struct command_hooks launch_hooks = { .finish = finish_launch,
	                                           .release = release_launch,
	                                           .of_copy = &copy_hooks };

static cl_int check_arguments(const struct kernel *kernel, const struct kernel_info *info,
                              const struct device *device)
{
	cl_int err = kernel_check_mems(kernel);
	if (err)
		return err;
	uint64_t local_bytes = kernel_local_bytes(kernel, info);
	if (local_bytes > device->info.local_mem_size)
		return api_error(CL_OUT_OF_RESOURCES,
		                 "%s needs %zu bytes of local memory, and the device has %zu", info->name,
		                 (size_t)local_bytes, (size_t)device->info.local_mem_size);
	return CL_SUCCESS;
}

static void hold_memory(struct launch *launch, const struct kernel *kernel)
{
	const struct kernel_info *info = launch->info;
	struct context *context = kernel->program->context;
	struct mem **mems = launch_mems(launch);
	for (uint32_t i = 0; i < info->arg_count; i++) {
		const void *pointer;
		if ((mems[i] = kernel->mems[i]))
			object_ref(&mems[i]->base);
		else if ((pointer = argument_svm_pointer(kernel->arguments, &info->args[i])))
			mems[i] = svm_hold(context, pointer);
	}
	for (size_t i = 0; i < kernel->indirect_count; i++)
		mems[info->arg_count + i] = svm_hold(context, kernel->indirect_pointers[i]);
}

static cl_int encode(struct launch *launch, const struct launch_request *request)
{
	const struct program_ops *ops = launch->code->ops;
	struct ndrange *range = request->range;
	if (!range->local_size[0])
		ops->choose_local_size(request->queue->device, launch, range);
	for (int d = 0; d < 3; d++)
		range->group_count[d] = range->local_size[d] == 1
		                                ? range->global_size[d]
		                                : divide_up(range->global_size[d], range->local_size[d]);
	if (trace_enabled())
		*launch_traced_range(launch) = *range;
	return ops->encode(launch, request);
}

#define AS_THE_QUEUE COUNTING_KINDS

static cl_int create(struct queue *queue, const struct kernel *kernel, struct build *build,
                     struct ndrange *range, enum counting counting, struct command **created)
{
	if (range_is_empty(range)) {
		cl_int err = kernel_check_mems(kernel);
		if (!err &&
		    !(*created = command_create_holding(queue, kernel->mems, kernel->info->arg_count)))
			return out_of_memory();
		return err;
	}
	const struct kernel_version *version = &kernel->versions[build - kernel->program->builds];
	const struct kernel_info *info = version->info;
	cl_int err = check_arguments(kernel, info, queue->device);
	if (err)
		return err;
	size_t encoding_bytes = version->limits.encoding_bytes;
	size_t mem_count = info->arg_count + kernel->indirect_count;
	struct command *command =
		command_create(queue, COMMAND_KERNEL, &unencoded_hooks,
	                       sizeof(struct launch) + encoding_bytes + mem_count * sizeof(struct mem *) +
	                               (trace_enabled() ? sizeof(struct ndrange) : 0));
	if (!command)
		return out_of_memory();
	struct launch *launch = command_launch(command);
	code_ref(build->code);
	*launch = (struct launch){
		.code = build->code, .info = info, .encoding_bytes = encoding_bytes, .mem_count = mem_count
	};
	hold_memory(launch, kernel);
	const struct launch_request request = {
		.queue = queue,
		.build = build,
		.arguments = kernel->arguments,
		.range = range,
		.counting = counting == AS_THE_QUEUE ? command_counting(command) : counting,
	};
	if ((err = encode(launch, &request))) {
		command_discard(command);
		return err;
	}
	command->hooks = &launch_hooks;
	*created = command;
	return CL_SUCCESS;
}

cl_int launch_create(struct queue *queue, const struct kernel *kernel, struct build *build,
                     struct ndrange *range, struct command **command)
{
	return create(queue, kernel, build, range, AS_THE_QUEUE, command);
}

cl_int launch_record(struct queue *queue, const struct kernel *kernel, struct build *build,
                     struct ndrange range, enum counting counting, struct command **command)
{
	return create(queue, kernel, build, &range, counting, command);
}
