/* An ordinary program that knows nothing of tracing: workload SCENARIO LAUNCHES. */
#include "abi/khr_command_buffer.h"

#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 64, THREADS = 4, KERNELS = 6, LAUNCHES_IN_FLIGHT = 1000 };

static cl_device_id device;
static cl_context context;
static cl_kernel kernel;
static cl_mem buffer;
static long launches;

#define REQUIRE(condition) require(condition, __LINE__)
static void require(bool condition, int line)
{
	if (condition)
		return;
	fprintf(stderr, "workload: line %d failed\n", line);
	_exit(EXIT_FAILURE);
}

static void set_up(void)
{
	const char *source = "kernel void grow(global float *x) { x[get_global_id(0)] += 1.0f; }";
	cl_platform_id platform;
	REQUIRE(!clGetPlatformIDs(1, &platform, NULL));
	REQUIRE(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	REQUIRE(!clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	kernel = clCreateKernel(program, "grow", NULL);
	REQUIRE(!clReleaseProgram(program));
	buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, ITEMS * sizeof(float), (float[ITEMS]){ 0 },
	                        NULL);
	REQUIRE(!clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
}

static cl_command_queue new_queue(void)
{
	return clCreateCommandQueueWithProperties(context, device, NULL, NULL);
}

static void launch(cl_command_queue queue, const cl_event *after)
{
	REQUIRE(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ ITEMS }, NULL, after != NULL,
	                                after, NULL));
}

/* The launches and one read, on a queue that must go on looking as if nobody profiled it. */
static void work(void)
{
	cl_command_queue queue = new_queue();
	for (long i = 1; i <= launches; i++) {
		launch(queue, NULL);
		if (i % LAUNCHES_IN_FLIGHT == 0)
			REQUIRE(!clFinish(queue));
	}
	float values[ITEMS];
	cl_event event;
	REQUIRE(!clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, &event));
	cl_ulong answer;
	REQUIRE(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof answer, &answer, NULL) ==
	        CL_PROFILING_INFO_NOT_AVAILABLE);
	REQUIRE(!clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof answer, &answer, NULL) && !answer);
	REQUIRE(!clReleaseEvent(event) && !clReleaseCommandQueue(queue));
}

static void *work_on_thread(void *unused)
{
	work();
	return unused;
}

static void run_threads(void *(*function)(void *))
{
	pthread_t threads[THREADS];
	for (intptr_t i = 0; i < THREADS; i++)
		REQUIRE(!pthread_create(&threads[i], NULL, function, (void *)i));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void work_on_threads(void)
{
	run_threads(work_on_thread);
}

/* The kernels of one program, launched without a wait between them, compile in the background. */
static void *launch_several_kernels(void *number)
{
	const char *source = "#define K(name) kernel void name(global float *x) { *x += N; }\n"
			     "K(a) K(b) K(c) K(d) K(e) K(f)";
	char options[32];
	snprintf(options, sizeof options, "-D N=%d", (int)(intptr_t)number);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	cl_kernel kernels[KERNELS];
	REQUIRE(!clBuildProgram(program, 0, NULL, options, NULL, NULL));
	REQUIRE(!clCreateKernelsInProgram(program, KERNELS, kernels, NULL));
	cl_command_queue queue = new_queue();
	for (int i = 0; i < KERNELS; i++) {
		REQUIRE(!clSetKernelArg(kernels[i], 0, sizeof buffer, &buffer));
		REQUIRE(!clEnqueueNDRangeKernel(queue, kernels[i], 1, NULL, &(size_t){ 1 }, NULL, 0, NULL,
		                                NULL));
		REQUIRE(!clReleaseKernel(kernels[i]));
	}
	REQUIRE(!clFinish(queue) && !clReleaseCommandQueue(queue) && !clReleaseProgram(program));
	return NULL;
}

static void compile_on_threads(void)
{
	run_threads(launch_several_kernels);
}

static void run_child(bool uses_opencl)
{
	pid_t child = fork();
	if (!child && uses_opencl) {
		set_up();
		work();
	}
	if (!child)
		exit(EXIT_SUCCESS);
	int status;
	REQUIRE(waitpid(child, &status, 0) == child && !status);
}

static void fork_during_work(void)
{
	cl_command_queue queue = new_queue();
	for (long i = 0; i < launches; i++)
		launch(queue, NULL);
	run_child(false);
	run_child(true);
	REQUIRE(!clFinish(queue) && !clReleaseCommandQueue(queue));
}

static void work_at_exit(void)
{
	REQUIRE(!atexit(work));
}

static ssize_t work_when_flushed(void *cookie, const char *data, size_t size)
{
	(void)cookie, (void)data;
	work();
	return size;
}

/* exit() flushes streams after the destructors of every library have run. */
static void work_after_destructors(void)
{
	FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = work_when_flushed });
	REQUIRE(stream && fputc('x', stream) != EOF);
}

static void leave_work_running(void)
{
	static cl_command_queue queue;
	static cl_event never;
	queue = new_queue();
	never = clCreateUserEvent(context, NULL);
	for (long i = 0; i < launches; i++)
		launch(queue, NULL);
	launch(queue, &never);
}

