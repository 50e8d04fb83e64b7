/* Records what the application does into the file that CHRONOCL_TRACE names. All of it is thread-safe. */
#pragma once

#include "trace/record.h"
#include "util/host_time.h"

#include <stdatomic.h>

extern atomic_bool trace_active;

static inline bool trace_enabled(void)
{
	return __builtin_expect(atomic_load_explicit(&trace_active, memory_order_relaxed), false);
}

/* Starts recording if the environment asks for it. Later calls do nothing. */
void trace_start(void);
/* The same for the layer, which makes its file only once it has something to record. */
void trace_start_lazily(void);
/* Before the first record: ChronoCL is loaded too, and has made a file for this process. */
void trace_set_second_file(void);
/* Takes a start in host time. Fills in the process, and the calling thread if the record has no track. */
void trace_write(struct trace_record *record);

/* Names the track of a queue's stream. The record describes the device. */
void trace_name_queue(struct trace_record queue, unsigned number, unsigned stream);

/* The start of a span, or 0 when nothing is recorded. */
static inline uint64_t trace_begin(void)
{
	return trace_enabled() ? host_time_ns() : 0;
}

/*
 * Ends a span of building. The record's name is the step, or the kernel whose machine code was made or
 * loaded. A span that does not lie within the thread's current call goes on a compiler's track.
 */
void trace_build(uint64_t start_ns, struct trace_record build);

struct trace_call {
	const char *name; /* NULL if the call is not recorded. */
	uint64_t start_ns;
	uint64_t outer_flow, outer_start_ns; /* Callbacks make calls inside calls. */
};

void trace_call_enter(struct trace_call *call, const char *name);
/* Gives the time at which the call ended. */
uint64_t trace_call_leave(const struct trace_call *call);

static inline struct trace_call trace_call_begin(const char *name)
{
	struct trace_call call = { 0 };
	if (trace_enabled())
		trace_call_enter(&call, name);
	return call;
}

static inline void trace_call_end(const struct trace_call *call)
{
	if (__builtin_expect(call->name != NULL, false))
		trace_call_leave(call);
}

/* Records the rest of the enclosing function as a host call. */
#define TRACE_CALL()                                                                           \
	__attribute__((cleanup(trace_call_end), unused)) const struct trace_call traced_call = \
		trace_call_begin(__func__)

/* For a command that the calling thread is enqueueing: a number that joins its record to that of the call. */
uint64_t trace_new_flow(void);
