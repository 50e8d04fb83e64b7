/* Cuts text into rows, and a row into fields. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A line, or several if a quoted field has line ends in it. It points into the text. */
struct row {
	const char *start;
	size_t length;       /* Without the comment, and the blanks before that. */
	const char *comment; /* What follows the '#' up to the line's end, or NULL. */
	size_t line;         /* From 1. */
};

/* Starts as { .rest = text }. */
struct row_reader {
	const char *rest;
	size_t lines;
};

/* False at the end of the text. */
bool row_next(struct row_reader *reader, struct row *row);
/* Whether it has nothing but blanks and brackets. */
bool row_is_blank(const struct row *row);
struct row row_of_comment(const struct row *row);

/* Starts zeroed, and can be used for one row after another. */
struct fields {
	size_t count;
	size_t *starts;
	char *text;
	size_t text_capacity, starts_capacity;
};

/* The fields lose their quotes and outer blanks. A space for a separator stands for any run of blanks. */
void fields_split(struct fields *fields, const struct row *row, char separator, bool keeps_brackets);
void fields_free(struct fields *fields);

static inline char *field_at(const struct fields *fields, size_t index)
{
	return fields->text + fields->starts[index];
}

/* The count without the empty fields at the end. */
size_t fields_filled(const struct fields *fields);