static void fail_a_command(void)
{
	cl_command_queue queue = new_queue();
	cl_event user_event = clCreateUserEvent(context, NULL);
	launch(queue, &user_event);
	REQUIRE(!clSetUserEventStatus(user_event, -1) && !clReleaseEvent(user_event));
	clFinish(queue);
	REQUIRE(!clReleaseCommandQueue(queue));
}

static void change_surroundings(void)
{
	setlocale(LC_ALL, "");
	REQUIRE(!chdir("/") && !close_range(0, ~0U, 0));
	work();
}

static void work_on_sub_device(void)
{
	const cl_device_partition_property one[] = { CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0 };
	cl_device_id part;
	REQUIRE(!clCreateSubDevices(device, one, 1, &part, NULL));
	cl_context own = clCreateContext(NULL, 1, &part, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(own, part, NULL, NULL);
	REQUIRE(!clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL) && !clFinish(queue));
	REQUIRE(!clReleaseCommandQueue(queue) && !clReleaseContext(own) && !clReleaseDevice(part));
}

static void CL_CALLBACK meet(void *unused)
{
	static atomic_int arrived;
	(void)unused;
	for (arrived++; arrived < 2;)
		usleep(100);
}

static void overlap_commands(void)
{
	const cl_queue_properties properties[] = { CL_QUEUE_PROPERTIES,
		                                   CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0 };
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, properties, NULL);
	for (int i = 0; i < 2; i++)
		REQUIRE(!clEnqueueNativeKernel(queue, meet, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
	REQUIRE(!clFinish(queue) && !clReleaseCommandQueue(queue));
}

static void replay_twice(void)
{
	cl_platform_id platform;
	REQUIRE(!clGetPlatformIDs(1, &platform, NULL));
#define KHR(name) ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(platform, #name))
	cl_command_queue queue = new_queue();
	cl_command_buffer_khr commands = KHR(clCreateCommandBufferKHR)(1, &queue, NULL, NULL);
	for (long i = 0; i < launches; i++)
		REQUIRE(!KHR(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL,
		                                        &(size_t){ ITEMS }, NULL, 0, NULL, NULL, NULL));
	REQUIRE(!KHR(clFinalizeCommandBufferKHR)(commands));
	for (int i = 0; i < 2; i++)
		REQUIRE(!KHR(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL));
	REQUIRE(!clFinish(queue) && !KHR(clReleaseCommandBufferKHR)(commands) &&
	        !clReleaseCommandQueue(queue));
}

enum { SIGNALS = 20000 };
static atomic_int signals_seen;

static void count_signal(int number)
{
	(void)number;
	signals_seen++;
}

static void *send_signals(void *thread)
{
	for (int sent = 1; sent <= SIGNALS; sent++) {
		REQUIRE(!pthread_kill(*(pthread_t *)thread, SIGUSR1));
		while (signals_seen < sent)
			usleep(1);
	}
	return NULL;
}

/* This thread runs the kernels that it waits for. A lost signal would leave the sender waiting. */
static void work_among_signals(void)
{
	const char *source =
		"kernel void spin(global uint *x) { for (int i = 0; i < 4000000; i++) *x = *x * *x + 1; }";
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	REQUIRE(program && !clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	cl_kernel spin = clCreateKernel(program, "spin", NULL);
	cl_command_queue queue = new_queue();
	pthread_t self = pthread_self(), sender;
	REQUIRE(!clSetKernelArg(spin, 0, sizeof buffer, &buffer) &&
	        signal(SIGUSR1, count_signal) != SIG_ERR &&
	        !pthread_create(&sender, NULL, send_signals, &self));
	alarm(60);
	while (signals_seen < SIGNALS)
		REQUIRE(!clEnqueueNDRangeKernel(queue, spin, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL, NULL) &&
		        !clFinish(queue));
	REQUIRE(!pthread_join(sender, NULL) && !clReleaseCommandQueue(queue) && !clReleaseKernel(spin) &&
	        !clReleaseProgram(program));
	printf("%d signals\n", signals_seen);
}

static void print_version(void)
{
	char version[64];
	REQUIRE(!clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL));
	puts(version);
}

static void die(void)
{
	raise(SIGKILL);
}

static void wait_for_signal(void)
{
	puts("ready");
	fflush(stdout);
	pause();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*then)(void);
	} scenarios[] = {
		{ "threads", work_on_threads },     { "compile", compile_on_threads },
		{ "fork", fork_during_work },       { "atexit", work_at_exit },
		{ "busy", leave_work_running },     { "fail", fail_a_command },
		{ "move", change_surroundings },    { "part", work_on_sub_device },
		{ "wait", wait_for_signal },        { "die", die },
		{ "last", work_after_destructors }, { "overlap", overlap_commands },
		{ "replay", replay_twice },         { "signalled", work_among_signals },
		{ "version", print_version },
	};
	REQUIRE(argc == 3);
	launches = strtol(argv[2], NULL, 10);
	set_up();
	work();
	for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
		if (!strcmp(argv[1], scenarios[i].name))
			scenarios[i].then();
	return EXIT_SUCCESS;
}
