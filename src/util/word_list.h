/* Lists whose words are divided by commas or spaces, as in "flops, task-clock". A list may be NULL. */
#pragma once

#include <stdbool.h>

/* Starts as { .rest = list }. */
struct word_list {
	const char *rest;
	char word[256]; /* A longer one is cut. */
};

/* Moves on to the next word. False at the end. */
bool word_list_next(struct word_list *list);

bool word_list_has(const char *list, const char *word);
