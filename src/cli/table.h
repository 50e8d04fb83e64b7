/* Tables, for a terminal, Markdown or HTML. */
#pragma once

#include "util/macros.h"

#include <stdio.h>

/* Starts zeroed. The first row is the heading. Columns that begin with a digit are set to the right. */
struct table {
	struct table_cell *cells;
	size_t count, column;
};
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
/* A cell for each part of a text that tabs divide. */
void table_cells(struct table *table, const char *cells);
/* A dash for NaN. */
void rate_cell(struct table *table, double rate);
/* A line of source, or NULL: without its indentation, and cut if it is long. */
void source_cell(struct table *table, const char *text);
void table_end_row(struct table *table);
/* Of the cell with that index, from the first of the first row. */
const char *table_text(const struct table *table, size_t index);
/* These leave the table empty. */
void table_clear(struct table *table);
void table_print(struct table *table, FILE *stream);
void table_print_markdown(struct table *table, FILE *stream);
void table_print_html(struct table *table, FILE *stream);
