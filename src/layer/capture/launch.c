/*
 * Counts the wanted kernel's launches, and surrounds the chosen one with reads of its memory.
 *
 * The inputs are on disk before the kernel starts, so a launch that crashes or hangs is captured too. But
 * while the program has a user event open, a wait might never end. Then everything is enqueued, and saved
 * from a callback.
 */
#include "layer/capture/arguments.h"
#include "layer/capture/programs.h"
#include "util/cl_status.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct request {
	cl_command_queue queue;
	cl_kernel kernel;
	cl_uint dimensions;
	const size_t *offset, *global, *local;
};

static atomic_int open_user_events;

static struct {
	struct byte_writer head; /* The members of the manifest that do not change. */
	struct snapshot snapshot;
	pthread_mutex_t saving;
	cl_event unsaved; /* After which the callback is to save everything. */
	pid_t owner;
} launch = { .saving = PTHREAD_MUTEX_INITIALIZER };

static void write_sizes(const char *key, const size_t *sizes, cl_uint dimensions)
{
	for (cl_uint i = 0; sizes && i < dimensions; i++)
		write_format(&launch.head, "%s%s%s%zu%s", i ? ", " : " \"", i ? "" : key, i ? "" : "\": [",
		             sizes[i], i + 1 == dimensions ? "],\n" : "");
}

static void write_member(const char *key, const char *text)
{
	write_format(&launch.head, " \"%s\": ", key);
	write_json_text(&launch.head, text);
	write_format(&launch.head, ",\n");
}

static bool describe(const struct request *request)
{
	if (!request->global || !request->dimensions || request->dimensions > 3)
		return capture_fail("it has no global size of one to three dimensions");
	cl_device_id device = NULL;
	cl_platform_id platform = NULL;
	cl_program program = NULL;
	char model[256] = "", driver[256] = "";
	below.clGetCommandQueueInfo(request->queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
	below.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
	below.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof model - 1, model, NULL);
	below.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof driver - 1, driver, NULL);
	below.clGetKernelInfo(request->kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);

	write_format(&launch.head, "{\n \"" CAPTURE_VERSION_KEY "\": %d,\n \"launch\": %" PRIu64 ",\n",
	             CAPTURE_VERSION, capture.launch);
	write_member("kernel", capture.kernel);
	write_member("driver", driver);
	write_member("device", model);
	write_sizes("global_offset", request->offset, request->dimensions);
	write_sizes("global_size", request->global, request->dimensions);
	write_sizes("local_size", request->local, request->dimensions);
	return save_arguments(request->kernel, &launch.snapshot, &launch.head) &&
	       save_program(program, &launch.head);
}

static bool save(enum moment moment)
{
	if (!snapshot_save(&launch.snapshot, moment))
		return false;
	struct byte_writer manifest = { .failed = launch.head.failed };
	write_bytes(&manifest, launch.head.data, launch.head.size);
	snapshot_describe(&launch.snapshot, &manifest);
	write_format(&manifest, " \"finished\": %s\n}\n", moment == AFTER ? "true" : "false");
	bool ok = manifest.failed
	                  ? capture_fail("the program ran out of memory")
	                  : capture_write(CAPTURE_MANIFEST, (struct span){ manifest.data, manifest.size });
	free(manifest.data);
	return ok;
}

static cl_int status_of(cl_event event)
{
	cl_int status = CL_INVALID_EVENT;
	below.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
	return status;
}

static bool wait_and_save(cl_event reads, enum moment moment)
{
	cl_int error = below.clWaitForEvents(1, &reads);
	if (!error)
		return save(moment);
	if (moment == BEFORE)
		return capture_fail("a command before it failed: %s", cl_status_name(error));
	capture_warn("the launch failed: %s", cl_status_name(error));
	return false;
}

static void CL_CALLBACK save_all(cl_event event, cl_int status, void *data)
{
	(void)event, (void)data;
	pthread_mutex_lock(&launch.saving);
	if (launch.unsaved && status)
		capture_fail("it did not finish; its status was %d", status);
	else if (launch.unsaved && save(BEFORE))
		save(AFTER);
	launch.unsaved = NULL;
	pthread_mutex_unlock(&launch.saving);
}

