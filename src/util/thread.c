#include "util/thread.h"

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

static bool create_with_signals_blocked(const pthread_attr_t *attributes, struct start *start)
{
	/* These go to the thread that caused them, and blocking them would bypass the host's handlers. */
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS };
	sigset_t blocked, saved;
	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &saved);
	pthread_t thread;
	bool created = !pthread_create(&thread, attributes, thread_main, start);
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	return created;
}

bool thread_start(const char *name, const cpu_set_t *cpus, void (*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	struct start *start = malloc(sizeof *start);
	if (!start || pthread_attr_init(&attributes)) {
		free(start);
		return false;
	}
	*start = (struct start){ .name = name, .confined = cpus, .run = run, .argument = argument };
	if (cpus)
		start->cpus = *cpus;
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	bool created = create_with_signals_blocked(&attributes, start);
	pthread_attr_destroy(&attributes);
	if (!created)
		free(start);
	return created;
}
