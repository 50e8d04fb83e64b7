/* OpenCL C's scalar types on the host. A long double holds every value of each of them exactly. */
#pragma once

#include "support/support.h"

#include <stdio.h>

struct type {
	const char *name;
	/* The widest type of its kind, as which its values travel in buffers. */
	const char *carrier;
	int bits;
	bool is_signed;
	int precision, max_exponent; /* 0 for an integer type. */
};

enum { INTEGER_TYPES = 8 };
enum { TYPE_HALF = INTEGER_TYPES, TYPE_FLOAT, TYPE_DOUBLE, TYPES };
extern const struct type types[TYPES];

/* rintl, truncl, floorl or ceill. */
typedef long double rounding_fn(long double);

long double smallest_of(const struct type *type);
long double largest_of(const struct type *type);
long double ulp_at(const struct type *real, long double x);
/* Saturates if the type is an integer. */
long double round_to(const struct type *type, long double x, rounding_fn *rounding);

uint64_t to_carrier(const struct type *type, long double x);
long double from_carrier(const struct type *type, uint64_t bits);

/* Often near a power of two or an end of the type's range. */
long double random_integer(const struct type *integer, struct rng *rng);

/* A program that a test prints piece by piece. */
struct source {
	FILE *file;
	char *text;
	size_t size;
};

/* Starts with the type T, and Carrier, its carrier. */
void source_open(struct source *source, const struct type *type);
/* Closes the source and builds its kernel, evaluate(). */
cl_kernel source_build(struct source *source);
/* Runs a kernel whose first arguments are an input and an output buffer. */
void evaluate(cl_kernel kernel, size_t work_items, const void *input, size_t input_size, void *output,
              size_t output_size);
