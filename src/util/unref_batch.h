/*
 * Gathers references to drop, so that many to one object cost one write to its count. That matters when
 * another CPU keeps taking new ones. A batch starts with a count of 0, and ends with unref_batch_flush().
 */
#pragma once

#include <stdatomic.h>

struct unref {
	void *object;
	atomic_uint *refs;
	void (*drop_one)(void *object); /* Destroys the object at its last reference. */
	unsigned extra;                 /* References besides the first. */
};

struct unref_batch {
	unsigned count;
	struct unref items[16];
};

static inline void unref_batch_flush(struct unref_batch *batch)
{
	for (const struct unref *item = batch->items; item < batch->items + batch->count; item++) {
		if (item->extra)
			atomic_fetch_sub(item->refs, item->extra);
		item->drop_one(item->object);
	}
	batch->count = 0;
}

static inline void unref_batch_add(struct unref_batch *batch, void *object, atomic_uint *refs,
                                   void (*drop_one)(void *))
{
	for (struct unref *item = batch->items; item < batch->items + batch->count; item++) {
		if (item->object == object) {
			item->extra++;
			return;
		}
	}
	if (batch->count == sizeof batch->items / sizeof *batch->items)
		unref_batch_flush(batch);
	batch->items[batch->count++] = (struct unref){ object, refs, drop_one, 0 };
}
