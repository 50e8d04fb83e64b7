/*
 * What all clEnqueue* calls share. An entry point calls enqueue_check(), checks its own arguments, and
 * ends with one of the other functions.
 */
#pragma once

#include "core/memory/mapping.h"
#include "core/queue/queue.h"

struct enqueue {
	cl_command_type type;
	cl_bool blocking;
	cl_uint wait_count;
	const cl_event *wait_list;
	cl_event *event;
	struct queue *queue; /* Set by enqueue_check(). */
	/* Set by record_check(), for a command that is recorded instead. */
	struct command_buffer *buffer;
	cl_sync_point_khr *sync_point;
	const struct mapping *mapping; /* Of a map or an unmap. */
};

#define ENQUEUE(type, blocking, wait_count, wait_list, event) \
	((struct enqueue){ (type), (blocking), (wait_count), (wait_list), (event), NULL, NULL, NULL, NULL })

/* Checks the queue and the wait list. */
cl_int enqueue_check(struct enqueue *call, cl_command_queue queue);

/* Checks that mem, which is NULL for a bad handle, belongs to the queue's context. */
cl_int enqueue_check_mem(const struct enqueue *call, const struct mem *mem);

/* Takes the command, even on failure. NULL stands for one that could not be allocated. */
cl_int enqueue_command(const struct enqueue *call, struct command *command);

/* For a command that has no work and names no memory object. */
cl_int enqueue_nothing(const struct enqueue *call);
/* For one that names these. See command_create_holding(). */
cl_int enqueue_holding(const struct enqueue *call, struct mem *const *mems, cl_uint count);
/* These two keep the surfaces' memory objects alive. An empty extent makes a command that does nothing. */
cl_int enqueue_copy(const struct enqueue *call, const struct copy *copy);
cl_int enqueue_fill(const struct enqueue *call, const struct fill *fill);
/* Checks the flags against mem's, and records the mapping of `address`, which lies in mem. */
cl_int enqueue_map(struct enqueue *call, const struct mapping *mapping);
cl_int enqueue_unmap(struct enqueue *call, struct mem *mem, const void *address);