/* The callback may be late. */
static void save_at_exit(void)
{
	if (launch.owner != getpid())
		return;
	pthread_mutex_lock(&launch.saving);
	cl_event unsaved = launch.unsaved;
	pthread_mutex_unlock(&launch.saving);
	if (unsaved)
		save_all(unsaved, status_of(unsaved), NULL);
}

/* Takes the event. */
static void save_later(cl_event outputs)
{
	launch.unsaved = outputs;
	launch.owner = getpid();
	atexit(save_at_exit);
	below.clSetEventCallback(outputs, CL_COMPLETE, save_all, NULL);
}

static cl_int enqueue(const struct request *request, WAITS)
{
	return below.clEnqueueNDRangeKernel(request->queue, request->kernel, request->dimensions,
	                                    request->offset, request->global, request->local, PASS_WAITS);
}

/* Gives the event that the program is to have. */
static cl_event read_outputs(cl_command_queue queue, cl_event kernel, bool may_wait)
{
	cl_event outputs;
	if (!snapshot_read(&launch.snapshot, AFTER, queue, 1, &kernel, &outputs))
		return kernel;
	if (may_wait) {
		wait_and_save(outputs, AFTER);
		below.clReleaseEvent(outputs);
		return kernel;
	}
	/* What depends on the launch must not overwrite the outputs before they have been read. */
	below.clRetainEvent(outputs);
	below.clReleaseEvent(kernel);
	save_later(outputs);
	return outputs;
}

static cl_int enqueue_captured(const struct request *request, WAITS)
{
	bool may_wait = open_user_events <= 0;
	cl_event inputs = NULL, kernel;
	bool ok = describe(request) &&
	          snapshot_read(&launch.snapshot, BEFORE, request->queue, wait_count, wait_list, &inputs) &&
	          (!may_wait || wait_and_save(inputs, BEFORE));
	capture.is_over = true;
	cl_int error = ok ? enqueue(request, 1, &inputs, &kernel) : enqueue(request, PASS_WAITS);
	if (inputs)
		below.clReleaseEvent(inputs);
	if (ok && error)
		capture_fail("the driver refused it: %s; choose another with --launch",
		             cl_status_name(error));
	if (!ok || error)
		return error;
	kernel = read_outputs(request->queue, kernel, may_wait);
	if (event)
		*event = kernel;
	else
		below.clReleaseEvent(kernel);
	return CL_SUCCESS;
}

/* Launches are counted in a file, and so over all processes. */
static bool is_chosen(cl_kernel kernel)
{
	return is_wanted_kernel(kernel) &&
	       capture_append(CAPTURE_LAUNCHES, span_of_text(".")) == capture.launch;
}

static cl_int hook_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                          const size_t *offset, const size_t *global, const size_t *local,
                                          WAITS)
{
	const struct request request = { queue, kernel, dimensions, offset, global, local };
	return (is_chosen(kernel) ? enqueue_captured : enqueue)(&request, PASS_WAITS);
}

static cl_int hook_clEnqueueTask(cl_command_queue queue, cl_kernel kernel, WAITS)
{
	static const size_t one = 1;
	return is_chosen(kernel)
	               ? enqueue_captured(&(struct request){ queue, kernel, 1, NULL, &one, &one }, PASS_WAITS)
	               : below.clEnqueueTask(queue, kernel, PASS_WAITS);
}

static cl_event hook_clCreateUserEvent(cl_context context, cl_int *error)
{
	cl_event event = below.clCreateUserEvent(context, error);
	open_user_events += event != NULL;
	return event;
}

static cl_int hook_clSetUserEventStatus(cl_event event, cl_int status)
{
	cl_int error = below.clSetUserEventStatus(event, status);
	open_user_events -= !error;
	return error;
}

void launch_hooks_install(cl_icd_dispatch *table)
{
	INSTALL(clEnqueueNDRangeKernel);
	INSTALL(clEnqueueTask);
	INSTALL(clCreateUserEvent);
	INSTALL(clSetUserEventStatus);
}
