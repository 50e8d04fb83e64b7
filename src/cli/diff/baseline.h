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

static inline const char *text_member(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));
	return text ? text : "";
}

static inline uint64_t count_member(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	double real = json_real_value(value);
	return json_is_integer(value) ? (uint64_t)json_integer_value(value)
	       : real >= 0x1p64       ? UINT64_MAX
	       : real > 0             ? (uint64_t)real
	                              : 0;
}

/* grown_lines.c: adds the lines of a kernel that account for much of a counter's growth. `old` may be NULL.
 */
void find_grown_lines(json_t *found, const json_t *old, const json_t *new, const char *counter);
