/* The sizes of a launch, a work-group or an image. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct range {
	unsigned dimensions; /* 0 if none is given. */
	size_t size[3], items;
};

/* From "1024", "32,32" or "32x32". text may be NULL. The message of a failure begins with `what`. */
bool parse_range(const char *what, const char *text, struct range *range);
