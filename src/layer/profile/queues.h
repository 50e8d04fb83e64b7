/* What the layer knows of a driver's queues. */
#pragma once

#include "layer/profile/profile.h"
#include "layer/profile/stamps.h"
#include "util/list.h"
#include "util/lock.h"

enum { MOST_STREAMS = 64, DEVICE_TEXT_BYTES = 256 };

/* Guards the table of queues, and their members that say so. */
extern struct lock queues_lock;

struct layer_queue {
	cl_command_queue handle;
	unsigned number;
	const char *device;
	char model[DEVICE_TEXT_BYTES], driver[DEVICE_TEXT_BYTES], driver_version[DEVICE_TEXT_BYTES];
	cl_uint compute_units;
	size_t resolution_ns;
	atomic_bool is_out_of_order;
	atomic_bool hides_profiling; /* The layer has turned it on, and the program has not. */
	/* The list that the program gave, where the driver was given another. It may be empty. */
	cl_queue_properties *properties;
	size_t property_bytes;

	/* Under the lock. */
	unsigned references; /* The program's. */
	struct list retired_link, busy_link;
	struct list pending;  /* Commands whose events the layer holds, the oldest first. */
	size_t pending_count; /* With those that are being collected. */
	size_t next_collection, next_sweep;
	uint64_t collected_ns;
	bool is_collecting, collect_again;

	/* These belong to the thread that is collecting. */
	struct clock_fit clock;
	unsigned stream_count;
	struct stream_end {
		uint64_t device_ns, host_ns;
	} stream_ends[MOST_STREAMS];
};

/* For a queue that the driver has just made. NULL if there is no memory. Takes the list of properties. */
struct layer_queue *queue_add(cl_command_queue handle, bool hides_profiling, cl_queue_properties *properties,
                              size_t property_bytes);
/* NULL unless the layer knows it. A released queue stays known for a while, since its events live on. */
struct layer_queue *queue_find(cl_command_queue handle);
/* The same, but adds a valid queue of a recorded driver that an unknown extension has made. */
struct layer_queue *queue_find_or_add(cl_command_queue handle);

void queue_retained(struct layer_queue *queue);
/* True if the program has no reference left. */
bool queue_released(struct layer_queue *queue);

/* Gives the queue one more track, for commands that overlap those on the others. */
void queue_add_stream(struct layer_queue *queue);

/* In the child of a fork, where the parent's commands must not be recorded again. */
void queues_forget(void);
