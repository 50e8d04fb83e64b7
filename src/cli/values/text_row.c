#include "cli/values/text_row.h"

#include "cli/output.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Spreadsheets write #N/A and ##### where a value is missing, and those must not vanish. */
static bool starts_comment(const char *text)
{
	return isspace((unsigned char)text[1]) || islower((unsigned char)text[1]) || !text[1];
}

/* Where the quoted field that begins here ends. A quote that encloses no whole field is just a character. */
static const char *closing_quote(const char *start, const char *quote)
{
	if (quote > start && !strchr(" \t,;[{", quote[-1]))
		return quote;
	const char *end = strchr(quote + 1, '"');
	while (end && end[1] == '"')
		end = strchr(end + 2, '"');
	return end && strchr(" \t,;]}\n", end[1]) ? end : quote;
}

bool row_next(struct row_reader *reader, struct row *row)
{
	const char *start = reader->rest, *at = start;
	if (!*start)
		return false;
	*row = (struct row){ .start = start, .line = ++reader->lines };
	for (; *(at += strcspn(at, "\n\"#")) && *at != '\n' && (*at != '#' || !starts_comment(at)); at++)
		for (const char *end = *at == '"' ? closing_quote(start, at) : at; at < end; at++)
			reader->lines += *at == '\n';
	row->length = at - start;
	if (*at == '#') {
		row->comment = at + 1;
		while (row->length && isblank((unsigned char)start[row->length - 1]))
			row->length--;
		at += strcspn(at, "\n");
	}
	reader->rest = at + (*at == '\n');
	return true;
}

bool row_is_blank(const struct row *row)
{
	return strspn(row->start, " \t[]{}") >= row->length;
}

struct row row_of_comment(const struct row *row)
{
	return (struct row){ .start = row->comment,
		             .length = strcspn(row->comment, "\n"),
		             .line = row->line };
}

static void *reserve(void *items, size_t *capacity, size_t used, size_t needed, size_t size)
{
	if (needed <= *capacity)
		return items;
	*capacity = 2 * needed;
	void *larger = allocate(*capacity, size);
	if (used)
		memcpy(larger, items, used * size);
	free(items);
	return larger;
}

/* An empty field without quotes comes as NULL. */
static void add_field(void *data, size_t length, void *context)
{
	struct fields *fields = context;
	if (!data && fields->drops_empty)
		return;
	const char *text = data ? data : "";
	for (; length && *text == ' '; length--)
		text++;
	while (length && text[length - 1] == ' ')
		length--;
	fields->starts = reserve(fields->starts, &fields->starts_capacity, fields->count, fields->count + 1,
	                         sizeof *fields->starts);
	fields->text = reserve(fields->text, &fields->text_capacity, fields->text_bytes,
	                       fields->text_bytes + length + 1, 1);
	fields->starts[fields->count++] = fields->text_bytes;
	*(char *)mempcpy(fields->text + fields->text_bytes, text, length) = '\0';
	fields->text_bytes += length + 1;
}

void fields_split(struct fields *fields, const struct row *row, char separator, bool keeps_brackets)
{
	fields->count = fields->text_bytes = 0;
	fields->drops_empty = separator == ' ';
	struct csv_parser parser;
	csv_init(&parser, CSV_EMPTY_IS_NULL);
	csv_set_delim(&parser, separator);
	char chunk[256];
	for (size_t done = 0, size; (size = min_u64(row->length - done, sizeof chunk)); done += size) {
		for (size_t i = 0; i < size; i++) {
			char c = row->start[done + i];
			bool is_bracket = c == '[' || c == ']' || c == '{' || c == '}';
			chunk[i] = (is_bracket && !keeps_brackets) ||
			                           (isspace((unsigned char)c) && c != separator)
			                   ? ' '
			                   : c;
		}
		if (csv_parse(&parser, chunk, size, add_field, NULL, fields) != size) {
			print_message("cannot split line %zu: %s", row->line,
			              csv_strerror(csv_error(&parser)));
			exit(EXIT_FAILURE);
		}
	}
	csv_fini(&parser, add_field, NULL, fields);
	csv_free(&parser);
}

size_t fields_filled(const struct fields *fields)
{
	size_t count = fields->count;
	while (count && !*field_at(fields, count - 1))
		count--;
	return count;
}

void fields_free(struct fields *fields)
{
	free(fields->starts);
	free(fields->text);
}
