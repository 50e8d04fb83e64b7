#include "metrics/perf_group.h"

#include "util/file.h"

#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

bool perf_code_is_hardware(const struct perf_code *code)
{
	return code->type != PERF_TYPE_SOFTWARE && code->type != PERF_TYPE_TRACEPOINT;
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

static int open_event(const struct perf_group *group, const struct perf_code *code)
{
	int leader = group->count ? group->fds[0] : -1;
	struct perf_event_attr attr = {
		.size = sizeof attr,
		.type = code->type,
		.config = code->config,
		.config1 = code->config1,
		.config2 = code->config2,
		.read_format =
			PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = leader < 0,
		.exclude_user = code->skips_user_space,
		.exclude_kernel = !code->includes_kernel && !happens_in_kernel(code),
		.exclude_hv = true,
	};
	const long this_thread = 0, any_cpu = -1;
	return file_above_standard_streams(
		syscall(SYS_perf_event_open, &attr, this_thread, any_cpu, leader, PERF_FLAG_FD_CLOEXEC));
}

bool perf_group_open(struct perf_group *group, const struct perf_code *codes, unsigned count)
{
	*group = (struct perf_group){ 0 };
	for (unsigned i = 0; i < count; i++) {
		int fd = open_event(group, &codes[i]);
		if (fd < 0) {
			perf_group_close(group);
			return false;
		}
		group->fds[group->count++] = fd;
		group->needs_slots |= perf_code_is_hardware(&codes[i]);
	}
	/* Software events crowd nothing out, and leaving them on saves two system calls a command. */
	if (!group->needs_slots)
		ioctl(group->fds[0], PERF_EVENT_IOC_ENABLE, 0);
	return true;
}

void perf_group_close(struct perf_group *group)
{
	while (group->count)
		file_close(group->fds[--group->count]);
}

static bool read_group(const struct perf_group *group, struct perf_reading *reading)
{
	size_t size = offsetof(struct perf_reading, values) + group->count * sizeof(uint64_t);
	return read(group->fds[0], reading, size) == (ssize_t)size;
}

void perf_group_start(struct perf_group *group)
{
	if (!group->count)
		return;
	if (group->needs_slots)
		ioctl(group->fds[0], PERF_EVENT_IOC_ENABLE, 0);
	group->started = read_group(group, &group->first);
}

bool perf_group_stop(struct perf_group *group, uint64_t values[PERF_GROUP_MAX_EVENTS])
{
	if (!group->count)
		return false;
	struct perf_reading last;
	bool whole = group->started && read_group(group, &last);
	if (group->needs_slots)
		ioctl(group->fds[0], PERF_EVENT_IOC_DISABLE, 0);
	if (!whole)
		return false;

	const struct perf_reading *first = &group->first;
	for (unsigned i = 0; i < group->count; i++)
		values[i] = last.values[i] - first->values[i];
	uint64_t enabled_ns = last.enabled_ns - first->enabled_ns;
	return enabled_ns && last.running_ns - first->running_ns == enabled_ns;
}
