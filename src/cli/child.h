/* Runs a command as if the tool were not there: same streams, signals and exit status. */
#pragma once

#include <stdbool.h>

/* As a shell gives them. */
enum { EXIT_NOT_RUNNABLE = 126, EXIT_NOT_FOUND = 127 };

/*
 * Waits for the command, passing on the signals that other processes send to the tool, and gives its wait
 * status. If it cannot be started, returns false after a message, with the status that a shell would give.
 */
bool child_run(char **argv, int *wait_status);

/* Dies of the signal that ended the command, if one did. Otherwise returns its exit status. */
int child_mirror_status(int wait_status);
