#include "cli/isolated.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_TIMEOUT_SECONDS = 1 << 30 };

static void work_as_child(isolated_work *work, const void *request, bool quiet, FILE *channel)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGALRM, SIG_DFL);
	if (quiet)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	json_t *result = json_object();
	int status = work(request, result);
	json_dumpf(result, channel, 0);
	fflush(channel);
	json_decref(result);
	exit(status);
}

bool run_isolated(isolated_work *work, const void *request, bool quiet, int *wait_status, json_t **figures)
{
	int ends[2];
	fflush(stdout);
	/* An ignored SIGCHLD would discard the status. */
	signal(SIGCHLD, SIG_DFL);
	pid_t child = pipe2(ends, O_CLOEXEC) ? -1 : fork();
	FILE *channel = child < 0 ? NULL : fdopen(ends[!child], child ? "r" : "w");
	if (!channel)
		return fail("cannot start a process: %s", strerror(errno));
	close(ends[child != 0]);
	if (!child)
		work_as_child(work, request, quiet, channel);
	*figures = json_loadf(channel, 0, NULL);
	fclose(channel);
	waitpid(child, wait_status, 0);
	progress_end();
	return true;
}

static void set_alarm(double seconds)
{
	uint64_t us = ceil(fmin(seconds, MAX_TIMEOUT_SECONDS) * 1e6);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { us / 1000000, us % 1000000 } }, NULL);
}

static cl_int event_status(cl_event event)
{
	cl_int status = CL_INVALID_EVENT;
	clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
	return status;
}

cl_int wait_for_launch(cl_event launch, double seconds, bool is_first)
{
	cl_command_queue queue = NULL;
	cl_device_id device = NULL;
	clGetEventInfo(launch, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
	clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
	/*
	 * On ChronoCL it stays queued while a compiler runs in the background, whose time is not the
	 * kernel's.
	 */
	while (is_first && device_is_own(device) && event_status(launch) == CL_QUEUED)
		usleep(1000);
	set_alarm(seconds);
	clWaitForEvents(1, &launch);
	set_alarm(0);
	return event_status(launch);
}

const char *death_word(int wait_status)
{
	return WTERMSIG(wait_status) == SIGALRM ? "timeout" : "crashed";
}

char *death_sentence(int wait_status, double seconds)
{
	int number = WTERMSIG(wait_status);
	if (number == SIGALRM)
		return format_text("timed out after %g s", seconds);
	bool bad_access = number == SIGSEGV || number == SIGBUS;
	return format_text("crashed: %s",
	                   bad_access ? "the kernel went outside its buffers" : strsignal(number));
}
