/* Calls into the application. No lock is held during any. */
#pragma once

#include "util/opencl.h"

#include <stdatomic.h>
#include <stdbool.h>

/*
 * Event callbacks run on a thread of their own, in the order posted. So one that blocks holds up no
 * queue, and none runs inside a wait during which the application holds its own locks.
 */
struct callback {
	struct callback *next;
	void (*run)(struct callback *); /* May free the callback. */
};

/* Must have succeeded before callback_post(). */
bool callback_thread_start(void);
void callback_post(struct callback *callback);
/* Runs it on the calling thread, or posts it if that would nest one callback in another. */
void callback_run_or_post(struct callback *callback);
void callbacks_after_fork(void);

/* The destructor callbacks of a context or a memory object. Starts zeroed. */
struct destructor {
	struct destructor *next;
	union {
		void(CL_CALLBACK *of_context)(cl_context, void *);
		void(CL_CALLBACK *of_mem)(cl_mem, void *);
	};
	void *user_data;
};

struct destructor_stack {
	_Atomic(struct destructor *) top;
};

cl_int destructor_push(struct destructor_stack *stack, struct destructor destructor);
/* For the object's last owner. Gives the newest first, and false at the end. */
bool destructor_pop(struct destructor_stack *stack, struct destructor *destructor);
