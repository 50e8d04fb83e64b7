#include "cli/values/table_head.h"

#include "cli/command.h"
#include "cli/output.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define TOKEN_ENDS " \t\n,;\"[]{}"

enum { MAX_HEAD_ROWS = 100, LETTERS_IN_A_WORD = 3 };

static bool is_number(const char *text, size_t length)
{
	char *end;
	strtod(text, &end);
	return end > text && end + (*end == 'f' || *end == 'F') == text + length;
}

static bool marks_missing_value(const char *token, size_t length)
{
	static const char *const marks[] = { "NA", "N/A", "null", "None" };
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (length == strlen(marks[i]) && !strncasecmp(token, marks[i], length))
			return true;
	return *token == '#' &&
	       (token[1] == '#' || strchr("!?", token[length - 1]) || !strncmp(token, "#N/A", 4));
}

/* In UTF-8, these bytes begin spaces, signs and marks that may cling to a number. */
static bool begins_letter(unsigned char c)
{
	return isalpha(c) || (c > 0xc2 && c != 0xe2 && c != 0xef);
}

/* What a row has, whichever separator is the right one. */
struct content {
	size_t numbers, words, others;
};

/* A mistyped or missing number must not pass for a title, so "1O", "2 kg" and "#N/A" have no word. */
static struct content content_of(const struct row *row)
{
	struct content content = { 0 };
	const char *at = row->start, *end = at + row->length;
	bool starts_with_digit = false;
	for (size_t length; (at += strspn(at, TOKEN_ENDS)) < end; at += length) {
		length = min_u64(strcspn(at, TOKEN_ENDS), end - at);
		size_t letters = 0, digits = 0;
		for (size_t i = 0; i < length; i++) {
			letters += begins_letter(at[i]);
			digits += !letters && isdigit((unsigned char)at[i]);
		}
		starts_with_digit |= digits && !content.words;
		if (is_number(at, length))
			content.numbers++;
		else if (letters >= (starts_with_digit ? LETTERS_IN_A_WORD : 1) &&
		         !marks_missing_value(at, length))
			content.words++;
		else
			content.others++;
	}
	return content;
}

static bool has_only_numbers(const struct row *row)
{
	struct content content = content_of(row);
	return content.numbers && !content.words && !content.others;
}

struct marks {
	bool semicolon, comma, tab_between_values, space;
};

static void find_marks(struct marks *marks, const struct row *row)
{
	const char *end = row->start + row->length;
	bool quoted = false;
	for (const char *at = row->start; at < end; at++) {
		quoted ^= *at == '"';
		if (quoted)
			continue;
		marks->semicolon |= *at == ';';
		marks->comma |= *at == ',';
		marks->space |= *at == ' ';
		if (*at == '\t' && at > row->start && !strchr(" \t,[]{}", at[-1])) {
			const char *next = at + strspn(at, " \t[]{}");
			marks->tab_between_values |= next < end && *next != ',';
		}
	}
}

/* The first of semicolons, tabs, commas and spaces that the rows have. */
static char find_separator(struct row_reader reader)
{
	struct marks marks = { 0 };
	bool all_start_with_tab = true, all_end_in_tab = true;
	for (struct row row; !marks.semicolon && row_next(&reader, &row);) {
		if (row_is_blank(&row))
			continue;
		find_marks(&marks, &row);
		all_start_with_tab &= *row.start == '\t';
		all_end_in_tab &= row.start[row.length - 1] == '\t';
	}
	if (marks.semicolon)
		return ';';
	if (marks.tab_between_values)
		return '\t';
	/* Then the tabs are those of an empty column. */
	bool has_empty_column = all_end_in_tab && !all_start_with_tab && !marks.space;
	return has_empty_column ? '\t' : marks.comma ? ',' : ' ';
}

/* The first rows that are not blank. */
struct opening {
	struct row rows[MAX_HEAD_ROWS];
	size_t count;
	/*
	 * The row that shows what the body is like: the first with only numbers, or else the last with any.
	 */
	size_t sample;
	bool is_sample_numbers;
};

static struct row_reader reader_at(const struct row *row)
{
	return (struct row_reader){ row->start, row->line - 1 };
}

