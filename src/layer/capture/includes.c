#include "layer/capture/includes.h"

#include "layer/capture/capture.h"
#include "util/build_option.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_FILES = 4096 };

struct gathering {
	struct source_set *set;
	const char *options;
	const struct given_header *headers;
	size_t header_count;
	bool failed;
};

static bool is_name_taken(const struct source_set *set, const char *name)
{
	for (size_t i = 0; i < set->count; i++)
		if (!strcasecmp(set->files[i].name, name))
			return true;
	return false;
}

static const char *add_file(struct gathering *gathering, const char *wanted_name, const char *origin,
                            struct span text)
{
	struct source_set *set = gathering->set;
	const char *slash = strrchr(wanted_name, '/'), *base = slash ? slash + 1 : wanted_name;
	char name[NAME_MAX];
	snprintf(name, sizeof name, "%.200s", base);
	for (unsigned number = 2; is_name_taken(set, name); number++)
		snprintf(name, sizeof name, "%u-%.200s", number, base);
	struct source_file *files =
		set->count < MOST_FILES ? realloc(set->files, (set->count + 1) * sizeof *files) : NULL;
	if (files) {
		set->files = files;
		struct source_file file = { .name = strdup(name), .origin = origin ? strdup(origin) : NULL };
		if (file.name && !file.origin == !origin && blob_copy(&file.text, text)) {
			files[set->count++] = file;
			return file.name;
		}
		free(file.name);
		free(file.origin);
	}
	gathering->failed = true;
	return NULL;
}

static const char *known_name(const struct source_set *set, const char *origin)
{
	for (size_t i = 1; i < set->count; i++)
		if (!strcmp(set->files[i].origin, origin))
			return set->files[i].name;
	return NULL;
}

/* The header's name in the set, if that folder has it. */
static const char *try_folder(struct gathering *gathering, struct span folder, const char *name)
{
	char path[PATH_MAX], real[PATH_MAX];
	int length =
		snprintf(path, sizeof path, "%.*s/%s", (int)folder.size, (const char *)folder.data, name);
	if (length >= PATH_MAX || !realpath(path, real))
		return NULL;
	const char *found = known_name(gathering->set, real);
	struct blob text;
	if (!found && file_read_path(real, &text)) {
		found = add_file(gathering, name, real, blob_span(text));
		free(text.data);
	}
	return found;
}

/* Without its quotes and backslashes. */
static struct span unquote(char out[PATH_MAX], struct span text)
{
	const char *in = text.data;
	size_t length = 0;
	for (size_t i = 0; i < text.size && length < PATH_MAX - 1; i++)
		if (in[i] != '"' && in[i] != '\\')
			out[length++] = in[i];
	out[length] = '\0';
	return (struct span){ out, length };
}

static const char *try_given(struct gathering *gathering, const char *name)
{
	for (size_t i = 0; i < gathering->header_count; i++) {
		if (strcmp(gathering->headers[i].name, name) != 0)
			continue;
		const char *known = known_name(gathering->set, name);
		return known ? known : add_file(gathering, name, name, gathering->headers[i].text);
	}
	return NULL;
}

static const char *try_beside(struct gathering *gathering, const char *includer, const char *name)
{
	const char *slash = includer ? strrchr(includer, '/') : NULL;
	if (!slash)
		return NULL;
	if (*includer == '/')
		return try_folder(gathering, (struct span){ includer, slash - includer }, name);
	char path[PATH_MAX];
	int length = snprintf(path, sizeof path, "%.*s/%s", (int)(slash - includer), includer, name);
	return length < PATH_MAX ? try_given(gathering, path) : NULL;
}

/* In a compiler's order. Most drivers search the working folder too. */
static const char *find_header(struct gathering *gathering, const char *includer, const char *name)
{
	if (*name == '/')
		return try_folder(gathering, span_of_text(""), name);
	const char *found = try_beside(gathering, includer, name);
	if (!found)
		found = try_given(gathering, name);
	struct build_option option;
	char folder[PATH_MAX];
	for (const char *cursor = gathering->options; !found && build_option_next(&cursor, &option);)
		if (option.letter == 'I')
			found = try_folder(gathering, unquote(folder, option.value), name);
	return found ? found : try_folder(gathering, span_of_text("."), name);
}

