/*
 * The program that the checker is tried on.
 *
 *   subject cases FILE OPTIONS   runs each kernel of the file, as cases.h describes
 *   subject SCENE [sound]        makes one of the host's mistakes, or else does the same thing properly
 *   subject version              prints the driver's
 */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "abi/extensions.h"
#include "abi/khr_command_buffer.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ITEMS = 256, GROUP = 64, BYTES = ITEMS * sizeof(float), SIDE = 16 };

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue, second;
static cl_program program;
static bool is_sound;
static float zeroes[4 * ITEMS], ramp[ITEMS];

#define OK(call) check(call, __LINE__)
static void check(cl_int status, int line)
{
	if (status) {
		fprintf(stderr, "subject: line %d gave %d\n", line, status);
		exit(3);
	}
}

static void build(const char *source, const char *options)
{
	char log[4096] = "";
	program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	cl_int status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
	if (status && !clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL))
		fputs(log, stderr);
	OK(status);
}

static cl_mem buffer_of(cl_mem_flags flags, void *contents)
{
	return clCreateBuffer(context, flags | (contents ? CL_MEM_COPY_HOST_PTR : 0), BYTES, contents, NULL);
}

static cl_mem argument_named(const char *name)
{
	if (!strcmp(name, "picture") || !strcmp(name, "blank"))
		return clCreateImage(context, *name == 'p' ? CL_MEM_COPY_HOST_PTR : 0,
		                     &(cl_image_format){ CL_RGBA, CL_FLOAT },
		                     &(cl_image_desc){ .image_type = CL_MEM_OBJECT_IMAGE2D,
		                                       .image_width = SIDE,
		                                       .image_height = SIDE },
		                     *name == 'p' ? zeroes : NULL, NULL);
	if (!strcmp(name, "part")) {
		cl_mem whole = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, (size_t)2 * BYTES, zeroes, NULL);
		cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
		                                &(cl_buffer_region){ BYTES, BYTES }, NULL);
		OK(clReleaseMemObject(whole));
		return part;
	}
	return !strcmp(name, "in") ? buffer_of(CL_MEM_READ_ONLY, ramp)
	                           : buffer_of(!strcmp(name, "sink") ? CL_MEM_WRITE_ONLY : 0,
	                                       !strcmp(name, "raw") ? NULL : zeroes);
}

static void run_case(cl_kernel kernel)
{
	cl_mem mems[8] = { NULL };
	cl_uint count;
	OK(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
	for (cl_uint i = 0; i < count; i++) {
		char name[32];
		OK(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_NAME, sizeof name, name, NULL));
		if (!strcmp(name, "n"))
			OK(clSetKernelArg(kernel, i, sizeof(cl_int), &(cl_int){ ITEMS }));
		else if (!strcmp(name, "scratch"))
			OK(clSetKernelArg(kernel, i, GROUP * sizeof(float), NULL));
		else
			OK(clSetKernelArg(kernel, i, sizeof(cl_mem),
			                  (mems[i] = argument_named(name), &mems[i])));
	}
	OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ ITEMS }, &(size_t){ GROUP }, 0, NULL,
	                          NULL));
	printf("%d\n", clFinish(queue));
	for (cl_uint i = 0; i < count; i++)
		if (mems[i])
			OK(clReleaseMemObject(mems[i]));
	OK(clReleaseKernel(kernel));
}

static void run_cases(const char *path, const char *options)
{
	static char source[1 << 16];
	FILE *file = fopen(path, "r");
	OK(!file || !fread(source, 1, sizeof source - 1, file) || fclose(file));
	build(source, options);
	cl_kernel kernels[64];
	cl_uint count;
	OK(clCreateKernelsInProgram(program, sizeof kernels / sizeof *kernels, kernels, &count));
	for (cl_uint i = 0; i < count; i++)
		run_case(kernels[i]);
}

static const char scene_source[] =
	"kernel void fill(global int *a, int first) { a[2 * get_global_id(0) + first] = 1; }\n"
	"kernel void bump(global int *a, int first) { a[2 * get_global_id(0) + first] += 1; }\n"
	"kernel void follow(global int *global *a, int first) { (*a)[2 * get_global_id(0) + first] = 1; }\n";

static cl_kernel scene_kernel(const char *name, cl_mem buffer, void *pointer, cl_int first)
{
	cl_kernel kernel = clCreateKernel(program, name, NULL);
	OK(buffer ? clSetKernelArg(kernel, 0, sizeof buffer, &buffer)
	          : clSetKernelArgSVMPointer(kernel, 0, pointer));
	OK(clSetKernelArg(kernel, 1, sizeof first, &first));
	return kernel;
}

