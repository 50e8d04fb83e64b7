#pragma once

#include "core/launch.h"

/* These three are the CPU's program_ops. */
void cpu_choose_local_size(const struct queue *queue, const struct launch *launch,
                           struct kernel_launch *range);
cl_int cpu_prepare_launch(struct queue *queue, struct launch *launch, struct build *build);
void cpu_finish_launch(struct launch *launch);

/* Completes the job of a launch whose compiler has ended. Fails if the compiler did. */
cl_int cpu_bind_launch(struct launch *launch);
