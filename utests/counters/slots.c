/*
 * Hardware slots, on a pretended performance monitoring unit. This program's syscall() opens every hardware
 * event as the software task clock, and refuses a group with more of them than the unit has counters.
 */
#include "counting.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { UNIT_COUNTERS = 4, SYSCALL_ARGUMENTS = 6, MAX_DESCRIPTORS = 1 << 16 };

typedef long syscall_fn(long number, ...);

static unsigned char hardware_in_group[MAX_DESCRIPTORS]; /* By the leader's descriptor. */
static int refusal;                                      /* An errno for every event, or 0. */
static bool unit_is_taken;                               /* Hardware events open, but never run. */

static long open_event(syscall_fn *real, struct perf_event_attr attr, long thread, int leader, long flags)
{
	bool hardware = attr.type != PERF_TYPE_SOFTWARE;
	if (refusal || (hardware && leader >= 0 && hardware_in_group[leader] == UNIT_COUNTERS)) {
		errno = refusal ? refusal : EINVAL;
		return -1;
	}
	if (hardware) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_TASK_CLOCK;
	}
	/* An event that is bound to the CPU where its thread is not, is enabled without running. */
	long cpu = unit_is_taken ? 1 : -1;
	long fd = real(SYS_perf_event_open, &attr, thread, cpu, (long)leader, flags);
	if (fd >= 0 && leader < 0)
		hardware_in_group[fd] = hardware;
	else if (fd >= 0)
		hardware_in_group[leader] += hardware;
	return fd;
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
	assert_cl_status(choose_counters(queue, "instructions,branch-misses,r01c2,cache-misses", false),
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

TEST(a_group_that_did_not_run_has_no_value)
{
	require_counter("task-clock");
	cpu_set_t cpus;
	if (sched_getaffinity(0, sizeof cpus, &cpus) || !CPU_ISSET(0, &cpus) || !CPU_ISSET(1, &cpus))
		skip_because("the test needs CPUs 0 and 1");
	struct family family = make_family();
	assert_cl(choose_counters(family.queues[FIRST], "flops", true));
	unit_is_taken = true;
	cl_event event = enqueue_fill(family.context, family.queues[FIRST]);
	cl_ulong cycles = counted(event, "cycles");
	unit_is_taken = false;
	assert_int_equal(cycles, CL_COUNTER_NO_VALUE_CHRONOCL);
	assert_int_equal(counted(event, "flops"), 0);
	assert_cl(clReleaseEvent(event));
	release_family(&family);
}

TEST(a_refusal_names_its_cause)
{
	char reason[TEXT_BYTES];
	refusal = EACCES;
	counter_text(find_counter("task-clock"), CL_COUNTER_REASON_CHRONOCL, reason);
	cl_int status = choose_counters(test_queue(), "task-clock", false);
	refusal = 0;
	assert_non_null(strstr(reason, "perf_event_paranoid"));
	assert_cl_status(status, CL_INVALID_OPERATION);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_cycle_counter_runs_beside_full_slots_and_one_more_does_not_fit),
		cmocka_unit_test(a_group_that_did_not_run_has_no_value),
		cmocka_unit_test(a_refusal_names_its_cause),
	};
	return run_cl_tests(tests, argc, argv);
}