/* Each touches every other word, from the first. */
static cl_int launch(cl_command_queue on, cl_kernel kernel, const cl_event *after, cl_event *event)
{
	cl_int status = clEnqueueNDRangeKernel(on, kernel, 1, NULL, &(size_t){ ITEMS / 2 }, NULL,
	                                       after != NULL, after, event);
	OK(clReleaseKernel(kernel));
	return status;
}

#define ON_BUFFER(on, name, first, after, event) \
	OK(launch(on, scene_kernel(name, buffer, NULL, first), after, event))
#define ON_POINTER(name, pointer, first) \
	(OK(launch(queue, scene_kernel(name, NULL, pointer, first), NULL, NULL)), OK(clFinish(queue)))

static cl_command_queue make_second(cl_command_queue_properties properties)
{
	return second = clCreateCommandQueue(context, device, properties, NULL);
}

/* The second queue is made only after the launch, and the read comes long after it has ended. */
static void two_queues(cl_mem buffer)
{
	cl_event done;
	ON_BUFFER(queue, "fill", 0, NULL, &done);
	OK(clFlush(queue));
	usleep(100 * 1000);
	OK(clEnqueueReadBuffer(make_second(0), buffer, CL_TRUE, 0, BYTES, zeroes, is_sound,
	                       is_sound ? &done : NULL, NULL));
	OK(clReleaseEvent(done));
}

static void same_words(cl_mem buffer)
{
	make_second(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	ON_BUFFER(second, "fill", 0, NULL, NULL);
	ON_BUFFER(second, "fill", is_sound, NULL, NULL);
}

static void marker_for_barrier(cl_mem buffer)
{
	make_second(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	OK(clEnqueueWriteBuffer(second, buffer, CL_FALSE, 0, BYTES, zeroes, 0, NULL, NULL));
	OK((is_sound ? clEnqueueBarrierWithWaitList : clEnqueueMarkerWithWaitList)(second, 0, NULL, NULL));
	ON_BUFFER(second, "fill", 0, NULL, NULL);
}

static void flush_for_finish(cl_mem buffer)
{
	ON_BUFFER(make_second(0), "fill", 0, NULL, NULL);
	OK((is_sound ? clFinish : clFlush)(second));
	ON_BUFFER(queue, "fill", 0, NULL, NULL);
}

static void early_user_event(cl_mem buffer)
{
	cl_event gate = clCreateUserEvent(context, NULL);
	ON_BUFFER(make_second(0), "fill", 0, &gate, NULL);
	OK(clEnqueueWriteBuffer(queue, buffer, is_sound, 0, BYTES, zeroes, 0, NULL, NULL));
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clReleaseEvent(gate));
}

static void still_mapped(cl_mem buffer)
{
	void *mapped =
		clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, NULL);
	if (is_sound)
		OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
	ON_BUFFER(queue, "bump", 0, NULL, NULL);
}

#define EXTENSION(name) ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(platform, #name))

static void command_buffer(cl_mem buffer)
{
	cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &queue, NULL, NULL);
	OK(EXTENSION(clCommandFillBufferKHR)(commands, NULL, NULL, buffer, zeroes, 4, 0, BYTES, 0, NULL, NULL,
	                                     NULL));
	OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
	cl_event done;
	OK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, &done));
	ON_BUFFER(make_second(0), "fill", 0, is_sound ? &done : NULL, NULL);
	OK(clWaitForEvents(1, &done));
	OK(clFinish(second));
	ON_BUFFER(queue, "bump", 1, NULL, NULL);
	OK(clReleaseEvent(done));
	OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
}

static void half_written(cl_mem buffer)
{
	cl_mem source = buffer_of(0, NULL);
	OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, zeroes, 0, NULL, NULL));
	OK(clEnqueueFillBuffer(queue, source, zeroes, 4, 0, is_sound ? BYTES : BYTES / 2, 0, NULL, NULL));
	OK(clEnqueueCopyBuffer(queue, source, buffer, 0, 0, BYTES, 0, NULL, NULL));
	ON_BUFFER(queue, "bump", 0, NULL, NULL);
	OK(clReleaseMemObject(source));
}

static void other_words(cl_mem buffer)
{
	ON_BUFFER(queue, "fill", 0, NULL, NULL);
	ON_BUFFER(queue, "bump", !is_sound, NULL, NULL);
}

static void released_argument(cl_mem buffer)
{
	cl_mem other = buffer_of(0, NULL);
	cl_kernel kernel = scene_kernel("fill", is_sound ? buffer : other, NULL, 0);
	OK(clReleaseMemObject(other));
	launch(queue, kernel, NULL, NULL);
}

static void freed_allocation(cl_mem buffer)
{
	(void)buffer;
	int *freed = clSVMAlloc(context, 0, BYTES, 0),
	    **holder = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 8, 0);
	clSVMFree(context, freed);
	int *live = clSVMAlloc(context, 0, BYTES, 0), *own = calloc(1, BYTES);
	ON_POINTER("fill", is_sound ? live : freed, 0);
	*holder = is_sound ? own : freed;
	ON_POINTER("follow", holder, 0);
	ON_POINTER("bump", own, 0);
	free(own);
	clSVMFree(context, holder);
	clSVMFree(context, live);
}

