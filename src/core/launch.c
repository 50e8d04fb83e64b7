#include "core/launch.h"

#include "core/queue.h"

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

static void release_engine(struct command *command, struct unref_batch *batch)
{
	(void)batch;
	struct launch *launch = command_launch(command);
	if (launch->prepared && launch->code->ops->release)
		launch->code->ops->release(launch);
}

static void release_launch(struct command *command, struct unref_batch *batch)
{
	struct launch *launch = command_launch(command);
	release_engine(command, batch);
	if (launch->code_ready)
		object_unref(&launch->code_ready->base);
	struct mem **mems = launch_mems(launch);
	for (uint32_t i = 0; i < launch->info->arg_count; i++)
		if (mems[i])
			object_unref_later(&mems[i]->base, batch);
	unref_batch_add(batch, launch->code, &launch->code->refs, unref_code);
}

static const struct command_hooks copy_hooks = { .finish = finish_launch, .release = release_engine };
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

/* Takes the references, and turns the sizes of local arguments into offsets. */
static void bind_arguments(struct launch *launch, const struct kernel *kernel)
{
	const struct kernel_info *info = launch->info;
	memcpy(launch->arguments, kernel->arguments, kernel_argument_bytes(info));
	for (uint32_t i = 0; i < info->arg_count; i++) {
		const struct kernel_arg_info *arg = &info->args[i];
		if (kernel->mems[i]) {
			object_ref(&kernel->mems[i]->base);
		} else if (arg->kind == KERNEL_ARG_LOCAL) {
			memcpy(launch->arguments + arg->offset, &launch->range.local_bytes, sizeof(uint64_t));
			launch->range.local_bytes +=
				align_up(argument_word(kernel->arguments, arg), KERNEL_ALIGNMENT);
		} else if (arg->kind == KERNEL_ARG_GLOBAL || arg->kind == KERNEL_ARG_CONSTANT) {
			launch->reaches_svm |= argument_word(kernel->arguments, arg) != 0;
		}
	}
}

static cl_int prepare(struct queue *queue, struct launch *launch, struct build *build)
{
	const struct program_ops *ops = launch->code->ops;
	struct kernel_launch *range = &launch->range;
	if (!range->local_size[0])
		ops->choose_local_size(queue, launch, range);
	for (int d = 0; d < 3; d++)
		range->group_count[d] = range->local_size[d] == 1
		                                ? range->global_size[d]
		                                : divide_up(range->global_size[d], range->local_size[d]);
	cl_int err = ops->prepare(queue, launch, build);
	launch->prepared = !err;
	return err;
}

enum counting { NOT_COUNTING, COUNTING, AS_THE_QUEUE };

static cl_int create(struct queue *queue, const struct kernel *kernel, struct build *build,
                     const struct kernel_launch *range, enum counting counting, struct command **created)
{
	if (range_is_empty(range)) {
		cl_int err = kernel_check_mems(kernel);
		if (!err &&
		    !(*created = command_create_holding(queue, kernel->mems, kernel->info->arg_count)))
			return out_of_memory();
		return err;
	}
	const struct kernel_info *info = kernel->versions[build - kernel->program->builds].info;
	cl_int err = check_arguments(kernel, info, queue->device);
	if (err)
		return err;
	struct command *command =
		command_create(queue, COMMAND_KERNEL, &launch_hooks,
	                       offsetof(struct launch, arguments) + kernel_argument_bytes(info));
	if (!command)
		return out_of_memory();
	struct launch *launch = command_launch(command);
	code_ref(build->code);
	launch->code = build->code;
	launch->info = info;
	launch->code_ready = NULL;
	launch->counting = counting == AS_THE_QUEUE ? command_counts_exactly(command) : counting == COUNTING;
	launch->reaches_svm = false;
	launch->range = *range;
	bind_arguments(launch, kernel);
	err = prepare(queue, launch, build);
	if (err)
		command_discard(command);
	else
		*created = command;
	return err;
}

cl_int launch_create(struct queue *queue, const struct kernel *kernel, struct build *build,
                     const struct kernel_launch *range, struct command **command)
{
	return create(queue, kernel, build, range, AS_THE_QUEUE, command);
}

cl_int launch_record(struct queue *queue, const struct kernel *kernel, struct build *build,
                     const struct kernel_launch *range, bool counting, struct command **command)
{
	return create(queue, kernel, build, range, counting ? COUNTING : NOT_COUNTING, command);
}
