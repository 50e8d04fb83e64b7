/* commands SCENARIO: enqueues commands of every kind, or prints what a program can see of its queues and
 * events. */
#include "program.h"

#include <semaphore.h>
#include <time.h>

enum { BYTES = 1024, SIDE = 4 };
#define NO_WAITS 0, NULL, NULL
#define EXTENSION(type, name) ((__typeof__(type) *)clGetExtensionFunctionAddressForPlatform(platform, name))

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffer;
static char host[BYTES];

static void set_up(cl_command_queue_properties flags)
{
	queue = clCreateCommandQueue(context, device, flags, NULL);
	kernel = kernel_of(from_source("kernel void grow(global float *x) { x[get_global_id(0)] += 1.0f; }"),
	                   NULL, "grow");
	buffer = new_buffer(0, BYTES, host);
	OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
}

static void launch(cl_command_queue on, const cl_event *after, cl_event *event)
{
	OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &(size_t){ 64 }, NULL, after != NULL, after, event));
}

static void move_buffers_and_images(void)
{
	const size_t zero[3] = { 0 }, box[3] = { SIDE, 2, 1 };
	cl_mem other = new_buffer(0, BYTES, host), image = new_image(CL_UNORM_INT8, SIDE, host),
	       twin = new_image(CL_UNORM_INT8, SIDE, host);
	OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 100, host, NO_WAITS));
	OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 200, host, NO_WAITS));
	OK(clEnqueueCopyBuffer(queue, buffer, other, 0, 0, 300, NO_WAITS));
	OK(clEnqueueFillBuffer(queue, other, host, 4, 0, 400, NO_WAITS));
	OK(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, zero, zero, box, 0, 0, 0, 0, host, NO_WAITS));
	OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero, zero, box, 0, 0, 0, 0, host, NO_WAITS));
	OK(clEnqueueCopyBufferRect(queue, buffer, other, zero, zero, box, 0, 0, 0, 0, NO_WAITS));
	OK(clEnqueueWriteImage(queue, image, CL_TRUE, zero, box, 0, 0, host, NO_WAITS));
	OK(clEnqueueReadImage(queue, image, CL_TRUE, zero, box, 0, 0, host, NO_WAITS));
	OK(clEnqueueCopyImage(queue, image, twin, zero, zero, box, NO_WAITS));
	OK(clEnqueueFillImage(queue, image, (float[4]){ 0 }, zero, box, NO_WAITS));
	OK(clEnqueueCopyImageToBuffer(queue, image, other, zero, box, 0, NO_WAITS));
	OK(clEnqueueCopyBufferToImage(queue, other, twin, 0, zero, box, NO_WAITS));
	void *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, BYTES, NO_WAITS, NULL);
	OK(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_WAITS));
	mapped = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, zero, box, &(size_t){ 0 }, NULL,
	                           NO_WAITS, NULL);
	OK(clEnqueueUnmapMemObject(queue, image, mapped, NO_WAITS));
	OK(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, NO_WAITS));
	OK(clFinish(queue));
	OK(clReleaseMemObject(other) | clReleaseMemObject(image) | clReleaseMemObject(twin));
}

static void do_nothing(void *unused)
{
	(void)unused;
}

/* 29 commands. */
static void every_kind(void)
{
	set_up(0);
	move_buffers_and_images();
	void *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
	OK(clEnqueueSVMMemFill(queue, svm, host, 4, 40, NO_WAITS));
	OK(clEnqueueSVMMemcpy(queue, CL_TRUE, host, svm, 50, NO_WAITS));
	OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, svm, BYTES, NO_WAITS));
	OK(clEnqueueSVMUnmap(queue, svm, NO_WAITS));
	OK(clEnqueueSVMMigrateMem(queue, 1, (const void **)&svm, NULL, 0, NO_WAITS));
	OK(clEnqueueSVMFree(queue, 1, &svm, NULL, NULL, NO_WAITS));
	launch(queue, NULL, NULL);
	OK(clEnqueueTask(queue, kernel, NO_WAITS));
	OK(clEnqueueNativeKernel(queue, do_nothing, host, 4, 0, NULL, NULL, NO_WAITS));
	OK(clEnqueueMarkerWithWaitList(queue, NO_WAITS));
	OK(clEnqueueBarrierWithWaitList(queue, NO_WAITS));
	OK(clFinish(queue));
}

