#pragma once

#include "core/queue/launch.h"
#include "cpu/job.h"

/* For the CPU's program_ops. */
size_t cpu_encoding_bytes(const struct kernel_info *kernel);
void cpu_choose_local_size(const struct device *device, const struct launch *launch, struct ndrange *range);
cl_int cpu_encode_launch(struct launch *launch, const struct launch_request *request);
const char *cpu_launch_variant(const struct launch *launch);
/* As job_run() does, while the checker is on. */
bool cpu_run_checked(const struct runner *runner, struct queue *queue, struct command *command,
                     struct counts *counts);
void cpu_finish_launch(struct launch *launch);

/* Completes the job of a launch whose compiler has ended. Fails if the compiler did. */
cl_int cpu_bind_launch(struct launch *launch);
