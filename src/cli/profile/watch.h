/* Watches the command's kernels through a board, for what its own traces cannot say. */
#pragma once

#include "cli/report/reader.h"

/*
 * Offers the board to the processes that start from now on. `counters` is the chosen list, or NULL. Gives
 * NULL after a message.
 */
struct watch *watch_begin(bool samples_lines, const char *counters);

/* A struct ticker's function. */
uint64_t watch_sample(void *watch);

/* Gives the records of the lines and of unfinished kernels, with no process or time, and frees the watch. */
void watch_end(struct watch *watch, trace_visitor *visit, void *context);
