#include "check/report.h"

#include "check/check.h"
#include "check/findings/suppressions.h"
#include "util/file.h"
#include "util/lock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FINDINGS = 4096 };

struct reported {
	uint64_t key;
	struct byte_writer record; /* Empty for one that is left out. */
	_Atomic uint64_t count, logged;
};

static struct lock lock;
static struct reported *findings[MOST_FINDINGS];
static unsigned finding_count;
static atomic_bool has_checked_launch;

static struct suppressions suppressions;
static char *log_path;
static bool prints;

/* Where a debugger can stop. */
EXPORTED void chronocl_finding(const char *message);
__attribute__((noinline)) void chronocl_finding(const char *message)
{
	__asm__ volatile("" : : "r"(message) : "memory");
}

/*
 * One write, so that the records of several processes do not mix. The host may close any descriptor we keep.
 */
static bool append_to_log(const struct finding *finding)
{
	struct byte_writer record = { 0 };
	finding_write(&record, finding);
	int fd = log_path && !record.failed ? open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
	bool written = fd >= 0 && file_write(fd, (struct span){ record.data, record.size });
	file_close(fd);
	free(record.data);
	return written;
}

static void print(const struct finding *finding)
{
	struct blob text = { 0 };
	FILE *stream = open_memstream((char **)&text.data, &text.size);
	if (!stream)
		return;
	finding_print(stream, finding);
	if (!fclose(stream))
		fwrite(text.data, 1, text.size, stderr);
	free(text.data);
}

static bool recall(const struct reported *reported, struct finding *finding)
{
	return reported->record.size &&
	       finding_read(&(struct byte_reader){ reported->record.data, reported->record.size, false },
	                    finding);
}

static void log_repeats(struct reported *reported)
{
	struct finding finding;
	uint64_t count = reported->count, logged = reported->logged;
	if (count <= logged || !atomic_compare_exchange_strong(&reported->logged, &logged, count) ||
	    !recall(reported, &finding))
		return;
	finding.count = count - logged;
	append_to_log(&finding);
}

/* A process may end without its destructors. The tool then still has at least half of each count. */
void report_again(struct reported *reported, uint64_t times)
{
	if (reported && atomic_fetch_add(&reported->count, times) + times >= 2 * reported->logged && log_path)
		log_repeats(reported);
}

static struct reported *add(const struct finding *finding, uint64_t key)
{
	struct reported *reported = malloc(sizeof *reported);
	if (!reported)
		return NULL;
	*reported = (struct reported){ .key = key, .count = finding->count, .logged = finding->count };
	findings[finding_count++] = reported;
	if (is_suppressed(&suppressions, finding))
		return reported;
	finding_write(&reported->record, finding);
	if (!append_to_log(finding) || prints)
		print(finding);
	return reported;
}

struct reported *report_finding(const struct finding *finding)
{
	if (!check_wants(finding->kind))
		return NULL;
	uint64_t key = finding_key(finding);
	struct reported *known = NULL, *added = NULL;
	lock_acquire(&lock);
	for (unsigned i = 0; i < finding_count && !known; i++)
		known = findings[i]->key == key ? findings[i] : NULL;
	/* Failed calls and leaks may not crowd out the rest. */
	bool is_minor = finding->kind == FINDING_API_ERROR || finding->kind == FINDING_LEAK;
	unsigned room = finding->kind == FINDING_UNCHECKED ? MOST_FINDINGS
	                : is_minor                         ? MOST_FINDINGS / 2
	                                                   : MOST_FINDINGS - 1;
	bool is_full = !known && finding_count >= room;
	if (!known && !is_full)
		added = add(finding, key);
	lock_release(&lock);
	report_again(known, finding->count);
	if (is_full && finding->kind != FINDING_UNCHECKED)
		report_unchecked("", "there are too many findings, and further ones are left out");
	if (added && added->record.size && check_fails(finding->kind))
		chronocl_finding(finding->message);
	return known ? known : added;
}

void report_unchecked(const char *kernel, const char *format, ...)
{
	char message[MESSAGE_BYTES];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(message, sizeof message, format, arguments);
	va_end(arguments);
	struct finding finding = new_finding(FINDING_UNCHECKED, message);
	finding.kernel = kernel;
	report_finding(&finding);
}

void report_checked_launch(void)
{
	if (atomic_exchange(&has_checked_launch, true))
		return;
	struct finding sign = new_finding(FINDING_UNCHECKED, "");
	sign.count = 0;
	append_to_log(&sign);
}

void report_start(void)
{
	const char *log = secure_getenv(CHECK_LOG_VARIABLE),
		   *path = secure_getenv(CHECK_SUPPRESSIONS_VARIABLE);
	log_path = log && *log ? strdup(log) : NULL;
	prints = !log_path || secure_getenv(CHECK_ECHO_VARIABLE);
	char message[MESSAGE_BYTES];
	if (path && *path && !suppressions_load(&suppressions, path, message, sizeof message))
		report_unchecked("", "nothing is suppressed: %s", message);
}

/* The parent answers for what it had found. */
void report_after_fork(void)
{
	lock = (struct lock){ 0 };
	for (unsigned i = 0; i < finding_count; i++)
		findings[i]->count = findings[i]->logged = 0;
}

void report_end(void)
{
	lock_acquire(&lock);
	for (unsigned i = 0; i < finding_count; i++) {
		struct finding finding;
		if (log_path) {
			log_repeats(findings[i]);
		} else if (findings[i]->count > 1 && recall(findings[i], &finding)) {
			const struct frame *frame = principal_frame(finding.sides);
			fprintf(stderr, "chronocl: %" PRIu64 " times in all: %s%s%s%s%.0u\n",
			        (uint64_t)findings[i]->count, finding_kinds[finding.kind].name,
			        *finding.kernel ? " in kernel " : "", finding.kernel,
			        frame && frame->line ? " at line " : "", frame ? (unsigned)frame->line : 0);
		}
	}
	lock_release(&lock);
}
