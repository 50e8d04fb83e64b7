/* The kernels of a program compile side by side, after their enqueue calls have returned. */
#include "host.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

static const char source[] = "kernel void add(global int *p) { *p += 3; }\n"
			     "kernel void triple(global int *p) { *p *= 3; }\n"
			     "kernel void negate(global int *p) { *p = -*p; }";

/* What the tests of one child share. */
static cl_program program;
static cl_mem number;

static void set_up(void)
{
	alarm(60);
	cl_uint cpus;
	assert_cl(clGetDeviceInfo(test_device(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof cpus, &cpus, NULL));
	if (cpus == 1)
		skip_child("with one CPU the enqueue call compiles");
	program = build_program(source, NULL);
	number = make_buffer(sizeof(cl_int), &(cl_int){ 1 });
	compiler_runs();
}

static void launch(const char *name, cl_event *event)
{
	cl_kernel kernel = clCreateKernel(program, name, NULL);
	set_arg(kernel, 0, number);
	assert_cl(clEnqueueTask(test_queue(), kernel, 0, NULL, event));
	assert_cl(clReleaseKernel(kernel));
}

static void expect_number(cl_int expected)
{
	cl_int value;
	read_buffer(number, sizeof value, &value);
	assert_int_equal(value, expected);
}

static void compile_two_at_once(void)
{
	set_up();
	put_compiler("until [ $(wc -c <runs) -ge 2 ]; do sleep 0.01; done\n" REAL_COMPILER);
	cl_event first;
	launch("add", &first);
	launch("add", NULL);
	cl_ulong before_second, host_time;
	assert_cl(clGetDeviceAndHostTimer(test_device(), &before_second, &host_time));
	launch("triple", NULL);
	launch("negate", NULL);
	assert_cl(clReleaseProgram(program));
	expect_number(-21);
	assert_int_equal(compiler_runs(), 3);
	assert_true(event_stamp(first, CL_PROFILING_COMMAND_SUBMIT) > before_second);
}

TEST(compilers_overlap_and_launches_keep_their_order)
{
	IN_CHILD(compile_two_at_once());
}

static void ask_during_a_compile(void)
{
	set_up();
	put_compiler("until [ -e go ]; do sleep 0.01; done\n" REAL_COMPILER);
	cl_event event;
	cl_ulong stamp;
	launch("add", &event);
	assert_int_equal(event_status(event), CL_QUEUED);
	assert_cl_status(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof stamp, &stamp, NULL),
	                 CL_PROFILING_INFO_NOT_AVAILABLE);
	put_file("go", "");
	expect_number(4);
}

TEST(a_query_does_not_wait_for_a_compiler)
{
	IN_CHILD(ask_during_a_compile());
}

static void watch_memory(void)
{
	set_up();
	static atomic_int watched;
	number = clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR, sizeof watched, &watched, NULL);
	launch("add", NULL);
	while (watched != 3)
		usleep(1000);
}

TEST(a_launch_runs_with_no_further_call)
{
	IN_CHILD(watch_memory());
}

static void crash_and_recover(void)
{
	set_up();
	put_compiler("kill -ABRT $$");
	cl_event event;
	launch("add", &event);
	assert_cl_status(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	assert_cl_status(event_status(event), CL_OUT_OF_RESOURCES);
	expect_in_log(program, "crashed with signal 6");

	launch("add", NULL);
	assert_cl_status(clFinish(test_queue()), CL_OUT_OF_RESOURCES);

	/* A read must not hand back stale data as if all were well, even once the failure is past. */
	launch("add", NULL);
	assert_cl(clEnqueueMarkerWithWaitList(test_queue(), 0, NULL, &event));
	clWaitForEvents(1, &event);
	cl_int value;
	assert_cl_status(
		clEnqueueReadBuffer(test_queue(), number, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL),
		CL_OUT_OF_RESOURCES);

	put_compiler(REAL_COMPILER);
	launch("add", NULL);
	expect_number(4);
}

TEST(a_failure_is_reported_and_can_be_tried_again)
{
	IN_CHILD(crash_and_recover());
}

static void CL_CALLBACK raise_flag(cl_event event, cl_int status, void *flag)
{
	(void)event, (void)status;
	atomic_store((atomic_bool *)flag, true);
}

void plugin_is_loading(void)
{
	launch("add", NULL);
	expect_number(4);

	cl_event event;
	launch("triple", &event);
	while (event_status(event) != CL_COMPLETE)
		usleep(1000);

	static atomic_bool called;
	launch("negate", &event);
	assert_cl(clSetEventCallback(event, CL_COMPLETE, raise_flag, &called));
	while (!called)
		usleep(1000);
}

TEST(a_librarys_constructor_can_wait_poll_and_be_called_back)
{
	IN_CHILD(set_up(), assert_non_null(dlopen(PLUGIN, RTLD_NOW)), expect_number(-12));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(compilers_overlap_and_launches_keep_their_order),
		IN_FOLDER(a_query_does_not_wait_for_a_compiler),
		IN_FOLDER(a_launch_runs_with_no_further_call),
		IN_FOLDER(a_failure_is_reported_and_can_be_tried_again),
		IN_FOLDER(a_librarys_constructor_can_wait_poll_and_be_called_back),
	};
	return run_cl_tests(tests, argc, argv);
}
