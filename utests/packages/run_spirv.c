/* Runs lgamma.spvasm, assembled on standard input, and checks it. Links nothing that a bare system lacks. */
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 64 };

static void need(cl_int status, const char *what)
{
	if (status) {
		fprintf(stderr, "cannot %s: error %d\n", what, status);
		exit(EXIT_FAILURE);
	}
}

static cl_kernel build(cl_context context, cl_device_id device)
{
	cl_uint words[1024];
	cl_int status;
	size_t size = fread(words, 1, sizeof words, stdin);
	cl_program program = clCreateProgramWithIL(context, words, size, &status);
	need(status, "create the program");
	if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL)) {
		char log[4096] = "";
		clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
		fputs(log, stderr);
	}
	cl_kernel kernel = clCreateKernel(program, "k", &status);
	need(status, "create the kernel");
	return kernel;
}

int main(void)
{
	cl_platform_id platform;
	cl_device_id device;
	cl_int status;
	need(clGetPlatformIDs(1, &platform, NULL), "find a platform");
	need(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "find a device");
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
	need(status, "create a context");
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
	need(status, "create a queue");
	cl_kernel kernel = build(context, device);

	float x[ITEMS];
	for (int i = 0; i < ITEMS; i++)
		x[i] = i + 3;
	cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, &status);
	need(status, "create a buffer");
	need(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "set the argument");
	need(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ ITEMS }, NULL, 0, NULL, NULL),
	     "launch");
	need(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof x, x, 0, NULL, NULL), "read the results");
	int right = 0;
	for (int i = 0; i < ITEMS; i++)
		right += fabs(x[i] / lgamma(i + 3) - 1) < 1e-5;
	printf("%d of %d results are right\n", right, ITEMS);
	return right == ITEMS ? EXIT_SUCCESS : EXIT_FAILURE;
}
