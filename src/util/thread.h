#pragma once

#include <sched.h>
#include <stdbool.h>

/*
 * Starts a detached thread that receives none of the host's signals and has the default floating-point
 * environment. cpus may be NULL, for those of the calling thread. name has at most 15 characters.
 */
bool thread_start(const char *name, const cpu_set_t *cpus, void (*run)(void *), void *argument);
