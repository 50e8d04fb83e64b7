/* What the runtime's tests share. */
#pragma once

#include "support/support.h"

#include <stdatomic.h>

/* The value of a query whose answer has the type. */
#define query(type, function, object, name)                                             \
	({                                                                              \
		type answer;                                                            \
		size_t answer_size;                                                     \
		assert_cl(function(object, name, sizeof(type), &answer, &answer_size)); \
		assert_int_equal(answer_size, sizeof(type));                            \
		answer;                                                                 \
	})

/* For a call that makes something, and takes &error as its last argument. */
#define assert_refused(call, code)             \
	do {                                   \
		cl_int error = CL_SUCCESS;     \
		assert_null(call);             \
		assert_cl_status(error, code); \
	} while (0)

/* Fills a buffer's first int, after an event unless that is NULL. */
cl_event enqueue_store(cl_command_queue queue, cl_mem buffer, cl_int value, cl_event after);
cl_int load_int(cl_mem buffer);

/* Waits, without any call into the runtime, for what another thread does. Fails after a long time. */
void await_value(atomic_int *variable, int value);
/* The same, by polling the event's status. */
void await_status(cl_event event, cl_int status);

/* An event callback that adds one to the atomic_int that it is given. */
void CL_CALLBACK count_call(cl_event event, cl_int status, void *counter);

void release_events(const cl_event *events, size_t count);
#define RELEASE_EVENTS(...) \
	release_events((cl_event[]){ __VA_ARGS__ }, ARRAY_SIZE(((cl_event[]){ __VA_ARGS__ })))

/* Runs the function in a child process, and fails unless that exits with 0 in good time. */
void assert_child_succeeds(int (*run)(void));
/* The same as a question, for what a test needs of the machine. */
bool child_succeeds(int (*run)(void));

/* A line of /proc/self/status, such as "VmRSS" or "Threads". */
long process_status(const char *key);

/* A device of its own, for a child process. These functions return errors, and do not assert. */
struct session {
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	cl_mem buffer; /* Of SESSION_BYTES. */
};

enum { SESSION_BYTES = 8 << 20 };

bool session_open(struct session *session);
/* Fills the buffer on all workers, and reads the value back. */
bool session_works(const struct session *session, cl_int value);
