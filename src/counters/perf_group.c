#include "counters/perf_group.h"

#include "util/file.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

bool perf_code_is_hardware(const struct perf_code *code)
{
	return code->type != PERF_TYPE_SOFTWARE && code->type != PERF_TYPE_TRACEPOINT;
}

bool perf_code_is_generic(const struct perf_code *code)
{
	return (code->type == PERF_TYPE_HARDWARE || code->type == PERF_TYPE_HW_CACHE) &&
	       !(code->config >> PERF_PMU_TYPE_SHIFT);
}

const char *perf_code_unit(const struct perf_code *code)
{
	if (code->type == PERF_TYPE_SOFTWARE && code->config <= PERF_COUNT_SW_TASK_CLOCK)
		return "ns";
	return code->type == PERF_TYPE_HARDWARE && code->config == PERF_COUNT_HW_CPU_CYCLES ? "cycles"
	                                                                                    : "count";
}

/* Such an event would always count 0 in user space. */
static bool happens_in_kernel(const struct perf_code *code)
{
	if (code->type != PERF_TYPE_SOFTWARE)
		return code->type == PERF_TYPE_TRACEPOINT;
	return code->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
	       code->config == PERF_COUNT_SW_CPU_MIGRATIONS || code->config == PERF_COUNT_SW_CGROUP_SWITCHES;
}

bool perf_code_counts_kernel(const struct perf_code *code)
{
	return code->includes_kernel || happens_in_kernel(code);
}

static int open_event(const struct perf_group *group, const struct perf_code *code, uint32_t pmu_type)
{
	int leader = group->count ? group->fds[0] : -1;
	struct perf_event_attr attr = {
		.size = sizeof attr,
		.type = code->type,
		.config = code->config |
		          (perf_code_is_generic(code) ? (uint64_t)pmu_type << PERF_PMU_TYPE_SHIFT : 0),
		.config1 = code->config1,
		.config2 = code->config2,
		.read_format =
			PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = leader < 0,
		.exclude_user = code->skips_user_space,
		.exclude_kernel = !perf_code_counts_kernel(code),
		.exclude_hv = true,
	};
	const long this_thread = 0, any_cpu = -1;
	return file_above_standard_streams(
		syscall(SYS_perf_event_open, &attr, this_thread, any_cpu, leader, PERF_FLAG_FD_CLOEXEC));
}

static atomic_uint open_events;

/*
 * The descriptors are the program's, and many CPUs and queues could use them all. So events get at most half
 * of its limit, and none of the last eighth: a new descriptor has the lowest free number.
 */
static bool leaves_enough(int fd)
{
	struct rlimit limit;
	unsigned events = ++open_events;
	return getrlimit(RLIMIT_NOFILE, &limit) ||
	       (events <= limit.rlim_cur / 2 && (rlim_t)fd < limit.rlim_cur - limit.rlim_cur / 8);
}

static void close_event(int fd)
{
	file_close(fd);
	open_events--;
}

bool perf_group_add(struct perf_group *group, const struct perf_code *code, uint32_t pmu_type)
{
	int fd = open_event(group, code, pmu_type);
	if (fd < 0)
		return false;
	if (!leaves_enough(fd)) {
		close_event(fd);
		errno = EMFILE;
		return false;
	}
	group->pages[group->count] = perf_code_is_hardware(code) ? perf_page_map(fd) : NULL;
	group->fds[group->count++] = fd;
	group->needs_slots |= perf_code_is_hardware(code);
	return true;
}

void perf_group_close(struct perf_group *group)
{
	while (group->count) {
		perf_page_unmap(group->pages[--group->count]);
		close_event(group->fds[group->count]);
	}
}

/* The events of a group run together, so the leader's times are those of all. */
static bool read_pages(const struct perf_group *group, struct perf_reading *reading)
{
	for (unsigned i = 0; i < group->count; i++) {
		struct perf_sample sample;
		if (!group->pages[i] || !perf_page_read(group->pages[i], &sample))
			return false;
		reading->values[i] = sample.value;
		if (!i) {
			reading->enabled_ns = sample.enabled_ns;
			reading->running_ns = sample.running_ns;
		}
	}
	return true;
}

static bool read_group(const struct perf_group *group, struct perf_reading *reading)
{
	size_t size = offsetof(struct perf_reading, values) + group->count * sizeof(uint64_t);
	return read_pages(group, reading) || read(group->fds[0], reading, size) == (ssize_t)size;
}

void perf_group_start(struct perf_group *group)
{
	if (!group->is_on)
		ioctl(group->fds[0], PERF_EVENT_IOC_ENABLE, 0);
	group->is_on = true;
	group->started = read_group(group, &group->first);
}

bool perf_group_stop(struct perf_group *group, struct perf_reading *change)
{
	bool known = group->started && read_group(group, change);
	/* Software events crowd nothing out, and leaving them on saves two system calls a command. */
	if (group->needs_slots) {
		ioctl(group->fds[0], PERF_EVENT_IOC_DISABLE, 0);
		group->is_on = false;
	}
	if (!known)
		return false;
	change->enabled_ns -= group->first.enabled_ns;
	change->running_ns -= group->first.running_ns;
	for (unsigned i = 0; i < group->count; i++)
		change->values[i] -= group->first.values[i];
	return true;
}

bool perf_group_runs(struct perf_group *group)
{
	struct perf_reading change = { 0 };
	perf_group_start(group);
	return perf_group_stop(group, &change) && change.enabled_ns && change.running_ns == change.enabled_ns;
}
