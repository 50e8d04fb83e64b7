/* One run of `chronocl run`: builds the kernel, gives it one set of inputs, and measures it. */
#pragma once

#include "cli/command.h"
#include "cli/output.h"

struct run_options {
	const char *kernel, *counters, *driver;
	struct words build_options, global_sizes, local_sizes, outputs, slots;
	uint64_t device, warm_up, repetitions;
	double timeout_seconds;
	bool cycles, json;
};

/* NAME[:TYPE]=SOURCE from the command line. An image's type is its size and format. */
struct assignment {
	char *name;
	const char *type, *source;
};

struct run_request {
	const struct run_options *options;
	const char *path, *source_code;
	const char *global_size, *local_size; /* Or NULL. */
	const struct assignment *assignments; /* One for each name. */
	size_t assignment_count;
	size_t number, run_count; /* From 1. */
};

enum run_outcome {
	RUN_OK,
	RUN_FAILED,
	RUN_IMPOSSIBLE, /* And so are the others, whatever their inputs. */
};

/* Adds its figures to result. Meant for a process of its own: a timeout ends it with SIGALRM. */
enum run_outcome launch_run(const struct run_request *request, json_t *result);
