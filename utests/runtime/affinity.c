/* Which CPUs the device has. Each case runs in a child, and this process never loads the library. */
#include "fixtures.h"

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct session session;
static cpu_set_t all, last_only;
static char last_name[16];
static cl_uint all_units;

static cl_uint units(void)
{
	cl_uint count = 0;
	if (session_open(&session))
		clGetDeviceInfo(session.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof count, &count, NULL);
	return count;
}

static int has_a_unit_for_each_cpu(void)
{
	return units() != all_units;
}

static void require_two_cpus(void)
{
	if (sched_getaffinity(0, sizeof all, &all) || (all_units = CPU_COUNT(&all)) < 2)
		skip_because("the test needs two CPUs");
	int last = CPU_SETSIZE - 1;
	while (!CPU_ISSET(last, &all))
		last--;
	CPU_SET(last, &last_only);
	snprintf(last_name, sizeof last_name, "%d", last);
	if (!child_succeeds(has_a_unit_for_each_cpu))
		skip_because("the test needs a process without a CPU quota");
}

static bool pin(void)
{
	return !sched_setaffinity(0, sizeof last_only, &last_only);
}

static bool thread_has(pid_t thread, const cpu_set_t *cpus)
{
	cpu_set_t allowed;
	return !sched_getaffinity(thread, sizeof allowed, &allowed) && CPU_EQUAL(&allowed, cpus);
}

/* Waits, because a thread sets its own affinity as it starts. The child's alarm ends a wait in vain. */
static bool library_threads_get(const cpu_set_t *cpus)
{
	static atomic_int calls;
	cl_event event = clCreateUserEvent(session.context, NULL);
	if (!session_works(&session, 1) || clSetEventCallback(event, CL_COMPLETE, count_call, &calls))
		return false;
	DIR *tasks = opendir("/proc/self/task");
	if (!tasks)
		return false;
	unsigned threads = 0;
	for (struct dirent *task; (task = readdir(tasks));) {
		pid_t id = (pid_t)strtol(task->d_name, NULL, 10);
		if (!id || id == getpid())
			continue;
		while (!thread_has(id, cpus))
			usleep(1000);
		threads++;
	}
	closedir(tasks);
	return threads >= 2;
}

static int pin_after_the_start(void)
{
	cl_platform_id platform;
	return clGetPlatformIDs(1, &platform, NULL) || !pin() || units() != all_units ||
	       !library_threads_get(&all);
}

static void *idle(void *unused)
{
	for (;;)
		pause();
	return unused;
}

static int pin_one_of_two_threads(void)
{
	pthread_t thread;
	return pthread_create(&thread, NULL, idle, NULL) || !pin() || units() != all_units ||
	       !library_threads_get(&all);
}

TEST(a_pinned_thread_takes_no_cpu_from_the_device)
{
	require_two_cpus();
	assert_child_succeeds(pin_after_the_start);
	assert_child_succeeds(pin_one_of_two_threads);
}

/* GCC's runtime pins the thread that loads it. */
static int load_openmp(void)
{
	return setenv("OMP_PROC_BIND", "true", true) || !dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL) ||
	       thread_has(0, &all);
}

static int bind_with_openmp(void)
{
	return load_openmp() || units() != all_units || !library_threads_get(&all);
}

static int bind_with_openmp_under_taskset(void)
{
	return !pin() || load_openmp() || units() != 1 || !library_threads_get(&last_only);
}

TEST(openmp_binding_neither_narrows_nor_widens_the_device)
{
	skip_if_emulated("has a thread of its own");
	require_two_cpus();
	if (!child_succeeds(load_openmp))
		skip_because("the test needs libgomp");
	assert_child_succeeds(bind_with_openmp);
	assert_child_succeeds(bind_with_openmp_under_taskset);
}

static int choose_fewer(void)
{
	return setenv("CHRONOCL_CPUS", last_name, true) || units() != 1 || !library_threads_get(&last_only) ||
	       !thread_has(0, &all);
}

static int choose_more(void)
{
	return !pin() || setenv("CHRONOCL_CPUS", "0-99999", true) || units() < all_units ||
	       !thread_has(0, &last_only);
}

static int choose_nonsense(void)
{
	return setenv("CHRONOCL_CPUS", "1-0", true) || units() != all_units;
}

TEST(the_variable_sets_the_cpus)
{
	skip_if_emulated("has a thread of its own");
	require_two_cpus();
	assert_child_succeeds(choose_fewer);
	assert_child_succeeds(choose_more);
	assert_child_succeeds(choose_nonsense);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pinned_thread_takes_no_cpu_from_the_device),
		cmocka_unit_test(openmp_binding_neither_narrows_nor_widens_the_device),
		cmocka_unit_test(the_variable_sets_the_cpus),
	};
	return run_cl_tests(tests, argc, argv);
}
