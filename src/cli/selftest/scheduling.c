/* Checks of a GPU under the kernel's scheduler: its time limits, preemption and resets. */
#include "cli/output.h"
#include "cli/selftest/check.h"
#include "util/host_time.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MS = 1000 * 1000 };

/* Long enough for the driver to cut its batches short, more than once. Each kernel counts itself. */
static bool check_long_queue(struct trial *trial)
{
	enum { KERNELS = 150 };
	cl_uint rounds, before, after;

	if (!find_rounds(trial, 10 * MS, &rounds) || !read_output(trial, &before, sizeof before))
		return false;
	for (int i = 0; i < KERNELS; i++)
		if (!launch(trial, GROUP, rounds, NULL))
			return false;
	return read_output(trial, &after, sizeof after) &&
	       conclude(trial, after - before == KERNELS, "%u of %d kernels ran", after - before, KERNELS);
}

/* Fills a buffer in a context of its own again and again, and sends how long each fill took. */
static _Noreturn void be_second_client(cl_device_id device, int channel)
{
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	cl_mem buffer = clCreateBuffer(context, 0, 64, NULL, NULL);

	for (;;) {
		uint64_t began_ns = host_time_ns();

		if (clEnqueueFillBuffer(queue, buffer, "", 1, 0, 64, 0, NULL, NULL) || clFinish(queue))
			_exit(EXIT_FAILURE);
		uint64_t wait_ns = host_time_ns() - began_ns;
		if (write(channel, &wait_ns, sizeof wait_ns) != sizeof wait_ns)
			_exit(EXIT_FAILURE);
		usleep(20 * 1000);
	}
}

/* Doubles the groups until the kernel outlasts the 640 ms that Gen9 and Gen11 get to yield. */
static bool run_long_kernel(struct trial *trial, cl_uint rounds, uint64_t *duration_ns)
{
	for (size_t items = ITEMS; *duration_ns < 1000 * MS && items < 1U << 31; items *= 2) {
		cl_event event;

		if (!launch(trial, items, rounds, &event))
			return false;
		cl_int error = clWaitForEvents(1, &event);
		*duration_ns = event_duration_ns(event);
		clReleaseEvent(event);
		if (!worked(trial, error))
			return false;
	}
	return true;
}

static bool check_second_client(struct trial *trial)
{
	uint64_t duration_ns = 0, longest_ns = 0, wait_ns;
	cl_uint rounds;
	int channel[2], status;

	if (!find_rounds(trial, 2 * MS, &rounds) || (pipe(channel) && !worked(trial, CL_OUT_OF_HOST_MEMORY)))
		return false;
	pid_t client = fork();
	if (!client) {
		close(channel[0]);
		be_second_client(trial->device, channel[1]);
	}
	close(channel[1]);
	/* Its first fill includes a build. */
	bool began = read(channel[0], &wait_ns, sizeof wait_ns) == sizeof wait_ns;
	bool ran = began && run_long_kernel(trial, rounds, &duration_ns);
	usleep(100 * 1000);
	bool lasted = client > 0 && !kill(client, SIGKILL) && waitpid(client, &status, 0) > 0 &&
	              WIFSIGNALED(status);
	while (read(channel[0], &wait_ns, sizeof wait_ns) == sizeof wait_ns)
		longest_ns = max_u64(longest_ns, wait_ns);
	close(channel[0]);
	if (!began || !lasted)
		return conclude(trial, false, "the second process could not use the GPU");
	return ran &&
	       conclude(trial, longest_ns < duration_ns / 2, "it waited at most %s during a kernel of %s",
	                duration_text((double)longest_ns).text, duration_text((double)duration_ns).text);
}

/* With n = 0 the kernel waits for a value that nothing writes. */
static bool check_reset(struct trial *trial)
{
	uint64_t began_ns = host_time_ns();
	cl_event endless;

	if (!launch(trial, GROUP, 0, &endless))
		return false;
	bool has_failed = clWaitForEvents(1, &endless);
	uint64_t wait_ns = host_time_ns() - began_ns;
	clReleaseEvent(endless);
	if (!has_failed)
		return conclude(trial, false, "an endless kernel completed");
	return launch(trial, ITEMS, 1, NULL) && output_is(trial, input) &&
	       conclude(trial, true, "after %s, and the queue works again",
	                duration_text((double)wait_ns).text);
}

const struct check scheduling_checks[] = {
	{ "long_queue",
	  "KERNEL { uint x = in[ID]; for (uint i = 0; i < n; i++) x = x * x + i;\n"
	  "  if (ID) out[ID] = x; else out[0]++; }",
	  .run = check_long_queue, .is_for_gpus = true },
	{ "second_client", SPIN, .run = check_second_client, .is_for_gpus = true },
	{ "reset", "KERNEL { while (!n && !atomic_or(out, 0)) {} out[ID] = in[ID]; }", .run = check_reset,
	  .is_for_gpus = true, .only_if_named = true },
	{ 0 },
};
