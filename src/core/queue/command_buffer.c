#include "core/queue/command_buffer.h"

#include "core/queue/counters.h"

#include <stdlib.h>

cl_int launch_settings_record(struct launch_settings *settings, const struct recorded_launch *launch,
                              enum counting counting)
{
	const struct kernel *kernel = settings->kernel;
	struct queue *queue = launch->buffer->queue;
	if (kernel->unset_count)
		return CL_SUCCESS;
	struct command *command = NULL;
	cl_int error = launch_record(queue, kernel, launch->build, settings->range, counting, &command);
	if (error)
		return error;
	command->type = CL_COMMAND_NDRANGE_KERNEL;
	return (settings->commands[counting] = recorded_command_create(command)) ? CL_SUCCESS
	                                                                         : out_of_memory();
}

/* Returns once their machine code is made, or has failed. */
static void await_code(const struct launch_settings *settings)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings->commands); i++) {
		const struct command *command = settings->commands[i] ? settings->commands[i]->command : NULL;
		if (command && command_prerequisite(command))
			event_wait(command_prerequisite(command));
	}
}

void launch_settings_fini(struct launch_settings *settings)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings->commands); i++)
		recorded_command_unref(settings->commands[i]);
	if (settings->kernel)
		object_unref(&settings->kernel->base);
}

static void recorded_launch_destroy(struct object *object)
{
	struct recorded_launch *launch = (struct recorded_launch *)object;
	launch_settings_fini(&launch->settings);
	object_unref(&launch->kernel->base);
}

cl_int recorded_launch_create(struct command_buffer *buffer, struct kernel *kernel, struct build *build,
                              struct recorded_launch **created)
{
	struct recorded_launch *launch =
		object_create(sizeof *launch, OBJECT_MUTABLE_COMMAND, recorded_launch_destroy);
	if (!launch)
		return out_of_memory();
	object_ref(&kernel->base);
	launch->buffer = buffer;
	launch->kernel = kernel;
	launch->build = build;
	cl_int error = kernel_clone(kernel, &launch->settings.kernel);
	if (error)
		object_unref(&launch->base);
	else
		*created = launch;
	return error;
}

static void release_entry(struct buffer_entry entry)
{
	recorded_command_unref(entry.command);
	if (entry.launch)
		object_unref(&entry.launch->base);
}

static void command_buffer_destroy(struct object *object)
{
	struct command_buffer *buffer = (struct command_buffer *)object;
	for (size_t i = 0; i < ARRAY_SIZE(buffer->recordings); i++)
		recording_unref(buffer->recordings[i]);
	for (size_t i = 0; i < buffer->count; i++)
		release_entry(buffer->entries[i]);
	free(buffer->entries);
	object_unref(&buffer->queue->base);
}

struct command_buffer *command_buffer_create(struct queue *queue)
{
	struct command_buffer *buffer =
		object_create(sizeof *buffer, OBJECT_COMMAND_BUFFER, command_buffer_destroy);
	if (buffer) {
		object_ref(&queue->base);
		buffer->queue = queue;
	}
	return buffer;
}

static cl_int make_room(struct command_buffer *buffer)
{
	if (buffer->is_finalized)
		return api_error(CL_INVALID_OPERATION, "the command buffer has been finalized");
	if (buffer->count < buffer->capacity)
		return CL_SUCCESS;
	size_t capacity = 2 * buffer->capacity + 8;
	struct buffer_entry *entries = reallocarray(buffer->entries, capacity, sizeof *entries);
	if (!entries)
		return out_of_memory();
	buffer->entries = entries;
	buffer->capacity = capacity;
	return CL_SUCCESS;
}

static cl_int add_entry(struct command_buffer *buffer, struct buffer_entry entry,
                        cl_sync_point_khr *sync_point)
{
	lock_acquire(&buffer->lock);
	cl_int error = make_room(buffer);
	if (!error) {
		if (sync_point)
			*sync_point = buffer->count;
		buffer->incomplete_launches += entry.launch && !entry.launch->settings.commands[COUNTING_OFF];
		buffer->entries[buffer->count++] = entry;
	}
	lock_release(&buffer->lock);
	if (error)
		release_entry(entry);
	return error;
}

cl_int command_buffer_add(struct command_buffer *buffer, struct command *command,
                          cl_sync_point_khr *sync_point)
{
	struct buffer_entry entry = { .command = recorded_command_create(command) };
	return entry.command ? add_entry(buffer, entry, sync_point) : out_of_memory();
}

cl_int command_buffer_add_launch(struct command_buffer *buffer, struct recorded_launch *launch,
                                 cl_sync_point_khr *sync_point)
{
	return add_entry(buffer, (struct buffer_entry){ .launch = launch }, sync_point);
}

/* Only once all have been started, so that they compile side by side. */
static void await_all_code(const struct command_buffer *buffer)
{
	for (size_t i = 0; i < buffer->count; i++)
		if (buffer->entries[i].launch)
			await_code(&buffer->entries[i].launch->settings);
}

cl_int command_buffer_finalize(struct command_buffer *buffer)
{
	lock_acquire(&buffer->lock);
	bool was_finalized = buffer->is_finalized;
	buffer->is_finalized = true;
	await_all_code(buffer);
	lock_release(&buffer->lock);
	return was_finalized ? api_error(CL_INVALID_OPERATION, "the command buffer has been finalized")
	                     : CL_SUCCESS;
}

static cl_int make_recording(struct command_buffer *buffer, enum counting counting)
{
	for (size_t i = 0; i < buffer->count; i++) {
		struct recorded_launch *launch = buffer->entries[i].launch;
		cl_int error = launch && !launch->settings.commands[counting]
		                       ? launch_settings_record(&launch->settings, launch, counting)
		                       : CL_SUCCESS;
		if (error)
			return error;
	}
	await_all_code(buffer);
	struct recording *recording = buffer->recordings[counting] = recording_create(buffer->count);
	if (!recording)
		return out_of_memory();
	for (const struct buffer_entry *entry = buffer->entries; recording->count < buffer->count; entry++)
		recording_append(recording,
		                 entry->launch ? entry->launch->settings.commands[counting] : entry->command);
	return CL_SUCCESS;
}

static cl_int hold_recording(struct command_buffer *buffer, enum counting counting,
                             struct recording **recording)
{
	if (!buffer->is_finalized)
		return api_error(CL_INVALID_OPERATION, "the command buffer has not been finalized");
	if (buffer->incomplete_launches)
		return api_error(CL_INVALID_OPERATION, "a recorded kernel still lacks an argument");
	cl_int error = buffer->recordings[counting] ? CL_SUCCESS : make_recording(buffer, counting);
	if (!error) {
		*recording = buffer->recordings[counting];
		atomic_fetch_add_explicit(&(*recording)->refs, 1, memory_order_relaxed);
	}
	return error;
}

cl_int command_buffer_replay(struct command_buffer *buffer, struct queue *queue, struct command **created)
{
	struct command *command = replay_create(queue);
	if (!command)
		return out_of_memory();
	struct replay *replay = command_payload(command);
	lock_acquire(&buffer->lock);
	cl_int error = hold_recording(buffer, command_counting(command), &replay->recording);
	lock_release(&buffer->lock);
	if (error) {
		command_discard(command);
		return error;
	}
	/* It then has stamps as a marker does. */
	if (!replay->recording->count)
		command->kind = COMMAND_NOTHING;
	*created = command;
	return CL_SUCCESS;
}