static void read_opening(struct opening *opening, struct row_reader reader)
{
	for (struct row row; opening->count < MAX_HEAD_ROWS && row_next(&reader, &row);) {
		if (row_is_blank(&row))
			continue;
		if (!opening->is_sample_numbers && (content_of(&row).numbers || !opening->count)) {
			opening->sample = opening->count;
			opening->is_sample_numbers = has_only_numbers(&row);
		}
		opening->rows[opening->count++] = row;
	}
}

static bool read_stated_separator(struct table_head *head, const char *origin)
{
	struct row_reader reader = head->body;
	struct row row;
	if (!row_next(&reader, &row))
		return true;
	const char *word = row.start + (*row.start == '"');
	if (strncasecmp(word, "sep=", strlen("sep=")) != 0)
		return true;
	head->separator = word[strlen("sep=")];
	head->is_separator_stated = true;
	head->body = reader;
	return (head->separator && strchr(";,\t |:", head->separator)) ||
	       fail("%s, line 1: sep= takes a semicolon, comma, tab, space, bar or colon", origin);
}

static size_t count_number_fields(const struct fields *fields)
{
	size_t count = 0;
	for (size_t i = 0; i < fields->count; i++) {
		const char *field = field_at(fields, i);
		count += has_only_numbers(&(struct row){ .start = field, .length = strlen(field) });
	}
	return count;
}

/* pandas numbers the columns that have no names: ",0,1" above "0,1.5,30". */
static bool is_numbered_heading(const struct opening *opening, size_t index, char separator,
                                struct fields *fields)
{
	fields_split(fields, &opening->rows[index], separator, false);
	bool matches = index + 1 < opening->count && fields->count > 1 && !*field_at(fields, 0);
	uint64_t number;
	for (size_t i = 1; matches && i < fields->count; i++)
		matches = parse_count(field_at(fields, i), &number) && number == i - 1;
	if (matches)
		fields_split(fields, &opening->rows[index + 1], separator, false);
	return matches && fields->count && !strcmp(field_at(fields, 0), "0");
}

/* Programs put nothing after a separator, and people a space. */
static bool reads_as_prose(const struct row *row, char separator)
{
	if (separator == ' ')
		return *row->start != '"';
	return memmem(row->start, row->length, (char[]){ separator, ' ' }, 2);
}

/* A row with both words and numbers stands above the body only if it cannot be a row of it. */
static size_t count_rows_above(const struct opening *opening, char separator, struct fields *fields)
{
	fields_split(fields, &opening->rows[opening->sample], separator, false);
	size_t columns = fields->count, filled = fields_filled(fields), above = 0;
	bool has_labels = !opening->is_sample_numbers, follows_heading = false;
	for (size_t i = 0; i <= opening->sample; i++) {
		const struct row *row = &opening->rows[i];
		if (is_numbered_heading(opening, i, separator, fields))
			return i + 1;
		fields_split(fields, row, separator, false);
		if (!fields_filled(fields))
			continue;
		size_t words = content_of(row).words, numbers = count_number_fields(fields);
		bool is_full = fields->count == columns && fields_filled(fields) == filled;
		if (!words || (follows_heading && (numbers || has_labels)) ||
		    (numbers && is_full && has_labels))
			break;
		bool is_sentence = separator == ' ' && words > 1;
		if (!numbers ||
		    (i == above && !has_labels && numbers == 1 && (is_sentence || fields->count != columns)))
			above = i + 1;
		follows_heading |= !numbers && is_full && columns > 1 && !reads_as_prose(row, separator);
	}
	return above;
}

/* Tells a heading from a title, and finds an index. `first` is the first row of the body. */
static void judge_heading(struct table_head *head, const struct fields *first, struct fields *names)
{
	const struct row *row = &head->above[head->above_count - 1];
	char separator = head->separator;
	/*
	 * A body of one column shows no separator, so what divides the heading tells of columns that are
	 * missing.
	 */
	if (separator == ' ' && head->columns == 1) {
		struct marks marks = { 0 };
		find_marks(&marks, row);
		separator = marks.tab_between_values ? '\t' : marks.semicolon ? ';' : ',';
	}
	fields_split(names, row, separator, true);
	size_t filled = fields_filled(names);
	bool has_index = names->count == head->columns && filled > 1 &&
	                 (!*field_at(names, 0) || !strcmp(field_at(names, 0), "Unnamed: 0"));
	bool is_title = filled < 2 && head->columns > 1;
	if (!is_title && filled <= head->columns &&
	    (names->count == head->columns || filled == fields_filled(first))) {
		head->heading = row;
		head->has_index = has_index && *field_at(first, 0);
		return;
	}
	/* pandas and R leave out the name of the index when spaces divide the columns. */
	bool may_lack_index = separator == ' ' && filled + 1 == head->columns && strchr(" \"", *row->start) &&
	                      (!strcmp(field_at(first, 0), "0") || *head->body.rest == '"');
	if (may_lack_index || (filled > 1 && !reads_as_prose(row, separator)))
		head->unmatched_names = filled;
}

