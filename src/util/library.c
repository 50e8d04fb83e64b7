/*
 * A child that is forked while another thread is inside dlopen() or dlclose() inherits the loader's locks and
 * lists half changed, and hangs at its own first load. So fork() waits for our loads to end.
 *
 * Loads share the lock, and so never wait for each other here. That matters because a library's constructor
 * may call us with the loader's own lock held.
 */
#include "util/library.h"

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

enum { FORK_PATIENCE_SECONDS = 2 };

static pthread_rwlock_t loading = PTHREAD_RWLOCK_INITIALIZER;
static _Thread_local bool excludes_loads;

/* With a limit, because a load cannot end while the forking thread is itself in a constructor. */
static void before_fork(void)
{
	struct timespec deadline;
	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_sec += FORK_PATIENCE_SECONDS;
	excludes_loads = !pthread_rwlock_clockwrlock(&loading, CLOCK_MONOTONIC, &deadline);
}

static void after_fork_in_parent(void)
{
	if (excludes_loads)
		pthread_rwlock_unlock(&loading);
}

static void after_fork_in_child(void)
{
	loading = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void *library_open(const char *name)
{
	bool locked = !pthread_rwlock_rdlock(&loading);
	void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	if (locked)
		pthread_rwlock_unlock(&loading);
	return library;
}

void library_close(void *library)
{
	bool locked = !pthread_rwlock_rdlock(&loading);
	dlclose(library);
	if (locked)
		pthread_rwlock_unlock(&loading);
}
