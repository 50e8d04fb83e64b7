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

/* grown_lines.c: adds the lines of a kernel that account for much of a counter's growth. `old` may be NULL.
 */
void find_grown_lines(json_t *found, const json_t *old, const json_t *new, const char *counter);
