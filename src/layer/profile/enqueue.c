#include "layer/profile/enqueue.h"

#include "util/macros.h"

#include <stdlib.h>
#include <string.h>

cl_event *enqueue_begin_without_queue(struct enqueue *enqueue, const char *name, cl_event *event)
{
	enqueue->own_event = NULL;
	enqueue->call = trace_call_begin(name);
	return enqueue->event = enqueue->call.name && !event ? &enqueue->own_event : event;
}

cl_event *enqueue_begin(struct enqueue *enqueue, const char *name, cl_command_queue queue, cl_event *event)
{
	enqueue->call.name = NULL;
	enqueue->queue = queue_find_or_add(queue);
	return enqueue->queue ? enqueue_begin_without_queue(enqueue, name, event) : event;
}

bool enqueue_has_nothing(struct enqueue *enqueue, cl_int error)
{
	if (error)
		trace_call_end(&enqueue->call);
	return error || !enqueue->call.name;
}

/* The command may be NULL, for want of memory. */
static void end_with(struct enqueue *enqueue, struct pending *command)
{
	uint64_t flow = trace_new_flow(), end_ns = trace_call_leave(&enqueue->call);
	if (!command || !enqueue->queue) {
		write_notice("Some commands are missing, for want of memory.");
		if (enqueue->own_event)
			driver.clReleaseEvent(enqueue->own_event);
		free(command);
		return;
	}
	command->event = enqueue->event ? *enqueue->event : NULL;
	if (command->event && !enqueue->own_event)
		driver.clRetainEvent(command->event);
	command->flow = flow;
	command->bounds =
		(struct host_bounds){ .call_start_ns = enqueue->call.start_ns, .call_end_ns = end_ns };
	pending_add(enqueue->queue, command);
}

void enqueue_end(struct enqueue *enqueue, struct command_class class, uint64_t bytes, bool has_waited)
{
	struct pending *command = malloc(sizeof *command);
	if (command)
		*command = (struct pending){ .class = class, .bytes = bytes };
	end_with(enqueue, command);
	if (has_waited)
		collect_finished();
}

static struct pending *describe_launch(cl_kernel kernel, cl_uint dimensions, const size_t *global,
                                       const size_t *local)
{
	/* Most names fit, which saves asking for the length first. */
	char name[TRACE_MAX_TEXT];
	size_t size = 0;
	bool fits = !driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, &size);
	if (!fits && driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size))
		size = 0;
	struct pending *command = malloc(sizeof *command + size + 1);
	if (!command)
		return NULL;
	*command = (struct pending){ .class = { command->kernel_name, TRACE_KERNEL },
		                     .dimensions = global ? min_u64(dimensions, 3) : 0 };
	if (fits)
		memcpy(command->kernel_name, name, size);
	else if (driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, command->kernel_name, NULL))
		size = 0;
	command->kernel_name[size] = '\0';
	for (unsigned i = 0; i < command->dimensions; i++) {
		command->global_size[i] = global[i];
		command->local_size[i] = local ? local[i] : 0;
	}
	return command;
}

void enqueue_end_launch(struct enqueue *enqueue, cl_kernel kernel, cl_uint dimensions, const size_t *global,
                        const size_t *local)
{
	end_with(enqueue, describe_launch(kernel, dimensions, global, local));
}

static cl_int hook_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                          const size_t *offset, const size_t *global, const size_t *local,
                                          WAITS)
{
	struct enqueue enqueue;
	event = enqueue_begin(&enqueue, "clEnqueueNDRangeKernel", queue, event);
	cl_int error =
		driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, PASS_WAITS);
	if (!enqueue_has_nothing(&enqueue, error))
		enqueue_end_launch(&enqueue, kernel, dimensions, global, local);
	return error;
}

static cl_int hook_clEnqueueTask(cl_command_queue queue, cl_kernel kernel, WAITS)
{
	static const size_t one = 1;
	struct enqueue enqueue;
	event = enqueue_begin(&enqueue, "clEnqueueTask", queue, event);
	cl_int error = driver.clEnqueueTask(queue, kernel, PASS_WAITS);
	if (!enqueue_has_nothing(&enqueue, error))
		enqueue_end_launch(&enqueue, kernel, 1, &one, &one);
	return error;
}

/* OpenCL 1.1's markers and barriers must have an event, or cannot. So the layer asks for none. */
static cl_int end_sync(struct enqueue *enqueue, cl_int error, cl_command_type type, cl_event *event)
{
	enqueue->event = event;
	if (!enqueue_has_nothing(enqueue, error))
		enqueue_end(enqueue, command_class_of(type), 0, false);
	return error;
}

static cl_int hook_clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
	struct enqueue enqueue;
	enqueue_begin(&enqueue, "clEnqueueMarker", queue, event);
	return end_sync(&enqueue, driver.clEnqueueMarker(queue, event), CL_COMMAND_MARKER, event);
}

static cl_int hook_clEnqueueBarrier(cl_command_queue queue)
{
	struct enqueue enqueue;
	enqueue_begin(&enqueue, "clEnqueueBarrier", queue, NULL);
	return end_sync(&enqueue, driver.clEnqueueBarrier(queue), CL_COMMAND_BARRIER, NULL);
}

static cl_int hook_clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
	struct enqueue enqueue;
	enqueue_begin(&enqueue, "clEnqueueWaitForEvents", queue, NULL);
	return end_sync(&enqueue, driver.clEnqueueWaitForEvents(queue, count, events), CL_COMMAND_BARRIER,
	                NULL);
}

static uint64_t volume(const size_t *region)
{
	return region ? (uint64_t)region[0] * region[1] * region[2] : 0;
}

static uint64_t pixel_bytes(cl_mem image, const size_t *region)
{
	size_t element_bytes = 0;
	driver.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof element_bytes, &element_bytes, NULL);
	return element_bytes * volume(region);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): they are lists of parameters and of arguments. */
#define ENQUEUE_HOOK(type, name, parameters, arguments, command, bytes, waits)                       \
	static type hook_##name parameters                                                           \
	{                                                                                            \
		struct enqueue enqueue;                                                              \
		event = enqueue_begin(&enqueue, #name, queue, event);                                \
		cl_int error = driver.name arguments;                                                \
		if (!enqueue_has_nothing(&enqueue, error))                                           \
			enqueue_end(&enqueue, command_class_of(CL_COMMAND_##command), bytes, waits); \
		return error;                                                                        \
	}
#define MAP_HOOK(type, name, parameters, arguments, command)                                      \
	static type hook_##name parameters                                                        \
	{                                                                                         \
		struct enqueue enqueue;                                                           \
		event = enqueue_begin(&enqueue, #name, queue, event);                             \
		void *mapped = driver.name arguments;                                             \
		if (!enqueue_has_nothing(&enqueue, mapped ? CL_SUCCESS : CL_MAP_FAILURE))         \
			enqueue_end(&enqueue, command_class_of(CL_COMMAND_##command), 0, blocks); \
		return mapped;                                                                    \
	}
/* NOLINTEND(bugprone-macro-parentheses) */
ENQUEUE_CALLS(ENQUEUE_HOOK)
MAP_CALLS(MAP_HOOK)

void enqueue_hooks_install(cl_icd_dispatch *table)
{
	ENQUEUE_CALLS(INSTALL_HOOK)
	MAP_CALLS(INSTALL_HOOK)
	INSTALL(clEnqueueNDRangeKernel);
	INSTALL(clEnqueueTask);
	INSTALL(clEnqueueMarker);
	INSTALL(clEnqueueBarrier);
	INSTALL(clEnqueueWaitForEvents);
}
