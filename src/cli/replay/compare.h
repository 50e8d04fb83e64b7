/* Compares what a launch has written with what it wrote when it was captured. */
#pragma once

#include "cli/opencl.h"
#include "cli/values/value_type.h"

/* Each is relative: to the expected value, or to the typical size of its neighbours if that is larger. */
struct tolerance {
	double real; /* NaN for a default that suits the type. */
	double integer;
};

struct comparison {
	const struct value_type *type;
	bool allows_one_step; /* Drivers may round a normalised pixel either way. */
	const uint8_t *before, *expected, *actual;
	size_t bytes;
};

struct difference {
	uint64_t numbers, wrong;
	double largest_error;
	/* Of the first that is wrong. */
	size_t index;
	const struct member *member;
	size_t component;
	long double expected, actual;
};

struct difference compare_values(const struct comparison *comparison, const struct tolerance *tolerance);

/* The numbers in an image's bytes. */
struct value_type channel_type_of(cl_image_format format, bool *is_normalised);
