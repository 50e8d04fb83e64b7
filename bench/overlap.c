/* Independent kernels of one work-group each, on an in-order queue and on an out-of-order one. */
#include "probe.h"

#include <stdio.h>
#include <stdlib.h>

enum { KERNELS = 64, WORDS_APART = 32, ROUNDS = 200000 };

struct launcher {
	cl_command_queue queue;
	cl_kernel kernel;
};

static void launch_all(void *argument)
{
	const struct launcher *launcher = argument;
	for (size_t i = 0, one = 1; i < KERNELS; i++)
		CHECK(clEnqueueNDRangeKernel(launcher->queue, launcher->kernel, 1,
		                             &(size_t){ i * WORDS_APART }, &one, &one, 0, NULL, NULL));
	CHECK(clFinish(launcher->queue));
}

static double measure(const struct probe *probe, cl_kernel kernel, cl_command_queue_properties properties)
{
	static cl_uint words[KERNELS * WORDS_APART];
	cl_mem buffer = probe_buffer(probe, sizeof words, (cl_uint[KERNELS * WORDS_APART]){ 0 });
	struct launcher launcher = { probe_queue(probe, properties), kernel };
	CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
	double ms = time_ms(launch_all, &launcher);
	CHECK(clEnqueueReadBuffer(launcher.queue, buffer, CL_TRUE, 0, sizeof words, words, 0, NULL, NULL));
	for (size_t i = 0; i < KERNELS; i++) {
		cl_uint x = i * WORDS_APART;
		for (int round = 0; round < ROUNDS; round++)
			x = (x ^ x >> 7) * 2654435761u + 1;
		if (words[i * WORDS_APART] != x)
			die("kernel %zu gave %u and not %u", i, words[i * WORDS_APART], x);
	}
	CHECK(clReleaseMemObject(buffer));
	CHECK(clReleaseCommandQueue(launcher.queue));
	return ms;
}

int main(void)
{
	struct probe probe = probe_open();
	cl_program program = probe_program(&probe,
	                                   "kernel void mix_bits(global uint *out, int rounds) {"
	                                   "  uint x = get_global_id(0);"
	                                   "  while (rounds--) x = (x ^ x >> 7) * 2654435761u + 1;"
	                                   "  out[get_global_id(0)] = x; }",
	                                   NULL);
	cl_kernel kernel = probe_kernel(program, "mix_bits");
	CHECK(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){ ROUNDS }));
	printf("in_order_ms %.3f\n", measure(&probe, kernel, 0));
	printf("out_of_order_ms %.3f\n", measure(&probe, kernel, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
	return EXIT_SUCCESS;
}
