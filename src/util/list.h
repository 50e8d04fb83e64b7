/* Intrusive, circular, doubly linked lists. The head is a link that belongs to no item. */
#pragma once

#include <stdbool.h>

struct list {
	struct list *next, *prev;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): link names the variable that the loop declares.
#define list_for_each(link, head) for (struct list *link = (head)->next; link != (head); link = link->next)

static inline void list_init(struct list *head)
{
	head->next = head->prev = head;
}

static inline bool list_is_empty(const struct list *head)
{
	return head->next == head;
}

static inline void list_append(struct list *head, struct list *link)
{
	*link = (struct list){ .next = head, .prev = head->prev };
	head->prev->next = link;
	head->prev = link;
}

/* Moves all of `from` to the end of `to`. */
static inline void list_move_all(struct list *to, struct list *from)
{
	if (list_is_empty(from))
		return;
	from->next->prev = to->prev;
	to->prev->next = from->next;
	from->prev->next = to;
	to->prev = from->prev;
	list_init(from);
}

/* Leaves the link as an empty list, so list_is_empty() tells whether an item is listed. */
static inline void list_remove(struct list *link)
{
	link->prev->next = link->next;
	link->next->prev = link->prev;
	list_init(link);
}
