#include "cli/values/number_list.h"

#include "cli/output.h"
#include "cli/values/table_head.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum { QUOTED_LENGTH = 40 };

/* A field that can be judged only when all the others have been seen. */
struct suspect {
	size_t line; /* 0 if there is none. */
	char text[QUOTED_LENGTH + 1];
};

struct scan {
	const struct number_list *list;
	struct table_head head;
	size_t *chosen, chosen_count;
	struct fields fields;
	size_t line, first_line, rows;
	size_t row_length; /* Of the first row. */
	bool is_ragged;

	/* The empty fields at the end of the first row, and whether a row has ended without them. */
	size_t spare_fields;
	bool has_closed_row;
	/* Rows without a value, once a row with one has followed or the text has ended. */
	size_t empty_rows, first_empty_line, pending_blank_rows, first_pending_line;

	bool has_points;
	bool commas_are_decimal; /* A comma inside some value cannot be a thousands mark, so none is. */
	struct suspect inner_comma;
};

static bool refuse_at(const struct scan *scan, size_t line, const char *field, const char *fault,
                      const char *advice)
{
	if (scan->list->is_file)
		return fail("%s, line %zu: '%.*s' %s%s", scan->list->origin, line, QUOTED_LENGTH, field,
		            fault, advice);
	return fail("%s: '%.*s' %s%s", scan->list->origin, QUOTED_LENGTH, field, fault, advice);
}

static bool refuse_empty(const struct scan *scan, size_t line, size_t column)
{
	if (scan->list->is_file)
		return fail("%s, line %zu: column %zu is empty; fill it, or choose others, as in @%s:%d",
		            scan->list->origin, line, column + 1, scan->list->origin, column ? 1 : 2);
	return fail("%s: field %zu is empty", scan->list->origin, column + 1);
}

