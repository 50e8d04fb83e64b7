#include "check/host/host.h"

#include <stdlib.h>

/* So the history of an object takes a small multiple of its size at most. */
static size_t most_runs(const struct mem *root)
{
	return root->size / 256 + 1024;
}

static struct footprint *create(struct mem *root, enum touch touch, size_t runs)
{
	struct footprint *footprint = runs ? malloc(sizeof *footprint + runs * sizeof(struct run)) : NULL;
	if (footprint) {
		*footprint = (struct footprint){ .root = root, .touch = touch };
		object_ref(&root->base);
	}
	return footprint;
}

struct footprint *footprint_of_surface(const struct surface *surface, struct extent extent, enum touch touch)
{
	if (!surface->mem)
		return NULL;
	struct mem *root = mem_root(surface->mem);
	size_t rows = min_u64(extent.height * extent.depth, most_runs(root));
	struct footprint *footprint = create(root, touch, rows);
	for (size_t row = 0; footprint && row < rows; row++) {
		uint64_t start = surface->address - root->data + row / extent.height * surface->slice_pitch +
		                 row % extent.height * surface->row_pitch;
		if (footprint->count && footprint->runs[footprint->count - 1].end >= start)
			footprint->runs[footprint->count - 1].end = start + extent.width;
		else
			footprint->runs[footprint->count++] = (struct run){ start, start + extent.width };
	}
	return footprint;
}

/* The first bit from `at` on that has the value, or `end`. */
static uint64_t find_bit(const uint64_t *bits, uint64_t at, uint64_t end, bool value)
{
	while (at < end) {
		uint64_t word = (value ? bits[at / 64] : ~bits[at / 64]) >> at % 64;
		if (word)
			return min_u64(at + __builtin_ctzll(word), end);
		at = (at | 63) + 1;
	}
	return end;
}

static size_t list_runs(const uint64_t *bits, struct run bounds, struct run *runs, size_t most)
{
	size_t count = 0;
	for (uint64_t at = bounds.start;
	     count < most && (at = find_bit(bits, at, bounds.end, true)) < bounds.end; count++) {
		struct run run = { at, find_bit(bits, at, bounds.end, false) };
		if (runs)
			runs[count] = run;
		at = run.end;
	}
	return count;
}

struct footprint *footprint_of_bits(struct mem *root, const uint64_t *bits, struct run bounds,
                                    enum touch touch)
{
	size_t count = list_runs(bits, bounds, NULL, most_runs(root));
	struct footprint *footprint = create(root, touch, count);
	if (footprint)
		footprint->count = list_runs(bits, bounds, footprint->runs, count);
	return footprint;
}

struct run footprints_meet(const struct footprint *a, const struct footprint *b)
{
	for (size_t i = 0, k = 0; i < a->count && k < b->count;) {
		struct run shared = { max_u64(a->runs[i].start, b->runs[k].start),
			              min_u64(a->runs[i].end, b->runs[k].end) };
		if (shared.start < shared.end)
			return shared;
		if (a->runs[i].end < b->runs[k].end)
			i++;
		else
			k++;
	}
	return (struct run){ 0 };
}

bool footprint_covers(const struct footprint *whole, const struct footprint *part)
{
	for (size_t i = 0, k = 0; k < part->count; k++) {
		while (i < whole->count && whole->runs[i].end < part->runs[k].end)
			i++;
		if (i == whole->count || whole->runs[i].start > part->runs[k].start)
			return false;
	}
	return true;
}

void footprints_free(struct footprint *list)
{
	for (struct footprint *next; list; list = next) {
		next = list->next;
		free(list);
	}
}
