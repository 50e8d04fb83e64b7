#pragma once

#include <string.h>

/* Where the extension of a file's name begins, or the path's length if it has none. */
static inline size_t path_stem_length(const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	const char *dot = strrchr(name, '.');
	return dot && dot != name ? (size_t)(dot - path) : strlen(path);
}
