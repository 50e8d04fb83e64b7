/* cl_khr_command_buffer. A call that records a transfer lies beside the one that enqueues it. */
#include "core/queue/command_buffer.h"

#include "api/record.h"
#include "core/info.h"
#include "trace/writer.h"

cl_int read_recorded_properties(const cl_properties *list, const struct known_property known[2],
                                cl_properties copy[RECORDED_PROPERTY_WORDS], size_t *count)
{
	bool seen[2] = { false };
	for (*count = 0; list && list[*count]; *count += 2) {
		cl_properties name = list[*count], value = list[*count + 1];
		unsigned which = name == known[1].name;
		if (name != known[which].name || seen[which] || value & ~known[which].bits)
			return api_error(CL_INVALID_VALUE,
			                 "property %#lx is unknown or repeated, or has unknown bits", name);
		seen[which] = true;
		if (known[which].value)
			*known[which].value = value;
	}
	if (list)
		memcpy(copy, list, ++*count * sizeof *list);
	return CL_SUCCESS;
}

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint queue_count, const cl_command_queue *queues,
                                               const cl_properties *properties, cl_int *errcode_ret)
{
	TRACE_CALL();
	if (queue_count != 1 || !queues)
		return api_result(NULL, api_error(CL_INVALID_VALUE, "a command buffer has one queue"),
		                  errcode_ret);
	struct queue *queue = queue_from_handle(*queues);
	if (!queue)
		return api_result(NULL, invalid_handle(OBJECT_QUEUE), errcode_ret);
	struct command_buffer *buffer = command_buffer_create(queue);
	if (!buffer)
		return api_result(NULL, out_of_memory(), errcode_ret);
	const struct known_property known[] = {
		{ CL_COMMAND_BUFFER_FLAGS_KHR,
		  CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR, &buffer->flags },
		{ COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS, ASSERT_NO_ADDITIONAL_WORK_GROUPS,
		  &buffer->asserts },
	};
	cl_int error =
		read_recorded_properties(properties, known, buffer->properties, &buffer->property_count);
	if (error)
		object_unref(&buffer->base);
	return api_result(buffer, error, errcode_ret);
}

cl_int clRetainCommandBufferKHR(cl_command_buffer_khr buffer)
{
	return object_retain(buffer, OBJECT_COMMAND_BUFFER);
}

cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr buffer)
{
	return object_release(buffer, OBJECT_COMMAND_BUFFER);
}

cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr handle)
{
	TRACE_CALL();
	struct command_buffer *buffer = command_buffer_from_handle(handle);
	return buffer ? command_buffer_finalize(buffer) : invalid_handle(OBJECT_COMMAND_BUFFER);
}

cl_int clEnqueueCommandBufferKHR(cl_uint queue_count, cl_command_queue *queues, cl_command_buffer_khr handle,
                                 cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
	TRACE_CALL();
	struct command_buffer *buffer = command_buffer_from_handle(handle);
	if (!buffer)
		return invalid_handle(OBJECT_COMMAND_BUFFER);
	if (queue_count != (queues != NULL))
		return api_error(CL_INVALID_VALUE, "a command buffer runs on its own queue, or on one other");
	struct enqueue call = ENQUEUE(CL_COMMAND_COMMAND_BUFFER_KHR, CL_FALSE, wait_count, wait_list, event);
	cl_int error = enqueue_check(&call, queues ? *queues : (cl_command_queue)buffer->queue);
	if (error)
		return error;
	if (call.queue->device != buffer->queue->device)
		return api_error(CL_INVALID_DEVICE, "the queue has another device than the command buffer");
	if (call.queue->context != buffer->queue->context)
		return api_error(CL_INVALID_CONTEXT, "the queue has another context than the command buffer");
	struct command *command;
	error = command_buffer_replay(buffer, call.queue, &command);
	return error ? error : enqueue_command(&call, command);
}

static cl_command_buffer_state_khr state_of(struct command_buffer *buffer)
{
	lock_acquire(&buffer->lock);
	cl_command_buffer_state_khr state = !buffer->is_finalized ? CL_COMMAND_BUFFER_STATE_RECORDING_KHR
	                                    : buffer->incomplete_launches
	                                            ? COMMAND_BUFFER_STATE_FINALIZED
	                                            : CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR;
	lock_release(&buffer->lock);
	return state;
}

cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr handle, cl_uint name, size_t size, void *value,
                                 size_t *size_ret)
{
	struct command_buffer *buffer = command_buffer_from_handle(handle);
	if (!buffer)
		return invalid_handle(OBJECT_COMMAND_BUFFER);
	struct info out = { size, value, size_ret };
	switch (name) {
	case CL_COMMAND_BUFFER_QUEUES_KHR: return info_handle(out, buffer->queue);
	case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return info_uint(out, 1);
	case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return info_uint(out, buffer->base.api_refs);
	case CL_COMMAND_BUFFER_STATE_KHR: return info_uint(out, state_of(buffer));
	case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
		return info_bytes(out, buffer->properties,
		                  buffer->property_count * sizeof *buffer->properties);
	case COMMAND_BUFFER_CONTEXT: return info_handle(out, buffer->queue->context);
	default: return info_unknown(name);
	}
}

/* Commands run in the order in which they were recorded, so a valid wait list is always met. */
static cl_int check_sync_points(struct command_buffer *buffer, const struct record_call *given)
{
	lock_acquire(&buffer->lock);
	size_t recorded = buffer->count;
	bool is_finalized = buffer->is_finalized;
	lock_release(&buffer->lock);
	if (is_finalized)
		return api_error(CL_INVALID_OPERATION, "the command buffer has been finalized");
	bool valid = !given->wait_count == !given->wait_list;
	for (cl_uint i = 0; valid && i < given->wait_count; i++)
		valid = given->wait_list[i] < recorded;
	return valid ? CL_SUCCESS
	             : api_error(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
	                         "the wait list disagrees with its length, or has no command's sync point");
}

cl_int record_check(struct enqueue *call, cl_command_type type, const struct record_call *given)
{
	struct command_buffer *buffer = command_buffer_from_handle(given->buffer);
	if (!buffer)
		return invalid_handle(OBJECT_COMMAND_BUFFER);
	if (given->queue)
		return api_error(CL_INVALID_COMMAND_QUEUE, "a command is recorded with a null queue");
	if (type != CL_COMMAND_NDRANGE_KERNEL &&
	    ((given->properties && *given->properties) || given->mutable_handle))
		return api_error(CL_INVALID_VALUE, "only a kernel has properties or a mutable handle");
	*call = (struct enqueue){
		.type = type, .queue = buffer->queue, .buffer = buffer, .sync_point = given->sync_point
	};
	return check_sync_points(buffer, given);
}

cl_int clCommandBarrierWithWaitListKHR(RECORD_INTO, RECORD_AFTER)
{
	struct enqueue call;
	cl_int error = RECORD_CHECK(&call, CL_COMMAND_BARRIER);
	return error ? error : enqueue_nothing(&call);
}
