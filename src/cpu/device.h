#pragma once

#include "core/queue/queue.h"
#include "cpu/pool.h"

struct cpu_device {
	struct device base;
	struct pool *pool; /* Of base.info.max_compute_units. */
	cpu_set_t cpus;
};

extern const struct partition_ops cpu_partition_ops;

/* Adds the CPU to the platform. */
void cpu_driver_start(void);

void cpu_describe(struct device_info *info);

/* The command streamer: device_ops.wait. The thread that waits for a batch is the one that runs it. */
cl_int cpu_execute(struct submission *submission);
