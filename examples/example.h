/* The ordinary OpenCL set-up that the examples share. They leave releasing it to the end of the process. */
#pragma once

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call, __LINE__)

static inline void check(cl_int status, const char *call, int line)
{
	if (status != CL_SUCCESS) {
		fprintf(stderr, "line %d: %s is %d\n", line, call, status);
		exit(EXIT_FAILURE);
	}
}

struct example {
	cl_platform_id platform;
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	cl_kernel triad;
	cl_mem out, a, b;
};

/* Makes a profiling queue, and a kernel for out[i] = a[i] + 3 * b[i] with its buffers of `bytes` each. */
static inline struct example example_start(size_t bytes)
{
	const char *source = "kernel void triad(global float *out, global float *a, global float *b) {\n"
			     "    size_t i = get_global_id(0);\n"
			     "    out[i] = a[i] + 3.0f * b[i];\n"
			     "}\n";
	const cl_queue_properties profiling[] = { CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0 };
	struct example cl;
	cl_int status;

	CHECK(clGetPlatformIDs(1, &cl.platform, NULL));
	CHECK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_DEFAULT, 1, &cl.device, NULL));
	cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, &status);
	CHECK(status);
	cl.queue = clCreateCommandQueueWithProperties(cl.context, cl.device, profiling, &status);
	CHECK(status);

	cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, &status);
	CHECK(status);
	CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	cl.triad = clCreateKernel(program, "triad", &status);
	CHECK(status);
	CHECK(clReleaseProgram(program));

	cl_mem *buffers[] = { &cl.out, &cl.a, &cl.b };
	for (cl_uint i = 0; i < 3; i++) {
		*buffers[i] = clCreateBuffer(cl.context, CL_MEM_READ_WRITE, bytes, NULL, &status);
		CHECK(status);
		CHECK(clSetKernelArg(cl.triad, i, sizeof(cl_mem), buffers[i]));
	}
	return cl;
}
