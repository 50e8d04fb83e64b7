/* A command buffer: recorded commands, and what it takes to make its launches again. */
#pragma once

#include "core/queue/launch.h"
#include "core/queue/queue.h"
#include "core/queue/replay.h"

enum { RECORDED_PROPERTY_WORDS = 5 };

/* What an update may change. */
struct launch_settings {
	struct kernel *kernel; /* A clone, for its arguments. */
	/* As the application gave them, or zeroes. */
	size_t global_offset[3], global_size[3], local_size[3];
	bool has_local_size;
	struct ndrange range; /* As launch_create() takes it. */
	/* The first is NULL while an argument is unset, and the others until they are needed. */
	struct recorded_command *commands[COUNTING_KINDS];
};

/* A cl_mutable_command_khr. It lasts as long as its buffer. */
struct recorded_launch {
	struct object base;
	struct command_buffer *buffer;
	struct kernel *kernel; /* The application's. */
	struct build *build;
	cl_mutable_dispatch_fields_khr updatable;
	cl_properties properties[RECORDED_PROPERTY_WORDS];
	size_t property_count;

	/* Under the buffer's lock. */
	struct launch_settings settings;
	struct launch_settings *staged; /* During an update. */
};

/* One of the two is set. */
struct buffer_entry {
	struct recorded_command *command;
	struct recorded_launch *launch;
};

struct command_buffer {
	struct object base;
	struct queue *queue;
	cl_command_buffer_flags_khr flags;
	cl_bitfield asserts;
	cl_properties properties[RECORDED_PROPERTY_WORDS];
	size_t property_count;

	struct lock lock; /* For the rest. */
	bool is_finalized;
	size_t incomplete_launches; /* Those with an unset argument. */
	size_t count, capacity;
	struct buffer_entry *entries; /* An entry's index is its sync point. */
	struct recording
		*recordings[COUNTING_KINDS]; /* Made when needed; indexed as launch_settings.commands is. */
};

static inline struct command_buffer *command_buffer_from_handle(cl_command_buffer_khr handle)
{
	return object_from_handle(handle, OBJECT_COMMAND_BUFFER);
}

/* Returns NULL if out of memory. */
struct command_buffer *command_buffer_create(struct queue *queue);

/* Both take what they are given, even on failure. sync_point may be NULL. */
cl_int command_buffer_add(struct command_buffer *buffer, struct command *command,
                          cl_sync_point_khr *sync_point);
cl_int command_buffer_add_launch(struct command_buffer *buffer, struct recorded_launch *launch,
                                 cl_sync_point_khr *sync_point);

cl_int command_buffer_finalize(struct command_buffer *buffer);

/* Makes the command that runs the buffer, as it is now, on that queue of the same device. */
cl_int command_buffer_replay(struct command_buffer *buffer, struct queue *queue, struct command **command);

/* Its settings have a clone of the kernel, and nothing else. */
cl_int recorded_launch_create(struct command_buffer *buffer, struct kernel *kernel, struct build *build,
                              struct recorded_launch **launch);

/* Makes commands[counting] from the rest of the settings, unless an argument is unset. */
cl_int launch_settings_record(struct launch_settings *settings, const struct recorded_launch *launch,
                              enum counting counting);
void launch_settings_fini(struct launch_settings *settings);
