/* Correct programs, built with ThreadSanitizer over a library that is not. Any report fails the run. */
#include "fixtures.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 150, THREADS = 3, LARGE_BYTES = 2 << 20 };

struct worker {
	cl_command_queue queue;
	cl_kernel kernel;
	bool right;
};

static void CL_CALLBACK free_host_memory(cl_event event, cl_int status, void *memory)
{
	(void)event, (void)status;
	free(memory);
}

/* Each way to learn that a command has ended. All but the first leave it to the library's threads. */
static bool complete(cl_command_queue queue, cl_event event, int way)
{
	cl_int status = CL_QUEUED;
	while (way && status > CL_COMPLETE)
		clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
	return !(way == 0   ? clWaitForEvents(1, &event)
	         : way == 1 ? clFinish(queue)
	                    : status) &&
	       !clReleaseEvent(event);
}

static bool round_trip(const struct worker *worker, int round)
{
	size_t size = round % 10 ? 4096 : LARGE_BYTES;
	cl_command_queue queue = worker->queue;
	cl_mem buffer = clCreateBuffer(test_context(), 0, size, NULL, NULL);
	char *in = malloc(size), *out = malloc(size);
	if (!in || !out)
		abort();
	memset(in, round, size);
	memset(out, 0, size);
	cl_event written, read;
	if (clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, size, in, 0, NULL, &written) ||
	    clSetEventCallback(written, CL_COMPLETE, free_host_memory, in))
		abort();
	bool right = !clReleaseEvent(written) && !clSetKernelArg(worker->kernel, 0, sizeof buffer, &buffer) &&
	             !clEnqueueNDRangeKernel(queue, worker->kernel, 1, NULL, &size, NULL, 0, NULL, NULL) &&
	             !clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, size, out, 0, NULL, &read) &&
	             !clReleaseMemObject(buffer) && complete(queue, read, round % 3) &&
	             out[0] == (char)(round + 1) && !memcmp(out, out + 1, size - 1);
	free(out);
	return right;
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	worker->right = true;
	for (int round = 0; worker->right && round < ROUNDS; round++)
		worker->right = round_trip(worker, round);
	worker->right &= !clReleaseKernel(worker->kernel) && !clReleaseCommandQueue(worker->queue);
	return NULL;
}

static void run_workers(int count)
{
	struct worker workers[THREADS];
	pthread_t threads[THREADS];
	cl_kernel kernel =
		build_kernel("kernel void add(global uchar *p) { p[get_global_id(0)]++; }", "add", NULL);
	for (int i = 0; i < count; i++)
		workers[i] = (struct worker){ .queue = make_queue(0), .kernel = clCloneKernel(kernel, NULL) };
	assert_cl(clReleaseKernel(kernel));
	for (int i = 0; i < count; i++)
		assert_false(pthread_create(&threads[i], NULL, work, &workers[i]));
	for (int i = 0; i < count; i++)
		assert_false(pthread_join(threads[i], NULL));
	for (int i = 0; i < count; i++)
		assert_true(workers[i].right);
}

TEST(several_threads_get_no_report)
{
	run_workers(THREADS);
}

TEST(one_thread_gets_no_report)
{
	run_workers(1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(several_threads_get_no_report),
		cmocka_unit_test(one_thread_gets_no_report),
	};
	return run_cl_tests(tests, argc, argv);
}
