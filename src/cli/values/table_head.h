/*
 * Works out how a table is written: its separator, and where its numbers begin.
 *
 *   sep=;                  optional
 *   Results of run 3       titles, and notes such as "Rate;1000"
 *   ;mass;speed            the heading. An unnamed first column is pandas' index.
 *   0;1,5;30               the body
 */
#pragma once

#include "cli/values/text_row.h"

struct table_head {
	char separator;
	bool is_separator_stated;
	struct row_reader body;
	size_t columns; /* Of the first row of the body. */
	/*
	 * What stands above the body: text, and the last comment, which is how numpy.savetxt() writes a
	 * heading.
	 */
	struct row *above, comment;
	size_t above_count;
	const struct row *heading; /* The last of `above`, if it names the columns. Or NULL. */
	size_t unmatched_names; /* Not 0 if that looks like a heading, but has this other number of names. */
	bool has_index;
};

/* Only a file can have anything above its body. False after a message. Call table_head_free() either way. */
bool table_head_read(struct table_head *head, const char *origin, bool is_file, const char *text);
/* The index of the column with this name, or this number from 1. False after a message. */
bool table_head_find_column(const struct table_head *head, const char *origin, const char *name,
                            size_t *index);
void table_head_free(struct table_head *head);
