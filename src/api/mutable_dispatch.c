/* Recorded launches, and cl_khr_command_buffer_mutable_dispatch. */
#include "api/launch.h"
#include "api/record.h"
#include "core/info.h"
#include "trace/writer.h"

#include <stdlib.h>

cl_mutable_dispatch_fields_khr updatable_fields(const struct device *device)
{
	return CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR |
	       CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR |
	       (device->info.svm_capabilities ? CL_MUTABLE_DISPATCH_EXEC_INFO_KHR : 0);
}

/* Null sizes stay as they are. The number of dimensions is valid. */
static void note_sizes(struct launch_settings *settings, struct given_range given)
{
	size_t bytes = given.dimensions * sizeof(size_t);
	if (given.offset)
		memcpy(settings->global_offset, given.offset, bytes);
	if (given.global_size)
		memcpy(settings->global_size, given.global_size, bytes);
	if (given.local_size)
		memcpy(settings->local_size, given.local_size, bytes);
	settings->has_local_size |= given.local_size != NULL;
}

static cl_int set_up_launch(struct recorded_launch *launch, const cl_properties *properties,
                            struct given_range given)
{
	const struct command_buffer *buffer = launch->buffer;
	cl_mutable_dispatch_fields_khr fields = launch->updatable = updatable_fields(buffer->queue->device);
	cl_bitfield asserts = 0;
	const struct known_property known[] = {
		{ CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, fields | CL_MUTABLE_DISPATCH_EXEC_INFO_KHR,
		  &launch->updatable },
		{ MUTABLE_DISPATCH_ASSERTS, ASSERT_NO_ADDITIONAL_WORK_GROUPS, &asserts },
	};
	cl_int error =
		read_recorded_properties(properties, known, launch->properties, &launch->property_count);
	if (error)
		return error;
	if (launch->updatable & ~fields)
		return api_error(CL_INVALID_OPERATION,
		                 "the device has no SVM, so no execution information to update");
	if ((asserts | buffer->asserts) && !given.local_size)
		return api_error(CL_INVALID_VALUE, "an assertion about work-groups needs a local size");
	if (!(buffer->flags & CL_COMMAND_BUFFER_MUTABLE_KHR &&
	      launch->updatable & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR))
		error = check_arguments_set(launch->kernel);
	if (error || (error = check_ndrange(buffer->queue, launch->kernel, launch->build, &given,
	                                    &launch->settings.range)))
		return error;
	note_sizes(&launch->settings, given);
	return launch_settings_record(&launch->settings, launch, COUNTING_OFF);
}

cl_int clCommandNDRangeKernelKHR(RECORD_INTO, cl_kernel handle, cl_uint work_dim, const size_t *global_offset,
                                 const size_t *global_size, const size_t *local_size, RECORD_AFTER)
{
	TRACE_CALL();
	struct enqueue call;
	struct kernel *kernel = kernel_from_handle(handle);
	struct build *build = NULL;
	struct recorded_launch *launch = NULL;
	cl_int error = RECORD_CHECK(&call, CL_COMMAND_NDRANGE_KERNEL);
	if (error || (error = check_kernel(call.queue, kernel, &build)) ||
	    (error = recorded_launch_create(call.buffer, kernel, build, &launch)))
		return error;
	error = set_up_launch(launch, properties,
	                      (struct given_range){ work_dim, global_offset, global_size, local_size });
	if (error)
		object_unref(&launch->base);
	else if (!(error = command_buffer_add_launch(call.buffer, launch, sync_point)) && mutable_handle)
		*mutable_handle = (cl_mutable_command_khr)launch;
	return error;
}

/* An update works on copies of the settings, so that an error leaves every launch as it was. */
struct change {
	struct recorded_launch *launch; /* NULL if an earlier change of the update has the same one. */
	struct launch_settings settings;
};

