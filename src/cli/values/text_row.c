#include "cli/values/text_row.h"

#include "cli/output.h"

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

static void add_field(struct fields *fields, size_t start, size_t end)
{
	while (start < end && fields->text[start] == ' ')
		start++;
	while (start < end && fields->text[end - 1] == ' ')
		end--;
	fields->text[end] = '\0';
	fields->starts = reserve(fields->starts, &fields->starts_capacity, fields->count, fields->count + 1,
	                         sizeof *fields->starts);
	fields->starts[fields->count++] = start;
}

/* Moves a quoted field's characters to its start, and gives their end. *at is left at the separator. */
static size_t unquote(char *text, size_t *at, char separator)
{
	size_t end = *at;
	for (++*at; text[*at]; text[end++] = text[(*at)++]) {
		if (text[*at] != '"')
			continue;
		size_t next = *at + 1 + (separator == ' ' ? 0 : strspn(text + *at + 1, " "));
		if (!text[next] || text[next] == separator) {
			*at = next;
			break;
		}
		*at += text[*at + 1] == '"';
	}
	return end;
}

void fields_split(struct fields *fields, const struct row *row, char separator, bool keeps_brackets)
{
	char *text = fields->text = reserve(fields->text, &fields->text_capacity, 0, row->length + 1, 1);
	for (size_t i = 0; i < row->length; i++) {
		char c = row->start[i];
		bool is_bracket = c == '[' || c == ']' || c == '{' || c == '}';
		bool is_blank = isspace((unsigned char)c) && c != separator;
		text[i] = is_blank || (is_bracket && !keeps_brackets) ? ' ' : c;
	}
	text[row->length] = '\0';
	fields->count = 0;
	for (size_t at = 0; at <= row->length; at++) {
		size_t start = at += strspn(text + at, " ");
		if (!text[at] && (separator == ' ' || !fields->count))
			break;
		if (text[at] == '"')
			add_field(fields, start, unquote(text, &at, separator));
		else
			add_field(fields, start, at = strchrnul(text + at, separator) - text);
	}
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
