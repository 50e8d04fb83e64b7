#include "cli/profile/watch.h"

#include "cli/output.h"
#include "cli/profile/posted_code.h"
#include "counters/perf_group.h"
#include "counters/perf_listed.h"
#include "util/file.h"
#include "util/host_time.h"
#include "util/word_list.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	ROOM_FOR_CODE = 1 << 30, /* Only what is used takes memory. */
	/*
	 * While threads are likely to appear, the board is read often, so that their first kernels have
	 * samples.
	 */
	EAGER_NS = 10000000,
	EAGER_PAUSE_NS = 400000,
	DRAINING_PAUSE_NS = 5000000,
	STOPPING_PAUSE_NS = 2500000, /* On average. */
	TICKS_BETWEEN_SWEEPS = 256,
};

/* What the tool knows of a seat. */
struct watched_thread {
	struct watch *watch;
	pid_t tid, pid;
	board_family family;
	unsigned turns;
	bool was_in_kernel, has_ended;
	struct perf_ring ring; /* If it is closed, the thread is sampled by stopping it. */
};

struct watch {
	int fd;
	struct board *board;
	struct posted_codes codes;
	struct line_columns columns;
	struct perf_code events[MOST_SAMPLED_EVENTS];
	char *event_names[MOST_SAMPLED_EVENTS];
	unsigned event_count;
	bool used_perf, used_stops;
	int perf_error, stop_error;
	uint64_t ticks, eager_until_ns;
	struct watched_thread threads[BOARD_SEATS];
};

static bool find_event(const char *name, struct perf_code *code)
{
#define AS_NAMED(id, name, kind, number, ...) { name, { .type = PERF_TYPE_##kind, .config = (number) } },
	static const struct {
		const char *name;
		struct perf_code code;
	} listed[] = { LISTED_EVENTS(AS_NAMED) };
	for (size_t i = 0; i < ARRAY_SIZE(listed); i++)
		if (!strcmp(name, listed[i].name)) {
			*code = listed[i].code;
			return true;
		}
	const char *description;
	return perf_code_from_name(name, code, &description);
}

static bool choose_count(struct watch *watch, const char *name)
{
#define AS_COUNT(id, name, unit, is_exact, ...) { name, is_exact },
	static const struct {
		const char *name;
		bool is_exact;
	} counts[] = { KERNEL_COUNT_LIST(AS_COUNT) };
	bool found = false;
	for (int kind = 0; kind < KERNEL_COUNTS; kind++)
		if (!strcmp(name, counts[kind].name) ||
		    (counts[kind].is_exact && !strcmp(name, ALL_EXACT_COUNTERS)))
			found = watch->columns.counts[kind] = true;
	return found;
}

static void choose_event(struct watch *watch, const char *name)
{
	for (unsigned i = 0; i < watch->event_count; i++)
		if (!strcmp(name, watch->event_names[i]))
			return;
	struct perf_code *code = &watch->events[watch->event_count];
	if (watch->event_count < MOST_SAMPLED_EVENTS && find_event(name, code) &&
	    !perf_code_counts_kernel(code))
		watch->event_names[watch->event_count++] = format_text("%s", name);
}

/* Returns whether any of them is built into kernels. */
static bool choose_columns(struct watch *watch, const char *list)
{
	bool has_counts = false;
	for (struct word_list names = { .rest = list }; word_list_next(&names);)
		if (choose_count(watch, names.word))
			has_counts = true;
		else if (watch->columns.with_text)
			choose_event(watch, names.word);
	return has_counts;
}

static struct board *make_board(int fd, uint64_t bytes)
{
	/* A limit on the size of files holds for those in memory too. */
	sighandler_t inherited = signal(SIGXFSZ, SIG_IGN);
	struct board *board = fd < 0 || ftruncate(fd, bytes)
	                              ? MAP_FAILED
	                              : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	signal(SIGXFSZ, inherited);
	if (board == MAP_FAILED)
		return NULL;
	snprintf(board->release, sizeof board->release, "%s", CHRONOCL_VERSION);
	board->bytes = bytes;
	board->pid_namespace = pid_namespace();
	board->used_bytes = sizeof *board;
	return board;
}

static void watch_free(struct watch *watch)
{
	posted_codes_free(&watch->codes);
	if (watch->board)
		munmap(watch->board, watch->codes.board_bytes);
	file_close(watch->fd);
	for (unsigned i = 0; i < watch->event_count; i++)
		free(watch->event_names[i]);
	free(watch);
}

struct watch *watch_begin(bool samples_lines, const char *counters)
{
	struct watch *watch = allocate(1, sizeof *watch);
	watch->columns.with_text = samples_lines;
	bool wants_lines = choose_columns(watch, counters) || samples_lines;
	uint64_t bytes = sizeof(struct board) + (wants_lines ? ROOM_FOR_CODE : 0);
	watch->fd = file_above_standard_streams(memfd_create("chronocl-board", MFD_CLOEXEC));
	if (!(watch->board = make_board(watch->fd, bytes))) {
		if (wants_lines)
			print_message(
				"cannot share memory with the program: %s; it runs without a line profile",
				strerror(errno));
		watch_free(watch);
		return NULL;
	}
	watch->board->wishes =
		(wants_lines ? BOARD_WANTS_LINES : 0) | (samples_lines ? BOARD_WANTS_SAMPLES : 0);
	watch->codes = (struct posted_codes){ .board = watch->board, .board_bytes = bytes };
	char *path = format_text("/proc/%d/fd/%d", getpid(), watch->fd);
	setenv(BOARD_VARIABLE, path, true);
	free(path);
	return watch;
}

