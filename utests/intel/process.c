#include "process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static FILE *packet_log;

/* ThreadSanitizer otherwise ends a child of a threaded process at its first new thread. */
const char *__tsan_default_options(void) __attribute__((visibility("default")));
const char *__tsan_default_options(void)
{
	return "die_after_fork=0";
}

void in_new_process(void (*body)(void), const char *settings)
{
	int status;

	fflush(NULL);
	pid_t child = fork();
	if (!child) {
		static char copy[256];

		snprintf(copy, sizeof copy, "CMOCKA_TEST_ABORT=1 CHRONOCL_DEVICES=intel %s", settings);
		for (char *rest = copy, *setting; (setting = strsep(&rest, " "));)
			if (*setting)
				putenv(setting);
		alarm(120);
		body();
		_exit(EXIT_SUCCESS);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	if (status)
		fail_msg("with '%s' the process ended with status %#x", settings, status);
}

cl_event fill(cl_command_queue queue, cl_mem buffer, char value, cl_event after)
{
	cl_event event;

	assert_cl(clEnqueueFillBuffer(queue, buffer, &value, 1, 0, BYTES, !!after, after ? &after : NULL,
	                              &event));
	return event;
}

cl_int final_status(cl_event event)
{
	clWaitForEvents(1, &event);
	return event_status(event);
}

void assert_fill_works(cl_command_queue queue, cl_mem buffer, char value)
{
	char bytes[BYTES];

	assert_cl(final_status(fill(queue, buffer, value, NULL)));
	assert_cl(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, bytes, 0, NULL, NULL));
	assert_int_equal(bytes[0], value);
	assert_int_equal(bytes[BYTES - 1], value);
}

void start_packet_log(void)
{
	char path[32];

	assert_non_null(packet_log = tmpfile());
	snprintf(path, sizeof path, "/dev/fd/%d", fileno(packet_log));
	setenv("CHRONOCL_SIM_LOG", path, true);
}

unsigned logged_packets(const char *text)
{
	char line[512];
	unsigned count = 0;

	assert_int_equal(fflush(NULL) || fseek(packet_log, 0, SEEK_SET), 0);
	while (fgets(line, sizeof line, packet_log))
		count += strstr(line, text) != NULL;
	return count;
}
