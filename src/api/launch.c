#include "api/launch.h"

#include "api/enqueue.h"
#include "check/check.h"
#include "trace/writer.h"

static cl_int set_global_range(struct ndrange *range, const struct given_range *given)
{
	if (given->dimensions < 1 || given->dimensions > 3)
		return api_error(CL_INVALID_WORK_DIMENSION, "%u dimensions are not 1, 2 or 3",
		                 given->dimensions);
	/* A copy, because GCC clears a struct of this size with an instruction that is slow to start. */
	static const struct ndrange one_item = { .global_size = { 1, 1, 1 } };
	memcpy(range, &one_item, sizeof one_item);
	range->work_dim = given->dimensions;
	uint64_t items = 1, end;
	for (cl_uint d = 0; d < given->dimensions; d++) {
		range->global_size[d] = given->global_size ? given->global_size[d] : 0;
		range->global_offset[d] = given->offset ? given->offset[d] : 0;
		if (__builtin_mul_overflow(items, range->global_size[d], &items))
			return api_error(CL_INVALID_GLOBAL_WORK_SIZE,
			                 "the number of work-items overflows size_t");
		if (__builtin_add_overflow(range->global_size[d], range->global_offset[d], &end))
			return api_error(CL_INVALID_GLOBAL_OFFSET,
			                 "offset plus size overflows in dimension %u", d);
	}
	return CL_SUCCESS;
}

static cl_int set_local_size(struct ndrange *range, const size_t *given, const struct kernel_version *version,
                             const struct build *build, const struct device_info *device)
{
	const uint32_t *required = version->info->required_size;
	if (!given && !required[0])
		return CL_SUCCESS;
	bool must_divide = !(version->info->traits & KERNEL_ALLOWS_NON_UNIFORM) || build->uniform_groups ||
	                   !device->non_uniform_work_group_support;
	uint64_t items = 1;
	for (cl_uint d = 0; d < 3; d++) {
		size_t size = d >= range->work_dim ? 1 : given ? given[d] : required[d];
		if (required[0] && size != required[d])
			return api_error(CL_INVALID_WORK_GROUP_SIZE,
			                 "%s requires a local size of %u in dimension %u",
			                 version->info->name, required[d], d);
		if (size > device->max_work_item_sizes[d])
			return api_error(CL_INVALID_WORK_ITEM_SIZE, "local size %zu is over the limit of %zu",
			                 size, device->max_work_item_sizes[d]);
		if (!size || (must_divide && size > 1 && range->global_size[d] % size))
			return api_error(CL_INVALID_WORK_GROUP_SIZE,
			                 "local size %zu does not divide global size %zu", size,
			                 (size_t)range->global_size[d]);
		range->local_size[d] = size;
		items *= size;
	}
	if (items > version->limits.group_size)
		return api_error(CL_INVALID_WORK_GROUP_SIZE,
		                 "a group of %zu work-items is over the limit of %zu", (size_t)items,
		                 version->limits.group_size);
	return CL_SUCCESS;
}

cl_int check_arguments_set(const struct kernel *kernel)
{
	if (!kernel->unset_count)
		return CL_SUCCESS;
	uint32_t index = 0;
	while (kernel->is_set[index])
		index++;
	return api_error(CL_INVALID_KERNEL_ARGS, "argument %u of %s has not been set", index,
	                 kernel->info->name);
}

cl_int check_kernel(const struct queue *queue, const struct kernel *kernel, struct build **build)
{
	if (!kernel)
		return invalid_handle(OBJECT_KERNEL);
	if (kernel->program->context != queue->context)
		return api_error(CL_INVALID_CONTEXT, "the kernel and the queue have different contexts");
	*build = program_find_build(kernel->program, queue->device);
	if (!*build || !build_executable(*build))
		return api_error(CL_INVALID_PROGRAM_EXECUTABLE,
		                 "the program was not built for the queue's device");
	return CL_SUCCESS;
}

cl_int check_ndrange(const struct queue *queue, const struct kernel *kernel, const struct build *build,
                     const struct given_range *given, struct ndrange *range)
{
	cl_int err = set_global_range(range, given);
	if (err || range_is_empty(range))
		return err;
	return set_local_size(range, given->local_size, &kernel->versions[build - kernel->program->builds],
	                      build, &queue->device->info);
}

static cl_int enqueue_kernel(struct enqueue *call, cl_command_queue queue, cl_kernel handle,
                             const struct given_range *given)
{
	const struct kernel *kernel = kernel_from_handle(handle);
	struct build *build = NULL;
	struct ndrange range;
	struct command *command = NULL;
	if (checks_are_on() && kernel)
		check_kernel_arguments(kernel);
	cl_int err = enqueue_check(call, queue);
	if (err || (err = check_kernel(call->queue, kernel, &build)) || (err = check_arguments_set(kernel)) ||
	    (err = check_ndrange(call->queue, kernel, build, given, &range)) ||
	    (err = launch_create(call->queue, kernel, build, &range, &command)))
		return err;
	return enqueue_command(call, command);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
	TRACE_CALL();
	struct enqueue call =
		ENQUEUE(CL_COMMAND_NDRANGE_KERNEL, false, num_events_in_wait_list, event_wait_list, event);
	return enqueue_kernel(
		&call, command_queue, kernel,
		&(struct given_range){ work_dim, global_work_offset, global_work_size, local_work_size });
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel, cl_uint num_events_in_wait_list,
                     const cl_event *event_wait_list, cl_event *event)
{
	TRACE_CALL();
	static const size_t one = 1;
	struct enqueue call =
		ENQUEUE(CL_COMMAND_TASK, false, num_events_in_wait_list, event_wait_list, event);
	return enqueue_kernel(&call, command_queue, kernel, &(struct given_range){ 1, NULL, &one, &one });
}
