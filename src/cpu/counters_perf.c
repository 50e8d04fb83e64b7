/*
 * perf events, for each thread that works on a queue's commands.
 *
 * Those threads come and go, so the queue has a table whose entries each hold one thread's events. Choosing
 * counters opens an entry for each compute unit, which proves that the events and descriptors can be had. A
 * thread that arrives reopens such an entry for itself, and keeps it for later commands.
 */
#include "cpu/counters.h"

#include "counters/perf_listed.h"
#include "counters/perf_set.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

_Static_assert(PERF_GROUP_MAX_EVENTS - SET_MAX_COUNTERS >= 0, "a queue's events fit in one group");

#define AS_ID(id, ...) id,
#define AS_SPEC(id, name, type, config, unit, description) \
	{ id, name, description, unit,                     \
	  PERF_TYPE_##type == PERF_TYPE_SOFTWARE ? 0 : CL_COUNTER_HARDWARE_CHRONOCL },
#define AS_CODE(id, name, kind, number, ...) { .type = PERF_TYPE_##kind, .config = (number) },

enum { LISTED_EVENTS(AS_ID) LISTED_COUNT };
static const struct counter_spec counters[] = { LISTED_EVENTS(AS_SPEC) };
static const struct perf_code listed_codes[] = { LISTED_EVENTS(AS_CODE) };

/* Those found by name have the local ids after the listed ones. */
static struct perf_code found_codes[DIRECTORY_MAX_COUNTERS];
static uint32_t found_count;

static struct perf_code code_of(uint32_t local_id)
{
	return local_id < LISTED_COUNT ? listed_codes[local_id] : found_codes[local_id - LISTED_COUNT];
}

static bool resolve(const char *name, struct counter_spec *spec)
{
	struct perf_code code;
	const char *description;
	if (!perf_code_from_name(name, &code, &description))
		return false;
	/* By the time that these run out, the directory is full and refuses the counter. */
	if (found_count < ARRAY_SIZE(found_codes))
		found_codes[found_count++] = code;
	*spec = (struct counter_spec){ LISTED_COUNT + found_count - 1, name, description,
		                       perf_code_unit(&code),
		                       perf_code_is_hardware(&code) ? CL_COUNTER_HARDWARE_CHRONOCL : 0 };
	return true;
}

/* Whether the events open, and then run together. Fails with errno. */
static bool can_run(const struct perf_code *codes, unsigned count)
{
	struct perf_events events = { 0 };
	for (unsigned i = 0; i < count; i++)
		perf_events_add(&events, codes[i]);
	struct perf_set set;
	bool opened = perf_set_open(&set, &events);
	perf_set_close(&set);
	return opened && perf_events_fit(&events);
}

/* Debian's and Ubuntu's kernels refuse every event at their default levels, 3 and 4. */
static void explain_denial(const struct perf_code *code, char reason[COUNTER_REASON_BYTES])
{
	char text[16] = "";
	int fd = open("/proc/sys/kernel/perf_event_paranoid", O_RDONLY | O_CLOEXEC);
	long level = fd >= 0 && read(fd, text, sizeof text - 1) > 0 ? strtol(text, NULL, 10) : LONG_MIN;
	file_close(fd);
	int needed = perf_code_counts_kernel(code) ? 1 : 2;
	if (level > needed)
		snprintf(reason, COUNTER_REASON_BYTES,
		         "kernel.perf_event_paranoid is %ld; run 'sudo sysctl kernel.perf_event_paranoid=%d' "
		         "on the host",
		         level, needed);
	else
		snprintf(reason, COUNTER_REASON_BYTES,
		         "a container or a security policy forbids perf_event_open, not "
		         "kernel.perf_event_paranoid; grant CAP_PERFMON, as with 'docker run --cap-add "
		         "PERFMON'");
}

static const char *explain(int error, const struct perf_code *code)
{
	switch (error) {
	case ENOSYS: return "the kernel or a sandbox has no perf_event_open; the exact counters need none";
	case EBUSY: return "something else is using the performance monitoring unit; stop other profilers";
	default:
		return perf_code_is_hardware(code) && !can_run(&listed_codes[CYCLES], 1)
		               ? "this machine has no performance monitoring unit; in a virtual one, enable "
		                 "it in the hypervisor, or use the exact counters"
		               : "this processor or kernel does not have the event; 'perf list' shows those "
		                 "that it has";
	}
}

static bool available(struct device *device, uint32_t local_id, char reason[COUNTER_REASON_BYTES])
{
	(void)device;
	struct perf_code code = code_of(local_id);
	if (can_run(&code, 1) || is_shortage(errno))
		return true;
	if (errno == EACCES || errno == EPERM)
		explain_denial(&code, reason);
	else
		snprintf(reason, COUNTER_REASON_BYTES, "%s", explain(errno, &code));
	return false;
}

/* Found by trial, because a watchdog or a hypervisor may keep some of those that the processor has. */
static unsigned hardware_slots(struct device *device)
{
	(void)device;
	struct perf_code codes[PERF_GROUP_MAX_EVENTS] = { listed_codes[CYCLES] };
	unsigned slots = 0;
	for (; slots + 1 < ARRAY_SIZE(codes); slots++) {
		codes[slots + 1] = listed_codes[BRANCH_MISSES]; /* No processor has a fixed counter for it. */
		if (!can_run(codes, slots + 2))
			break;
	}
	return slots;
}

/* Besides the device's workers, these leave room for threads of the application's and of other queues. */
enum { ENTRIES_PER_UNIT = 2, EXTRA_ENTRIES = 8, NOBODY = 0 };

struct entry {
	_Atomic uint64_t owner;
	atomic_bool busy;
	struct perf_set events;
};

struct event_table {
	struct perf_events chosen;
	unsigned entry_count;
	struct entry entries[];
};

/* Unlike a thread id, this is never used again. */
static uint64_t this_thread(void)
{
	static _Atomic uint64_t last;
	static _Thread_local uint64_t serial;
	return serial ? serial : (serial = ++last);
}

static void close_table(struct counter_group *group)
{
	struct event_table *table = group->state;
	for (unsigned i = 0; i < table->entry_count; i++)
		perf_set_close(&table->entries[i].events);
	free(table);
}

/* Each event runs alone. */
static const char *explain_set(int error)
{
	switch (error) {
	case ENOMEM: return "there is not enough memory";
	case EMFILE:
	case ENFILE:
		return "the program would be left too few file descriptors; raise their limit with 'ulimit "
		       "-n'";
	default: return "the hardware events do not fit together; choose fewer";
	}
}

static cl_int open_table(struct device *device, struct counter_group *group)
{
	unsigned units = device->info.max_compute_units,
		 entry_count = ENTRIES_PER_UNIT * units + EXTRA_ENTRIES;
	struct event_table *table = group->state =
		calloc(1, sizeof *table + entry_count * sizeof(struct entry));
	if (!table)
		return out_of_memory();
	table->entry_count = entry_count;
	for (unsigned i = 0; i < group->count; i++)
		perf_events_add(&table->chosen, code_of(group->local_ids[i]));
	bool opened = perf_events_fit(&table->chosen);
	for (unsigned unit = 0; opened && unit < units; unit++)
		opened = perf_set_open(&table->entries[unit].events, &table->chosen);
	if (opened)
		return CL_SUCCESS;
	group->refusal = explain_set(errno);
	close_table(group);
	return api_error(CL_OUT_OF_RESOURCES, "the perf events cannot be counted: %s", group->refusal);
}

/* Takes the first entry that is free and has that owner. */
static struct entry *take_entry(struct event_table *table, uint64_t owner)
{
	for (struct entry *entry = table->entries; entry < table->entries + table->entry_count; entry++) {
		if (entry->owner != owner || atomic_exchange(&entry->busy, true))
			continue;
		if (entry->owner == owner)
			return entry;
		entry->busy = false;
	}
	return NULL;
}

/* Keeps the thread's entry if any events open. Unless all do, the next command tries again. */
static bool reopen_for_this_thread(struct entry *entry, const struct counter_group *group)
{
	const struct event_table *table = group->state;
	perf_set_close(&entry->events);
	entry->owner = perf_set_open(&entry->events, &table->chosen) ? this_thread() : NOBODY;
	bool counts_any = entry->events.group_count;
	entry->busy = counts_any;
	return counts_any;
}

/* For when entries or descriptors have run out. The oldest thread is the likeliest to have gone. */
static struct entry *take_oldest_entry(struct event_table *table)
{
	uint64_t oldest = UINT64_MAX;
	for (struct entry *entry = table->entries; entry < table->entries + table->entry_count; entry++)
		if (entry->owner != NOBODY && !entry->busy)
			oldest = min_u64(oldest, entry->owner);
	return take_entry(table, oldest);
}

static struct entry *find_entry(const struct counter_group *group)
{
	struct entry *entry = take_entry(group->state, this_thread());
	if (entry || ((entry = take_entry(group->state, NOBODY)) && reopen_for_this_thread(entry, group)))
		return entry;
	for (int attempt = 0; attempt < EXTRA_ENTRIES; attempt++)
		if ((entry = take_oldest_entry(group->state)))
			return reopen_for_this_thread(entry, group) ? entry : NULL;
	return NULL;
}

static void *enter(const struct counter_group *group, const struct counted_share *share)
{
	(void)share;
	struct entry *entry = find_entry(group);
	if (entry)
		perf_set_start(&entry->events);
	return entry;
}

static void leave(const struct counter_group *group, const struct counted_share *share, void *token)
{
	struct entry *entry = token;
	uint64_t values[PERF_GROUP_MAX_EVENTS];
	uint32_t known = entry ? perf_set_stop(&entry->events, values) : 0;
	if (entry)
		entry->busy = false;
	for (unsigned i = 0; i < group->count; i++)
		counts_add(share->counts, group, i, share->part,
		           known >> i & 1 ? values[i] : CL_COUNTER_NO_VALUE_CHRONOCL);
}

const struct cpu_provider perf_provider = {
	.base = { "perf", counters, ARRAY_SIZE(counters), .resolve = resolve, .available = available,
	          .hardware_slots = hardware_slots, .open = open_table, .close = close_table },
	.enter = enter,
	.leave = leave,
};
