/*
 * Hardware events, on pretended performance monitoring units. This program's syscall() opens each as the
 * software task clock. As the kernel does, it refuses a group that would not fit an empty unit, and never
 * runs one that does not fit beside the watchdog. With PRETEND_HYBRID, CPU 1 has a unit of its own.
 */
#include "counting.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { UNIT_COUNTERS = 4, SMALL_CORE_TYPE = 10, SYSCALL_ARGUMENTS = 6, MAX_DESCRIPTORS = 1 << 16 };

typedef long syscall_fn(long number, ...);

static unsigned char hardware_in_group[MAX_DESCRIPTORS]; /* By the leader's descriptor. */
static int refusal;                                      /* An errno for every event, or 0. */
static int taken_counters;                               /* By a watchdog or another profiler. */
static bool is_hybrid;
static const char *pretended_paranoia; /* What any file holds, unless it is NULL. */

static int error_for(const struct perf_event_attr *attr, uint32_t pmu, int leader)
{
	if (refusal || attr->type == PERF_TYPE_SOFTWARE)
		return refusal;
	if (pmu && (!is_hybrid || pmu != SMALL_CORE_TYPE || attr->type == PERF_TYPE_HW_CACHE))
		return ENOENT;
	return leader >= 0 && hardware_in_group[leader] == UNIT_COUNTERS ? EINVAL : 0;
}

static long open_event(syscall_fn *real, struct perf_event_attr attr, long thread, int leader, long flags)
{
	bool hardware = attr.type != PERF_TYPE_SOFTWARE;
	uint32_t pmu = hardware ? attr.config >> PERF_PMU_TYPE_SHIFT : 0;
	int error = error_for(&attr, pmu, leader);
	if (error) {
		errno = error;
		return -1;
	}
	if (hardware) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_TASK_CLOCK;
	}
	/* An event that is bound to the CPU where its thread is not, is enabled without running. */
	long cpu = hardware && is_hybrid ? pmu != 0 : -1;
	long fd = real(SYS_perf_event_open, &attr, thread, cpu, (long)leader, flags);
	if (fd >= 0)
		hardware_in_group[fd] = leader < 0 && hardware;
	if (fd >= 0 && leader >= 0)
		hardware_in_group[leader] += hardware;
	return fd;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
__attribute__((visibility("default"))) ssize_t read(int fd, void *data, size_t size)
{
	struct group_reading {
		uint64_t count, enabled_ns, running_ns;
	} *reading = data;
	if (pretended_paranoia)
		return snprintf(data, size, "%s", pretended_paranoia);
	ssize_t got = ((ssize_t(*)(int, void *, size_t))dlsym(RTLD_NEXT, "read"))(fd, data, size);
	if (got >= (ssize_t)sizeof *reading && hardware_in_group[fd] + taken_counters > UNIT_COUNTERS)
		reading->running_ns = 0;
	return got;
}

