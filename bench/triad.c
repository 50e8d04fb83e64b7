/* out[i] = a[i] + 3 * b[i] over arrays larger than the caches: in OpenCL or, given "c", in C with OpenMP. */
#include "probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 1 << 24, BYTES = ITEMS * sizeof(float) };

struct triad {
	float *out, *a, *b;
	cl_command_queue queue;
	cl_kernel kernel;
};

static void run_c(void *argument)
{
	const struct triad *triad = argument;
	float *restrict out = triad->out, *restrict a = triad->a, *restrict b = triad->b;
#ifdef _OPENMP
#pragma omp parallel for simd
#endif
	for (size_t i = 0; i < ITEMS; i++)
		out[i] = a[i] + 3.0F * b[i];
}

static void run_opencl(void *argument)
{
	const struct triad *triad = argument;
	const size_t items = ITEMS;
	CHECK(clEnqueueNDRangeKernel(triad->queue, triad->kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
	CHECK(clFinish(triad->queue));
}

static double time_opencl(struct triad *triad)
{
	const char *source = "kernel void triad(global float *out, global float *a, global float *b) {\n"
			     "    size_t i = get_global_id(0); out[i] = a[i] + 3.0f * b[i]; }";
	struct probe probe = probe_open();
	triad->queue = probe_queue(&probe, 0);
	triad->kernel = probe_kernel(probe_program(&probe, source, NULL), "triad");
	cl_mem buffers[] = { probe_buffer(&probe, BYTES, NULL), probe_buffer(&probe, BYTES, triad->a),
		             probe_buffer(&probe, BYTES, triad->b) };
	for (cl_uint i = 0; i < ARRAY_SIZE(buffers); i++)
		CHECK(clSetKernelArg(triad->kernel, i, sizeof(cl_mem), &buffers[i]));
	double ms = time_ms(run_opencl, triad);
	CHECK(clEnqueueReadBuffer(triad->queue, buffers[0], CL_TRUE, 0, BYTES, triad->out, 0, NULL, NULL));
	return ms;
}

static double time_c(struct triad *triad)
{
#ifndef _OPENMP
	die("this probe was built without OpenMP");
#endif
	return time_ms(run_c, triad);
}

int main(int argc, char **argv)
{
	struct triad triad = { .out = allocate(BYTES), .a = allocate(BYTES), .b = allocate(BYTES) };
	for (size_t i = 0; i < ITEMS; i++) {
		triad.a[i] = (float)(i % 1009);
		triad.b[i] = (float)(i % 101);
	}
	double ms = argc > 1 && !strcmp(argv[1], "c") ? time_c(&triad) : time_opencl(&triad);
	for (size_t i = 0; i < ITEMS; i++) {
		if (triad.out[i] != (float)(i % 1009 + 3 * (i % 101)))
			die("result %zu is wrong", i);
	}
	printf("triad_ms %.3f\n", ms);
	free(triad.out);
	free(triad.a);
	free(triad.b);
	return EXIT_SUCCESS;
}
