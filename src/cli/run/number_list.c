#include "cli/run/number_list.h"

#include "cli/output.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define BLANKS " \t"

struct scan {
	const struct number_list *list;
	char separator;
	bool has_points;
	/* A comma inside some value cannot be a thousands mark, so none is. */
	bool commas_are_decimal;
	size_t line;
	/* Lines of values so far, and how many of them end in a separator. */
	size_t rows, open_rows;
};

static void blank_out(char *text, size_t length)
{
	memset(text, ' ', length);
}

/* Spreadsheets write #N/A and ##### where a value is missing, and those must not vanish. */
static bool starts_comment(const char *text)
{
	return *text == '#' &&
	       (isspace((unsigned char)text[1]) || islower((unsigned char)text[1]) || !text[1]);
}

/* Comments, the brackets of a printed array, no-break spaces, and the minus sign of typeset text. */
static void remove_decoration(char *text)
{
	for (char *at = text; *at; at++) {
		if (starts_comment(at)) {
			blank_out(at, strcspn(at, "\n"));
		} else if (strchr("[]{}", *at)) {
			*at = ' ';
		} else if (*at == '\xc2' && at[1] == '\xa0') {
			blank_out(at, 2);
		} else if (*at == '\xe2' && !strncmp(at, "\xe2\x88\x92", 3)) {
			blank_out(at, 2);
			at[2] = '-';
		}
	}
}

static bool has_tab_between_values(const char *text)
{
	for (const char *tab = text; (tab = strchr(tab, '\t')); tab++) {
		char next = tab[strspn(tab, BLANKS)];
		if (tab > text && !strchr(BLANKS ",\n", tab[-1]) && !strchr(",\n", next))
			return true;
	}
	return false;
}

static char find_separator(const char *text)
{
	if (strchr(text, ';'))
		return ';';
	if (has_tab_between_values(text))
		return '\t';
	return strchr(text, ',') ? ',' : ' ';
}

static bool could_mark_thousands(const char *text, const char *comma)
{
	const char *first = comma;
	while (first > text && isdigit((unsigned char)first[-1]))
		first--;
	return strspn(comma + 1, DIGITS) == 3 && comma > first && comma - first <= 3 && *first != '0';
}

static bool has_decimal_comma(const char *text, char separator)
{
	bool quoted = false;
	for (const char *at = text; *at; at++) {
		quoted ^= *at == '"';
		if (*at == ',' && (quoted || separator != ',') && !could_mark_thousands(text, at))
			return true;
	}
	return false;
}

static bool refuse(const struct scan *scan, const char *field, const char *fault)
{
	if (scan->list->is_file)
		return fail("%s, line %zu: '%.40s' %s", scan->list->origin, scan->line, field, fault);
	return fail("%s: '%.40s' %s", scan->list->origin, field, fault);
}

static char *trim(char *text, const char *unwanted)
{
	text += strspn(text, unwanted);
	for (char *end = text + strlen(text); end > text && strchr(unwanted, end[-1]);)
		*--end = '\0';
	return text;
}

static bool take_field(const struct scan *scan, char *field)
{
	field = trim(field, BLANKS "\"");
	if (!*field)
		return refuse(scan, field, "is an empty field where a number should be");
	char *comma = strchr(field, ',');
	if (comma && (scan->has_points || !scan->commas_are_decimal || strchr(comma + 1, ',')))
		return refuse(scan, field, "has a comma that may mark thousands; write 1234.5 for 1,234.5");
	if (comma)
		*comma = '.';
	const char *fault = scan->list->take(scan->list->context, field);
	if (comma)
		*comma = ',';
	return !fault || refuse(scan, field, fault);
}

/* Either every row ends in a separator, as in a C array, where the last need not; or one lacks a value. */
static bool trim_row(struct scan *scan, char *line)
{
	bool is_open = false;
	for (char *end = line + strlen(line);
	     end > line && (strchr(BLANKS, end[-1]) || end[-1] == scan->separator);) {
		end--;
		is_open |= !strchr(BLANKS, *end);
		*end = '\0';
	}
	if (!*line)
		return true;
	bool consistent = scan->open_rows == scan->rows || (!scan->open_rows && !is_open);
	scan->rows++;
	scan->open_rows += is_open;
	return consistent || refuse(scan, line, "or a line above it ends in an empty field");
}

static bool take_line(struct scan *scan, char *line)
{
	char separators[] = { scan->separator, '\0' };
	line += strspn(line, BLANKS);
	if (!strncmp(line, "sep=", strlen("sep=")))
		return true;
	if (!trim_row(scan, line))
		return false;
	while (*line) {
		char *closing_quote = *line == '"' ? strchr(line + 1, '"') : NULL;
		char *end = closing_quote ? closing_quote : line;
		end += strcspn(end, scan->separator == ' ' ? BLANKS : separators);
		char *next = *end ? end + 1 : end;
		*end = '\0';
		if (!take_field(scan, line))
			return false;
		line = next + strspn(next, scan->separator == '\t' ? " " : BLANKS);
	}
	return true;
}

/* One column with decimal commas looks like two columns of whole numbers. */
static bool may_be_one_column(const char *text)
{
	for (const char *comma = text; (comma = strchr(comma, ',')); comma++)
		if (!isdigit((unsigned char)comma[1]) || comma[1 + strcspn(comma + 1, ",\n")] == ',')
			return false;
	return !strpbrk(text, ".\"");
}

bool number_list_read(const struct number_list *list, char *text)
{
	remove_decoration(text);
	struct scan scan = { .list = list,
		             .separator = find_separator(text),
		             .has_points = strchr(text, '.') };
	scan.commas_are_decimal = has_decimal_comma(text, scan.separator);
	bool ambiguous =
		list->is_file && list->has_fractions && scan.separator == ',' && may_be_one_column(text);
	for (char *line; (line = strsep(&text, "\n"));) {
		scan.line++;
		if (ambiguous && strchr(line, ','))
			return refuse(
				&scan, line,
				"may be one number or two; use a decimal point, or a space after the comma");
		if (!take_line(&scan, line))
			return false;
	}
	return true;
}
