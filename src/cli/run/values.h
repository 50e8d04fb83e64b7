/* Arrays of OpenCL C numbers: from text, files and generators, and back to text. Failures say why. */
#pragma once

#include "cli/output.h"

enum number_class { NUMBER_UNKNOWN, NUMBER_SIGNED, NUMBER_UNSIGNED, NUMBER_FLOAT };

/* A type that is not known counts in bytes. */
struct value_type {
	const char *scalar_name;
	enum number_class class;
	unsigned scalar_bytes;
	unsigned components;
};

/* From a name such as "float4" or "uint*". */
struct value_type value_type_named(const char *name);
size_t value_type_bytes(struct value_type type);

struct values {
	struct value_type type;
	void *data;   /* From malloc. */
	size_t count; /* Of whole vectors. */
};

static inline size_t values_bytes(const struct values *values)
{
	return values->count * value_type_bytes(values->type);
}

/* Whether a source is a generator that is not told how many values to make. */
bool source_needs_count(const char *source);
/* Fills values, whose type is set, from a list, @FILE or GENERATOR[:COUNT]. name is for messages. */
bool values_load(struct values *values, const char *name, const char *source, size_t default_count);

/* These take at most `limit` vectors. */
void values_print(FILE *out, const struct values *values, size_t limit, const char *separator);
json_t *values_json(const struct values *values, size_t limit);
bool values_save(const struct values *values, const char *path);
