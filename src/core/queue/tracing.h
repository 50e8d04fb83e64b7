/* Puts queues and their commands into the trace. Call these only if trace_enabled(). */
#pragma once

#include "trace/writer.h"
#include "util/opencl.h"

struct command;
struct queue;
struct submission;

struct queue_trace {
	unsigned number;
	char device[48];
};

/* It belongs to the thread in stream_run(). */
struct stream_trace {
	uint32_t track;      /* 0 until the track has been named. */
	uint64_t to_host_ns; /* Added to a device time, it gives the host's. */
	uint64_t sampled_ns, last_end_ns;
};

/* The queue is complete, and not yet the application's. */
void trace_queue_created(struct queue *queue);

/* On the enqueuing thread. Gives the command stamps, whether or not the application wants them. */
void trace_command_enqueued(struct queue *queue, struct command *command);

/* Before the payload is released and the event completes. The times are the device's. */
void trace_command_retired(const struct submission *submission, const struct command *command, cl_int status,
                           uint64_t start_ns, uint64_t end_ns);
