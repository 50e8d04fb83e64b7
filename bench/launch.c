/* What a command costs, shown by a kernel of one work-item that only counts its runs. */
#include "abi/khr_command_buffer.h"
#include "probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { COMMANDS = 4000, RECORDED = 100, IDLE_MS = 500 };

struct launcher {
	cl_command_queue queue;
	cl_kernel kernel;
	cl_uint launches;
	cl_command_buffer_khr commands;
	__typeof__(clEnqueueCommandBufferKHR) *enqueue_commands;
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

static void replays(void *argument)
{
	struct launcher *launcher = argument;
	for (int i = 0; i < COMMANDS / RECORDED; i++)
		CHECK(launcher->enqueue_commands(0, NULL, launcher->commands, 0, NULL, NULL));
	CHECK(clFinish(launcher->queue));
	launcher->launches += COMMANDS;
}

/* False if the runtime has no command buffers. Their revisions agree on these calls' parameters. */
static bool record_launches(struct launcher *launcher, cl_device_id device)
{
	static char extensions[16384];
	cl_platform_id platform;
	CHECK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
	CHECK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
	if (!strstr(extensions, "cl_khr_command_buffer"))
		return false;
#define KHR(name) ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(platform, #name))
	const size_t one = 1;
	/* Older revisions need this to enqueue a buffer whose last run is pending. */
	const cl_properties flags[] = { CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR,
		                        0 };
	launcher->commands = KHR(clCreateCommandBufferKHR)(1, &launcher->queue, flags, NULL);
	for (int i = 0; i < RECORDED; i++)
		CHECK(KHR(clCommandNDRangeKernelKHR)(launcher->commands, NULL, NULL, launcher->kernel, 1,
		                                     NULL, &one, &one, 0, NULL, NULL, NULL));
	CHECK(KHR(clFinalizeCommandBufferKHR)(launcher->commands));
	launcher->enqueue_commands = KHR(clEnqueueCommandBufferKHR);
	return true;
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
	cl_program program =
		probe_program(&probe, "kernel void count_run(global uint *runs) { ++*runs; }", NULL);
	cl_uint runs = 0;
	cl_mem buffer = probe_buffer(&probe, sizeof(runs), &runs);
	struct launcher launcher = { .queue = probe_queue(&probe, 0),
		                     .kernel = probe_kernel(program, "count_run") };
	CHECK(clSetKernelArg(launcher.kernel, 0, sizeof(cl_mem), &buffer));

	printf("round_trip_us %.4f\n", us_per_command(round_trips, &launcher));
	printf("launch_us %.4f\n", us_per_command(burst, &launcher));
	if (record_launches(&launcher, probe.device))
		printf("replayed_launch_us %.4f\n", us_per_command(replays, &launcher));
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
