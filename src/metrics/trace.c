#include "metrics/trace.h"

#include "metrics/trace_file.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

atomic_bool trace_active;

/* Error-checking, because a signal handler may call exit() on the thread that holds it. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static struct {
	char wanted_path[PATH_MAX];
	struct trace_file file;
	pid_t pid; /* 0 until this process has a file. */
	uint64_t origin_ns;
	bool exiting;
	char line[TRACE_MAX_RECORD_BYTES];
} trace;

static atomic_uint_fast64_t last_flow;
static _Thread_local struct {
	pid_t id;
	uint64_t flow; /* Of the innermost call in progress. */
} thread;

static void stop(const char *cause)
{
	atomic_store(&trace_active, false);
	trace_file_trim(&trace.file);
	fprintf(stderr, "chronocl: cannot write the trace %s: %s; the program goes on without it\n",
	        trace.file.path[0] ? trace.file.path : trace.wanted_path, cause);
}

static const char *append(struct trace_record *record)
{
	record->pid = trace.pid;
	record->start_ns -= trace.origin_ns;
	return trace_file_append(&trace.file, trace.line, trace_record_put(trace.line, record) - trace.line);
}

static const char *begin_process(void)
{
	const char *failure = trace_file_create(&trace.file, trace.wanted_path);
	if (failure)
		return failure;
	trace.pid = getpid();
	uint64_t age_ns = host_time_ns() - trace.origin_ns;
	return append(&(struct trace_record){
		.kind = TRACE_PROCESS,
		.start_ns = trace.origin_ns,
		.label = program_invocation_short_name,
		.version = TRACE_VERSION,
		.origin_unix_ns = unix_time_ns() - age_ns,
	});
}

void trace_write(struct trace_record *record)
{
	if (!record->track)
		record->track = thread.id ? thread.id : (thread.id = gettid());
	if (pthread_mutex_lock(&lock))
		return;
	if (trace_enabled()) {
		const char *failure = trace.pid ? NULL : begin_process();
		if (failure || (failure = append(record)))
			stop(failure);
		else if (trace.exiting)
			trace_file_trim(&trace.file);
	}
	pthread_mutex_unlock(&lock);
}

/* The child gets a file of its own when it has something to record. The parent's is not mapped in it. */
static void forget_parent(void)
{
	lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
	trace.file = (struct trace_file){ 0 };
	trace.pid = 0;
	trace.origin_ns = host_time_ns();
	thread.id = 0;
	thread.flow = 0;
}

static void start_once(void)
{
	const char *path = secure_getenv("CHRONOCL_TRACE");
	if (!path || !*path)
		return;
	trace.origin_ns = host_time_ns();
	/* The application may change its directory later. */
	char directory[PATH_MAX];
	bool relative = *path != '/' && getcwd(directory, sizeof directory);
	int length = snprintf(trace.wanted_path, PATH_MAX, "%s%s%s", relative ? directory : "",
	                      relative ? "/" : "", path);
	const char *failure = length >= PATH_MAX                          ? "the name is too long"
	                      : pthread_atfork(NULL, NULL, forget_parent) ? "out of memory"
	                                                                  : begin_process();
	if (failure)
		stop(failure);
	else
		atomic_store(&trace_active, true);
}

void trace_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start_once);
}

/* Records that come later still, from other destructors and threads, are added one by one. */
__attribute__((destructor)) static void end_process(void)
{
	if (!trace_enabled() || pthread_mutex_lock(&lock))
		return;
	trace.exiting = true;
	bool has_file = trace.pid == getpid();
	pthread_mutex_unlock(&lock);
	if (has_file)
		trace_write(&(struct trace_record){ .kind = TRACE_EXIT, .start_ns = host_time_ns() });
}

void trace_build(uint64_t start_ns, const char *name, bool cached, const char *scalar_reason)
{
	if (!start_ns)
		return;
	trace_write(&(struct trace_record){
		.kind = TRACE_BUILD,
		.name = name,
		.start_ns = start_ns,
		.duration_ns = host_time_ns() - start_ns,
		.cached = cached,
		.scalar_reason = scalar_reason,
	});
}

uint64_t trace_new_flow(void)
{
	thread.flow = atomic_fetch_add_explicit(&last_flow, 1, memory_order_relaxed) + 1;
	return thread.flow;
}

void trace_call_enter(struct trace_call *call, const char *name)
{
	*call = (struct trace_call){ .name = name, .start_ns = host_time_ns(), .outer_flow = thread.flow };
	thread.flow = 0;
}

void trace_call_leave(const struct trace_call *call)
{
	struct trace_record record = {
		.kind = TRACE_HOST_CALL,
		.name = call->name,
		.start_ns = call->start_ns,
		.duration_ns = host_time_ns() - call->start_ns,
		.flow = thread.flow,
	};
	thread.flow = call->outer_flow;
	trace_write(&record);
}