static void find_last_comment(struct table_head *head, const char *text)
{
	struct row_reader reader = { .rest = text };
	for (struct row row; reader.rest < head->body.rest && row_next(&reader, &row);)
		if (row.comment && !row.length)
			head->comment = row_of_comment(&row);
}

bool table_head_read(struct table_head *head, const char *origin, bool is_file, const char *text)
{
	*head = (struct table_head){ .body = { .rest = text } };
	if (is_file && !read_stated_separator(head, origin))
		return false;
	struct opening opening = { 0 };
	read_opening(&opening, head->body);
	if (!head->separator)
		head->separator = find_separator(
			is_file && opening.count ? reader_at(&opening.rows[opening.sample]) : head->body);
	if (!is_file || !opening.count)
		return true;

	struct fields first = { 0 }, names = { 0 };
	size_t above = count_rows_above(&opening, head->separator, &first), body = above;
	for (size_t i = 0; i < above; i++)
		*APPEND(head->above, head->above_count) = opening.rows[i];
	for (; body < opening.count; body++) {
		fields_split(&first, &opening.rows[body], head->separator, false);
		if (fields_filled(&first))
			break;
	}
	bool ok = true;
	if (above < opening.count)
		head->body = reader_at(&opening.rows[above]);
	else
		ok = fail("%s has no numbers%s", origin,
		          above == MAX_HEAD_ROWS ? " in its first 100 lines of text" : "");
	if (ok && body < opening.count) {
		head->columns = first.count;
		find_last_comment(head, text);
		if (above)
			judge_heading(head, &first, &names);
	}
	fields_free(&first);
	fields_free(&names);
	return ok;
}

/* How many columns the row gives this name. */
static size_t find_name(const struct table_head *head, const struct row *row, struct suggestion *suggestion,
                        size_t *index)
{
	struct fields names = { 0 };
	/* The name of a lone column may have spaces in it. */
	fields_split(&names, row, head->columns == 1 ? ';' : head->separator, true);
	if (names.count != head->columns && row == &head->comment)
		fields_split(&names, row, memchr(row->start, ',', row->length) ? ',' : ' ', true);
	size_t matches = 0;
	for (size_t i = 0; (row == head->heading || names.count == head->columns) && i < names.count; i++) {
		suggestion_offer(suggestion, field_at(&names, i));
		if (*suggestion->wanted && !strcmp(field_at(&names, i), suggestion->wanted) && !matches++)
			*index = i;
	}
	fields_free(&names);
	return matches;
}

bool table_head_find_column(const struct table_head *head, const char *origin, const char *name,
                            size_t *index)
{
	struct suggestion suggestion = { .wanted = name };
	size_t matches = 0;
	/* The names may have a row of units below them. */
	for (size_t i = head->above_count; !matches && i--;)
		matches = find_name(head, &head->above[i], &suggestion, index);
	if (!matches && head->comment.start)
		matches = find_name(head, &head->comment, &suggestion, index);
	if (matches)
		return matches == 1 ||
		       fail("%s has %zu columns named '%s'; choose one by its number", origin, matches, name);
	uint64_t number;
	if (parse_count(name, &number) && number && number <= head->columns) {
		*index = number - 1;
		return true;
	}
	const char *hint = suggestion_hint(&suggestion, "");
	if (*hint)
		return fail("%s has no column '%s'%s", origin, name, hint);
	return fail("%s has no column '%s'; give a name from its heading, or a number from 1 to %zu", origin,
	            name, head->columns);
}

void table_head_free(struct table_head *head)
{
	free(head->above);
}
