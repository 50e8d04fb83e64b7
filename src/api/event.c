#include "core/queue/event.h"
#include "check/check.h"

#include "core/info.h"
#include "trace/writer.h"

cl_event clCreateUserEvent(cl_context handle, cl_int *errcode_ret)
{
	struct context *context = context_from_handle(handle);
	if (!context)
		return api_result(NULL, invalid_handle(OBJECT_CONTEXT), errcode_ret);
	struct event *event = event_create_user(context);
	if (event && checks_are_on())
		check_event_given(event);
	return api_result(event, event ? CL_SUCCESS : out_of_memory(), errcode_ret);
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status)
{
	struct event *event = event_from_handle(handle);
	if (!event)
		return invalid_handle(OBJECT_EVENT);
	if (event->queue)
		return api_error(CL_INVALID_EVENT, "the event is not a user event");
	if (!status_is_final(status))
		return api_error(CL_INVALID_VALUE, "status %d is not a final status", status);
	if (is_observed() && !status_is_final(event_status(event)))
		observer->user_event_set(event);
	/* A thread that sees the status may release the event before this call has ended. */
	object_ref(&event->base);
	bool was_open = event_advance(event, status);
	object_unref(&event->base);
	return was_open ? CL_SUCCESS : api_error(CL_INVALID_OPERATION, "the event's status was set before");
}

cl_int clRetainEvent(cl_event event)
{
	return object_retain(event, OBJECT_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
	return object_release(event, OBJECT_EVENT);
}

cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t size, void *value, size_t *size_ret)
{
	struct event *event = event_from_handle(handle);
	if (!event)
		return invalid_handle(OBJECT_EVENT);
	struct info out = { size, value, size_ret };
	switch (name) {
	case CL_EVENT_COMMAND_QUEUE: return info_handle(out, event->queue);
	case CL_EVENT_CONTEXT: return info_handle(out, event->context);
	case CL_EVENT_COMMAND_TYPE: return info_uint(out, event->type);
	case CL_EVENT_COMMAND_EXECUTION_STATUS: return info_int(out, event_poll(event));
	case CL_EVENT_REFERENCE_COUNT: return info_uint(out, event->base.api_refs);
	default: return info_unknown(name);
	}
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t size, void *value,
                               size_t *size_ret)
{
	struct event *event = event_from_handle(handle);
	if (!event)
		return invalid_handle(OBJECT_EVENT);
	if (name < CL_PROFILING_COMMAND_QUEUED || name > CL_PROFILING_COMMAND_COMPLETE)
		return info_unknown(name);
	if (!event->profiled)
		return api_error(CL_PROFILING_INFO_NOT_AVAILABLE,
		                 "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
	if (event_poll(event) != CL_COMPLETE)
		return api_error(CL_PROFILING_INFO_NOT_AVAILABLE,
		                 "the command has failed, or not yet completed");
	enum stamp stamp = min_u64(name - CL_PROFILING_COMMAND_QUEUED, STAMP_END);
	return info_ulong((struct info){ size, value, size_ret }, event->stamps_ns[stamp]);
}

cl_int clSetEventCallback(cl_event handle, cl_int status, event_notify_fn *notify, void *user_data)
{
	struct event *event = event_from_handle(handle);
	if (!event)
		return invalid_handle(OBJECT_EVENT);
	if (!notify)
		return api_error(CL_INVALID_VALUE, "the callback is null");
	if (status != CL_SUBMITTED && status != CL_RUNNING && status != CL_COMPLETE)
		return api_error(CL_INVALID_VALUE, "a callback cannot wait for status %d", status);
	return event_add_callback(event, status, notify, user_data);
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
	TRACE_CALL();
	if (!num_events || !event_list)
		return api_error(CL_INVALID_VALUE, "the list of events is empty");
	struct event *const *events = (struct event *const *)event_list;
	for (cl_uint i = 0; i < num_events; i++) {
		if (!event_from_handle(event_list[i]))
			return invalid_handle(OBJECT_EVENT);
		if (events[i]->context != events[0]->context)
			return api_error(CL_INVALID_CONTEXT,
			                 "event %u belongs to another context than the first", i);
	}
	/* A callback may release an event while we wait. */
	for (cl_uint i = 0; i < num_events; i++)
		object_ref(&events[i]->base);
	bool failed = false;
	/* The last is mostly the latest, and waiting for it takes the others in whole batches. */
	for (cl_uint i = num_events; i--;) {
		failed |= event_wait(events[i]) < 0;
		object_unref(&events[i]->base);
	}
	return failed ? api_error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event has failed")
	              : CL_SUCCESS;
}
