/* NumPy's .npy files, versions 1 to 3. Failures say why. */
#pragma once

#include "cli/values/values.h"
#include "util/file.h"

struct npy {
	const char *path;
	struct blob file;
	struct value_type type; /* Of an item. A complex number is two numbers. */
	bool *is_big_endian;    /* For each member. */
	bool is_structured, is_fortran_order;
	struct shape shape;
	const char *items;
	size_t count;
};

/* Reads and checks the file. Call npy_close() either way. */
bool npy_open(struct npy *npy, const char *path);
/* Fills values, whose type is known, in C order. Refuses a number that would change. */
bool npy_convert(const struct npy *npy, struct values *values);
void npy_close(struct npy *npy);

void npy_write(FILE *out, const struct values *values);
