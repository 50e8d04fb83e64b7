/* The time from the first OpenCL call to a first checked result, and the memory that it took. */
#include "probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 1024 };

/* Unlike getrusage's figure, this one does not start from that of the parent process. */
static double peak_resident_mb(void)
{
	const char key[] = "VmHWM:";
	FILE *status = fopen("/proc/self/status", "re");
	if (!status)
		die("cannot read /proc/self/status");
	double kilobytes = 0;
	for (char line[256]; fgets(line, sizeof(line), status);) {
		if (!strncmp(line, key, strlen(key)))
			kilobytes = strtod(line + strlen(key), NULL);
	}
	fclose(status);
	return kilobytes / 1024;
}

int main(void)
{
	const char *source =
		"kernel void square(global int *out) { int i = get_global_id(0); out[i] = i * i; }";
	const size_t items = ITEMS;
	cl_int squares[ITEMS];

	double start = now_ms();
	struct probe probe = probe_open();
	cl_command_queue queue = probe_queue(&probe, 0);
	cl_kernel kernel = probe_kernel(probe_program(&probe, source, NULL), "square");
	cl_mem out = probe_buffer(&probe, sizeof(squares), NULL);
	CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));
	CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
	CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(squares), squares, 0, NULL, NULL));
	double elapsed = now_ms() - start;

	for (int i = 0; i < ITEMS; i++) {
		if (squares[i] != i * i)
			die("result %d is wrong", i);
	}
	printf("start_ms %.3f\nrss_mb %.2f\n", elapsed, peak_resident_mb());
	return EXIT_SUCCESS;
}
