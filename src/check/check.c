/* The checker's settings, and its place in the life of the process. */
#include "check/check.h"

#include "abi/variant.h"
#include "check/host/host.h"
#include "check/report.h"
#include "util/debug.h"
#include "util/host_time.h"

#include <fnmatch.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct kind_choice kinds;
static char *kernel_patterns;
static uint64_t timeout_ns;

bool check_wants(enum finding_kind kind)
{
	return kinds.reported & 1u << kind;
}

bool check_fails(enum finding_kind kind)
{
	return kinds.failing & 1u << kind;
}

uint64_t check_timeout_ns(void)
{
	return timeout_ns;
}

static bool is_chosen(const char *kernel)
{
	/* Only commas divide them, since the name of a C++ kernel may have spaces in it. */
	for (const char *rest = kernel_patterns; rest && *(rest += strspn(rest, ", "));) {
		char pattern[256];
		int length = strcspn(rest, ",");
		snprintf(pattern, sizeof pattern, "%.*s", length, rest);
		if (!fnmatch(pattern, kernel, 0))
			return true;
		rest += length;
	}
	return !kernel_patterns;
}

uint32_t check_variant_flags(const struct kernel_info *kernel)
{
	static const uint32_t needs[FINDING_KINDS] = {
		[FINDING_OUT_OF_BOUNDS] = VARIANT_CHECKED,
		[FINDING_MISALIGNED] = VARIANT_CHECKS_ALIGNMENT,
		[FINDING_READ_ONLY] = VARIANT_CHECKS_BY_GROUP | VARIANT_CHECKS_ACCESSES,
		[FINDING_RACE] = VARIANT_CHECKS_BY_GROUP | VARIANT_CHECKS_ACCESSES | VARIANT_CHECKS_RACES,
		[FINDING_DIVERGENT_BARRIER] = VARIANT_CHECKS_BY_GROUP,
		[FINDING_UNINITIALISED] = VARIANT_CHECKS_BY_GROUP | VARIANT_CHECKS_VALUES,
		[FINDING_MISSING_DEPENDENCY] = VARIANT_CHECKS_BY_GROUP | VARIANT_CHECKS_ACCESSES,
	};
	uint32_t flags = timeout_ns ? VARIANT_CHECKS_LOOPS : 0;
	for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++)
		flags |= check_wants(kind) ? needs[kind] : 0;
	/* Where groups are flattened, a lane's ids follow only from those of its group. */
	if (flags && kernel->traits & KERNEL_RUNS_BY_SUB_GROUP)
		flags |= VARIANT_CHECKS_BY_GROUP;
	return flags && is_chosen(kernel_title(kernel)) ? flags | VARIANT_CHECKED : 0;
}

static void read_timeout(void)
{
	enum { MOST_SECONDS = 1000000000 };
	const char *text = secure_getenv(CHECK_TIMEOUT_VARIABLE);
	if (!text || !*text)
		return;
	/* The host may have chosen a locale with a decimal comma. */
	char *end = NULL;
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	double seconds = plain ? strtod_l(text, &end, plain) : 0;
	if (plain)
		freelocale(plain);
	if (end && seconds > 0 && !*end)
		timeout_ns = max_u64((seconds < MOST_SECONDS ? seconds : MOST_SECONDS) * NS_PER_SECOND, 1);
	else
		report_unchecked("",
		                 CHECK_TIMEOUT_VARIABLE " is not a number of seconds, so there is no limit");
}

static void object_made(struct object *object, enum object_type type)
{
	if (type == OBJECT_QUEUE)
		order_queue_made();
	if (type != OBJECT_EVENT && type != OBJECT_MUTABLE_COMMAND)
		leaks_add(object, type);
}

void check_event_given(struct event *event)
{
	leaks_add(&event->base, OBJECT_EVENT);
}

static void object_ended(struct object *object, enum object_type type)
{
	leaks_remove(object);
	if (type == OBJECT_MEM)
		memory_ended((struct mem *)object);
	else if (type == OBJECT_EVENT)
		order_event_ended((struct event *)object);
	else if (type == OBJECT_QUEUE)
		order_queue_ended((struct queue *)object);
}

static void svm_freed(struct mem *allocation)
{
	leaks_remove(&allocation->base);
	memory_of(allocation)->is_freed = true;
}

static void after_fork(void)
{
	report_after_fork();
	leaks_after_fork();
	order_after_fork();
	commands_after_fork();
	memory_after_fork();
}

void check_start(void)
{
	static const struct observer checker = {
		.object_made = object_made,
		.object_ended = object_ended,
		.mem_made = memory_made,
		.svm_freed = svm_freed,
		.command_queued = order_command_queued,
		.command_copied = command_copied,
		.command_retired = command_retired,
		.user_event_set = order_user_event_set,
		.event_seen = order_event_seen,
		.queue_finished = order_queue_finished,
	};
	const char *list = secure_getenv(CHECK_VARIABLE), *patterns = secure_getenv(CHECK_KERNELS_VARIABLE);
	if (!list || !*list || !strcmp(list, "0"))
		return;
	const char *unknown = choose_kinds(list, &kinds);
	if (unknown)
		choose_kinds("1", &kinds);
	report_start();
	if (unknown)
		report_unchecked("", CHECK_VARIABLE " names no kind at '%s', so all kinds are looked for",
		                 unknown);
	kernel_patterns = patterns && *patterns ? strdup(patterns) : NULL;
	read_timeout();
	calls_start();
	pthread_atfork(NULL, NULL, after_fork);
	observer = &checker;
}

/* It runs after the application's own exit handlers and destructors, which may still release objects. */
__attribute__((destructor)) static void check_end(void)
{
	if (!checks_are_on())
		return;
	leaks_report();
	report_end();
}
