/*
 * Finds the numbers in a list or a table, as people and programs write them. What is skipped is reported on
 * standard error, and what could be read in two ways is refused.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Gets one field, with a point for its decimal mark. Returns NULL, or what is wrong with it. */
typedef const char *number_taker(void *context, const char *field);

struct number_list {
	const char *origin; /* For messages. */
	bool is_file;
	const char *columns;     /* Names or numbers with commas between them, or NULL for all. */
	bool may_have_fractions; /* Then "1,5" could be one number. */
	number_taker *take;
	void *context;
};

/* Sets *row_length to the numbers in each row, or to 0 if the rows differ. False after a message. */
bool number_list_read(const struct number_list *list, const char *text, size_t *row_length);
