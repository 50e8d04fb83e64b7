/* Turns profiling on in every queue, and keeps that and the layer's references from the program. */
#include "layer/profile/pending.h"

#include <stdlib.h>
#include <string.h>

static cl_command_queue hook_clCreateCommandQueue(cl_context context, cl_device_id device,
                                                  cl_command_queue_properties flags, cl_int *error)
{
	if (!is_recorded(context))
		return driver.clCreateCommandQueue(context, device, flags, error);
	struct trace_call call = trace_call_begin("clCreateCommandQueue");
	cl_command_queue queue = NULL;
	if (!(flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)))
		queue = driver.clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE,
		                                    error);
	bool hides_profiling = queue;
	/* A refusal must be the one that the program's own request gets. */
	if (!queue)
		queue = driver.clCreateCommandQueue(context, device, flags, error);
	if (queue)
		queue_add(queue, hides_profiling, NULL, 0);
	trace_call_end(&call);
	return queue;
}

/* Two lists in one block: a copy of the program's, and then one with profiling. NULL if none is needed. */
static cl_queue_properties *add_profiling(const cl_queue_properties *properties, size_t *length)
{
	size_t end = 0, flags_at = 0;
	for (; properties && properties[end]; end += 2)
		if (properties[end] == CL_QUEUE_PROPERTIES)
			flags_at = end + 1;
	if (flags_at && properties[flags_at] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE))
		return NULL;
	*length = properties ? end + 1 : 0;
	cl_queue_properties *lists = calloc(*length + end + 3, sizeof *lists);
	if (!lists)
		return NULL;
	cl_queue_properties *changed = lists + *length;
	for (size_t i = 0; i < end; i++)
		lists[i] = changed[i] = properties[i];
	if (!flags_at)
		changed[end] = CL_QUEUE_PROPERTIES;
	changed[flags_at ? flags_at : end + 1] |= CL_QUEUE_PROFILING_ENABLE;
	return lists;
}

cl_command_queue create_queue_with(__typeof__(clCreateCommandQueueWithProperties) *create, cl_context context,
                                   cl_device_id device, const cl_queue_properties *properties, cl_int *error)
{
	if (!is_recorded(context))
		return create(context, device, properties, error);
	struct trace_call call = trace_call_begin("clCreateCommandQueueWithProperties");
	size_t length = 0;
	cl_queue_properties *lists = add_profiling(properties, &length);
	cl_command_queue queue = lists ? create(context, device, lists + length, error) : NULL;
	if (queue) {
		queue_add(queue, true, lists, length * sizeof *lists);
	} else {
		free(lists);
		if ((queue = create(context, device, properties, error)))
			queue_add(queue, false, NULL, 0);
	}
	trace_call_end(&call);
	return queue;
}

static cl_command_queue hook_clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                                const cl_queue_properties *properties,
                                                                cl_int *error)
{
	return create_queue_with(driver.clCreateCommandQueueWithProperties, context, device, properties,
	                         error);
}

static struct layer_queue *recorded_queue(cl_command_queue handle)
{
	return is_recorded(handle) ? queue_find(handle) : NULL;
}

static cl_int hook_clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties flags,
                                             cl_bool enable, cl_command_queue_properties *old)
{
	struct layer_queue *queue = recorded_queue(handle);
	cl_command_queue_properties kept = queue && !enable ? CL_QUEUE_PROFILING_ENABLE : 0;
	cl_int error = driver.clSetCommandQueueProperty(handle, flags & ~kept, enable, old);
	if (error || !queue)
		return error;
	if (old && queue->hides_profiling)
		*old &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
	if (flags & CL_QUEUE_PROFILING_ENABLE)
		queue->hides_profiling = !enable;
	if (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE && enable)
		queue->is_out_of_order = true;
	return CL_SUCCESS;
}

static cl_int hook_clRetainCommandQueue(cl_command_queue handle)
{
	cl_int error = driver.clRetainCommandQueue(handle);
	struct layer_queue *queue = error ? NULL : recorded_queue(handle);
	if (queue)
		queue_retained(queue);
	return error;
}

static cl_int hook_clReleaseCommandQueue(cl_command_queue handle)
{
	struct layer_queue *queue = recorded_queue(handle);
	if (!queue)
		return driver.clReleaseCommandQueue(handle);
	collect_finished();
	if (queue_released(queue))
		collect_when_finished(queue);
	return driver.clReleaseCommandQueue(handle);
}

