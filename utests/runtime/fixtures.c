#include "fixtures.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120, POLL_US = 200, MOST_POLLS = PATIENCE_SECONDS * (1000000 / POLL_US) };

cl_event enqueue_store(cl_command_queue queue, cl_mem buffer, cl_int value, cl_event after)
{
	cl_event event;
	assert_cl(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, sizeof value, after != NULL,
	                              after ? &after : NULL, &event));
	return event;
}

cl_int load_int(cl_mem buffer)
{
	cl_int value;
	read_buffer(buffer, sizeof value, &value);
	return value;
}

void await_value(atomic_int *variable, int value)
{
	for (int poll = 0; poll < MOST_POLLS && atomic_load(variable) != value; poll++)
		usleep(POLL_US);
	assert_int_equal(atomic_load(variable), value);
}

void await_status(cl_event event, cl_int status)
{
	for (int poll = 0; poll < MOST_POLLS && event_status(event) > status; poll++)
		usleep(POLL_US);
	assert_int_equal(event_status(event), status);
}

void CL_CALLBACK count_call(cl_event event, cl_int status, void *counter)
{
	(void)event, (void)status;
	atomic_fetch_add((atomic_int *)counter, 1);
}

void release_events(const cl_event *events, size_t count)
{
	for (size_t i = 0; i < count; i++)
		assert_cl(clReleaseEvent(events[i]));
}

static int child_status(int (*run)(void))
{
	fflush(NULL);
	pid_t child = fork();
	assert_true(child >= 0);
	if (!child) {
		/* cmocka's handlers would carry on with the next test in the child. */
		static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL };
		for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
			signal(faults[i], SIG_DFL);
		alarm(PATIENCE_SECONDS);
		exit(run());
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	return status;
}

bool child_succeeds(int (*run)(void))
{
	return !child_status(run);
}

void assert_child_succeeds(int (*run)(void))
{
	assert_int_equal(child_status(run), 0);
}

long process_status(const char *key)
{
	char line[256];
	long value = -1;
	FILE *status = fopen("/proc/self/status", "re");
	if (!status)
		return value;
	while (value < 0 && fgets(line, sizeof line, status))
		if (!strncmp(line, key, strlen(key)))
			value = strtol(line + strlen(key) + 1, NULL, 10);
	fclose(status);
	return value;
}

bool session_open(struct session *session)
{
	cl_platform_id platform;
	return !clGetPlatformIDs(1, &platform, NULL) &&
	       !clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &session->device, NULL) &&
	       (session->context = clCreateContext(NULL, 1, &session->device, NULL, NULL, NULL)) &&
	       (session->queue = clCreateCommandQueue(session->context, session->device, 0, NULL)) &&
	       (session->buffer = clCreateBuffer(session->context, 0, SESSION_BYTES, NULL, NULL));
}

bool session_works(const struct session *session, cl_int value)
{
	cl_int last = ~value;
	return !clEnqueueFillBuffer(session->queue, session->buffer, &value, sizeof value, 0, SESSION_BYTES,
	                            0, NULL, NULL) &&
	       !clEnqueueReadBuffer(session->queue, session->buffer, CL_TRUE, SESSION_BYTES - sizeof last,
	                            sizeof last, &last, 0, NULL, NULL) &&
	       last == value;
}
