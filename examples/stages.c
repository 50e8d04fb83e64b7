/* Runs a few commands and prints when each reached its five stages. It works on any OpenCL runtime. */
#include "example.h"

enum { ITEMS = 1 << 22 };
enum { WRITE, FILL, KERNEL, READ, MARKER, COMMANDS };

static const char *const names[COMMANDS] = { "write", "fill", "kernel", "read", "marker" };
static float numbers[ITEMS];

static cl_ulong stamp_ns(cl_event event, cl_profiling_info stage)
{
	cl_ulong time;
	CHECK(clGetEventProfilingInfo(event, stage, sizeof(time), &time, NULL));
	return time;
}

static void print_stages(const cl_event events[COMMANDS])
{
	cl_ulong origin = stamp_ns(events[0], CL_PROFILING_COMMAND_QUEUED);
	printf("%-8s%12s%12s%12s%12s%12s%12s\n", "(us)", "queued", "submit", "start", "end", "complete",
	       "ran for");
	for (int i = 0; i < COMMANDS; i++) {
		printf("%-8s", names[i]);
		for (cl_uint stage = CL_PROFILING_COMMAND_QUEUED; stage <= CL_PROFILING_COMMAND_COMPLETE;
		     stage++)
			printf("%12.3f", (stamp_ns(events[i], stage) - origin) / 1e3);
		cl_ulong start = stamp_ns(events[i], CL_PROFILING_COMMAND_START);
		printf("%12.3f\n", (stamp_ns(events[i], CL_PROFILING_COMMAND_END) - start) / 1e3);
	}
}

int main(void)
{
	const size_t items = ITEMS, bytes = sizeof(numbers);
	const float two = 2;
	struct example cl = example_start(bytes);
	for (int i = 0; i < ITEMS; i++)
		numbers[i] = (float)i;

	cl_event events[COMMANDS];
	CHECK(clEnqueueWriteBuffer(cl.queue, cl.a, CL_FALSE, 0, bytes, numbers, 0, NULL, &events[WRITE]));
	CHECK(clEnqueueFillBuffer(cl.queue, cl.b, &two, sizeof(two), 0, bytes, 0, NULL, &events[FILL]));
	CHECK(clEnqueueNDRangeKernel(cl.queue, cl.triad, 1, NULL, &items, NULL, 0, NULL, &events[KERNEL]));
	CHECK(clEnqueueReadBuffer(cl.queue, cl.out, CL_FALSE, 0, bytes, numbers, 0, NULL, &events[READ]));
	CHECK(clEnqueueMarkerWithWaitList(cl.queue, 0, NULL, &events[MARKER]));
	CHECK(clFinish(cl.queue));

	for (int i = 0; i < ITEMS; i++) {
		if (numbers[i] != (float)i + 3 * two) {
			fprintf(stderr, "out[%d] is wrong: %g\n", i, numbers[i]);
			return EXIT_FAILURE;
		}
	}

	char device[256];
	CHECK(clGetDeviceInfo(cl.device, CL_DEVICE_NAME, sizeof(device), device, NULL));
	printf("out[i] = a[i] + 3 * b[i] over %d floats on %s\n\n", ITEMS, device);
	print_stages(events);
	return EXIT_SUCCESS;
}
