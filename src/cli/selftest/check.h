/* One check of `chronocl selftest`, and what it has to work with. */
#pragma once

#include "cli/opencl.h"
#include "util/macros.h"

enum { ITEMS = 4096, GROUP = 64, PRIVATE_WORDS = 600, DETAIL_BYTES = 400 };

struct verdict {
	enum outcome { CHECK_PASSED, CHECK_FAILED, CHECK_SKIPPED } outcome;
	char detail[DETAIL_BYTES];
};

/* `in` holds input(i) and `out` starts as zeroes. Each has ITEMS words. */
struct trial {
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	cl_mem in, out;
	cl_kernel kernel; /* The check's, with those two as its first arguments. */
	struct verdict verdict;
	char notice[DETAIL_BYTES]; /* The first message of the context's callback. */
};

struct check {
	const char *name; /* NULL ends a table. */
	/*
	 * OpenCL C 3.0 with a kernel `k`. KERNEL declares it as (out, in, uint n), and ID is the global
	 * id.
	 */
	const char *source;
	/* Without `run`, ITEMS work-items run with n = PRIVATE_WORDS, and these are the values expected. */
	cl_uint (*expected)(cl_uint index);
	bool (*run)(struct trial *);
	cl_device_info needs; /* A query that must not give 0. */
	bool is_for_gpus, only_if_named;
};

extern const struct check kernel_checks[], image_checks[], memory_checks[], timing_checks[],
	scheduling_checks[];

/* Runs it in a context of its own. */
struct verdict check_run(const struct check *check, cl_device_id device);

static inline cl_uint input(cl_uint index)
{
	return index * 2654435761U >> 3;
}

/* These are true while the check may go on. */
bool conclude(struct trial *trial, bool passed, const char *format, ...) PRINTF_LIKE(3, 4);
bool skip(struct trial *trial, const char *reason);
bool worked(struct trial *trial, cl_int error);
/* In groups of GROUP. `event` may be NULL. */
bool launch(struct trial *trial, size_t items, cl_uint n, cl_event *event);
bool read_output(struct trial *trial, void *values, size_t size);
bool output_is(struct trial *trial, cl_uint (*expected)(cl_uint));

/* A kernel that takes as long as n says. */
#define SPIN                                                                                               \
	"KERNEL { uint x = in[ID % ITEMS]; for (uint i = 0; i < n; i++) x = x * x + i; out[ID % ITEMS] = " \
	"x; }"
/* Doubles n until one group takes this long. */
bool find_rounds(struct trial *trial, uint64_t least_ns, cl_uint *n);
