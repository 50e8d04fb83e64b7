/* Fork, exit, dlclose and affinity. Each case runs in a child, and this process never loads the library. */
#include "fixtures.h"

#include <CL/cl_icd.h>
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static struct session session;

static bool in_child(bool (*run)(void))
{
	pid_t child = fork();
	if (!child) {
		alarm(60);
		exit(!run());
	}
	int status;
	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

static bool callback_fires(const struct session *own)
{
	static atomic_int calls;
	int before = calls;
	cl_event user_event = clCreateUserEvent(own->context, NULL), marker;
	if (clEnqueueMarkerWithWaitList(own->queue, 1, &user_event, &marker) ||
	    clSetEventCallback(marker, CL_COMPLETE, count_call, &calls) ||
	    clSetUserEventStatus(user_event, CL_COMPLETE))
		return false;
	while (calls == before)
		usleep(100);
	return true;
}

static bool refuses_the_old_and_starts_afresh(void)
{
	struct session fresh;
	return clFinish(session.queue) == CL_INVALID_COMMAND_QUEUE &&
	       clReleaseMemObject(session.buffer) == CL_INVALID_MEM_OBJECT &&
	       clRetainContext(session.context) == CL_INVALID_CONTEXT && session_open(&fresh) &&
	       fresh.device == session.device && session_works(&fresh, 2) && callback_fires(&fresh);
}

static void *work_for_ever(void *unused)
{
	while (session_works(&session, 3) && callback_fires(&session))
		;
	_exit(1);
	return unused;
}

static int fork_before_after_and_during_work(void)
{
	pthread_t thread;
	if (!session_open(&session) || !in_child(refuses_the_old_and_starts_afresh) ||
	    !session_works(&session, 1) || !in_child(refuses_the_old_and_starts_afresh) ||
	    pthread_create(&thread, NULL, work_for_ever, NULL))
		return 1;
	for (int i = 0; i < 20; i++)
		if (!in_child(refuses_the_old_and_starts_afresh))
			return 2;
	_exit(0);
}

TEST(forked_child_loses_its_objects_and_can_start_afresh)
{
	skip_if_emulated("aborts if the child of a threaded process starts a thread");
	assert_child_succeeds(fork_before_after_and_during_work);
}

static void CL_CALLBACK never_return(void *unused)
{
	(void)unused;
	for (;;)
		pause();
}

static int leave_work_running_and_blocked(void)
{
	struct session busy, blocked;
	if (!session_open(&session) || !session_open(&busy) || !session_open(&blocked))
		return 1;
	cl_event user_event = clCreateUserEvent(blocked.context, NULL);
	for (int i = 0; i < 1000; i++)
		if (clEnqueueFillBuffer(busy.queue, busy.buffer, &i, sizeof i, 0, SESSION_BYTES, 0, NULL,
		                        NULL))
			return 2;
	return clEnqueueMarkerWithWaitList(blocked.queue, 1, &user_event, NULL) ||
	       clEnqueueNativeKernel(session.queue, never_return, NULL, 0, 0, NULL, NULL, 0, NULL, NULL);
}

TEST(exit_does_not_wait_for_work)
{
	assert_child_succeeds(leave_work_running_and_blocked);
}

static void work_at_exit(void)
{
	if (!session_works(&session, 4) || !callback_fires(&session) || clReleaseMemObject(session.buffer) ||
	    clReleaseCommandQueue(session.queue) || clReleaseContext(session.context))
		_exit(1);
}

/* The handler is registered first, so it runs after any that the library registers. */
static int register_work_at_exit(void)
{
	return atexit(work_at_exit) || !session_open(&session) || !session_works(&session, 5);
}

TEST(calls_work_from_atexit)
{
	assert_child_succeeds(register_work_at_exit);
}

/* Without the loader, which would hold a reference to the library. */
static int close_the_library_with_work_running(void)
{
	char path[4096];
	FILE *icd = fopen(TEST_BUILD_DIR "/chronocl.icd", "re");
	if (!icd)
		return 1;
	void *library = fscanf(icd, "%4095[^\n]", path) == 1 ? dlopen(path, RTLD_NOW) : NULL;
	fclose(icd);
	__typeof__(&clGetPlatformIDs) get_platforms =
		library ? (__typeof__(&clGetPlatformIDs))dlsym(library, "clIcdGetPlatformIDsKHR") : NULL;
	cl_platform_id platform;
	if (!get_platforms || dlsym(library, "clCreateContext") || get_platforms(1, &platform, NULL))
		return 2;
	const cl_icd_dispatch *cl = *(const cl_icd_dispatch **)platform;
	cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &session.device, NULL);
	session.context = cl->clCreateContext(NULL, 1, &session.device, NULL, NULL, NULL);
	session.queue = cl->clCreateCommandQueue(session.context, session.device, 0, NULL);
	static cl_int memory[SESSION_BYTES / sizeof(cl_int)];
	session.buffer =
		cl->clCreateBuffer(session.context, CL_MEM_USE_HOST_PTR, sizeof memory, memory, NULL);
	for (int i = 1; i <= 50; i++)
		if (cl->clEnqueueFillBuffer(session.queue, session.buffer, &i, sizeof i, 0, sizeof memory, 0,
		                            NULL, NULL))
			return 3;
	dlclose(library);
	while (*(volatile cl_int *)memory != 50)
		usleep(1000);
	return 0;
}

