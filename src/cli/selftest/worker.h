/* Checks run in a child process, so that one that hangs or crashes costs only itself. */
#pragma once

#include "cli/selftest/check.h"

#include <sys/types.h>

/* Starts as { .device = ... }. The process is made when it is needed. */
struct worker {
	cl_device_id device;
	pid_t pid;
	int socket;
};

struct verdict worker_run(struct worker *worker, const struct check *check, unsigned timeout_s);
void worker_stop(struct worker *worker);
