/*
 * Work that another thread does before a command can run, such as compiling its kernel. Commands wait for its
 * event.
 *
 * Its last step may need a lock that the requesting thread holds: loading code takes the dynamic loader's,
 * which a library's constructor has. So that thread takes the step too before it relies on any command, and
 * whichever of the two is first completes the prerequisite.
 */
#pragma once

#include "core/queue/event.h"

#include <pthread.h>

struct prerequisite;

struct prerequisite_ops {
	/* The long part, on a thread of its own. */
	void (*work)(struct prerequisite *);
	/* The last step, which two threads may take at once. */
	void (*conclude)(struct prerequisite *);
	void (*destroy)(struct prerequisite *);
};

struct prerequisite {
	const struct prerequisite_ops *ops;
	struct event *event;
	struct prerequisite *next;
	atomic_uint refs;
	atomic_int has_worked;
	pthread_t requester;
};

/* Gives a reference to its event. On failure that is NULL, and no operation is ever called. */
struct event *prerequisite_start(struct prerequisite *prerequisite, const struct prerequisite_ops *ops,
                                 struct context *context);

/* For conclude(). True for the first thread, which must call prerequisite_complete(). */
bool prerequisite_claim(struct prerequisite *prerequisite);
void prerequisite_complete(struct prerequisite *prerequisite);

/* Concludes what the calling thread has requested: all of it, or only that whose work has ended. */
void prerequisites_conclude_own(bool may_wait);
void prerequisites_after_fork(void);
