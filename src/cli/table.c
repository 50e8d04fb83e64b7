#include "cli/table.h"

#include "cli/output.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

struct table_cell {
	char *text;
	size_t column;
	bool is_source; /* It stays on the left, whatever it begins with. */
};

void table_cell(struct table *table, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = format_list(format, arguments);
	va_end(arguments);
	*APPEND(table->cells, table->count) = (struct table_cell){ text, table->column++, false };
}

void table_cells(struct table *table, const char *cells)
{
	do {
		int length = strcspn(cells, "\t");
		table_cell(table, "%.*s", length, cells);
		cells += length;
	} while (*cells++);
}

void rate_cell(struct table *table, double rate)
{
	if (isnan(rate))
		table_cell(table, "-");
	else
		table_cell(table, rate < 0.1 ? "%.2g" : rate < 10 ? "%.2f" : "%.1f", rate);
}

void source_cell(struct table *table, const char *text)
{
	enum { LONGEST_TEXT = 100 };
	char *shown = format_text("%s", text ? text + strspn(text, " \t") : "");
	for (char *tab = shown; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	int length = strnlen(shown, LONGEST_TEXT);
	while (length && (shown[length] & 0xc0) == 0x80)
		length--;
	table_cell(table, "%.*s%s", length, shown, shown[length] ? "..." : "");
	table->cells[table->count - 1].is_source = true;
	free(shown);
}

void table_end_row(struct table *table)
{
	table->column = 0;
}

/*
 * In terminal cells. The tool's text is UTF-8 whatever the locale, and what is not printable takes one cell.
 */
static size_t text_width(const char *text)
{
	static locale_t utf8;
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	locale_t previous = uselocale(utf8);
	size_t width = 0;
	for (size_t left = strlen(text); left;) {
		wchar_t character;
		size_t length = mbrtowc(&character, text, left, &(mbstate_t){ 0 });
		int cells = length <= left ? wcwidth(character) : -1;
		width += cells < 0 ? 1 : cells;
		length = length <= left ? length : 1;
		text += length;
		left -= length;
	}
	uselocale(previous);
	return width;
}

struct column {
	size_t width;
	bool to_right;
};

static struct column *measure_columns(const struct table *table)
{
	size_t count = 0;
	for (size_t i = 0; i < table->count; i++)
		count = max_u64(count, table->cells[i].column + 1);
	struct column *columns = allocate(count, sizeof *columns);
	for (size_t i = 0; i < table->count; i++) {
		const char *text = table->cells[i].text;
		struct column *column = &columns[table->cells[i].column];
		column->width = max_u64(column->width, text_width(text));
		column->to_right |= !table->cells[i].is_source &&
		                    isdigit((unsigned char)text[*text == '+' || *text == '-']) != 0;
	}
	return columns;
}

static bool ends_row(const struct table *table, size_t i)
{
	return i + 1 == table->count || !table->cells[i + 1].column;
}

const char *table_text(const struct table *table, size_t index)
{
	return table->cells[index].text;
}

void table_clear(struct table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->cells[i].text);
	free(table->cells);
	*table = (struct table){ 0 };
}

void table_print(struct table *table, FILE *stream)
{
	struct column *columns = measure_columns(table);
	const char *after_row = style(stream, STYLE_PLAIN);
	fputs(table->count ? style(stream, STYLE_BOLD) : "", stream);
	int gap = 0;
	for (size_t i = 0; i < table->count; i++) {
		const struct table_cell *cell = &table->cells[i];
		int padding = columns[cell->column].width - text_width(cell->text);
		bool to_right = columns[cell->column].to_right;
		fprintf(stream, "%*s", gap + (to_right ? padding : 0), "");
		print_plain_text(stream, cell->text);
		gap = 2 + (to_right ? 0 : padding);
		if (ends_row(table, i)) {
			fprintf(stream, "%s\n", after_row);
			after_row = "";
			gap = 0;
		}
	}
	free(columns);
	table_clear(table);
}

static void print_markdown_text(FILE *stream, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\`*_~[]<>|&!$@#:", *text))
			fputc('\\', stream);
		fputc(iscntrl((unsigned char)*text) ? '?' : *text, stream);
	}
}

void table_print_markdown(struct table *table, FILE *stream)
{
	struct column *columns = measure_columns(table);
	for (size_t i = 0; i < table->count; i++) {
		fputs("| ", stream);
		print_markdown_text(stream, table->cells[i].text);
		fputs(ends_row(table, i) ? " |\n" : " ", stream);
		bool ends_heading = ends_row(table, i) && table->cells[i].column == i;
		for (size_t column = 0; ends_heading && column <= i; column++)
			fprintf(stream, "|%s%s", columns[column].to_right ? "--:" : "---",
			        column == i ? "|\n" : "");
	}
	free(columns);
	table_clear(table);
}

void table_print_html(struct table *table, FILE *stream)
{
	struct column *columns = measure_columns(table);
	const char *tag = "th";
	fputs("<table>\n", stream);
	for (size_t i = 0; i < table->count; i++) {
		const struct table_cell *cell = &table->cells[i];
		fprintf(stream, "%s<%s%s>", cell->column ? "" : "<tr>", tag,
		        columns[cell->column].to_right ? " class=\"figure\"" : "");
		print_html_text(stream, cell->text);
		fprintf(stream, "</%s>", tag);
		if (ends_row(table, i)) {
			fputs("</tr>\n", stream);
			tag = "td";
		}
	}
	fputs("</table>\n", stream);
	free(columns);
	table_clear(table);
}
