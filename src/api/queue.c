#include "core/queue/queue.h"

#include "api/enqueue.h"
#include "core/info.h"
#include "core/queue/counters.h"
#include "trace/writer.h"

static cl_int check_properties(cl_command_queue_properties properties)
{
	const cl_command_queue_properties default_device_queue =
		CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
	if (properties & ~(default_device_queue | QUEUE_PROPERTIES))
		return api_error(CL_INVALID_VALUE, "%#lx has bits that are no queue properties", properties);
	if (properties & ~(cl_command_queue_properties)QUEUE_PROPERTIES)
		return api_error(CL_INVALID_QUEUE_PROPERTIES, "the device has no device-side queues");
	return CL_SUCCESS;
}

static cl_int create(cl_context context_handle, cl_device_id device_handle,
                     cl_command_queue_properties properties, struct queue **queue)
{
	struct context *context = context_from_handle(context_handle);
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	struct device *device = device_from_handle(device_handle);
	if (!device)
		return invalid_handle(OBJECT_DEVICE);
	if (context_device_index(context, device) < 0)
		return api_error(CL_INVALID_DEVICE, "the device is not one of the context's");
	cl_int error = check_properties(properties);
	return error ? error : queue_create(context, device, properties, queue);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
	TRACE_CALL();
	struct queue *queue = NULL;
	cl_int error = create(context, device, properties, &queue);
	return api_result(queue, error, errcode_ret);
}

static cl_int read_property_list(const cl_queue_properties *list, cl_command_queue_properties *properties,
                                 size_t *length)
{
	bool has_properties = false, has_size = false;
	for (*length = 0; list[*length]; *length += 2) {
		if (list[*length] == CL_QUEUE_PROPERTIES && !has_properties) {
			has_properties = true;
			*properties = list[*length + 1];
		} else if (list[*length] == CL_QUEUE_SIZE && !has_size) {
			has_size = true;
		} else {
			return api_error(CL_INVALID_VALUE, "property %#lx is unknown or repeated",
			                 list[*length]);
		}
	}
	++*length;
	if (has_size && !(*properties & CL_QUEUE_ON_DEVICE))
		return api_error(CL_INVALID_VALUE, "only a device-side queue has a size");
	return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *list, cl_int *errcode_ret)
{
	TRACE_CALL();
	cl_command_queue_properties properties = 0;
	size_t length = 0;
	struct queue *queue = NULL;
	cl_int error = list ? read_property_list(list, &properties, &length) : CL_SUCCESS;
	if (!error)
		error = create(context, device, properties, &queue);
	for (; queue && queue->property_count < length; queue->property_count++)
		queue->property_list[queue->property_count] = list[queue->property_count];
	return api_result(queue, error, errcode_ret);
}

cl_int clRetainCommandQueue(cl_command_queue queue)
{
	return object_retain(queue, OBJECT_QUEUE);
}

cl_int clReleaseCommandQueue(cl_command_queue handle)
{
	/* Its events may keep the queue for long, but need not keep its counters' descriptors. */
	struct queue *queue = queue_from_handle(handle);
	if (queue && queue->counters && queue->base.api_refs == 1)
		queue_set_counters(queue, NULL, 0, false, NULL);
	return object_release(handle, OBJECT_QUEUE);
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t size, void *value,
                             size_t *size_ret)
{
	struct queue *queue = queue_from_handle(handle);
	if (!queue)
		return invalid_handle(OBJECT_QUEUE);
	struct info out = { size, value, size_ret };
	switch (name) {
	case CL_QUEUE_CONTEXT: return info_handle(out, queue->context);
	case CL_QUEUE_DEVICE: return info_handle(out, queue->device);
	case CL_QUEUE_REFERENCE_COUNT: return info_uint(out, queue->base.api_refs);
	case CL_QUEUE_PROPERTIES: return info_ulong(out, queue->properties);
	case CL_QUEUE_PROPERTIES_ARRAY:
		return info_bytes(out, queue->property_list,
		                  queue->property_count * sizeof *queue->property_list);
	case CL_QUEUE_DEVICE_DEFAULT: return info_handle(out, NULL);
	case CL_QUEUE_SIZE: return api_error(CL_INVALID_COMMAND_QUEUE, "only a device-side queue has a size");
	default: return info_unknown(name);
	}
}

/* Each command keeps the properties that it was enqueued under, so they can change without a wait. */
cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *old_properties)
{
	struct queue *queue = queue_from_handle(handle);
	if (!queue)
		return invalid_handle(OBJECT_QUEUE);
	cl_int error = check_properties(properties);
	if (error)
		return error;
	cl_command_queue_properties old = enable ? atomic_fetch_or(&queue->properties, properties)
	                                         : atomic_fetch_and(&queue->properties, ~properties);
	if (old_properties)
		*old_properties = old;
	return CL_SUCCESS;
}

/* Work starts without one. */
cl_int clFlush(cl_command_queue queue)
{
	TRACE_CALL();
	return queue_from_handle(queue) ? CL_SUCCESS : invalid_handle(OBJECT_QUEUE);
}

cl_int clFinish(cl_command_queue handle)
{
	TRACE_CALL();
	struct queue *queue = queue_from_handle(handle);
	return queue ? queue_finish(queue) : invalid_handle(OBJECT_QUEUE);
}

static cl_int enqueue_sync_point(cl_command_queue queue, struct enqueue call)
{
	cl_int error = enqueue_check(&call, queue);
	if (error)
		return error;
	struct command *command = command_create(call.queue, COMMAND_NOTHING, NULL, 0);
	if (command) {
		command->follows_all = !call.wait_count;
		command->is_barrier = call.type == CL_COMMAND_BARRIER;
	}
	return enqueue_command(&call, command);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                                   cl_event *event)
{
	TRACE_CALL();
	return enqueue_sync_point(queue, ENQUEUE(CL_COMMAND_MARKER, CL_FALSE, wait_count, wait_list, event));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                                    cl_event *event)
{
	TRACE_CALL();
	return enqueue_sync_point(queue, ENQUEUE(CL_COMMAND_BARRIER, CL_FALSE, wait_count, wait_list, event));
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
	if (queue_from_handle(queue) && !event)
		return api_error(CL_INVALID_VALUE, "the place for the marker's event is null");
	return clEnqueueMarkerWithWaitList(queue, 0, NULL, event);
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
	return clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint num_events, const cl_event *event_list)
{
	if (queue_from_handle(queue) && (!num_events || !event_list))
		return api_error(CL_INVALID_VALUE, "the list of events is empty");
	cl_int error = clEnqueueBarrierWithWaitList(queue, num_events, event_list, NULL);
	return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
}