static size_t identifier_length(const char *text)
{
	size_t length = 0;
	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

/* The usual two forms of an #include of a macro: HEADER, and QUOTE(FOLDER/name.h), each with a -D option. */
static bool expand_name(const struct gathering *gathering, const char *text, char name[PATH_MAX])
{
	if (text[identifier_length(text)] == '(')
		text += identifier_length(text) + 1;
	struct span macro = { text, identifier_length(text) }, body = macro;
	struct build_option option;
	for (const char *cursor = gathering->options; build_option_next(&cursor, &option);)
		build_option_defines(&option, macro, &body);
	size_t length = unquote(name, body).size;
	text += macro.size;
	return snprintf(name + length, PATH_MAX - length, "%.*s", (int)strcspn(text, ") \t\r\n"), text) <
	       (int)(PATH_MAX - length);
}

/* What follows `#include` on the line, or NULL. */
static const char *operand_of_include(const char *line)
{
	static const char utf8_mark[] = "\xef\xbb\xbf";
	line += strncmp(line, utf8_mark, strlen(utf8_mark)) ? 0 : strlen(utf8_mark);
	line += strspn(line, " \t");
	if (*line != '#')
		return NULL;
	line += 1 + strspn(line + 1, " \t");
	if (identifier_length(line) != strlen("include") || strncmp(line, "include", strlen("include")) != 0)
		return NULL;
	line += strlen("include");
	return line + strspn(line, " \t");
}

/* Gives the header's name in the set, or NULL, and the length of the operand. */
static const char *follow(struct gathering *gathering, const char *includer, const char *operand,
                          size_t *length)
{
	char name[PATH_MAX];
	if (*operand == '"' || *operand == '<') {
		size_t inner = strcspn(operand + 1, *operand == '"' ? "\"\n" : ">\n");
		*length = inner + 2;
		if (inner >= PATH_MAX || !operand[inner + 1] || operand[inner + 1] == '\n')
			return NULL;
		*(char *)mempcpy(name, operand + 1, inner) = '\0';
		return find_header(gathering, includer, name);
	}
	*length = strcspn(operand, "\r\n");
	const char *found =
		expand_name(gathering, operand, name) ? find_header(gathering, includer, name) : NULL;
	if (!found && !gathering->set->unfollowed)
		gathering->set->unfollowed = strndup(operand, *length);
	return found;
}

static void rewrite(struct gathering *gathering, size_t index)
{
	struct source_file file = gathering->set->files[index];
	struct byte_writer out = { 0 };
	const char *copied = file.text.data, *end = copied + file.text.size;
	for (const char *line = copied; line; line = (line = strchr(line, '\n')) ? line + 1 : NULL) {
		size_t length;
		const char *operand = operand_of_include(line),
			   *name = operand ? follow(gathering, file.origin, operand, &length) : NULL;
		if (!name)
			continue;
		write_bytes(&out, copied, operand - copied);
		write_format(&out, "\"%s\"", name);
		copied = operand + length;
	}
	write_bytes(&out, copied, end - copied);
	gathering->failed |= out.failed;
	free(file.text.data);
	gathering->set->files[index].text = (struct blob){ out.data, out.size };
}

bool gather_sources(struct source_set *set, struct span source, const char *options,
                    const struct given_header *headers, size_t header_count)
{
	*set = (struct source_set){ 0 };
	struct gathering gathering = { set, options, headers, header_count, false };
	add_file(&gathering, MAIN_SOURCE_NAME, NULL, source);
	for (size_t i = 0; i < set->count && !gathering.failed; i++)
		rewrite(&gathering, i);
	return !gathering.failed;
}
