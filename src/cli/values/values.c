#include "cli/values/values.h"

#include "cli/command.h"
#include "cli/text_file.h"
#include "cli/values/npy.h"
#include "cli/values/number_list.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/random.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { RANDOM_INTEGERS = 100, HALF_PRECISION = 11, FLOAT_PRECISION = 24 };

enum file_format file_format(const char *path)
{
	const char *extension = path + path_stem_length(path);
	return !strcasecmp(extension, ".bin")   ? FILE_RAW
	       : !strcasecmp(extension, ".npy") ? FILE_NPY
	                                        : FILE_TEXT;
}

struct filling {
	struct values *values;
	struct cursor next;
	size_t numbers;
	char fault[128];
};

static const char *take_number(void *context, const char *field)
{
	struct filling *filling = context;
	struct values *values = filling->values;
	const struct member *member = cursor_member(&filling->next);
	bool is_real = member->scalar->class == NUMBER_FLOAT;
	char *end;
	long double value = scalar_parse(member->scalar, field, &end);
	if (end == field || (*end && (!is_real || strcasecmp(end, "f") != 0)))
		return "is not a number";
	if (is_real ? isinf(value) && !strcasestr(field, "inf") : !scalar_holds(member->scalar, value)) {
		snprintf(filling->fault, sizeof filling->fault, "does not fit the type %s%s%s",
		         member->scalar->name, *member->name ? " of the member " : "", member->name);
		return filling->fault;
	}
	if (cursor_starts_value(&filling->next))
		values->data = grow_array(values->data, values->count++, values->type.bytes);
	scalar_store(member->scalar, values->data + cursor_offset(&filling->next), value);
	cursor_advance(&filling->next);
	filling->numbers++;
	return NULL;
}

static bool parse_text(struct values *values, struct number_list list, char *text)
{
	const struct value_type *type = &values->type;
	struct filling filling = { .values = values, .next = { .type = type } };
	list.take = take_number;
	list.context = &filling;
	list.may_have_fractions = type->members[0].scalar->class == NUMBER_FLOAT;
	size_t columns = 0;
	bool ok = text && number_list_read(&list, text, &columns);
	free(text);
	if (!ok)
		return false;
	if (!filling.numbers)
		return fail("%s has no numbers", list.origin);
	if (filling.numbers % type->numbers)
		return fail("%s has %zu number%s, but the type %s takes %zu", list.origin, filling.numbers,
		            plural(filling.numbers), type->name, type->numbers);
	if (columns < 2 || columns == filling.numbers)
		return true;
	if (value_type_is_struct(type) && columns % type->numbers && type->numbers % columns)
		return fail("%s has %zu columns, but the type %s takes %zu numbers", list.origin, columns,
		            type->name, type->numbers);
	values->shape = (struct shape){ 2, { filling.numbers / columns, columns } };
	return true;
}

static bool load_raw_file(struct values *values, const char *path)
{
	struct blob contents;
	if (!read_binary_file(path, &contents))
		return false;
	size_t each = values->type.bytes;
	values->data = contents.data;
	values->count = contents.size / each;
	return (contents.size && contents.size % each == 0) ||
	       fail("%s has %zu bytes, but needs a multiple of %zu", path, contents.size, each);
}

static bool load_npy_file(struct values *values, const char *path)
{
	struct npy npy;
	bool ok = npy_open(&npy, path) && npy_convert(&npy, values);
	npy_close(&npy);
	return ok;
}

/* Cuts FILE:COLUMNS in two, and gives the columns or NULL. Either part may have colons of its own. */
static const char *split_off_columns(char *path)
{
	if (!access(path, F_OK))
		return NULL;
	for (char *colon = path; (colon = strchr(colon, ':')); colon++) {
		*colon = '\0';
		if (!access(path, F_OK))
			return colon + 1;
		*colon = ':';
	}
	return NULL;
}

static bool load_file(struct values *values, const char *source)
{
	char *path = format_text("%s", source);
	struct number_list list = { .origin = path, .is_file = true, .columns = split_off_columns(path) };
	enum file_format format = file_format(path);
	bool ok;
	if (format == FILE_TEXT)
		ok = parse_text(values, list, read_text_file(path));
	else if (list.columns)
		ok = fail("%s is not a text file, so it has no columns to choose from", path);
	else
		ok = format == FILE_RAW ? load_raw_file(values, path) : load_npy_file(values, path);
	free(path);
	return ok;
}

enum generator { ZEROS, ONES, RANGE, RANDOM, GENERATORS };
static const char *const generator_names[GENERATORS] = { "zeros", "ones", "range", "random" };

static enum generator find_generator(const char *source)
{
	size_t length = strcspn(source, ":");
	enum generator generator = 0;
	while (generator < GENERATORS && (strncmp(generator_names[generator], source, length) != 0 ||
	                                  generator_names[generator][length]))
		generator++;
	return generator;
}

bool source_is_generator(const char *source)
{
	return find_generator(source) != GENERATORS;
}

bool source_needs_count(const char *source)
{
	return source_is_generator(source) && !strchr(source, ':');
}

static long double random_number(struct rng *rng, const struct scalar *scalar)
{
	if (scalar->class != NUMBER_FLOAT)
		return rng_below(rng, RANDOM_INTEGERS);
	/* More bits could round up to 1. */
	unsigned bits = scalar->bytes < sizeof(float) ? HALF_PRECISION : FLOAT_PRECISION;
	return (double)(rng_next(rng) >> (64 - bits)) / (1 << bits);
}

static bool generate(struct values *values, const char *name, const char *source, uint64_t count)
{
	const char *colon = strchr(source, ':');
	uint64_t most = MAX_VALUES_BYTES / values->type.bytes;
	if ((colon && !parse_count(colon + 1, &count)) || !count || count > most)
		return fail("%s: '%s' needs a count from 1 to %ju", name, source, (uintmax_t)most);
	values->count = count;
	values->data = allocate(values_bytes(values), 1);
	enum generator generator = find_generator(source);
	/* Each argument has its own numbers, and the same ones every time. */
	struct rng rng = { hash64(name, strlen(name)) };
	size_t index = 0;
	for (struct cursor at = { .type = &values->type }; generator != ZEROS && at.value < count;
	     cursor_advance(&at)) {
		const struct scalar *scalar = cursor_member(&at)->scalar;
		scalar_store(scalar, values->data + cursor_offset(&at),
		             generator == RANDOM ? random_number(&rng, scalar)
		             : generator == ONES ? 1
		                                 : index++);
	}
	return true;
}

static bool refuse_word(const char *name, const char *source)
{
	char *word = format_text("%.*s", (int)strcspn(source, ":"), source);
	struct suggestion suggestion = { .wanted = word };
	for (size_t i = 0; i < GENERATORS; i++)
		suggestion_offer(&suggestion, generator_names[i]);
	const char *hint = suggestion_hint(&suggestion, "");
	free(word);
	return fail("%s: '%s' is neither numbers nor a generator%s", name, source,
	            *hint ? hint : "; a file is @FILE");
}

bool values_load(struct values *values, const char *name, const char *source, size_t default_count)
{
	if (*source == '@')
		return load_file(values, source + 1);
	if (source_is_generator(source))
		return generate(values, name, source, default_count);
	char *end;
	if (!strtod(source, &end) && end == source && !strchr("[{", *source))
		return refuse_word(name, source);
	return parse_text(values, (struct number_list){ .origin = name }, format_text("%s", source));
}

void values_free(struct values *values)
{
	value_type_free(&values->type);
	free(values->data);
}
