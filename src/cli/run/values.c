#include "cli/run/values.h"

#include "cli/command.h"
#include "cli/run/number_list.h"
#include "cli/run/text_file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/random.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double holds every scalar exactly");

enum { RANDOM_INTEGERS = 100 };
#define MAX_GENERATED_BYTES (UINT64_C(1) << 34)

static const struct value_type scalar_types[] = {
	{ "char", NUMBER_SIGNED, 1, 1 },  { "uchar", NUMBER_UNSIGNED, 1, 1 },
	{ "short", NUMBER_SIGNED, 2, 1 }, { "ushort", NUMBER_UNSIGNED, 2, 1 },
	{ "int", NUMBER_SIGNED, 4, 1 },   { "uint", NUMBER_UNSIGNED, 4, 1 },
	{ "long", NUMBER_SIGNED, 8, 1 },  { "ulong", NUMBER_UNSIGNED, 8, 1 },
	{ "float", NUMBER_FLOAT, 4, 1 },  { "double", NUMBER_FLOAT, 8, 1 },
};

struct value_type value_type_named(const char *name)
{
	if (!strncmp(name, "atomic_", strlen("atomic_")))
		name += strlen("atomic_");
	for (size_t i = 0; i < ARRAY_SIZE(scalar_types); i++) {
		struct value_type type = scalar_types[i];
		size_t length = strlen(type.scalar_name);
		if (strncmp(name, type.scalar_name, length) != 0)
			continue;
		char *end;
		unsigned long components = strtoul(name + length, &end, 10);
		type.components = end == name + length ? 1 : components;
		if (!end[*end == '*'] &&
		    (type.components == 3 || (is_power_of_two(type.components) && type.components <= 16)))
			return type;
	}
	return (struct value_type){ "byte", NUMBER_UNKNOWN, 1, 1 };
}

size_t value_type_bytes(struct value_type type)
{
	return type.scalar_bytes * (type.components == 3 ? 4 : type.components);
}

static char *scalar_at(const struct values *values, size_t index)
{
	struct value_type type = values->type;
	return (char *)values->data + index / type.components * value_type_bytes(type) +
	       index % type.components * type.scalar_bytes;
}

/* Like the devices, the host is little-endian, so an integer's low bytes come first. */
static void set_scalar(const struct values *values, size_t index, long double value)
{
	void *at = scalar_at(values, index);
	if (values->type.class != NUMBER_FLOAT)
		memcpy(at, &(uint64_t){ value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value },
		       values->type.scalar_bytes);
	else if (values->type.scalar_bytes == sizeof(float))
		*(float *)at = value;
	else
		*(double *)at = value;
}

static long double get_scalar(const struct values *values, size_t index)
{
	const void *at = scalar_at(values, index);
	unsigned bytes = values->type.scalar_bytes, spare_bits = 64 - 8 * bytes;
	if (values->type.class == NUMBER_FLOAT)
		return bytes == sizeof(float) ? *(const float *)at : *(const double *)at;
	uint64_t bits = 0;
	memcpy(&bits, at, bytes);
	if (values->type.class == NUMBER_SIGNED)
		return (int64_t)(bits << spare_bits) >> spare_bits;
	return bits;
}

static long double round_to_type(struct value_type type, const char *text, char **end)
{
	if (type.class != NUMBER_FLOAT)
		return strtold(text, end);
	return type.scalar_bytes == sizeof(float) ? strtof(text, end) : strtod(text, end);
}

struct filling {
	struct values *values;
	size_t scalars;
	char fault[64];
};

static const char *take_number(void *context, const char *field)
{
	struct filling *filling = context;
	struct values *values = filling->values;
	struct value_type type = values->type;
	char *end;
	long double value = round_to_type(type, field, &end);
	if (end == field)
		return "is not a number (a line of text needs '# ' before it)";
	if (*end && (type.class != NUMBER_FLOAT || strcasecmp(end, "f") != 0))
		return "is not a number";

	bool fits = !isinf(value) || strcasestr(field, "inf");
	if (type.class != NUMBER_FLOAT) {
		long double bound = ldexpl(1, 8 * type.scalar_bytes - (type.class == NUMBER_SIGNED));
		fits = value == floorl(value) && value < bound &&
		       value >= (type.class == NUMBER_SIGNED ? -bound : 0);
	}
	if (!fits) {
		snprintf(filling->fault, sizeof filling->fault, "does not fit the type %s", type.scalar_name);
		return filling->fault;
	}
	if (filling->scalars % type.components == 0)
		values->data = grow_array(values->data, values->count++, value_type_bytes(type));
	set_scalar(values, filling->scalars++, value);
	return NULL;
}