static void extensions(void)
{
	set_up(0);
	cl_command_queue other =
		EXTENSION(clCreateCommandQueueWithProperties,
	                  "clCreateCommandQueueWithPropertiesKHR")(context, device, NULL, NULL);
	OK(EXTENSION(clEnqueueSVMMemcpy, "clEnqueueMemcpyINTEL")(other, CL_TRUE, host, host + 500, 77,
	                                                         NO_WAITS));
	REQUIRE(EXTENSION(clEnqueueSVMMemcpy, "clEnqueueMysterySTANDIN"));
	cl_command_buffer_khr recorded =
		EXTENSION(clCreateCommandBufferKHR, "clCreateCommandBufferKHR")(1, &queue, NULL, NULL);
	OK(EXTENSION(clCommandNDRangeKernelKHR, "clCommandNDRangeKernelKHR")(
		recorded, NULL, NULL, kernel, 1, NULL, &(size_t){ 64 }, NULL, 0, NULL, NULL, NULL));
	OK(EXTENSION(clFinalizeCommandBufferKHR, "clFinalizeCommandBufferKHR")(recorded));
	OK(EXTENSION(clEnqueueCommandBufferKHR, "clEnqueueCommandBufferKHR")(0, NULL, recorded, NO_WAITS));
	cl_event marker;
	OK(clEnqueueMarker(queue, &marker) | clEnqueueWaitForEvents(queue, 1, &marker) |
	   clEnqueueBarrier(queue));
	OK(clFinish(queue) | clReleaseEvent(marker) | clReleaseCommandQueue(other));
	OK(EXTENSION(clReleaseCommandBufferKHR, "clReleaseCommandBufferKHR")(recorded));
}

#define SHOW(get, handle, query)                                                                      \
	do {                                                                                          \
		cl_ulong values[8] = { 0 };                                                           \
		size_t size = 0;                                                                      \
		cl_int error = get(handle, query, sizeof values, values, &size);                      \
		printf("%s: %d, %zu bytes, %lx %lx %lx\n", #query, error, size, values[0], values[1], \
		       values[2]);                                                                    \
	} while (0)

static void show_queue(cl_command_queue shown)
{
	SHOW(clGetCommandQueueInfo, shown, CL_QUEUE_PROPERTIES);
	SHOW(clGetCommandQueueInfo, shown, CL_QUEUE_PROPERTIES_ARRAY);
	SHOW(clGetCommandQueueInfo, shown, CL_QUEUE_REFERENCE_COUNT);
	cl_event gate = clCreateUserEvent(context, NULL), event;
	launch(shown, &gate, &event);
	SHOW(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
	OK(clSetUserEventStatus(gate, CL_COMPLETE) | clFinish(shown) | clReleaseCommandQueue(shown));
	cl_ulong stamp;
	printf("stamp: %d\n",
	       clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof stamp, &stamp, NULL));
	OK(clReleaseEvent(event) | clReleaseEvent(gate));
}

static void show_errors(void)
{
	cl_int error;
	cl_event untouched = NULL;
	const cl_queue_properties unknown[] = { 0x7777, 1, 0 };
	printf("%d", clCreateCommandQueueWithProperties(context, device, unknown, &error) ? 0 : error);
	printf(" %d", clCreateCommandQueue(context, NULL, 0, &error) ? 0 : error);
	printf(" %d", clEnqueueReadBuffer(queue, buffer, CL_TRUE, BYTES, 1, host, 0, NULL, &untouched));
	printf(" %d", clEnqueueNDRangeKernel(queue, kernel, 9, NULL, &(size_t){ 1 }, NULL, NO_WAITS));
	printf(" %d", clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, BYTES, 1, NO_WAITS, &error)
	                      ? 0
	                      : error);
	printf(" %d %d", clEnqueueMarkerWithWaitList(NULL, NO_WAITS), clWaitForEvents(0, NULL));
	printf(" %d %d\n", clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, 1, host, NULL),
	       untouched != NULL);
}

