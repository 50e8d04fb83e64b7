/* Work in a process of its own, so that a kernel that crashes or never ends spoils nothing else. */
#pragma once

#include "cli/opencl.h"
#include "cli/output.h"

/* Adds its figures to `result`, and returns an exit status. */
typedef int isolated_work(const void *request, json_t *result);

/*
 * The caller must not have used OpenCL. Gives the wait status and the figures, which are NULL if the process
 * died. With `quiet`, its standard output goes to standard error. False after a message.
 */
bool run_isolated(isolated_work *work, const void *request, bool quiet, int *wait_status, json_t **figures);

/*
 * For the work: waits for a launch, and gives its status. After so many seconds, unless 0, SIGALRM ends it
 * all.
 */
cl_int wait_for_launch(cl_event launch, double seconds, bool is_first);

/* For a process that a signal has ended: "timeout" or "crashed", and a sentence for the caller to free. */
const char *death_word(int wait_status);
char *death_sentence(int wait_status, double seconds);