TEST(dlclose_with_work_running_does_no_harm)
{
	assert_child_succeeds(close_the_library_with_work_running);
}

static bool all_threads_are_confined_to(const cpu_set_t *cpus)
{
	bool confined = true;
	DIR *tasks = opendir("/proc/self/task");
	if (!tasks)
		return false;
	for (struct dirent *task; (task = readdir(tasks));) {
		cpu_set_t allowed;
		pid_t id = (pid_t)strtol(task->d_name, NULL, 10);
		confined &= !sched_getaffinity(id, sizeof allowed, &allowed) && CPU_EQUAL(&allowed, cpus);
	}
	closedir(tasks);
	return confined;
}

static int run_on_one_cpu(void)
{
	cpu_set_t one;
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	cl_uint units = 0;
	return sched_setaffinity(0, sizeof one, &one) || !session_open(&session) ||
	       clGetDeviceInfo(session.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL) ||
	       units != 1 || !session_works(&session, 6) || !all_threads_are_confined_to(&one);
}

TEST(compute_units_and_workers_follow_affinity)
{
	skip_if_emulated("has a thread of its own");
	assert_child_succeeds(run_on_one_cpu);
}

static int only_list_devices(void)
{
	cl_platform_id platform;
	unsigned descriptors = open_descriptors();
	return clGetPlatformIDs(1, &platform, NULL) ||
	       clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &session.device, NULL) ||
	       process_status("Threads") != 1 || open_descriptors() != descriptors;
}

TEST(listing_devices_starts_no_thread_and_keeps_no_file_open)
{
	skip_if_emulated("has a thread of its own");
	assert_child_succeeds(only_list_devices);
}

/* Makes one mistake and runs one profiled marker. Returns what the library wrote to standard error. */
static const char *listen_to(const char *topics)
{
	static char text[4096];
	int file = memfd_create("stderr", 0);
	if (setenv("CHRONOCL_DEBUG", topics, true) || file < 0 || dup2(file, STDERR_FILENO) < 0 ||
	    !session_open(&session))
		return "no session";
	cl_command_queue queue =
		clCreateCommandQueue(session.context, session.device, CL_QUEUE_PROFILING_ENABLE, NULL);
	cl_event event;
	clEnqueueReadBuffer(queue, session.buffer, CL_TRUE, SESSION_BYTES, 1, text, 0, NULL, NULL);
	if (clEnqueueMarker(queue, &event) || clWaitForEvents(1, &event) ||
	    pread(file, text, sizeof text - 1, 0) < 0)
		return "no marker";
	return text;
}

static int hear_nothing(void)
{
	return *listen_to("");
}

