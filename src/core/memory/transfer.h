/* Every read, write, copy and fill, of buffers, images or SVM, is one of these two. */
#pragma once

#include "core/memory/mem.h"

/* Bytes in a row, rows in a slice, and slices. None is zero. */
struct extent {
	size_t width, height, depth;
};

struct surface {
	struct mem *mem; /* NULL for the application's own memory. */
	char *address;   /* Of the first byte to touch. */
	size_t row_pitch, slice_pitch;
};

struct copy {
	struct surface to, from;
	struct extent extent;
};

enum { FILL_MAX_PATTERN_BYTES = 128 };

struct fill {
	struct surface to;
	struct extent extent;
	size_t pattern_bytes; /* A power of two that divides the width. */
	char pattern[FILL_MAX_PATTERN_BYTES];
};

static inline size_t extent_bytes(struct extent extent)
{
	return extent.width * extent.height * extent.depth;
}

/*
 * Do a part of the transfer on the calling thread: its bytes from first up to end, counted row by row.
 * A fill's part starts at a multiple of its pattern. `streaming` stores bypass the caches.
 */
void copy_run(const struct copy *copy, size_t first, size_t end, bool streaming);
void fill_run(const struct fill *fill, size_t first, size_t end, bool streaming);

/* The bytes from the first that a transfer touches to the end of the last. */
size_t surface_span(const struct surface *surface, struct extent extent);

/* Makes the extent one row, if on both surfaces each row follows the last without a gap. */
void join_rows(struct extent *extent, struct surface *a, struct surface *b);

/* Whether the copy would write a byte that it also reads. */
bool copy_overlaps(const struct copy *copy);
