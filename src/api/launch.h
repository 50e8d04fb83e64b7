/* The checks that an enqueued launch shares with a recorded one. */
#pragma once

#include "core/queue/launch.h"

/* As the application gives it. */
struct given_range {
	cl_uint dimensions;
	const size_t *offset, *global_size, *local_size;
};

/* The kernel is NULL for a bad handle. Finds its build for the queue's device. */
cl_int check_kernel(const struct queue *queue, const struct kernel *kernel, struct build **build);
cl_int check_arguments_set(const struct kernel *kernel);
cl_int check_ndrange(const struct queue *queue, const struct kernel *kernel, const struct build *build,
                     const struct given_range *given, struct ndrange *range);
