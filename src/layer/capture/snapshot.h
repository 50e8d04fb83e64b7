/*
 * The memory that a launch can reach, before it and after it. Only an object with storage of its own has
 * contents. A sub-buffer, or an image of a buffer, refers to its parent, so what aliases here aliases in a
 * replay.
 */
#pragma once

#include "layer/capture/capture.h"

enum moment { BEFORE, AFTER, MOMENTS };

/* Starts zeroed. What fails has called capture_fail(). */
struct snapshot {
	struct saved_object *objects; /* A parent comes before its children. */
	size_t count;
};

/* These give the object's index. One that is added twice is there once. */
bool snapshot_add_memory(struct snapshot *snapshot, cl_mem mem, size_t *index);
bool snapshot_add_svm(struct snapshot *snapshot, struct span block, size_t *index);

/* Enqueues a read of everything, after these events. `done` is an event that follows them all. */
bool snapshot_read(struct snapshot *snapshot, enum moment moment, cl_command_queue queue, cl_uint wait_count,
                   const cl_event *wait_list, cl_event *done);
/* Once the reads have finished: writes their files, and frees their memory. Makes no OpenCL call. */
bool snapshot_save(struct snapshot *snapshot, enum moment moment);
/* The manifest's list of memory, with the files that have been saved so far. */
void snapshot_describe(const struct snapshot *snapshot, struct byte_writer *manifest);
