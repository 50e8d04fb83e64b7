/*
 * Splits text into numbers as people and spreadsheets write them. Values are divided by line ends and by
 * one of semicolons, tabs, commas and spaces: the first of those that the text has. What could be read in
 * two ways is refused.
 */
#pragma once

#include <stdbool.h>

/* Gets one field, with a point for its decimal mark. Returns NULL, or what is wrong with it. */
typedef const char *number_taker(void *context, const char *field);

struct number_list {
	const char *origin; /* For messages. */
	bool is_file;
	bool has_fractions; /* The values' type has. */
	number_taker *take;
	void *context;
};

/* Changes the text. False after a message. */
bool number_list_read(const struct number_list *list, char *text);
