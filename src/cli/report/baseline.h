/*
 * The figures that `diff` compares, as JSON. A trace is turned into this, and a baseline file stores it.
 * docs/gate.md has the format.
 */
#pragma once

#include "cli/output.h"

/* Of a trace or a baseline file; NULL after a message. *fault is NULL, or why it cannot be judged. */
json_t *read_figures(char *path, const char **fault);

/* How commands are listed: kernels by their names, others as in "(read buffer)". The caller frees it. */
char *command_label(const json_t *command);
