#include "util/thread.h"

#include "util/affinity.h"
#include "util/float_mode.h"
#include "util/macros.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* Fixed, because the default follows the host's stack limit, which may be tiny. */
enum { STACK_BYTES = 8 << 20 };

struct start {
	const char *name;
	bool confined;
	cpu_set_t cpus;
	void (*run)(void *);
	void *argument;
};

static void *thread_main(void *argument)
{
	struct start start = *(struct start *)argument;
	free(argument);
	pthread_setname_np(pthread_self(), start.name);
	/* This fails if the process has since lost those CPUs; the thread then runs where it may. */
	if (start.confined)
		sched_setaffinity(0, sizeof start.cpus, &start.cpus);
	float_mode_set(FLOAT_MODE_DEFAULT);
	start.run(start.argument);
	return NULL;
}

static bool create_with_signals_blocked(pthread_t *thread, const pthread_attr_t *attributes,
                                        struct start *start)
{
	/* These go to the thread that caused them, and blocking them would bypass the host's handlers. */
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS };
	sigset_t blocked, saved;
	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &saved);
	bool created = !pthread_create(thread, attributes, thread_main, start);
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	return created;
}

static bool create(pthread_t *thread, size_t stack_bytes, const struct start *start)
{
	pthread_attr_t attributes;
	if (pthread_attr_init(&attributes))
		return false;
	struct start *copy = malloc(sizeof *copy);
	if (copy)
		*copy = *start;
	bool created = copy && !pthread_attr_setstacksize(&attributes, stack_bytes) &&
	               create_with_signals_blocked(thread, &attributes, copy);
	pthread_attr_destroy(&attributes);
	if (!created)
		free(copy);
	return created;
}

bool thread_start(const char *name, const cpu_set_t *cpus, void (*run)(void *), void *argument)
{
	struct start start = { .name = name, .confined = true, .run = run, .argument = argument };
	start.cpus = cpus ? *cpus : *process_cpus();
	pthread_t thread;
	return create(&thread, STACK_BYTES, &start) && !pthread_detach(thread);
}

bool thread_run_with_stack(size_t stack_bytes, void (*run)(void *), void *argument)
{
	struct start start = { .name = "chronocl-stack", .run = run, .argument = argument };
	pthread_t thread;
	return stack_bytes < SIZE_MAX / 2 && create(&thread, stack_bytes + STACK_BYTES, &start) &&
	       !pthread_join(thread, NULL);
}

bool thread_move_to(int cpu)
{
	cpu_set_t one;
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	return !sched_setaffinity(0, sizeof one, &one);
}

size_t thread_stack_left(void)
{
	static _Thread_local struct {
		bool asked;
		void *lowest;
		size_t bytes;
	} stack;
	pthread_attr_t attributes;
	if (!stack.asked && !pthread_getattr_np(pthread_self(), &attributes)) {
		pthread_attr_getstack(&attributes, &stack.lowest, &stack.bytes);
		pthread_attr_destroy(&attributes);
	}
	stack.asked = true;
	size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.lowest;
	return left < stack.bytes ? left : 0;
}
