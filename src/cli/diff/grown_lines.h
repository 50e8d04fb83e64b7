/* The source lines behind a counter's growth. */
#pragma once

#include <jansson.h>

/*
 * Adds the lines of a kernel that account for much of it. Both sides are commands of a baseline, and `old`
 * may be NULL.
 */
void find_grown_lines(json_t *found, const json_t *old, const json_t *new, const char *counter);