/* Most of these cannot be seen in the message. */
static const char *advice_for(const struct scan *scan, const char *field)
{
	static const char *const characters[][2] = {
		{ "\u2212", ": it has a typeset minus sign (U+2212)" },
		{ "\u2013", ": it has a dash (U+2013)" },
		{ "\u00a0", ": it has a no-break space (U+00A0)" },
		{ "\u202f", ": it has a no-break space (U+202F)" },
		{ "\ufeff", ": it has a byte order mark (U+FEFF)" },
		{ "\x1a", ": it has an end-of-file mark (Ctrl-Z)" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(characters); i++)
		if (strstr(field, characters[i][0]))
			return characters[i][1];
	if (!scan->list->is_file || scan->chosen || !isalpha((unsigned char)*field))
		return "";
	return " (put '# ' before a line of text, or choose columns with @FILE:NAME,NAME)";
}

static bool could_mark_thousands(const char *field, const char *comma)
{
	const char *first = comma;
	while (first > field && isdigit((unsigned char)first[-1]))
		first--;
	return strspn(comma + 1, DIGITS) == 3 && comma > first && comma - first <= 3 && *first != '0';
}

static const char thousands_fault[] = "has a comma that may mark thousands; write 1234.5 for 1,234.5";

static bool take_field(struct scan *scan, size_t column)
{
	if (column >= scan->fields.count || !*field_at(&scan->fields, column))
		return refuse_empty(scan, scan->line, column);
	char *field = field_at(&scan->fields, column), *comma = strchr(field, ',');
	scan->has_points |= strchr(field, '.') != NULL;
	if (comma) {
		if (isdigit((unsigned char)comma[1]) && strpbrk(comma + 1, ",."))
			return refuse_at(scan, scan->line, field, thousands_fault, "");
		scan->commas_are_decimal |= !could_mark_thousands(field, comma);
		if (!scan->inner_comma.line) {
			scan->inner_comma.line = scan->line;
			snprintf(scan->inner_comma.text, sizeof scan->inner_comma.text, "%s", field);
		}
		*comma = '.';
	}
	const char *fault = scan->list->take(scan->list->context, field);
	if (comma)
		*comma = ',';
	return !fault || refuse_at(scan, scan->line, field, fault, advice_for(scan, field));
}

/*
 * Either all rows end in the same separators, as in a C array, where the last need not; or one lacks a value.
 */
static bool check_row_end(struct scan *scan, size_t filled)
{
	size_t spare = scan->fields.count - filled;
	if (!scan->rows)
		scan->spare_fields = spare;
	if (spare > scan->spare_fields)
		return refuse_empty(scan, scan->line, filled);
	size_t first_filled = scan->row_length + scan->head.has_index;
	if (scan->has_closed_row || (spare < scan->spare_fields && (spare || filled > first_filled)))
		return refuse_empty(scan, scan->first_line, first_filled);
	scan->has_closed_row = spare < scan->spare_fields;
	return true;
}

static size_t count_names(const struct table_head *head)
{
	struct fields names = { 0 };
	fields_split(&names, head->heading, head->separator, true);
	size_t count = head->columns == 1 ? 1 : fields_filled(&names);
	fields_free(&names);
	return count;
}

static bool check_index(const struct scan *scan)
{
	const char *field = field_at(&scan->fields, 0);
	const char *digits = field + (*field == '-');
	size_t whole = strspn(digits, DIGITS);
	bool is_fraction = whole && digits[whole] && strchr(".,", digits[whole]) &&
	                   !digits[whole + 1 + strspn(digits + whole + 1, DIGITS "eE+-")];
	return !is_fraction ||
	       refuse_at(scan, scan->line, field, "is in a column with no name, and may be an index or data",
	                 "; name the column, or choose columns with @FILE:NAME,NAME");
}

static bool take_whole_row(struct scan *scan, size_t *length)
{
	const struct table_head *head = &scan->head;
	size_t filled = fields_filled(&scan->fields), wanted = filled;
	if (head->heading)
		wanted = scan->rows ? scan->row_length + head->has_index : max_u64(filled, count_names(head));
	if (filled > wanted)
		return refuse_at(scan, scan->line, field_at(&scan->fields, wanted),
		                 "is in a column that the rows above lack", "");
	if (head->has_index && !check_index(scan))
		return false;
	for (size_t i = head->has_index; i < wanted; i++)
		if (!take_field(scan, i))
			return false;
	*length = wanted - head->has_index;
	return check_row_end(scan, filled);
}

static bool take_chosen_fields(struct scan *scan)
{
	/* Where blanks divide, an empty field leaves no trace but a short row. */
	size_t count = scan->fields.count, columns = scan->head.columns;
	if (count != columns && (scan->head.separator == ' ' || fields_filled(&scan->fields) > columns))
		return fail("%s, line %zu: the row has %zu field%s, and the first has %zu",
		            scan->list->origin, scan->line, count, plural(count), columns);
	for (size_t i = 0; i < scan->chosen_count; i++)
		if (!take_field(scan, scan->chosen[i]))
			return false;
	return true;
}

static void count_empty_rows(struct scan *scan, size_t count, size_t line)
{
	if (!scan->empty_rows)
		scan->first_empty_line = line;
	scan->empty_rows += count;
}

static bool take_row(struct scan *scan, const struct row *row)
{
	scan->line = row->line;
	if (row_is_blank(row)) {
		/*
		 * This is how a spreadsheet saves the empty cell of a lone column, or an empty row between
		 * tabs.
		 */
		bool may_lack_values = (scan->head.columns == 1 && !row->length) || *row->start == '\t';
		if (may_lack_values && scan->rows && !row->comment && !scan->pending_blank_rows++)
			scan->first_pending_line = row->line;
		return true;
	}
	fields_split(&scan->fields, row, scan->head.separator, false);
	if (!fields_filled(&scan->fields)) {
		if (scan->fields.count < 2)
			return refuse_empty(scan, row->line, 0);
		count_empty_rows(scan, 1, row->line);
		return true;
	}
	if (scan->pending_blank_rows)
		count_empty_rows(scan, scan->pending_blank_rows, scan->first_pending_line);
	scan->pending_blank_rows = 0;
	size_t length = scan->chosen_count;
	if (!scan->rows)
		scan->first_line = row->line;
	if (!(scan->chosen ? take_chosen_fields(scan) : take_whole_row(scan, &length)))
		return false;
	if (!scan->rows++)
		scan->row_length = length;
	scan->is_ragged |= length != scan->row_length;
	return true;
}

/* One column with decimal commas looks like two columns of whole numbers, unless the head settles it. */
static bool check_commas_divide(const struct scan *scan)
{
	const struct table_head *head = &scan->head;
	if (!scan->list->is_file || !scan->list->may_have_fractions || head->separator != ',' ||
	    head->is_separator_stated ||
	    (head->heading && head->columns > 1 &&
	     !memmem(head->heading->start, head->heading->length, ", ", 2)))
		return true;
	struct row_reader reader = head->body;
	struct suspect first = { 0 };
	for (struct row row; row_next(&reader, &row);) {
		const char *end = row.start + row.length, *comma = memchr(row.start, ',', row.length);
		if (memchr(row.start, '.', row.length) || memchr(row.start, '"', row.length) ||
		    (comma && (!isdigit((unsigned char)comma[1]) || memchr(comma + 1, ',', end - comma - 1))))
			return true;
		if (comma && !first.line) {
			first.line = row.line;
			snprintf(first.text, sizeof first.text, "%.*s",
			         (int)min_u64(row.length, QUOTED_LENGTH), row.start);
		}
	}
	return !first.line || refuse_at(scan, first.line, first.text, "may be one number or two",
	                                "; begin the file with the line 'sep=;' for one, or 'sep=,' for two");
}

static bool check_heading(const struct table_head *head, const char *origin)
{
	return !head->unmatched_names ||
	       fail("%s, line %zu: the heading has %zu name%s for %zu column%s; choose columns by number, as "
	            "in @%s:%zu, or put '# ' before a title",
	            origin, head->above[head->above_count - 1].line, head->unmatched_names,
	            plural(head->unmatched_names), head->columns, plural(head->columns), origin,
	            head->columns);
}

static bool choose_columns(struct scan *scan)
{
	char *copy = format_text("%s", scan->list->columns), *rest = copy;
	bool ok = true;
	for (char *name; ok && (name = strsep(&rest, ","));)
		ok = table_head_find_column(&scan->head, scan->list->origin, name,
		                            APPEND(scan->chosen, scan->chosen_count));
	free(copy);
	return ok;
}

/* With index=False, pandas puts "0,1,2" above columns that have no names. */
static bool may_start_with_column_numbers(struct scan *scan)
{
	struct row_reader reader = scan->head.body;
	struct row row;
	if (scan->head.above_count || !scan->has_points || scan->rows < 2 || !row_next(&reader, &row))
		return false;
	fields_split(&scan->fields, &row, scan->head.separator, false);
	bool matches = scan->fields.count > 1;
	for (size_t i = 0; matches && i < scan->fields.count; i++) {
		char number[24];
		snprintf(number, sizeof number, "%zu", i);
		matches = !strcmp(field_at(&scan->fields, i), number);
	}
	return matches;
}

static void report_row_above(const char *origin, const struct row *row, const char *role)
{
	size_t length = min_u64(row->length, QUOTED_LENGTH);
	while (length && length < row->length && (row->start[length] & 0xc0) == 0x80)
		length--;
	char *text = format_text("%.*s", (int)length, row->start);
	for (char *blank = text; (blank = strpbrk(blank, "\t\n"));)
		*blank = ' ';
	print_message("%s, line %zu: skipped the %s '%s%s'", origin, row->line, role, text,
	              length < row->length ? "..." : "");
	free(text);
}

static void report_skipped(struct scan *scan)
{
	const struct table_head *head = &scan->head;
	const char *origin = scan->list->origin;
	for (size_t i = 0; i < head->above_count; i++) {
		bool is_heading = &head->above[i] == head->heading;
		if (!scan->chosen || !is_heading)
			report_row_above(origin, &head->above[i], is_heading ? "heading" : "title");
	}
	if (head->has_index && !scan->chosen)
		print_message("%s: skipped column 1, which has no name, as an index", origin);
	if (scan->spare_fields)
		print_message("%s, line %zu: skipped the empty column%s at the end of the rows", origin,
		              scan->first_line, plural(scan->spare_fields));
	if (scan->empty_rows == 1)
		print_message("%s, line %zu: skipped an empty row", origin, scan->first_empty_line);
	else if (scan->empty_rows)
		print_message("%s: skipped %zu empty rows, the first on line %zu", origin, scan->empty_rows,
		              scan->first_empty_line);
	if (may_start_with_column_numbers(scan))
		print_message(
			"%s, line %zu: took the row for data; if it numbers the columns, put '# ' before it",
			origin, scan->first_line);
}

bool number_list_read(const struct number_list *list, const char *text, size_t *row_length)
{
	struct scan scan = { .list = list };
	bool ok = table_head_read(&scan.head, list->origin, list->is_file, text) &&
	          (list->columns && scan.head.columns
	                   ? choose_columns(&scan)
	                   : check_heading(&scan.head, list->origin) && check_commas_divide(&scan));
	struct row_reader reader = scan.head.body;
	for (struct row row; ok && row_next(&reader, &row);)
		ok = take_row(&scan, &row);
	if (ok && scan.inner_comma.line && (scan.has_points || !scan.commas_are_decimal))
		ok = refuse_at(&scan, scan.inner_comma.line, scan.inner_comma.text, thousands_fault, "");
	if (ok && list->is_file)
		report_skipped(&scan);
	*row_length = scan.is_ragged ? 0 : scan.row_length;
	fields_free(&scan.fields);
	free(scan.chosen);
	table_head_free(&scan.head);
	return ok;
}