/* An event may hold its context and memory objects, whose destructor callbacks must not come late. */
static cl_int hook_clReleaseContext(cl_context context)
{
	collect_finished();
	return driver.clReleaseContext(context);
}

static cl_int hook_clReleaseMemObject(cl_mem mem)
{
	collect_finished();
	return driver.clReleaseMemObject(mem);
}

static cl_int hook_clFinish(cl_command_queue queue)
{
	struct trace_call call = recorded_call_begin(queue, "clFinish");
	cl_int error = driver.clFinish(queue);
	trace_call_end(&call);
	collect_finished();
	return error;
}

static cl_int hook_clWaitForEvents(cl_uint count, const cl_event *events)
{
	struct trace_call call = recorded_call_begin(count && events ? events[0] : NULL, "clWaitForEvents");
	cl_int error = driver.clWaitForEvents(count, events);
	trace_call_end(&call);
	collect_finished();
	return error;
}

static cl_int hook_clGetCommandQueueInfo(cl_command_queue handle, cl_uint query, size_t size, void *value,
                                         size_t *size_ret)
{
	struct layer_queue *queue = recorded_queue(handle);
	if (query == CL_QUEUE_REFERENCE_COUNT)
		collect_all_finished();
	size_t changed_size;
	if (query == CL_QUEUE_PROPERTIES_ARRAY && queue && queue->properties &&
	    !driver.clGetCommandQueueInfo(handle, query, 0, NULL, &changed_size))
		return answer_query(queue->properties, queue->property_bytes, size, value, size_ret);
	cl_int error = driver.clGetCommandQueueInfo(handle, query, size, value, size_ret);
	if (!error && value && query == CL_QUEUE_PROPERTIES && queue && queue->hides_profiling)
		*(cl_command_queue_properties *)value &=
			~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
	return error;
}

static cl_int hook_clGetContextInfo(cl_context context, cl_uint query, size_t size, void *value,
                                    size_t *size_ret)
{
	if (query == CL_CONTEXT_REFERENCE_COUNT)
		collect_all_finished();
	return driver.clGetContextInfo(context, query, size, value, size_ret);
}

static cl_int hook_clGetMemObjectInfo(cl_mem mem, cl_uint query, size_t size, void *value, size_t *size_ret)
{
	if (query == CL_MEM_REFERENCE_COUNT)
		collect_all_finished();
	return driver.clGetMemObjectInfo(mem, query, size, value, size_ret);
}

static struct layer_queue *queue_of(cl_event event)
{
	cl_command_queue handle = NULL;
	if (is_recorded(event))
		driver.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL);
	return handle ? queue_find(handle) : NULL;
}

static cl_int hook_clGetEventInfo(cl_event event, cl_uint query, size_t size, void *value, size_t *size_ret)
{
	if (query == CL_EVENT_REFERENCE_COUNT)
		collect_all_finished();
	cl_int error = driver.clGetEventInfo(event, query, size, value, size_ret);
	if (error || !value)
		return error;
	struct layer_queue *queue = query == CL_EVENT_REFERENCE_COUNT ? queue_of(event) : NULL;
	if (queue && pending_holds(queue, event))
		--*(cl_uint *)value;
	/* A program that polls has now waited. */
	if (query == CL_EVENT_COMMAND_EXECUTION_STATUS && *(cl_int *)value <= CL_COMPLETE)
		collect_finished();
	return CL_SUCCESS;
}

static cl_int hook_clGetEventProfilingInfo(cl_event event, cl_uint query, size_t size, void *value,
                                           size_t *size_ret)
{
	const struct layer_queue *queue = queue_of(event);
	if (queue && queue->hides_profiling)
		return CL_PROFILING_INFO_NOT_AVAILABLE;
	return driver.clGetEventProfilingInfo(event, query, size, value, size_ret);
}

void queue_hooks_install(cl_icd_dispatch *table)
{
	pending_watch_forks();
	INSTALL(clCreateCommandQueue);
	INSTALL(clCreateCommandQueueWithProperties);
	INSTALL(clSetCommandQueueProperty);
	INSTALL(clRetainCommandQueue);
	INSTALL(clReleaseCommandQueue);
	INSTALL(clReleaseContext);
	INSTALL(clReleaseMemObject);
	INSTALL(clFinish);
	INSTALL(clWaitForEvents);
	INSTALL(clGetCommandQueueInfo);
	INSTALL(clGetContextInfo);
	INSTALL(clGetMemObjectInfo);
	INSTALL(clGetEventInfo);
	INSTALL(clGetEventProfilingInfo);
}
