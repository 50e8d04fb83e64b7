/*
 * A pointer for each of some objects that have no room for one. Starts zeroed. The caller has a lock for it.
 */
#pragma once

#include <stdbool.h>

struct notes {
	void *tree;
};

/* Replaces any earlier note. False if out of memory. */
bool notes_put(struct notes *notes, const void *object, void *note);
/* These give NULL if there is none. */
void *notes_get(const struct notes *notes, const void *object);
void *notes_take(struct notes *notes, const void *object);
void notes_visit(const struct notes *notes, void (*visit)(const void *object, void *note));
void notes_clear(struct notes *notes, void (*release)(void *note));