static int hear_the_mistake_and_the_batch(void)
{
	const char *text = listen_to("api,batch");
	return !strstr(text, "chronocl: CL_INVALID_VALUE: 1 bytes at offset 8388608 pass the end") ||
	       !(text = strstr(text, "PIPE_CONTROL cs_stall write=timestamp")) ||
	       !(text = strstr(text, "PIPE_CONTROL cs_stall dc_flush write=timestamp")) ||
	       !strstr(text, "PIPE_CONTROL cs_stall dc_flush notify write=1 ");
}

TEST(library_speaks_only_when_asked)
{
	assert_child_succeeds(hear_nothing);
	assert_child_succeeds(hear_the_mistake_and_the_batch);
}

static long context_switches(void)
{
	struct rusage usage;
	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_nvcsw;
}

static bool other_threads_sleep(void)
{
	clockid_t process = CLOCK_PROCESS_CPUTIME_ID;
	struct timespec before, after;
	long switches = context_switches();
	clock_gettime(process, &before);
	usleep(50000);
	clock_gettime(process, &after);
	return context_switches() - switches <= 2 && after.tv_sec == before.tv_sec &&
	       after.tv_nsec - before.tv_nsec < 1000000;
}

static void *wait_for_event(void *event)
{
	clWaitForEvents(1, (cl_event *)&event);
	return NULL;
}

/* Tries until the threads have had their turns on a busy machine. If one spins, the alarm ends it. */
static int go_idle(void)
{
	pthread_t thread;
	if (!session_open(&session) || !session_works(&session, 7) || !callback_fires(&session) ||
	    pthread_create(&thread, NULL, wait_for_event, clCreateUserEvent(session.context, NULL)))
		return 1;
	while (!other_threads_sleep())
		;
	return 0;
}

TEST(idle_and_waiting_threads_sleep)
{
	assert_child_succeeds(go_idle);
}

/* Each call loads the kernel's code, and unloads that of an earlier call. */
static bool load_and_run(const struct session *own, const char *source)
{
	cl_program program = clCreateProgramWithSource(own->context, 1, &source, NULL, NULL);
	cl_kernel kernel = clBuildProgram(program, 0, NULL, NULL, NULL, NULL)
	                           ? NULL
	                           : clCreateKernel(program, "k", NULL);
	return kernel && !clEnqueueTask(own->queue, kernel, 0, NULL, NULL) && !clFinish(own->queue) &&
	       !clReleaseKernel(kernel) && !clReleaseProgram(program);
}

static void *load_for_ever(void *unused)
{
	while (load_and_run(&session, "kernel void k(void) {}"))
		;
	_exit(1);
	return unused;
}

static bool loads_in_a_new_context(void)
{
	struct session fresh;
	return session_open(&fresh) && load_and_run(&fresh, "kernel void k(void) { int other; }");
}

static int fork_while_kernels_load(void)
{
	pthread_t thread;
	if (!session_open(&session) || !loads_in_a_new_context() ||
	    !load_and_run(&session, "kernel void k(void) {}") ||
	    pthread_create(&thread, NULL, load_for_ever, NULL))
		return 1;
	for (int i = 0; i < 300; i++)
		if (!in_child(loads_in_a_new_context))
			return 2;
	_exit(0);
}

TEST(child_forked_while_kernels_load_can_load_its_own)
{
	skip_if_emulated("aborts if the child of a threaded process starts a thread");
	assert_child_succeeds(fork_while_kernels_load);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(forked_child_loses_its_objects_and_can_start_afresh),
		cmocka_unit_test(exit_does_not_wait_for_work),
		cmocka_unit_test(calls_work_from_atexit),
		cmocka_unit_test(dlclose_with_work_running_does_no_harm),
		cmocka_unit_test(compute_units_and_workers_follow_affinity),
		cmocka_unit_test(listing_devices_starts_no_thread_and_keeps_no_file_open),
		cmocka_unit_test(library_speaks_only_when_asked),
		cmocka_unit_test(idle_and_waiting_threads_sleep),
		cmocka_unit_test(child_forked_while_kernels_load_can_load_its_own),
	};
	return run_cl_tests(tests, argc, argv);
}