static void appearances(void)
{
	set_up(0);
	const cl_queue_properties lists[][3] = { { 0 },
		                                 { CL_QUEUE_PROPERTIES, 0 },
		                                 { CL_QUEUE_PROPERTIES,
		                                   CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE },
		                                 { CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE } };
	show_queue(clCreateCommandQueue(context, device, 0, NULL));
	show_queue(clCreateCommandQueueWithProperties(context, device, NULL, NULL));
	for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
		show_queue(clCreateCommandQueueWithProperties(context, device, lists[i], NULL));
	show_errors();
}

static void CL_CALLBACK post(cl_context gone, void *semaphore)
{
	(void)gone;
	sem_post(semaphore);
}

/* Everything is released while a launch still waits, and no later call comes. */
static void let_go_early(void)
{
	static sem_t destroyed;
	sem_init(&destroyed, 0, 0);
	set_up(0);
	cl_event gate = clCreateUserEvent(context, NULL);
	launch(queue, &gate, NULL);
	OK(clSetContextDestructorCallback(context, post, &destroyed));
	OK(clReleaseCommandQueue(queue) | clReleaseKernel(kernel) | clReleaseMemObject(buffer) |
	   clReleaseContext(context));
	OK(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
	REQUIRE(!sem_timedwait(&destroyed, &(struct timespec){ .tv_sec = time(NULL) + 60 }));
}

/* One launch never runs, and 3000 pass it. The process then dies with no wait but for the last of each
 * hundred. */
static void pass_a_stuck_launch(void)
{
	set_up(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_event gate = clCreateUserEvent(context, NULL), last = NULL;
	launch(queue, &gate, NULL);
	for (int i = 1; i <= 3000; i++) {
		cl_event before = last;
		launch(queue, before ? &before : NULL, &last);
		REQUIRE(!before || !clReleaseEvent(before));
		REQUIRE(i % 100 || !clWaitForEvents(1, &last));
	}
	_exit(EXIT_SUCCESS);
}

static void CL_CALLBACK call_the_driver(cl_event event, cl_int status, void *semaphore)
{
	(void)event, (void)status;
	OK(clRetainContext(context) | clReleaseContext(context));
	sem_post(semaphore);
}

/* The alarm ends a deadlock. */
static void call_from_callbacks(void)
{
	static sem_t called;
	sem_init(&called, 0, 0);
	alarm(60);
	set_up(0);
	cl_event gate = clCreateUserEvent(context, NULL), event;
	for (int i = 0; i < 300; i++) {
		launch(queue, &gate, &event);
		OK(clSetEventCallback(event, i % 3, call_the_driver, &called) | clReleaseEvent(event));
	}
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	for (int i = 0; i < 300; i++)
		OK(sem_wait(&called));
	OK(clFinish(queue) | clReleaseEvent(gate));
}

static void spaced_launches(void)
{
	set_up(0);
	for (int i = 0; i < 40; i++) {
		launch(queue, NULL, NULL);
		usleep(5000);
	}
	OK(clFinish(queue));
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "kinds", every_kind },
		{ "extensions", extensions },
		{ "appearances", appearances },
		{ "early", let_go_early },
		{ "stuck", pass_a_stuck_launch },
		{ "spaced", spaced_launches },
		{ "callbacks", call_from_callbacks },
		{ 0 },
	};
	return run_scenario(scenarios, argc > 1 ? argv[1] : NULL);
}
