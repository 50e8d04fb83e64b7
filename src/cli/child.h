/* Runs a command as if the tool were not there: same streams, signals and exit status. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* As a shell gives them. */
enum { EXIT_NOT_RUNNABLE = 126, EXIT_NOT_FOUND = 127 };

/* Work to do while the command runs. It returns the nanoseconds until it is due again. */
struct ticker {
	uint64_t (*tick)(void *context);
	void *context;
};

/*
 * Waits for the command, passing on the signals that other processes send to the tool, and gives its wait
 * status. If it cannot be started, returns false after a message, with the status that a shell would give.
 * The ticker may be NULL.
 */
bool child_run(char **argv, const struct ticker *ticker, int *wait_status);

/* Whether that is the process which child_run() waits for. */
bool child_is_command(int pid);

/* Dies of the signal that ended the command, if one did. Otherwise returns its exit status. */
int child_mirror_status(int wait_status);
