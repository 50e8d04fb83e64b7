#include "trace/writer.h"

#include "trace/board.h"
#include "trace/file.h"
#include "trace/rank.h"
#include "util/bytes.h"
#include "util/lock.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SHORT_LINE_BYTES = 4096, MAX_COMPILER_TRACKS = 1024 };

atomic_bool trace_active;

/* What threads write has cache lines of its own, away from what every call reads. */
static struct {
	pid_t pid;
	uint64_t origin_ns;
	bool has_file, is_second_file, exiting;
	char rank[24]; /* Empty outside MPI. */
	pthread_t exiting_thread;
	struct byte_writer late_lines;
	char wanted_path[PATH_MAX];
	_Alignas(CACHE_LINE_BYTES) atomic_uint_fast64_t last_flow;
	_Alignas(CACHE_LINE_BYTES) struct lock lock;
	struct trace_file file;
	unsigned compiler_count;
	int64_t compiler_ends_ns[MAX_COMPILER_TRACKS]; /* Of the last build on each track. */
} trace;

static _Thread_local struct {
	pid_t id;
	volatile bool locking;
	uint64_t flow, call_start_ns; /* Of the innermost call in progress, or 0. */
} thread;

static void stop(const char *cause)
{
	atomic_store(&trace_active, false);
	trace_file_trim(&trace.file);
	fprintf(stderr, "chronocl: cannot write the trace %s: %s; the program goes on without it\n",
	        trace.file.path[0] ? trace.file.path : trace.wanted_path, cause);
}

static size_t format(char *line, struct trace_record *record)
{
	record->pid = trace.pid;
	record->start_ns -= trace.origin_ns;
	return trace_record_put(line, record) - line;
}

static const char *begin_file(void)
{
	const char *failure = trace_file_create(&trace.file, trace.wanted_path);
	if (failure)
		return failure;
	trace.has_file = true;
	char name[96], line[SHORT_LINE_BYTES];
	if (trace.rank[0])
		snprintf(name, sizeof name, "%.63s, rank %s", program_invocation_short_name, trace.rank);
	else
		snprintf(name, sizeof name, "%.63s", program_invocation_short_name);
	struct trace_record process = {
		.kind = TRACE_PROCESS,
		.track = trace.pid,
		.start_ns = trace.origin_ns,
		.label = name,
		.rank = trace.rank[0] ? trace.rank : NULL,
		.second_file = trace.is_second_file,
		.version = TRACE_VERSION,
		.origin_unix_ns = unix_time_ns() - (host_time_ns() - trace.origin_ns),
	};
	return trace_file_append(&trace.file, line, format(line, &process));
}

/* Fails in a signal handler that interrupted the holder, as one that calls exit() may. */
static bool take_lock(void)
{
	if (thread.locking)
		return false;
	thread.locking = true;
	lock_acquire(&trace.lock);
	return true;
}

static void release_lock(void)
{
	lock_release(&trace.lock);
	thread.locking = false;
}

/*
 * Any thread but the one in exit() may be stopped in mid-write. So their lines wait for that thread's next
 * one, as when a later destructor waits for its commands.
 */
static const char *append_while_exiting(const char *line, size_t size)
{
	struct byte_writer *late = &trace.late_lines;
	write_bytes(late, ",\n", late->size ? 2 : 0);
	write_bytes(late, line, size);
	if (late->failed)
		return "out of memory";
	if (!pthread_equal(pthread_self(), trace.exiting_thread))
		return NULL;
	const char *failure = trace_file_append(&trace.file, (const char *)late->data, late->size);
	trace_file_trim(&trace.file);
	free(late->data);
	*late = (struct byte_writer){ 0 };
	return failure;
}

/* A line of NULL is one that there was no memory for. */
static void append(const char *line, size_t size)
{
	if (!take_lock())
		return;
	if (trace_enabled()) {
		const char *failure = !line ? "out of memory" : trace.has_file ? NULL : begin_file();
		if (!failure)
			failure = trace.exiting ? append_while_exiting(line, size)
			                        : trace_file_append(&trace.file, line, size);
		if (failure)
			stop(failure);
	}
	release_lock();
}

void trace_write(struct trace_record *record)
{
	if (!record->track)
		record->track = thread.id ? thread.id : (thread.id = gettid());
	size_t bytes = trace_record_bytes(record);
	char short_line[SHORT_LINE_BYTES], *line = bytes <= sizeof short_line ? short_line : malloc(bytes);
	append(line, line ? format(line, record) : 0);
	if (line != short_line)
		free(line);
}

/* The child gets a file of its own when it has something to record. The parent's is not mapped in it. */
static void forget_parent(void)
{
	trace.lock = (struct lock){ 0 };
	trace.file = (struct trace_file){ 0 };
	trace.has_file = trace.is_second_file = trace.exiting = false;
	trace.late_lines = (struct byte_writer){ 0 };
	trace.compiler_count = 0;
	trace.pid = getpid();
	trace.origin_ns = host_time_ns();
	thread.id = 0;
	thread.flow = 0;
}

