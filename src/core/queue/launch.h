/* The payload of a COMMAND_KERNEL: what the launch holds, and the device's encoding of it. */
#pragma once

#include "core/program/kernel.h"
#include "core/queue/command.h"
#include "core/queue/ndrange.h"

struct launch {
	struct code *code;
	const struct kernel_info *info; /* One of code->executable->kernels. */
	struct event *code_ready; /* NULL, or a reference to what else it waits for: its machine code. */
	uint32_t encoding_bytes, mem_count;
	/* The device's own; see program_ops.encode. launch_mems() follows it. */
	_Alignas(16) char encoding[];
};

/* What a device has to go by, besides the launch. It lasts for the call. */
struct launch_request {
	struct queue *queue;
	struct build *build;
	const char *arguments; /* As in struct kernel. */
	struct ndrange *range; /* The device may change it. */
	enum counting counting;
};

static inline struct launch *command_launch(const struct command *command)
{
	return command_payload(command);
}

/* What a command waits for besides its wait list, or NULL. */
static inline struct event *command_prerequisite(const struct command *command)
{
	return command->kind == COMMAND_KERNEL ? command_launch(command)->code_ready : NULL;
}

/*
 * For each argument its buffer, image or SVM allocation, and then the allocations that the kernel reaches
 * indirectly. Any may be NULL. The launch holds a reference to each.
 */
static inline struct mem **launch_mems(const struct launch *launch)
{
	return (struct mem **)(launch->encoding + launch->encoding_bytes);
}

/* Only a traced process keeps this. It has the local size that the device chose. */
static inline struct ndrange *launch_traced_range(const struct launch *launch)
{
	return (struct ndrange *)(launch_mems(launch) + launch->mem_count);
}

static inline uint32_t launch_kernel_index(const struct launch *launch)
{
	return launch->info - launch->code->executable->kernels;
}

/*
 * Makes the command, for a build that has an executable and a kernel whose arguments are all set. The
 * range has valid sizes and offsets, and a local size of zeroes if the device is to choose one; it is
 * overwritten. An empty range makes a COMMAND_NOTHING.
 */
cl_int launch_create(struct queue *queue, const struct kernel *kernel, struct build *build,
                     struct ndrange *range, struct command **command);
/* The same for a command buffer, whatever counters the queue has now. */
cl_int launch_record(struct queue *queue, const struct kernel *kernel, struct build *build,
                     struct ndrange range, enum counting counting, struct command **command);
