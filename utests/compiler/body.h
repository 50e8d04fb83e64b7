/* Runs small kernels that have `int i`, the global id, and `global int *out, *row`, which start zeroed. */
#pragma once

#include "support/support.h"

/* The buffer has room for a row of ROW words for each item, after a word for each. */
enum { ITEMS = 256, ROW = 64 };

/* `functions` goes before the kernel. Reads the first ITEMS words back. */
void run_program(const char *functions, const char *body, const char *options, size_t global, size_t local,
                 cl_int out[ITEMS]);

static inline void run_body(const char *body, size_t global, size_t local, cl_int out[ITEMS])
{
	run_program("", body, "", global, local, out);
}

#define assert_each_with(functions, body, options, local, expected)       \
	do {                                                              \
		cl_int out[ITEMS];                                        \
		run_program(functions, body, options, ITEMS, local, out); \
		for (int i = 0; i < ITEMS; i++)                           \
			assert_int_equal(out[i], expected);               \
	} while (0)
#define assert_each(body, local, expected) assert_each_with("", body, "", local, expected)

/* Sets CHRONOCL_CPU_WIDTH, so that the programs built next run in lanes even if that is slower. */
void force_lanes(bool forced);
