/* A device is data (device_info) and an engine (device_ops). Nothing above asks which it has. */
#pragma once

#include "core/clock.h"
#include "core/device_info.h"
#include "core/object.h"

struct command;
struct counter_ops;
struct device;
struct mem;
struct partition_ops;
struct program_ops;
struct stream;
struct submission;

enum { MAX_ROOT_DEVICES = 4 };

/* What an operation may give besides CL_SUCCESS and an error. */
enum {
	BATCH_FULL = 1,    /* The command does not fit in what is left of this batch. */
	BATCH_RUNNING,     /* The device still has the batch. */
	BATCH_INTERRUPTED, /* The batch has ended between two commands, and the rest are to be submitted
	                      again. */
	MEM_UNREACHABLE,   /* The device cannot use this memory of the application's, but could use a copy. */
};

/*
 * One thread at a time fills, submits and waits for a stream's batches, inside stream_run(). So those
 * operations need no lock for what belongs to the stream. No lock of the core's is held in any operation.
 */
struct device_ops {
	/*
	 * Optional pair. All memory objects live in host memory; these make one, never a sub-buffer, visible
	 * to the device and may set mem->attachments[device->index]. On failure mem is unchanged. If
	 * mem->data is the application's, the first may give MEM_UNREACHABLE.
	 */
	cl_int (*mem_attach)(struct device *, struct mem *);
	void (*mem_detach)(struct device *, struct mem *);

	/*
	 * Optional. How many streams an out-of-order queue gets, in place of one. With more, a command
	 * that fails takes no other with it.
	 */
	unsigned (*most_streams)(const struct device *);
	/* Sets stream->most_in_flight, ring and, if it likes, engine. Cleans up if it fails. */
	cl_int (*stream_init)(struct stream *);
	/* The queue is idle. This may run on any thread, the one that returns from stream_run() included. */
	void (*stream_fini)(struct stream *);

	/* Has some thread call stream_run() soon, once. Cannot fail, and does not wait. */
	void (*schedule)(struct stream *);
	/* Optional. Cancels schedule() if no thread has begun and the calling one is fit to run it. */
	bool (*reclaim)(struct stream *);

	/*
	 * Optional. A thread of the device's is about to take a serial queue's ready commands. It may
	 * pause.
	 */
	void (*before_collecting)(struct stream *);

	/* Optional. Whether the core should run this command itself, while no batch is in flight. */
	bool (*runs_on_host)(const struct command *);
	/* Both optional. These emit what comes first in a batch, and what comes before a command's START. */
	void (*begin_batch)(struct submission *);
	void (*begin_command)(struct submission *);
	/*
	 * Appends the packets that do the command's work; the core adds stamps and flushes. On an error or an
	 * overflow the core drops those packets, and tries again in another batch. The command fails if it
	 * cannot be the first of one with nothing in flight.
	 */
	cl_int (*emit)(struct submission *, struct command *);
	/* Optional. Starts the batch behind those in flight, and does not wait. */
	cl_int (*submit)(struct submission *);
	/*
	 * Waits for a batch whose predecessors have ended, or runs it if there is no submit(). It may give up
	 * with BATCH_RUNNING. If the batch ends with commands unfinished, the later ones in flight must do
	 * nothing, and the first of those commands fails unless the result is BATCH_INTERRUPTED.
	 */
	cl_int (*wait)(struct submission *);

	/*
	 * In a forked child: starts afresh, without the parent's threads. If NULL, the child loses the
	 * device.
	 */
	void (*after_fork)(struct device *);
};

struct device {
	struct object base;
	const struct device_ops *ops;
	const struct program_ops *program_ops;
	const struct counter_ops *counter_ops;     /* NULL if it has no counters. */
	const struct partition_ops *partition_ops; /* NULL if it cannot be divided. */
	struct device_clock *clock;
	struct device *parent;                        /* NULL for a root device. */
	unsigned index;                               /* Of its root device in the platform. */
	cl_device_partition_property *partition_type; /* How a sub-device was made. */
	size_t partition_type_bytes;
	struct device_info info;
};

static inline struct device *device_from_handle(cl_device_id handle)
{
	return object_from_handle(handle, OBJECT_DEVICE);
}

static inline struct device *device_root(struct device *device)
{
	while (device->parent)
		device = device->parent;
	return device;
}
