/* Arrays of OpenCL C values, from text, files and generators. Failures say why. */
#pragma once

#include "cli/values/value_type.h"

enum { MAX_RANK = 32 };

/* As NumPy's: the last size varies fastest. */
struct shape {
	unsigned rank;
	size_t size[MAX_RANK];
};

struct values {
	struct value_type type;
	char *data;         /* From malloc. */
	size_t count;       /* Of whole vectors or structs. */
	struct shape shape; /* Of the table or the array that they came from. Its rank is 0 if none. */
};

static inline size_t values_bytes(const struct values *values)
{
	return values->count * values->type.bytes;
}

#define MAX_VALUES_BYTES (UINT64_C(1) << 34)

enum file_format { FILE_TEXT, FILE_RAW, FILE_NPY };
enum file_format file_format(const char *path);

bool source_is_generator(const char *source);
/* Whether a source is a generator that is not told how many values to make. */
bool source_needs_count(const char *source);
/* Fills values, whose type is known, from a list, @FILE or GENERATOR[:COUNT]. name is for messages. */
bool values_load(struct values *values, const char *name, const char *source, size_t default_count);
void values_free(struct values *values);
