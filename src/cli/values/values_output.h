/* Arrays of OpenCL C values as text, JSON and files. */
#pragma once

#include "cli/values/values.h"

/* These take at most `limit` values. */
void values_print(FILE *out, const struct values *values, size_t limit);
json_t *values_json(const struct values *values, size_t limit);
/* In the format that the name asks for. A text file gets per_line values on a line. False after a message. */
bool values_save(const struct values *values, const char *path, size_t per_line);