static cl_int check_config(const struct recorded_launch *launch, const struct mutable_dispatch_config *config)
{
	if (config->work_dim && config->work_dim != launch->settings.range.work_dim)
		return api_error(CL_INVALID_OPERATION, "the number of dimensions cannot change");
	cl_mutable_dispatch_fields_khr changed =
		(config->global_offset ? CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR : 0) |
		(config->global_size ? CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR : 0) |
		(config->local_size ? CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR : 0) |
		(config->arg_count || config->svm_arg_count ? CL_MUTABLE_DISPATCH_ARGUMENTS_KHR : 0) |
		(config->exec_info_count ? CL_MUTABLE_DISPATCH_EXEC_INFO_KHR : 0);
	if (changed & ~launch->updatable)
		return api_error(CL_INVALID_OPERATION, "the fields %#lx were not recorded as updatable",
		                 changed & ~launch->updatable);
	if (!config->args != !config->arg_count || !config->svm_args != !config->svm_arg_count ||
	    !config->exec_infos != !config->exec_info_count)
		return api_error(CL_INVALID_VALUE, "a list is null and has a length, or the reverse");
	return CL_SUCCESS;
}

static cl_int set_arguments(cl_kernel kernel, const struct mutable_dispatch_config *config)
{
	cl_int error = CL_SUCCESS;
	for (cl_uint i = 0; !error && i < config->arg_count; i++)
		error = clSetKernelArg(kernel, config->args[i].arg_index, config->args[i].arg_size,
		                       config->args[i].arg_value);
	for (cl_uint i = 0; !error && i < config->svm_arg_count; i++)
		error = clSetKernelArgSVMPointer(kernel, config->svm_args[i].arg_index,
		                                 config->svm_args[i].arg_value);
	for (cl_uint i = 0; !error && i < config->exec_info_count; i++) {
		const cl_mutable_dispatch_exec_info_khr *info = &config->exec_infos[i];
		error = clSetKernelExecInfo(kernel, info->param_name, info->param_value_size,
		                            info->param_value);
	}
	return error;
}

static cl_int stage(struct command_buffer *buffer, const struct mutable_dispatch_config *config,
                    struct change *change)
{
	struct recorded_launch *launch = object_from_handle(config->command, OBJECT_MUTABLE_COMMAND);
	if (!launch || launch->buffer != buffer)
		return api_error(CL_INVALID_MUTABLE_COMMAND_KHR,
		                 "the command is not one of this buffer's kernels");
	cl_int error = check_config(launch, config);
	if (!error && !launch->staged) {
		struct launch_settings copy = launch->settings;
		memset(copy.commands, 0, sizeof copy.commands);
		if (!(error = kernel_clone(launch->settings.kernel, &copy.kernel))) {
			*change = (struct change){ launch, copy };
			launch->staged = &change->settings;
		}
	}
	if (error)
		return error;
	note_sizes(launch->staged,
	           (struct given_range){ launch->settings.range.work_dim, config->global_offset,
	                                 config->global_size, config->local_size });
	return set_arguments((cl_kernel)launch->staged->kernel, config);
}

static bool has_uniform_groups(const struct ndrange *range)
{
	for (int d = 0; d < 3; d++)
		if (range->local_size[d] && range->global_size[d] % range->local_size[d])
			return false;
	return true;
}

static cl_int record_change(struct change *change)
{
	const struct recorded_launch *launch = change->launch;
	struct launch_settings *settings = &change->settings;
	struct given_range given = { settings->range.work_dim, settings->global_offset, settings->global_size,
		                     settings->has_local_size ? settings->local_size : NULL };
	cl_int error = check_ndrange(launch->buffer->queue, settings->kernel, launch->build, &given,
	                             &settings->range);
	if (!error && has_uniform_groups(&settings->range) != has_uniform_groups(&launch->settings.range))
		return api_error(CL_INVALID_OPERATION,
		                 "an update cannot change whether work-groups are uniform");
	return error ? error : launch_settings_record(settings, launch, COUNTING_OFF);
}

/* Leaves the old settings in the change. */
static void commit(struct change *change)
{
	struct recorded_launch *launch = change->launch;
	struct launch_settings old = launch->settings;
	launch->buffer->incomplete_launches -=
		!old.commands[COUNTING_OFF] && change->settings.commands[COUNTING_OFF];
	launch->settings = change->settings;
	change->settings = old;
}

