/* The trials of a replay: each size of work-group with each choice of the macros' values. */
#pragma once

#include "cli/replay/trial.h"

struct sweep {
	struct range *sizes;
	size_t size_count;
	struct words *macros; /* Each one's choices, as NAME=VALUE. */
	size_t macro_count;
	size_t trial_count;
};

/* False after a message. It needs freeing either way. */
bool sweep_plan(struct sweep *sweep, const struct replay_options *options, const struct saved_launch *launch);
/* Sets the trial's size and macros. Its list of them has room for macro_count. */
void sweep_choose(const struct sweep *sweep, size_t index, struct trial *trial);
void sweep_free(struct sweep *sweep);
