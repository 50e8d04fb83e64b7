/* The payload of a COMMAND_KERNEL, on every device: a kernel's range and arguments as they were enqueued. */
#pragma once

#include "abi/launch.h"
#include "core/command.h"
#include "core/kernel.h"

enum { LAUNCH_ENGINE_BYTES = 48 };

struct launch {
	_Alignas(16) char engine[LAUNCH_ENGINE_BYTES]; /* The device's own; see program_ops.prepare. */
	struct code *code;
	const struct kernel_info *info; /* One of code->executable->kernels. */
	struct event *code_ready; /* NULL, or a reference to what else it waits for: its machine code. */
	bool counting;            /* Exact counters are on. */
	bool reaches_svm;         /* An argument is an SVM pointer. */
	bool prepared;
	struct kernel_launch range; /* The core sets all up to local_bytes. */
	/* The argument block of abi/launch.h, with host addresses. launch_mems() follows it. */
	char arguments[];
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

/* For each argument its buffer or image, or NULL. The launch holds a reference to each. */
static inline struct mem **launch_mems(const struct launch *launch)
{
	return (struct mem **)(launch->arguments + launch->info->args_bytes);
}

static inline uint32_t launch_kernel_index(const struct launch *launch)
{
	return launch->info - launch->code->executable->kernels;
}

static inline bool range_is_empty(const struct kernel_launch *range)
{
	return !range->global_size[0] || !range->global_size[1] || !range->global_size[2];
}

/*
 * Makes the command, for a build that has an executable and a kernel whose arguments are all set. The
 * range has valid sizes and offsets, and a local size of zeroes if the device is to choose one. An empty
 * range makes a COMMAND_NOTHING.
 */
cl_int launch_create(struct queue *queue, const struct kernel *kernel, struct build *build,
                     const struct kernel_launch *range, struct command **command);
/* The same for a command buffer, whatever counters the queue has now. */
cl_int launch_record(struct queue *queue, const struct kernel *kernel, struct build *build,
                     const struct kernel_launch *range, bool counting, struct command **command);
