/*
 * Fails the Nth allocation, mapping or thread creation of a typical run, for each N in turn. The call that
 * meets the failure must give an error for it, and work when it is made again. Under AddressSanitizer this
 * also finds what the error paths leak.
 */
#include "command_buffers.h"
#include "fixtures.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* The allocator is in use before the sanitizer has started. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

#ifdef __SANITIZE_ADDRESS__
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif

void *REAL(malloc)(size_t);
void *REAL(calloc)(size_t, size_t);
void *REAL(realloc)(void *, size_t);
void *REAL(memalign)(size_t, size_t);

static atomic_long countdown; /* Fails on reaching 0. */
static long failing_turn;
static _Thread_local bool spared;
static bool *turn_was_reached; /* Shared with the parent. */

/* The dynamic linker is spared: it aborts if it cannot allocate a thread's local variables. */
UNCHECKED static bool fails(const void *caller)
{
	enum { LINKER_CODE_BYTES = 192 << 10 };
	if (atomic_load(&countdown) <= 0 || spared ||
	    (uintptr_t)caller - getauxval(AT_BASE) < LINKER_CODE_BYTES ||
	    atomic_fetch_sub(&countdown, 1) != 1)
		return false;
	*turn_was_reached = true;
	errno = ENOMEM;
	return true;
}

#define FAILS() fails(__builtin_return_address(0))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones.
UNCHECKED void *malloc(size_t size)
{
	return FAILS() ? NULL : REAL(malloc)(size);
}

UNCHECKED void *calloc(size_t count, size_t size)
{
	return FAILS() ? NULL : REAL(calloc)(count, size);
}

UNCHECKED void *realloc(void *block, size_t size)
{
	return FAILS() ? NULL : REAL(realloc)(block, size);
}

UNCHECKED void *aligned_alloc(size_t alignment, size_t size)
{
	return FAILS() ? NULL : REAL(memalign)(alignment, size);
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	return FAILS() ? MAP_FAILED : mmap64(address, size, protection, flags, fd, offset);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
	__typeof__(pthread_create) *real = (__typeof__(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create");
	return FAILS() ? EAGAIN : real(thread, attributes, run, argument);
}

#ifdef __SANITIZE_ADDRESS__
/* The sanitizer calls this as each thread starts, and aborts if it fails. */
UNCHECKED int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
	spared = true;
	int error = ((__typeof__(pthread_getattr_np) *)dlsym(RTLD_NEXT, "pthread_getattr_np"))(thread,
	                                                                                       attributes);
	spared = false;
	return error;
}
#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static void give_up(const char *what, cl_int error)
{
	fprintf(stderr, "with allocation %ld failing: %s gives %d\n", failing_turn, what, error);
	_exit(1);
}

/* Whether to make the call again. */
static bool ran_out(const char *call, cl_int error)
{
	static bool has_failed;
	if (!error)
		return false;
	if (has_failed || (error != CL_OUT_OF_HOST_MEMORY && error != CL_OUT_OF_RESOURCES &&
	                   error != CL_MEM_OBJECT_ALLOCATION_FAILURE))
		give_up(call, error);
	return has_failed = true;
}

#define PERSIST(call) while (ran_out(#call, call))
#define MAKE(variable, call) PERSIST(((variable) = (call), error))

enum { ITEMS = 1 << 19, BYTES = ITEMS * sizeof(cl_int) };

static void CL_CALLBACK ignore_end(cl_mem buffer, void *unused)
{
	(void)buffer, (void)unused;
}

/* Some memory is found only when a command runs, so the lack of that shows in its event. */
static cl_int final_status(cl_int status, const cl_event *event)
{
	if (status)
		return status;
	clWaitForEvents(1, event);
	clGetEventInfo(*event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
	clReleaseEvent(*event);
	return status;
}

/* A run that fails has changed nothing, since the launch comes last. */
static void replay_a_kernel(const struct session *session, cl_kernel kernel)
{
	cl_command_buffer_khr commands;
	struct mutable_dispatch_config config = { .global_size = &(size_t){ ITEMS } };
	cl_event event;
	cl_int error;
	MAKE(commands, KHR(clCreateCommandBufferKHR)(1, &session->queue,
	                                             (cl_properties[]){ CL_COMMAND_BUFFER_FLAGS_KHR,
	                                                                CL_COMMAND_BUFFER_MUTABLE_KHR, 0 },
	                                             &error));
	PERSIST(KHR(clCommandBarrierWithWaitListKHR)(commands, NULL, NULL, 0, NULL, NULL, NULL));
	PERSIST(KHR(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &(size_t){ ITEMS / 2 },
	                                       &(size_t){ 64 }, 0, NULL, NULL, &config.command));
	PERSIST(KHR(clFinalizeCommandBufferKHR)(commands));
	PERSIST(KHR(clUpdateMutableCommandsKHR)(commands, 1, &(cl_uint){ UPDATE_TYPE_MUTABLE_DISPATCH },
	                                        (const void *[]){ &config }));
	PERSIST(final_status(KHR(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, &event), &event));
	PERSIST(KHR(clReleaseCommandBufferKHR)(commands));
}

static void run_a_kernel(const struct session *session)
{
	const char *source = "kernel void mirror(global int *p, local int *t) {"
			     "  t[get_local_id(0)] = p[get_global_id(0)] + 1; barrier(CLK_LOCAL_MEM_FENCE);"
			     "  p[get_global_id(0)] = t[63 - get_local_id(0)]; }";
	cl_program program;
	cl_kernel kernel;
	cl_int error;
	MAKE(program, clCreateProgramWithSource(session->context, 1, &source, NULL, &error));
	PERSIST(clBuildProgram(program, 0, NULL, "-D UNUSED=1", NULL, NULL));
	MAKE(kernel, clCreateKernel(program, "mirror", &error));
	PERSIST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &session->buffer));
	PERSIST(clSetKernelArg(kernel, 1, 64 * sizeof(cl_int), NULL));
	cl_event event;
	PERSIST(final_status(clEnqueueNDRangeKernel(session->queue, kernel, 1, NULL, &(size_t){ ITEMS },
	                                            &(size_t){ 64 }, 0, NULL, &event),
	                     &event));
	replay_a_kernel(session, kernel);
	PERSIST(clReleaseKernel(kernel) || clReleaseProgram(program));
}

