#pragma once

#include <sched.h>
#include <stdbool.h>

/*
 * Starts a detached thread that receives none of the host's signals and has the default floating-point
 * environment. cpus may be NULL, for all those of the process. name has at most 15 characters.
 */
bool thread_start(const char *name, const cpu_set_t *cpus, void (*run)(void *), void *argument);

/* Runs the function on such a thread with at least so much stack, and waits for it. */
bool thread_run_with_stack(size_t stack_bytes, void (*run)(void *), void *argument);

/* Pins the calling thread, which must be one of ours. */
bool thread_move_to(int cpu);

/* How much stack the calling thread has left: 0 if unknown, as on a coroutine's. */
size_t thread_stack_left(void);