static void inside_allocation(cl_mem buffer)
{
	(void)buffer;
	int *words = clSVMAlloc(context, 0, BYTES, 0),
	    **holder = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 8, 0);
	ON_POINTER("fill", words + 8, is_sound ? -8 : -9);
	*holder = words;
	ON_POINTER("follow", holder, is_sound ? 1 : 2);
	clSVMFree(context, holder);
	clSVMFree(context, words);
}

#define EXTENSION(name) ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(platform, #name))

static void unwritten_device_memory(cl_mem buffer)
{
	(void)buffer;
	int *words = EXTENSION(clDeviceMemAllocINTEL)(context, device, NULL, BYTES, 0, NULL);
	OK(EXTENSION(clEnqueueMemsetINTEL)(queue, words, 0, is_sound ? BYTES : BYTES / 2, 0, NULL, NULL));
	ON_POINTER("bump", words, 0);
	OK(EXTENSION(clMemBlockingFreeINTEL)(context, words));
}

static void past_shared_memory(cl_mem buffer)
{
	(void)buffer;
	int *words = EXTENSION(clSharedMemAllocINTEL)(context, device, NULL, BYTES, 0, NULL);
	memset(words, 0, BYTES);
	ON_POINTER("bump", words, 0);
	ON_POINTER("fill", words, is_sound ? 1 : 2);
	OK(EXTENSION(clMemFreeINTEL)(context, words));
}

static void stale_address(cl_mem buffer)
{
	(void)buffer;
	const cl_mem_properties properties[] = { MEM_DEVICE_PRIVATE_ADDRESS, CL_TRUE, 0 };
	cl_mem addressed = clCreateBufferWithProperties(context, properties, 0, BYTES, NULL, NULL);
	void **holder = EXTENSION(clHostMemAllocINTEL)(context, NULL, sizeof *holder, 0, NULL);
	OK(clGetMemObjectInfo(addressed, MEM_DEVICE_ADDRESS, sizeof *holder, holder, NULL));
	OK(!is_sound && clReleaseMemObject(addressed));
	ON_POINTER("follow", holder, 0);
	OK(is_sound && clReleaseMemObject(addressed));
	OK(EXTENSION(clMemFreeINTEL)(context, holder));
}

static void failed_call(cl_mem buffer)
{
	clEnqueueReadBuffer(queue, buffer, CL_TRUE, !is_sound, BYTES, zeroes, 0, NULL, NULL);
}

static void kept_event(cl_mem buffer)
{
	for (int i = 0; i < 3; i++) {
		cl_event done;
		ON_BUFFER(queue, "fill", 0, NULL, &done);
		if (is_sound)
			OK(clReleaseEvent(done));
	}
}

static void play(const char *name)
{
#define SCENE(name) { #name, name }
	static const struct {
		const char *name;
		void (*play)(cl_mem unwritten);
	} scenes[] = { SCENE(two_queues),         SCENE(same_words),       SCENE(marker_for_barrier),
		       SCENE(flush_for_finish),   SCENE(early_user_event), SCENE(still_mapped),
		       SCENE(command_buffer),     SCENE(half_written),     SCENE(other_words),
		       SCENE(released_argument),  SCENE(freed_allocation), SCENE(inside_allocation),
		       SCENE(failed_call),        SCENE(kept_event),       SCENE(unwritten_device_memory),
		       SCENE(past_shared_memory), SCENE(stale_address) };
	size_t i = 0;
	for (; strcmp(scenes[i].name, name) != 0; i++)
		OK(i + 1 == sizeof scenes / sizeof *scenes);
	build(scene_source, "-cl-std=CL3.0");
	cl_mem buffer = buffer_of(0, NULL);
	scenes[i].play(buffer);
	OK(clFinish(queue));
	if (second)
		OK(clFinish(second) || clReleaseCommandQueue(second));
	OK(clReleaseMemObject(buffer));
}

int main(int argc, char **argv)
{
	OK(argc < 2);
	for (int i = 0; i < ITEMS; i++)
		ramp[i] = i;
	OK(clGetPlatformIDs(1, &platform, NULL));
	OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	if (!strcmp(argv[1], "version")) {
		char version[64];
		OK(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL));
		return printf("driver %s\n", version) < 0;
	}
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	queue = clCreateCommandQueue(context, device, 0, NULL);
	is_sound = argc == 3;
	if (argc == 4)
		run_cases(argv[2], argv[3]);
	else
		play(argv[1]);
	OK(clReleaseProgram(program) || clReleaseCommandQueue(queue) || clReleaseContext(context));
	return 0;
}