static void fill_behind_a_gate(const struct session *session)
{
	static atomic_int calls;
	cl_event user_event, fill;
	cl_int error, value = 40;
	MAKE(user_event, clCreateUserEvent(session->context, &error));
	PERSIST(clEnqueueFillBuffer(session->queue, session->buffer, &value, sizeof value, 0, BYTES, 1,
	                            &user_event, &fill));
	PERSIST(clSetEventCallback(fill, CL_COMPLETE, count_call, &calls));
	PERSIST(clSetUserEventStatus(user_event, CL_COMPLETE));
	PERSIST(clFinish(session->queue));
	while (!calls)
		usleep(100);
	PERSIST(clReleaseEvent(user_event) || clReleaseEvent(fill));
}

static void check_through_a_view(const struct session *session)
{
	const cl_buffer_region region = { BYTES - 128, 128 };
	cl_mem view, copy;
	cl_int error, *mapped, read = 0;
	MAKE(view, clCreateSubBuffer(session->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error));
	MAKE(copy, clCreateBuffer(session->context, 0, region.size, NULL, &error));
	PERSIST(clEnqueueCopyBuffer(session->queue, view, copy, 0, 0, region.size, 0, NULL, NULL));
	PERSIST(clEnqueueReadBuffer(session->queue, copy, CL_TRUE, 0, sizeof read, &read, 0, NULL, NULL));
	MAKE(mapped,
	     clEnqueueMapBuffer(session->queue, view, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, &error));
	if (read != 42 || *mapped != 42)
		give_up("the result", read);
	PERSIST(clEnqueueUnmapMemObject(session->queue, view, mapped, 0, NULL, NULL));
	PERSIST(clFinish(session->queue));
	PERSIST(clReleaseMemObject(view) || clReleaseMemObject(copy));
}

static int typical_run(void)
{
	struct session session;
	cl_platform_id platform;
	cl_int error;
	PERSIST(clGetPlatformIDs(1, &platform, NULL) ||
	        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &session.device, NULL));
	atomic_store(&countdown, failing_turn);
	MAKE(session.context, clCreateContext(NULL, 1, &session.device, NULL, NULL, &error));
	MAKE(session.queue,
	     clCreateCommandQueue(session.context, session.device, CL_QUEUE_PROFILING_ENABLE, &error));
	MAKE(session.buffer, clCreateBuffer(session.context, 0, BYTES, NULL, &error));
	PERSIST(clSetMemObjectDestructorCallback(session.buffer, ignore_end, NULL));
	fill_behind_a_gate(&session);
	run_a_kernel(&session);
	check_through_a_view(&session);
	PERSIST(clReleaseMemObject(session.buffer) || clReleaseCommandQueue(session.queue) ||
	        clReleaseContext(session.context));
	atomic_store(&countdown, 0);
	return 0;
}

TEST(each_allocation_of_a_typical_run_may_fail)
{
	turn_was_reached = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	assert_true(turn_was_reached != MAP_FAILED);
	/* Turn 0 fails nothing, and fills the cache. */
	do {
		*turn_was_reached = !failing_turn;
		assert_child_succeeds(typical_run);
		failing_turn++;
	} while (*turn_was_reached);
	print_message("%ld allocations failed in turn\n", failing_turn - 2);
	assert_true(failing_turn > 30);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_allocation_of_a_typical_run_may_fail),
	};
	return run_cl_tests(tests, argc, argv);
}
