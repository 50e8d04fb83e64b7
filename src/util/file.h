/* Whole-file input and output for a library inside someone else's process. Failures set errno. */
#pragma once

#include "util/span.h"

#include <stdbool.h>
#include <stdint.h>

/* Bytes from malloc. */
struct blob {
	void *data;
	size_t size;
};

static inline struct span blob_span(struct blob blob)
{
	return (struct span){ blob.data, blob.size };
}

/* The copy is followed by a zero byte that size leaves out. */
bool blob_copy(struct blob *blob, struct span bytes);

/*
 * Moves a new descriptor off 0, 1 and 2, where a host that has closed its standard streams would go on
 * writing to it. Passes -1 through.
 */
int file_above_standard_streams(int fd);

/* A close-on-exec file in memory, or -1. */
int file_in_memory(const char *name, struct span contents);

/* Reads up to limit bytes from the start of a regular file, and adds a zero byte that size leaves out. */
bool file_read(int fd, size_t limit, struct blob *contents);
bool file_read_path(const char *path, struct blob *contents);

/* Writes at the file's position. Fails rather than raise SIGXFSZ. */
bool file_write(int fd, struct span bytes);

/* close(), keeping errno. Accepts -1. */
void file_close(int fd);

/* A hash of the size and the time of the last change. */
bool file_stamp(const char *path, uint64_t *stamp);