static void start_without_file(void)
{
	const char *path = secure_getenv(TRACE_VARIABLE);
	if (!path || !*path)
		return;
	trace.pid = getpid();
	trace.origin_ns = host_time_ns();
	uint64_t rank;
	if (find_rank(&rank))
		snprintf(trace.rank, sizeof trace.rank, "%" PRIu64, rank);
	/* The application may change its directory later. */
	char directory[PATH_MAX];
	bool relative = *path != '/' && getcwd(directory, sizeof directory);
	int length = snprintf(trace.wanted_path, PATH_MAX, "%s%s%s", relative ? directory : "",
	                      relative ? "/" : "", path);
	if (length >= PATH_MAX)
		stop("the name is too long");
	else if (pthread_atfork(NULL, NULL, forget_parent))
		stop("out of memory");
	else
		atomic_store(&trace_active, true);
}

static void start_with_file(void)
{
	start_without_file();
	const char *failure = trace_enabled() ? begin_file() : NULL;
	if (failure)
		stop(failure);
	if (trace.wanted_path[0])
		board_attach();
}

static pthread_once_t started = PTHREAD_ONCE_INIT;

void trace_start(void)
{
	pthread_once(&started, start_with_file);
}

void trace_start_lazily(void)
{
	pthread_once(&started, start_without_file);
}

void trace_set_second_file(void)
{
	trace.is_second_file = true;
}

void trace_name_queue(struct trace_record queue, unsigned number, unsigned stream)
{
	char label[192], rank[sizeof trace.rank + 8] = "", suffix[24] = "";
	if (trace.rank[0])
		snprintf(rank, sizeof rank, "Rank %s: ", trace.rank);
	if (stream)
		snprintf(suffix, sizeof suffix, ", stream %u", stream + 1);
	snprintf(label, sizeof label, "%sQueue %u on %.64s%s", rank, number, queue.device, suffix);
	queue.kind = TRACE_QUEUE;
	queue.track = trace_queue_track(number, stream);
	queue.start_ns = host_time_ns();
	queue.label = label;
	trace_write(&queue);
}

__attribute__((destructor)) static void end_process(void)
{
	if (!trace_enabled() || !take_lock())
		return;
	trace.exiting = true;
	trace.exiting_thread = pthread_self();
	bool has_file = trace.has_file && trace.pid == getpid();
	release_lock();
	if (has_file)
		trace_write(&(struct trace_record){ .kind = TRACE_EXIT, .start_ns = host_time_ns() });
}

/* Under the lock. Of the tracks that were free at that time, the one last in use; or a new one. */
static unsigned free_compiler_track(int64_t start_ns)
{
	const int64_t *ends_ns = trace.compiler_ends_ns;
	unsigned best = trace.compiler_count;
	for (unsigned i = 0; i < trace.compiler_count; i++)
		if (ends_ns[i] <= start_ns && (best == trace.compiler_count || ends_ns[i] > ends_ns[best]))
			best = i;
	return best < MAX_COMPILER_TRACKS ? best : 0;
}

/*
 * Any thread may end a background build: one that lives for it alone, or one that has moved on to other
 * calls.
 */
static void move_to_compiler_track(struct trace_record *build)
{
	if (!take_lock())
		return;
	unsigned index = free_compiler_track(build->start_ns);
	bool is_new = index == trace.compiler_count;
	trace.compiler_count += is_new;
	trace.compiler_ends_ns[index] = build->start_ns + build->duration_ns;
	release_lock();
	build->track = TRACE_FIRST_COMPILER_TRACK + index + 1;
	if (!is_new)
		return;
	char label[32];
	snprintf(label, sizeof label, "Compiler %u", index + 1);
	trace_write(&(struct trace_record){
		.kind = TRACE_COMPILER, .track = build->track, .start_ns = build->start_ns, .label = label });
}

void trace_build(uint64_t start_ns, struct trace_record build)
{
	if (!start_ns)
		return;
	build.kind = TRACE_BUILD;
	build.start_ns = start_ns;
	build.duration_ns = host_time_ns() - start_ns;
	if (!thread.call_start_ns || start_ns < thread.call_start_ns)
		move_to_compiler_track(&build);
	trace_write(&build);
}

uint64_t trace_new_flow(void)
{
	thread.flow = atomic_fetch_add_explicit(&trace.last_flow, 1, memory_order_relaxed) + 1;
	return thread.flow;
}

void trace_call_enter(struct trace_call *call, const char *name)
{
	*call = (struct trace_call){ .name = name,
		                     .start_ns = host_time_ns(),
		                     .outer_flow = thread.flow,
		                     .outer_start_ns = thread.call_start_ns };
	thread.flow = 0;
	thread.call_start_ns = call->start_ns;
}

uint64_t trace_call_leave(const struct trace_call *call)
{
	uint64_t end_ns = host_time_ns();
	struct trace_record record = {
		.kind = TRACE_HOST_CALL,
		.name = call->name,
		.start_ns = call->start_ns,
		.duration_ns = end_ns - call->start_ns,
		.flow = thread.flow,
	};
	thread.flow = call->outer_flow;
	thread.call_start_ns = call->outer_start_ns;
	trace_write(&record);
	return end_ns;
}
