/* Steps through OpenCL build options of any driver, and leaves their spelling as it is. */
#pragma once

#include "util/span.h"

#include <stdbool.h>

struct build_option {
	struct span text;  /* All of it, as in `-D N=4`. */
	char letter;       /* 'D' or 'I', or 0 for any other option. */
	struct span value; /* Of those two, with any quotes. */
};

/* Moves the cursor past the next option. False at the end. */
bool build_option_next(const char **cursor, struct build_option *option);

/* Whether it is a -D of that macro. If so and `body` is not NULL, gives what follows the equals sign. */
bool build_option_defines(const struct build_option *option, struct span macro, struct span *body);
