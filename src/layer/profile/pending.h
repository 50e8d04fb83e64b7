/*
 * Commands on their way. The layer holds each one's event until it finds the command finished, and then
 * collects it: writes its record and lets the event go. It looks during the program's own calls, and never
 * waits. Event callbacks would cost several microseconds each, and make some drivers start a polling thread.
 */
#pragma once

#include "layer/profile/queues.h"

struct pending {
	struct list link;
	cl_event event; /* NULL where the call gives none. */
	struct host_bounds bounds;
	uint64_t flow, bytes;
	struct command_class class;
	unsigned dimensions; /* 0 unless it is a launch. */
	uint64_t global_size[3], local_size[3];
	char kernel_name[];
};

/* Takes the command, which is from malloc, and one reference to its event. */
void pending_add(struct layer_queue *queue, struct pending *command);

/* After a wait. Its cost does not grow with the commands that are still running, so it may miss some. */
void collect_finished(void);
/* Misses none, unless another thread is collecting. */
void collect_all_finished(void);
/* For a queue that the program has released, and that no later call may come for. */
void collect_when_finished(struct layer_queue *queue);

bool pending_holds(struct layer_queue *queue, cl_event event);

/* record_command.c. The status is CL_COMPLETE or an error, and the stamps are NULL if the driver has none. */
void record_command(struct layer_queue *queue, const struct pending *command, cl_int status,
                    const struct device_stamps *stamps);

/* early_callbacks.c. While it is not 0, the thread collects nothing. */
extern _Thread_local unsigned early_callback_depth;

void pending_watch_forks(void);
