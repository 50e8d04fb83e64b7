/* What the core tells the checker. Without one, each place costs a test of one pointer. */
#pragma once

#include "core/object.h"

struct command;
struct event;
struct mem;
struct queue;

struct observer {
	void (*object_made)(struct object *, enum object_type);
	void (*object_ended)(struct object *, enum object_type); /* Before it lets go of anything. */
	bool (*mem_made)(struct mem *);                          /* False if out of memory. */
	void (*svm_freed)(struct mem *);

	/* Under the queue's lock. */
	void (*command_queued)(struct queue *, struct command *, const cl_event *wait_list,
	                       cl_uint wait_count);
	void (*command_copied)(struct command *copy, const struct command *replay);
	/* Its event is about to finish, and no later command of its stream has begun on the CPU. */
	void (*command_retired)(struct queue *, struct command *);

	void (*user_event_set)(struct event *); /* Just before. */
	/* The application learns that these have finished. */
	void (*event_seen)(struct event *);
	void (*queue_finished)(struct queue *);
};

/* Set before the first object is made, or never. */
extern const struct observer *observer;

static inline bool is_observed(void)
{
	return __builtin_expect(observer != NULL, false);
}
