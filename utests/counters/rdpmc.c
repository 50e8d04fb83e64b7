/*
 * Reading with rdpmc, on a pretended performance monitoring unit. This program's syscall() opens a hardware
 * event as the software task clock, and its mmap() gives the event a made-up page. That names a register
 * which no processor has, so the instruction faults, and a signal handler plays the register.
 */
#include "counting.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { REGISTER = 0x7000, WIDTH = 48, WORK = 123456, SYSCALL_ARGUMENTS = 6, MAX_DESCRIPTORS = 1 << 16 };

static bool is_event[MAX_DESCRIPTORS], allows_rdpmc = true;
static _Thread_local struct perf_event_mmap_page *page; /* That this thread mapped last. */
static _Thread_local int64_t register_value;
static atomic_int register_reads;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
__attribute__((visibility("default"))) long syscall(long number, ...)
{
	long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	long a[SYSCALL_ARGUMENTS];
	va_list arguments;
	va_start(arguments, number);
	for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
		a[i] = va_arg(arguments, long);
	va_end(arguments);
	if (number != SYS_perf_event_open)
		return real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
	struct perf_event_attr attr = *(struct perf_event_attr *)a[0];
	bool is_hardware = attr.type != PERF_TYPE_SOFTWARE;
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_TASK_CLOCK;
	long fd = real(number, &attr, a[1], a[2], a[3], a[4]);
	if (fd >= 0)
		is_event[fd] = is_hardware;
	return fd;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
__attribute__((visibility("default"))) void *mmap(void *at, size_t size, int rights, int flags, int fd,
                                                  off_t offset)
{
	__typeof__(mmap) *real = (__typeof__(mmap) *)dlsym(RTLD_NEXT, "mmap");
	if (fd < 0 || !is_event[fd])
		return real(at, size, rights, flags, fd, offset);
	is_event[fd] = false;
	page = real(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	*page = (struct perf_event_mmap_page){ .index = REGISTER + 1,
		                               .cap_user_rdpmc = allows_rdpmc,
		                               .cap_user_time = true,
		                               .pmc_width = WIDTH,
		                               .time_shift = 10,
		                               .time_mult = 1024 };
	register_value = -1000;
	return page;
}

/* Every third read is interrupted by the kernel, which moves the count from the register to the page. */
static void play_register(int signal_number, siginfo_t *info, void *context)
{
	(void)info;
#ifdef __x86_64__
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	if (registers[REG_RCX] == REGISTER) {
		uint64_t bits = register_value & ((UINT64_C(1) << WIDTH) - 1);
		if (++register_reads % 3 == 0) {
			bits = 42;
			page->offset += register_value + 5000;
			register_value = -5000;
			page->lock += 2;
		}
		registers[REG_RAX] = (uint32_t)bits;
		registers[REG_RDX] = (greg_t)(bits >> 32);
		registers[REG_RIP] += 2;
		return;
	}
#else
	(void)context;
#endif
	signal(signal_number, SIG_DFL);
}

static void CL_CALLBACK work(void *unused)
{
	(void)unused;
	register_value += WORK;
}

static void CL_CALLBACK lose_the_unit_for_a_while(void *unused)
{
	(void)unused;
	page->time_enabled += 1000;
}

/* A new queue each time, so that the running thread maps a new page. */
static cl_ulong instructions_of(void(CL_CALLBACK *function)(void *))
{
#ifndef __x86_64__
	skip_because("rdpmc is an x86 instruction");
#endif
	sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = play_register, .sa_flags = SA_SIGINFO },
	          NULL);
	require_counter("task-clock");
	cl_command_queue queue = make_queue(0);
	assert_cl(choose_counters(queue, "instructions", false));
	cl_event event;
	assert_cl(clEnqueueNativeKernel(queue, function, NULL, 0, 0, NULL, NULL, 0, NULL, &event));
	cl_ulong value = counted(event, "instructions");
	assert_cl(clReleaseEvent(event) || clReleaseCommandQueue(queue));
	return value;
}

TEST(a_register_is_read_exactly_across_zero_and_interruptions)
{
	for (int round = 0; round < 6; round++)
		assert_int_equal(instructions_of(work), WORK);
}

TEST(an_event_that_missed_some_time_has_no_value)
{
	assert_int_equal(instructions_of(lose_the_unit_for_a_while), CL_COUNTER_NO_VALUE_CHRONOCL);
}

TEST(the_instruction_is_not_used_where_it_is_not_allowed)
{
	allows_rdpmc = false;
	register_reads = 0;
	assert_in_range(instructions_of(work), 1, CL_COUNTER_NO_VALUE_CHRONOCL - 1);
	assert_int_equal(register_reads, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_register_is_read_exactly_across_zero_and_interruptions),
		cmocka_unit_test(an_event_that_missed_some_time_has_no_value),
		cmocka_unit_test(the_instruction_is_not_used_where_it_is_not_allowed),
	};
	return run_cl_tests(tests, argc, argv);
}
