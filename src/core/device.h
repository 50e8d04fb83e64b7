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

enum {
	MAX_ROOT_DEVICES = 4,
	/* From device_ops.emit: the command does not fit in what is left of this batch. */
	BATCH_FULL = 1,
};

/*
 * A stream has one batch, which one thread at a time fills and executes inside stream_run(). So begin(),
 * emit() and execute() need no lock for what belongs to the stream. No lock of the core's is held in any
 * operation.
 */
struct device_ops {
	/*
	 * Optional pair. All memory objects live in host memory; these make one, never a sub-buffer, visible
	 * to the device and may set mem->attachments[device->index]. On failure mem is unchanged.
	 */
	cl_int (*mem_attach)(struct device *, struct mem *);
	void (*mem_detach)(struct device *, struct mem *);

	/*
	 * Optional. How many streams an out-of-order queue gets, in place of one. With more, a failed
	 * execute() must have stopped at the first command that has not retired, since the later ones are run
	 * again.
	 */
	unsigned (*most_streams)(const struct device *);
	/* Sets stream->batch, records, records_address and, if it likes, engine. Cleans up if it fails. */
	cl_int (*stream_init)(struct stream *);
	/* The queue is idle. This may run on any thread, the one that returns from stream_run() included. */
	void (*stream_fini)(struct stream *);

	/* Has some thread call stream_run() soon, once. Cannot fail, and does not wait. */
	void (*schedule)(struct stream *);
	/* Optional. Cancels schedule() if no thread has begun and the calling one is fit to run it. */
	bool (*reclaim)(struct stream *);

	/*
	 * Optional. The calling thread is about to rely on its commands' progress, by a sleep, a poll or a
	 * callback. Ends whatever its earlier enqueue calls left undone and might be stuck without it. A poll
	 * will come again, so it may not wait.
	 */
	void (*catch_up)(bool may_wait);

	/* Optional. Whether the core should run this copy, fill or call itself, between two batches. */
	bool (*runs_on_host)(const struct command *);
	/* Optional. The batch is empty again: forgets the last one's state, and emits the preamble. */
	void (*begin)(struct stream *);
	/*
	 * Appends the packets that do the command's work; the queue adds stamps and flushes. On BATCH_FULL or
	 * an overflow the queue drops those packets and tries again in the next batch. An error fails the
	 * command.
	 */
	cl_int (*emit)(struct stream *, struct command *);
	/*
	 * Runs the batch and returns when the device has done with it. Meanwhile it calls stream_retire()
	 * whenever the sequence number may have moved. An error fails the commands that have not retired.
	 */
	cl_int (*execute)(struct stream *);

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
