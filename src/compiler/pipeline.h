/* The steps from a portable module to the IR of one kernel's machine code. */
#pragma once

#include "compiler/kernel.h"

/* Each is a list of the names of steps, separated by commas; or "all"; or NULL. */
struct pipeline_options {
	const char *disable, *print_before, *print_after, *verify_after;
	bool time_steps;
};

void run_pipeline(struct kernel *kernel, const struct pipeline_options *options);
void print_time(uint64_t start_ns, const char *what);

/* A line for each step: its name, "required" or "optional", and what it does, separated by tabs. */
void list_steps(void);