static void add_sample(void *context, const struct sample *sample)
{
	const struct watched_thread *thread = context;
	posted_codes_add_sample(&thread->watch->codes, thread->pid, thread->family, sample,
	                        thread->was_in_kernel);
}

static bool is_alive(const struct watched_thread *thread)
{
	return thread->pid > 0 && thread->tid > 0 && !tgkill(thread->pid, thread->tid, 0);
}

static void meet_thread(struct watch *watch, struct watched_thread *thread, const struct board_seat *seat)
{
	perf_ring_close(&thread->ring);
	*thread = (struct watched_thread){ .watch = watch, .tid = seat->tid };
	thread->pid = seat->pid;
	thread->family = seat->family;
	if ((thread->has_ended = !is_alive(thread)))
		return;
	if (!perf_ring_open(&thread->ring, thread->tid, watch->events, watch->event_count)) {
		watch->perf_error = errno == ESRCH ? watch->perf_error : errno;
		return;
	}
	watch->used_perf = true;
	for (unsigned i = 0; i < watch->event_count; i++)
		if (thread->ring.ids[1 + i])
			watch->columns.event_names[i] = watch->event_names[i];
}

static void drain(struct watched_thread *thread, const struct board_seat *seat)
{
	unsigned turns = seat->turns;
	thread->was_in_kernel = turns % 2 || turns != thread->turns;
	thread->turns = turns;
	if (thread->ring.page)
		perf_ring_drain(&thread->ring, add_sample, thread);
}

static void stop_and_sample(struct watch *watch, struct watched_thread *thread)
{
	if (!is_alive(thread))
		thread->has_ended = true;
	else if (sample_by_stopping(thread->tid, add_sample, thread))
		watch->used_stops = true;
	else if (errno != ESRCH)
		watch->stop_error = errno;
}

static unsigned seats_in_use(const struct watch *watch)
{
	return min_u64(watch->board->seats_dealt, BOARD_SEATS);
}

uint64_t watch_sample(void *context)
{
	struct watch *watch = context;
	bool is_eager = posted_codes_read_new(&watch->codes) || !seats_in_use(watch), has_stops = false;
	bool sweeps = ++watch->ticks % TICKS_BETWEEN_SWEEPS == 0;
	for (unsigned i = 0; i < seats_in_use(watch); i++) {
		struct watched_thread *thread = &watch->threads[i];
		const struct board_seat *seat = &watch->board->seats[i];
		drain(thread, seat);
		if (seat->tid != thread->tid) {
			meet_thread(watch, thread, seat);
			drain(thread, seat);
			is_eager = true;
		}
		if (sweeps && thread->ring.page && (thread->has_ended = !is_alive(thread)))
			perf_ring_close(&thread->ring);
		if (thread->ring.page || thread->has_ended || !thread->tid)
			continue;
		has_stops = true;
		if (seat->turns % 2)
			stop_and_sample(watch, thread);
	}
	if (has_stops)
		return STOPPING_PAUSE_NS / 2 + watch->ticks * UINT64_C(1545089) % STOPPING_PAUSE_NS;
	if (is_eager)
		watch->eager_until_ns = host_time_ns() + EAGER_NS;
	return host_time_ns() < watch->eager_until_ns ? EAGER_PAUSE_NS : DRAINING_PAUSE_NS;
}

/* NULL if all went well. */
static char *explain_gaps(const struct watch *watch)
{
	if (watch->stop_error && !watch->used_stops)
		return format_text(
			"%s could not be sampled: perf events are refused (%s), and so is ptrace (%s). A "
			"debugger may be attached, or a sandbox may forbid both.",
			watch->used_perf ? "Some threads" : "Time", strerrordesc_np(watch->perf_error),
			strerrordesc_np(watch->stop_error));
	if (watch->board->codes_refused)
		return format_text("%u kernels have no lines, because those before them took all the room.",
		                   watch->board->codes_refused);
	return NULL;
}

static void visit_unfinished(const struct watch *watch, trace_visitor *visit, void *context)
{
	for (unsigned i = 0; i < seats_in_use(watch); i++) {
		const struct board_seat *seat = &watch->board->seats[i];
		if (seat->turns % 2 == 0)
			continue;
		char *name = format_text("%.*s", (int)sizeof seat->kernel, seat->kernel);
		visit(context, &(struct trace_record){ .kind = TRACE_UNFINISHED, .name = name });
		free(name);
	}
}

void watch_end(struct watch *watch, trace_visitor *visit, void *context)
{
	unsetenv(BOARD_VARIABLE);
	posted_codes_read_new(&watch->codes);
	for (unsigned i = 0; i < seats_in_use(watch); i++) {
		drain(&watch->threads[i], &watch->board->seats[i]);
		perf_ring_close(&watch->threads[i].ring);
	}
	visit_unfinished(watch, visit, context);
	char *reason = explain_gaps(watch);
	if (watch->columns.with_text || reason)
		visit(context, &(struct trace_record){ .kind = TRACE_SAMPLING,
		                                       .method = watch->used_stops  ? "ptrace"
		                                                 : watch->used_perf ? "perf"
		                                                                    : NULL,
		                                       .reason = reason });
	free(reason);
	posted_codes_visit_lines(&watch->codes, &watch->columns, visit, context);
	watch_free(watch);
}
