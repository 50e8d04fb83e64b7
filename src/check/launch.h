/* Runs one launch of a checked kernel, for the CPU device. */
#pragma once

#include "abi/check.h"
#include "core/queue/launch.h"

struct check_request {
	struct queue *queue;
	struct command *command;
	const struct kernel_code *code;
	const struct kernel_launch *range;
	uint32_t variant_flags;
	const char *arguments;       /* As the kernel takes them. */
	const char *given_arguments; /* As in struct kernel. */
};

/* NULL if out of memory. */
struct checked_launch *checked_launch_begin(const struct check_request *request);
/* In place of the kernel_run_fn, from any number of threads. */
void checked_launch_run(struct checked_launch *launch, void *scratch, uint64_t *counts, uint64_t first_group,
                        uint64_t end_group);
/* False if the kernel was not run to its end. */
bool checked_launch_end(struct checked_launch *launch);
