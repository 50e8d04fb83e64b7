/* Shows a replay's result, as `chronocl replay --json` has it, to a reader. */
#pragma once

#include <jansson.h>

void print_replay(const json_t *replay);
