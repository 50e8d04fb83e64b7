#include "core/memory/transfer.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

/* Writes one whole, aligned cache line. */
static inline void stream_line(char *to, const char *from)
{
	for (int i = 0; i < CACHE_LINE_BYTES; i += sizeof(__m128i))
		_mm_stream_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
}
#else
static inline void stream_line(char *to, const char *from)
{
	memcpy(to, from, CACHE_LINE_BYTES);
}
#endif

static size_t bytes_to_next_line(const char *address, size_t limit)
{
	return min_u64(-(uintptr_t)address % CACHE_LINE_BYTES, limit);
}

/*
 * For long copies glibc uses `rep movsb`, which on AMD Zen is ten times slower if the target lies just
 * past the source within a page, as memory from malloc does after a buffer. Short copies avoid it.
 */
enum { SHORT_COPY_BYTES = 2048, SMALL_PAGE_BYTES = 4096 };

static bool stalls_string_move(const char *to, const char *from)
{
	return ((uintptr_t)to - (uintptr_t)from - 1) % SMALL_PAGE_BYTES < CACHE_LINE_BYTES;
}

static void copy_bytes(char *to, const char *from, size_t bytes, bool streaming)
{
	size_t done = 0;
	if (streaming) {
		done = bytes_to_next_line(to, bytes);
		memmove(to, from, done);
		for (; bytes - done >= CACHE_LINE_BYTES; done += CACHE_LINE_BYTES)
			stream_line(to + done, from + done);
	} else if (stalls_string_move(to, from)) {
		for (; bytes - done > SHORT_COPY_BYTES; done += SHORT_COPY_BYTES)
			memmove(to + done, from + done, SHORT_COPY_BYTES);
	}
	memmove(to + done, from + done, bytes - done);
}

enum { PERIOD = FILL_MAX_PATTERN_BYTES };

/* `repeated` has the pattern over two periods, so that a whole period can be read from any phase. */
static void fill_bytes(char *to, const char repeated[2 * PERIOD], size_t bytes, bool streaming)
{
	size_t done = bytes_to_next_line(to, bytes);
	memcpy(to, repeated, done);
	const char *phase = repeated + done;
	for (; streaming && bytes - done >= PERIOD; done += PERIOD)
		for (int line = 0; line < PERIOD; line += CACHE_LINE_BYTES)
			stream_line(to + done + line, phase + line);
	for (; bytes - done >= PERIOD; done += PERIOD)
		memcpy(to + done, phase, PERIOD);
	memcpy(to + done, phase, bytes - done);
}

/* Walks a part of an extent, one piece of a row at a time. */
struct row_walk {
	struct extent extent;
	size_t x, y, z;
	size_t bytes, left; /* In this piece, and from its start to the end of the part. */
};

static struct row_walk walk_begin(struct extent extent, size_t first, size_t end)
{
	struct row_walk walk = { .extent = extent, .left = end - first };
	if (first) {
		walk.x = first % extent.width;
		walk.y = first / extent.width % extent.height;
		walk.z = first / extent.width / extent.height;
	}
	walk.bytes = min_u64(extent.width - walk.x, walk.left);
	return walk;
}

static void walk_on(struct row_walk *walk)
{
	walk->left -= walk->bytes;
	walk->bytes = min_u64(walk->extent.width, walk->left);
	walk->x = 0;
	if (++walk->y == walk->extent.height) {
		walk->y = 0;
		walk->z++;
	}
}

static char *walk_address(const struct row_walk *walk, const struct surface *surface)
{
	return surface->address + walk->z * surface->slice_pitch + walk->y * surface->row_pitch + walk->x;
}

void copy_run(const struct copy *copy, size_t first, size_t end, bool streaming)
{
	for (struct row_walk walk = walk_begin(copy->extent, first, end); walk.left; walk_on(&walk)) {
		char *to = walk_address(&walk, &copy->to), *from = walk_address(&walk, &copy->from);
		/* Applications read a CL_MEM_USE_HOST_PTR buffer into its own memory. */
		if (to != from)
			copy_bytes(to, from, walk.bytes, streaming);
	}
}

void fill_run(const struct fill *fill, size_t first, size_t end, bool streaming)
{
	char repeated[2 * PERIOD];
	memcpy(repeated, fill->pattern, fill->pattern_bytes);
	for (size_t done = fill->pattern_bytes; done < sizeof repeated; done *= 2)
		memcpy(repeated + done, repeated, done);
	bool one_byte = !memcmp(repeated, repeated + 1, PERIOD);
	for (struct row_walk walk = walk_begin(fill->extent, first, end); walk.left; walk_on(&walk)) {
		if (one_byte && !streaming)
			memset(walk_address(&walk, &fill->to), repeated[0], walk.bytes);
		else
			fill_bytes(walk_address(&walk, &fill->to), repeated, walk.bytes, streaming);
	}
}

size_t surface_span(const struct surface *surface, struct extent extent)
{
	return (extent.depth - 1) * surface->slice_pitch + (extent.height - 1) * surface->row_pitch +
	       extent.width;
}

void join_rows(struct extent *extent, struct surface *a, struct surface *b)
{
	size_t bytes = extent_bytes(*extent);
	if (surface_span(a, *extent) != bytes || surface_span(b, *extent) != bytes)
		return;
	*extent = (struct extent){ bytes, 1, 1 };
	a->row_pitch = a->slice_pitch = b->row_pitch = b->slice_pitch = bytes;
}

bool copy_overlaps(const struct copy *copy)
{
	uintptr_t to = (uintptr_t)copy->to.address, from = (uintptr_t)copy->from.address;
	if (to + surface_span(&copy->to, copy->extent) <= from ||
	    from + surface_span(&copy->from, copy->extent) <= to)
		return false;
	/* The rows of each side ascend, so they can be compared as in a merge. */
	struct row_walk written = walk_begin(copy->extent, 0, extent_bytes(copy->extent)), read = written;
	while (written.left && read.left) {
		to = (uintptr_t)walk_address(&written, &copy->to);
		from = (uintptr_t)walk_address(&read, &copy->from);
		if (max_u64(to, from) - min_u64(to, from) < copy->extent.width)
			return true;
		walk_on(to < from ? &written : &read);
	}
	return false;
}
