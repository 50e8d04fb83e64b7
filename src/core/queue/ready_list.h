/* A queue's commands that may run, oldest first. */
#pragma once

#include "core/queue/command.h"

/* Starts zeroed, with list_init() on the commands. */
struct ready_list {
	struct list commands;
	size_t count;
	struct prefetch_chain chain;
};

static inline void ready_list_append(struct ready_list *ready, struct command *command)
{
	list_append(&ready->commands, &command->link);
	ready->count++;
}

/*
 * Only for a list that is always taken whole, as a command is linked to one that is a few places behind
 * it.
 */
static inline void ready_list_append_chained(struct ready_list *ready, struct command *command)
{
	prefetch_chain_add(&ready->chain, ready->count, command);
	ready_list_append(ready, command);
}

static inline void ready_list_take_all(struct ready_list *ready, struct list *to)
{
	list_move_all(to, &ready->commands);
	ready->count = 0;
}
