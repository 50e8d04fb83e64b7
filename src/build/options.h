/* Build options, split and checked. */
#pragma once

#include "util/opencl.h"

#include <stdbool.h>

enum build_step { STEP_BUILD, STEP_COMPILE, STEP_LINK };

struct options {
	/* One option each, unquoted, with the value of -D and -I joined to it. Ends with NULL. */
	const char **words;
	unsigned count;
	char *storage;
	char complaint[160]; /* Why the options were refused. */
};

/* text may be NULL. Fails with the step's code for invalid options. Call options_finish() either way. */
cl_int options_parse(struct options *options, const char *text, enum build_step step);
void options_finish(struct options *options);
bool options_have(const struct options *options, const char *word);
