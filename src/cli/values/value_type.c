#include "cli/values/value_type.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double holds every scalar exactly");

enum { HALF_DIGITS = 3 };

static const struct scalar scalars[] = {
	{ "char", NUMBER_SIGNED, 1 },     { "uchar", NUMBER_UNSIGNED, 1 }, { "short", NUMBER_SIGNED, 2 },
	{ "ushort", NUMBER_UNSIGNED, 2 }, { "int", NUMBER_SIGNED, 4 },     { "uint", NUMBER_UNSIGNED, 4 },
	{ "long", NUMBER_SIGNED, 8 },     { "ulong", NUMBER_UNSIGNED, 8 }, { "half", NUMBER_FLOAT, 2 },
	{ "float", NUMBER_FLOAT, 4 },     { "double", NUMBER_FLOAT, 8 },
};

/* Like the devices, the host is little-endian, so an integer's low bytes come first. */
union number {
	uint64_t bits;
	_Float16 as_half;
	float as_float;
	double as_double;
};

const struct scalar *scalar_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(scalars); i++)
		if (!strcmp(scalars[i].name, name))
			return &scalars[i];
	return NULL;
}

const struct scalar *scalar_of(enum number_class class, unsigned bytes)
{
	for (size_t i = 0; i < ARRAY_SIZE(scalars); i++)
		if (scalars[i].class == class && scalars[i].bytes == bytes)
			return &scalars[i];
	return NULL;
}

long double scalar_load(const struct scalar *scalar, const void *at)
{
	union number number = { 0 };
	memcpy(&number, at, scalar->bytes);
	unsigned spare_bits = 64 - 8 * scalar->bytes;
	if (scalar->class == NUMBER_SIGNED)
		return (int64_t)(number.bits << spare_bits) >> spare_bits;
	if (scalar->class == NUMBER_UNSIGNED)
		return number.bits;
	if (scalar->bytes == sizeof number.as_half)
		return number.as_half;
	return scalar->bytes == sizeof(float) ? number.as_float : number.as_double;
}

void scalar_store(const struct scalar *scalar, void *at, long double value)
{
	union number number = { 0 };
	if (scalar->class != NUMBER_FLOAT)
		number.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
	else if (scalar->bytes == sizeof number.as_half)
		number.as_half = value;
	else if (scalar->bytes == sizeof(float))
		number.as_float = value;
	else
		number.as_double = value;
	memcpy(at, &number, scalar->bytes);
}

static long double rounded(const struct scalar *scalar, long double value)
{
	union number number;
	scalar_store(scalar, &number, value);
	return scalar_load(scalar, &number);
}

bool scalar_holds(const struct scalar *scalar, long double value)
{
	if (scalar->class == NUMBER_FLOAT)
		return isnan(value) || rounded(scalar, value) == value;
	return value >= INT64_MIN && value <= UINT64_MAX && rounded(scalar, value) == value;
}

long double scalar_parse(const struct scalar *scalar, const char *text, char **end)
{
	if (scalar->class != NUMBER_FLOAT)
		return strtold(text, end);
	if (scalar->bytes < sizeof(float))
		return rounded(scalar, strtold(text, end));
	return scalar->bytes == sizeof(float) ? strtof(text, end) : strtod(text, end);
}

struct short_text scalar_text(const struct scalar *scalar, long double value)
{
	struct short_text result;
	bool is_half = scalar->bytes < sizeof(float);
	if (scalar->class != NUMBER_FLOAT || (is_half && value == floorl(value))) {
		snprintf(result.text, sizeof result.text, "%.0Lf", value);
		return result;
	}
	for (int digits = is_half                          ? HALF_DIGITS
	                  : scalar->bytes == sizeof(float) ? FLT_DIG
	                                                   : DBL_DIG;
	     ; digits++) {
		snprintf(result.text, sizeof result.text, "%.*g", digits, (double)value);
		if (digits == DBL_DECIMAL_DIG || scalar_parse(scalar, result.text, NULL) == value)
			return result;
	}
}

void value_type_add(struct value_type *type, const char *name, const struct scalar *scalar, size_t offset,
                    size_t count)
{
	*APPEND(type->members, type->member_count) =
		(struct member){ format_text("%s", name), scalar, offset, count };
	type->numbers += count;
}

struct value_type value_type_vector(const struct scalar *scalar, unsigned components)
{
	struct value_type type = { .name = format_text("%s%.0u", scalar->name,
		                                       components > 1 ? components : 0),
		                   .bytes = scalar->bytes * (components == 3 ? 4 : components) };
	value_type_add(&type, "", scalar, 0, components);
	return type;
}

struct value_type value_type_named(const char *name)
{
	if (!strncmp(name, "atomic_", strlen("atomic_")))
		name += strlen("atomic_");
	for (size_t i = 0; i < ARRAY_SIZE(scalars); i++) {
		size_t length = strlen(scalars[i].name);
		if (strncmp(name, scalars[i].name, length) != 0)
			continue;
		char *end;
		unsigned long components = strtoul(name + length, &end, 10);
		bool is_vector = components > 1 && components <= 16 &&
		                 (components == 3 || is_power_of_two(components));
		if (!end[*end == '*'] && (is_vector || end == name + length))
			return value_type_vector(&scalars[i], is_vector ? components : 1);
	}
	return (struct value_type){ 0 };
}

void value_type_free(struct value_type *type)
{
	for (size_t i = 0; i < type->member_count; i++)
		free(type->members[i].name);
	free(type->members);
	free(type->name);
	*type = (struct value_type){ 0 };
}