static cl_int update(struct command_buffer *buffer, cl_uint count, const void **configs,
                     struct change *changes)
{
	if (!buffer->is_finalized || !(buffer->flags & CL_COMMAND_BUFFER_MUTABLE_KHR))
		return api_error(CL_INVALID_OPERATION, "the command buffer is not mutable, or not finalized");
	cl_int error = CL_SUCCESS;
	for (cl_uint i = 0; !error && i < count; i++)
		error = stage(buffer, configs[i], &changes[i]);
	for (cl_uint i = 0; !error && i < count; i++)
		error = changes[i].launch ? record_change(&changes[i]) : CL_SUCCESS;
	for (struct change *change = changes; change < changes + count; change++) {
		if (change->launch)
			change->launch->staged = NULL;
		if (change->launch && !error)
			commit(change);
	}
	return error;
}

cl_int clUpdateMutableCommandsKHR(cl_command_buffer_khr handle, cl_uint count, const cl_uint *types,
                                  const void **configs)
{
	TRACE_CALL();
	struct command_buffer *buffer = command_buffer_from_handle(handle);
	if (!buffer)
		return invalid_handle(OBJECT_COMMAND_BUFFER);
	bool valid = !count == !types && !count == !configs;
	for (cl_uint i = 0; valid && i < count; i++)
		valid = types[i] == UPDATE_TYPE_MUTABLE_DISPATCH && configs[i];
	if (!valid)
		return api_error(CL_INVALID_VALUE, "a list disagrees with its length, or has a bad entry");
	struct change *changes = calloc((size_t)count + 1, sizeof *changes);
	if (!changes)
		return out_of_memory();

	struct recording *outdated[ARRAY_SIZE(buffer->recordings)] = { NULL };
	lock_acquire(&buffer->lock);
	cl_int error = update(buffer, count, configs, changes);
	if (!error && count) {
		memcpy(outdated, buffer->recordings, sizeof outdated);
		memset(buffer->recordings, 0, sizeof outdated);
	}
	lock_release(&buffer->lock);

	/* Outside the lock, since a memory object's destructor may call back. */
	for (size_t i = 0; i < ARRAY_SIZE(outdated); i++)
		recording_unref(outdated[i]);
	for (cl_uint i = 0; i < count; i++)
		launch_settings_fini(&changes[i].settings);
	free(changes);
	return error;
}

static cl_int launch_info(const struct recorded_launch *launch, cl_uint name, struct info out)
{
	const struct launch_settings *settings = &launch->settings;
	size_t bytes = settings->range.work_dim * sizeof(size_t);
	switch (name) {
	case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR: return info_handle(out, launch->buffer->queue);
	case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR: return info_handle(out, launch->buffer);
	case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR: return info_uint(out, CL_COMMAND_NDRANGE_KERNEL);
	case MUTABLE_COMMAND_PROPERTIES_ARRAY:
		return info_bytes(out, launch->properties,
		                  launch->property_count * sizeof *launch->properties);
	case CL_MUTABLE_DISPATCH_KERNEL_KHR: return info_handle(out, launch->kernel);
	case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: return info_uint(out, settings->range.work_dim);
	case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR:
		return info_bytes(out, settings->global_offset, bytes);
	case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR: return info_bytes(out, settings->global_size, bytes);
	case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR: return info_bytes(out, settings->local_size, bytes);
	default: return info_unknown(name);
	}
}

cl_int clGetMutableCommandInfoKHR(cl_mutable_command_khr command, cl_uint name, size_t size, void *value,
                                  size_t *size_ret)
{
	const struct recorded_launch *launch = object_from_handle(command, OBJECT_MUTABLE_COMMAND);
	if (!launch)
		return invalid_handle(OBJECT_MUTABLE_COMMAND);
	lock_acquire(&launch->buffer->lock);
	cl_int error = launch_info(launch, name, (struct info){ size, value, size_ret });
	lock_release(&launch->buffer->lock);
	return error;
}
