#include "check/notes.h"

#include <search.h>
#include <stdint.h>
#include <stdlib.h>

struct note {
	const void *object;
	void *note;
};

static int by_address(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)((const struct note *)left)->object,
		  b = (uintptr_t)((const struct note *)right)->object;
	return (a > b) - (a < b);
}

static struct note *find(const struct notes *notes, const void *object)
{
	struct note **node = tfind(&(struct note){ .object = object }, &notes->tree, by_address);
	return node ? *node : NULL;
}

bool notes_put(struct notes *notes, const void *object, void *note)
{
	struct note *entry = malloc(sizeof *entry), **node = NULL;
	if (entry) {
		entry->object = object;
		node = tsearch(entry, &notes->tree, by_address);
	}
	if (node)
		(*node)->note = note;
	if (!node || *node != entry)
		free(entry);
	return node;
}

void *notes_get(const struct notes *notes, const void *object)
{
	const struct note *entry = find(notes, object);
	return entry ? entry->note : NULL;
}

void *notes_take(struct notes *notes, const void *object)
{
	struct note *entry = find(notes, object);
	if (!entry)
		return NULL;
	void *note = entry->note;
	tdelete(entry, &notes->tree, by_address);
	free(entry);
	return note;
}

struct visitor {
	void (*visit)(const void *object, void *note);
};

static void visit_node(const void *node, VISIT when, void *visitor)
{
	const struct note *entry = *(struct note *const *)node;
	if (when == postorder || when == leaf)
		((struct visitor *)visitor)->visit(entry->object, entry->note);
}

void notes_visit(const struct notes *notes, void (*visit)(const void *object, void *note))
{
	twalk_r(notes->tree, visit_node, &(struct visitor){ visit });
}

void notes_clear(struct notes *notes, void (*release)(void *note))
{
	/* The root of a tree, like any node, begins with its entry. */
	while (notes->tree)
		release(notes_take(notes, (*(struct note **)notes->tree)->object));
}