__attribute__((visibility("default"))) int close(int fd)
{
	if (fd >= 0)
		hardware_in_group[fd] = 0;
	return ((int (*)(int))dlsym(RTLD_NEXT, "close"))(fd);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
__attribute__((visibility("default"))) long syscall(long number, ...)
{
	syscall_fn *real = (syscall_fn *)dlsym(RTLD_NEXT, "syscall");
	long a[SYSCALL_ARGUMENTS];
	va_list arguments;
	va_start(arguments, number);
	for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
		a[i] = va_arg(arguments, long);
	va_end(arguments);
	if (number == SYS_perf_event_open)
		return open_event(real, *(struct perf_event_attr *)a[0], a[1], (int)a[3], a[4]);
	return real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static cl_event enqueue_fill(cl_context context, cl_command_queue queue)
{
	cl_event event;
	cl_mem buffer = clCreateBuffer(context, 0, 1 << 16, NULL, NULL);
	assert_cl(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 1 << 16, 0, NULL, &event));
	assert_cl(clReleaseMemObject(buffer));
	return event;
}

TEST(the_cycle_counter_runs_beside_full_slots_and_one_more_does_not_fit)
{
	require_counter("task-clock");
	cl_uint slots = 0;
	assert_cl(EXTENSION(clGetDeviceCountersInfoCHRONOCL)(
		test_device(), CL_DEVICE_COUNTERS_HARDWARE_SLOTS_CHRONOCL, sizeof slots, &slots, NULL));
	assert_int_equal(slots, UNIT_COUNTERS - 1);

	cl_command_queue queue = make_queue(0);
	assert_cl(choose_counters(queue, "page-faults,instructions,branch-misses,r01c2", true));
	assert_cl_status(choose_counters(queue, "instructions,branch-misses,r01c2,cache-misses", true),
	                 CL_OUT_OF_RESOURCES);
	assert_cl_status(choose_counters(queue, "cycles", true), CL_INVALID_VALUE);
	for (int round = 0; round < 2; round++) {
		cl_event event = enqueue_fill(test_context(), queue);
		assert_in_range(counted(event, "cycles"), 1, CL_COUNTER_NO_VALUE_CHRONOCL - 1);
		assert_in_range(counted(event, "r01c2"), 1, CL_COUNTER_NO_VALUE_CHRONOCL - 1);
		assert_cl(clReleaseEvent(event));
	}
	assert_cl(clReleaseCommandQueue(queue));
}

static void assert_measured(cl_event event, const char *name)
{
	assert_in_range(counted(event, name), 1, CL_COUNTER_NO_VALUE_CHRONOCL - 1);
}

TEST(a_set_is_accepted_exactly_if_it_runs)
{
	require_counter("task-clock");
	const char *full = "cycles,instructions,branch-misses,cache-misses";
	cl_command_queue queue = make_queue(0);
	assert_cl(choose_counters(queue, full, false));
	taken_counters = 1;
	cl_int beside_a_watchdog = choose_counters(queue, full, false);
	taken_counters = 0;
	assert_cl_status(beside_a_watchdog, CL_OUT_OF_RESOURCES);
	assert_cl(clReleaseCommandQueue(queue));
}

TEST(a_group_that_did_not_run_has_no_value_and_spares_the_others)
{
	require_counter("task-clock");
	cl_command_queue queue = make_queue(0);
	assert_cl(choose_counters(queue, "flops,task-clock", true));
	taken_counters = UNIT_COUNTERS;
	cl_event event = enqueue_fill(test_context(), queue);
	cl_ulong cycles = counted(event, "cycles");
	taken_counters = 0;
	assert_int_equal(cycles, CL_COUNTER_NO_VALUE_CHRONOCL);
	assert_int_equal(counted(event, "flops"), 0);
	assert_measured(event, "task-clock");
	assert_cl(clReleaseEvent(event) || clReleaseCommandQueue(queue));
}

static void move_to(int cpu)
{
	cpu_set_t one;
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	assert_false(sched_setaffinity(0, sizeof one, &one));
}

/* The small core lacks l1d-loads, and a raw event belongs to the large one. */
TEST(hybrid_events_count_on_each_core_that_has_them)
{
	require_counter("task-clock");
	struct family family = make_family();
	for (int core = FIRST; core <= SECOND; core++) {
		move_to(core);
		assert_cl(choose_counters(family.queues[core], "l1d-loads,instructions,r01c2,task-clock",
		                          true));
		cl_event event = enqueue_fill(family.context, family.queues[core]);
		assert_measured(event, "instructions");
		assert_measured(event, "cycles");
		assert_measured(event, "task-clock");
		assert_int_equal(counted(event, "l1d-loads") == CL_COUNTER_NO_VALUE_CHRONOCL, core == SECOND);
		assert_int_equal(counted(event, "r01c2") == CL_COUNTER_NO_VALUE_CHRONOCL, core == SECOND);
		assert_cl(clReleaseEvent(event));
	}
	release_family(&family);
}

static void CL_CALLBACK change_cores(void *unused)
{
	(void)unused;
	for (int move = 0; move < 6; move++) {
		move_to(move % 2);
		for (volatile int i = 0; i < 1000000; i++)
			;
	}
}

/* Both are the task clock here, and the software event's interval lies within the hardware event's. */
TEST(hybrid_events_add_up_over_a_thread_that_moves)
{
	require_counter("task-clock");
	cl_command_queue queue = make_queue(0);
	assert_cl(choose_counters(queue, "instructions,task-clock", false));
	cl_event event;
	assert_cl(clEnqueueNativeKernel(queue, change_cores, NULL, 0, 0, NULL, NULL, 0, NULL, &event));
	assert_in_range(counted(event, "instructions"), counted(event, "task-clock") / 10 * 9,
	                CL_COUNTER_NO_VALUE_CHRONOCL - 1);
	assert_cl(clReleaseEvent(event) || clReleaseCommandQueue(queue));
}

static int run_hybrid_tests(int argc, char **argv)
{
	cpu_set_t cpus;
	if (sched_getaffinity(0, sizeof cpus, &cpus) || !CPU_ISSET(0, &cpus) || !CPU_ISSET(1, &cpus)) {
		print_message("the tests need CPUs 0 and 1\n");
		return 77;
	}
	setenv("CHRONOCL_CPUS", "0-1", true);
	is_hybrid = true;
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hybrid_events_count_on_each_core_that_has_them),
		cmocka_unit_test(hybrid_events_add_up_over_a_thread_that_moves),
	};
	return run_cl_tests(tests, argc, argv);
}

static void assert_refusal_says(const char *counter, const char *paranoia, const char *remedy)
{
	char reason[TEXT_BYTES];
	refusal = EACCES;
	pretended_paranoia = paranoia;
	counter_text(find_counter(counter), CL_COUNTER_REASON_CHRONOCL, reason);
	cl_int status = choose_counters(test_queue(), counter, false);
	refusal = 0;
	pretended_paranoia = NULL;
	assert_non_null(strstr(reason, "perf_event_paranoid"));
	assert_non_null(strstr(reason, remedy));
	assert_cl_status(status, CL_INVALID_OPERATION);
}

TEST(a_refusal_names_its_cause_and_the_remedy)
{
	if (access("/proc/sys/kernel/perf_event_paranoid", R_OK))
		skip_because("the kernel has no perf events");
	assert_refusal_says("cycles", "3", "is 3; run 'sudo sysctl kernel.perf_event_paranoid=2'");
	assert_refusal_says("context-switches", "2", "is 2; run 'sudo sysctl kernel.perf_event_paranoid=1'");
	assert_refusal_says("task-clock", "2", "--cap-add PERFMON");
}

int main(int argc, char **argv)
{
	if (getenv("PRETEND_HYBRID"))
		return run_hybrid_tests(argc, argv);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_cycle_counter_runs_beside_full_slots_and_one_more_does_not_fit),
		cmocka_unit_test(a_set_is_accepted_exactly_if_it_runs),
		cmocka_unit_test(a_group_that_did_not_run_has_no_value_and_spares_the_others),
		cmocka_unit_test(a_refusal_names_its_cause_and_the_remedy),
	};
	return run_cl_tests(tests, argc, argv);
}
