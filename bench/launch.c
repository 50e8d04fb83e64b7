/* What a command costs, shown by a kernel of one work-item that only counts its runs. */
#include "probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { COMMANDS = 4000, IDLE_MS = 500 };

struct launcher {
	cl_command_queue queue;
	cl_kernel kernel;
	cl_uint launches;
	double reported_ns[COMMANDS];
};

static void launch(struct launcher *launcher, cl_event *event)
{
	const size_t one = 1;
	CHECK(clEnqueueNDRangeKernel(launcher->queue, launcher->kernel, 1, NULL, &one, &one, 0, NULL, event));
	launcher->launches++;
}

static void round_trips(void *argument)
{
	struct launcher *launcher = argument;
	for (int i = 0; i < COMMANDS; i++) {
		launch(launcher, NULL);
		CHECK(clFinish(launcher->queue));
	}
}

static void burst(void *argument)
{
	struct launcher *launcher = argument;
	for (int i = 0; i < COMMANDS; i++)
		launch(launcher, NULL);
	CHECK(clFinish(launcher->queue));
}

static void profiled_burst(void *argument)
{
	struct launcher *launcher = argument;
	cl_event events[COMMANDS];
	for (int i = 0; i < COMMANDS; i++)
		launch(launcher, &events[i]);
	CHECK(clFinish(launcher->queue));
	for (int i = 0; i < COMMANDS; i++) {
		cl_ulong start, end;
		CHECK(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_START, sizeof(start), &start,
		                              NULL));
		CHECK(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof(end), &end, NULL));
		CHECK(clReleaseEvent(events[i]));
		launcher->reported_ns[i] = (double)(end - start);
	}
}

static double us_per_command(void (*run)(void *), struct launcher *launcher)
{
	return time_ms(run, launcher) * 1e3 / COMMANDS;
}

static double idle_cpu_percent(void)
{
	clock_t start = clock();
	nanosleep(&(struct timespec){ .tv_nsec = IDLE_MS * 1000000L }, NULL);
	return 100.0 * (double)(clock() - start) / CLOCKS_PER_SEC / (IDLE_MS / 1e3);
}

int main(void)
{
	struct probe probe = probe_open();
	cl_program program = probe_program(&probe, "kernel void tally(global uint *runs) { ++*runs; }");
	cl_uint runs = 0;
	cl_mem buffer = probe_buffer(&probe, sizeof(runs), &runs);
	struct launcher launcher = { .queue = probe_queue(&probe, 0),
		                     .kernel = probe_kernel(program, "tally") };
	CHECK(clSetKernelArg(launcher.kernel, 0, sizeof(cl_mem), &buffer));

	printf("round_trip_us %.4f\n", us_per_command(round_trips, &launcher));
	printf("launch_us %.4f\n", us_per_command(burst, &launcher));
	CHECK(clReleaseCommandQueue(launcher.queue));
	launcher.queue = probe_queue(&probe, CL_QUEUE_PROFILING_ENABLE);
	printf("profiled_launch_us %.4f\n", us_per_command(profiled_burst, &launcher));
	printf("reported_floor_ns %.1f\n", median(launcher.reported_ns, COMMANDS));
	printf("idle_cpu_percent %.3f\n", idle_cpu_percent());

	CHECK(clEnqueueReadBuffer(launcher.queue, buffer, CL_TRUE, 0, sizeof(runs), &runs, 0, NULL, NULL));
	if (runs != launcher.launches)
		die("%u of %u launches ran", runs, launcher.launches);
	return EXIT_SUCCESS;
}
