/* What every enqueue call goes through. */
#pragma once

#include "layer/profile/pending.h"

struct enqueue {
	struct trace_call call; /* Has no name if nothing is recorded. */
	struct layer_queue *queue;
	cl_event *event, own_event;
};

/* Gives the place for the command's event: the program's own, or one of the layer's if it has none. */
cl_event *enqueue_begin(struct enqueue *enqueue, const char *name, cl_command_queue queue, cl_event *event);
/* The same for a call that names no queue. The caller sets that before the end. */
cl_event *enqueue_begin_without_queue(struct enqueue *enqueue, const char *name, cl_event *event);

/* Ends a call that made no command, or that is not recorded. False if the call is neither. */
bool enqueue_has_nothing(struct enqueue *enqueue, cl_int error);
void enqueue_end(struct enqueue *enqueue, struct command_class class, uint64_t bytes, bool has_waited);
/* The sizes may be NULL. */
void enqueue_end_launch(struct enqueue *enqueue, cl_kernel kernel, cl_uint dimensions, const size_t *global,
                        const size_t *local);