static bool parse_text(struct values *values, const char *origin, bool is_file, char *text)
{
	struct filling filling = { .values = values };
	struct number_list list = { origin, is_file, values->type.class == NUMBER_FLOAT, take_number,
		                    &filling };
	bool ok = text && number_list_read(&list, text);
	free(text);
	if (ok && !filling.scalars)
		return fail("%s has no numbers", origin);
	if (ok && filling.scalars % values->type.components)
		return fail("%s has %zu number%s, but a %s%u takes %u", origin, filling.scalars,
		            plural(filling.scalars), values->type.scalar_name, values->type.components,
		            values->type.components);
	return ok;
}

static bool is_raw_file(const char *path)
{
	return !strcasecmp(path + path_stem_length(path), ".bin");
}

static bool load_raw_file(struct values *values, const char *path)
{
	struct blob contents;
	if (!read_binary_file(path, &contents))
		return false;
	size_t each = value_type_bytes(values->type);
	values->data = contents.data;
	values->count = contents.size / each;
	return (contents.size && contents.size % each == 0) ||
	       fail("%s has %zu bytes, but needs a multiple of %zu", path, contents.size, each);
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

bool source_needs_count(const char *source)
{
	return find_generator(source) != GENERATORS && !strchr(source, ':');
}

static bool generate(struct values *values, const char *name, const char *source, uint64_t count)
{
	const char *colon = strchr(source, ':');
	uint64_t most = MAX_GENERATED_BYTES / value_type_bytes(values->type);
	if ((colon && !parse_count(colon + 1, &count)) || !count || count > most)
		return fail("%s: '%s' needs a count from 1 to %ju", name, source, (uintmax_t)most);
	values->count = count;
	values->data = allocate(values_bytes(values), 1);
	enum generator generator = find_generator(source);
	/* Each argument has its own numbers, and the same ones every time. */
	struct rng rng = { hash64(name, strlen(name)) };
	for (size_t i = 0; generator != ZEROS && i < count * values->type.components; i++) {
		if (generator != RANDOM)
			set_scalar(values, i, generator == ONES ? 1 : i);
		else if (values->type.class == NUMBER_FLOAT)
			set_scalar(values, i, (rng_next(&rng) >> 40) * 0x1p-24);
		else
			set_scalar(values, i, rng_below(&rng, RANDOM_INTEGERS));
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
	if (*source == '@' && is_raw_file(source))
		return load_raw_file(values, source + 1);
	if (values->type.class == NUMBER_UNKNOWN)
		return fail("%s is not of a built-in number type; name one, as in %s:float=..., or give "
		            "@FILE.bin",
		            name, name);
	if (*source == '@')
		return parse_text(values, source + 1, true, read_text_file(source + 1));
	if (find_generator(source) != GENERATORS)
		return generate(values, name, source, default_count);
	char *end;
	if (!strtod(source, &end) && end == source && !strchr("[{", *source))
		return refuse_word(name, source);
	return parse_text(values, name, false, format_text("%s", source));
}

/* With the fewest digits, from a sensible minimum, that read back as the same value. */
static struct short_text scalar_text(const struct values *values, size_t index)
{
	struct short_text result;
	long double value = get_scalar(values, index);
	if (values->type.class != NUMBER_FLOAT) {
		snprintf(result.text, sizeof result.text, "%.0Lf", value);
		return result;
	}
	for (int digits = values->type.scalar_bytes == sizeof(float) ? FLT_DIG : DBL_DIG;; digits++) {
		snprintf(result.text, sizeof result.text, "%.*g", digits, (double)value);
		if (digits == DBL_DECIMAL_DIG || round_to_type(values->type, result.text, NULL) == value)
			return result;
	}
}

void values_print(FILE *out, const struct values *values, size_t limit, const char *separator)
{
	unsigned components = values->type.components;
	for (size_t i = 0; i < min_u64(values->count, limit) * components; i++)
		fprintf(out, "%s%s",
		        !i               ? ""
		        : i % components ? ", "
		                         : separator,
		        scalar_text(values, i).text);
}

json_t *values_json(const struct values *values, size_t limit)
{
	json_t *array = json_array();
	for (size_t i = 0; i < min_u64(values->count, limit) * values->type.components; i++) {
		long double value = get_scalar(values, i);
		struct short_text text = scalar_text(values, i);
		if (!isfinite(value) || (values->type.class != NUMBER_FLOAT && value > INT64_MAX))
			json_array_append_new(array, json_text(text.text));
		else
			json_array_append_new(array, values->type.class == NUMBER_FLOAT
			                                     ? json_real(value)
			                                     : json_integer(value));
	}
	return array;
}

bool values_save(const struct values *values, const char *path)
{
	FILE *out = output_open(path);
	if (!out)
		return false;
	if (is_raw_file(path)) {
		fwrite(values->data, 1, values_bytes(values), out);
	} else {
		values_print(out, values, SIZE_MAX, "\n");
		fputc('\n', out);
	}
	return output_close(out, path);
}
