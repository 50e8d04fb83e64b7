#include "api/enqueue.h"

#include "check/check.h"
#include "core/queue/command_buffer.h"

cl_int enqueue_check(struct enqueue *call, cl_command_queue queue)
{
	call->queue = queue_from_handle(queue);
	if (!call->queue)
		return invalid_handle(OBJECT_QUEUE);
	if (!call->wait_count != !call->wait_list)
		return api_error(CL_INVALID_EVENT_WAIT_LIST, "the wait list is %snull, and its length is %u",
		                 call->wait_list ? "not " : "", call->wait_count);
	for (cl_uint i = 0; i < call->wait_count; i++) {
		const struct event *event = event_from_handle(call->wait_list[i]);
		if (!event)
			return api_error(CL_INVALID_EVENT_WAIT_LIST,
			                 "entry %u of the wait list is not an event", i);
		if (event->context != call->queue->context)
			return api_error(CL_INVALID_CONTEXT,
			                 "event %u belongs to another context than the queue", i);
	}
	return CL_SUCCESS;
}

cl_int enqueue_check_mem(const struct enqueue *call, const struct mem *mem)
{
	if (!mem)
		return invalid_handle(OBJECT_MEM);
	if (mem->context != call->queue->context)
		return api_error(CL_INVALID_CONTEXT,
		                 "the memory object belongs to another context than the queue");
	return CL_SUCCESS;
}

/* The event has two references: the caller's and the command's. */
static struct event *attach_event(struct queue *queue, struct command *command)
{
	bool profiled = queue->properties & CL_QUEUE_PROFILING_ENABLE;
	struct event *event = command->type == CL_COMMAND_COMMAND_BUFFER_KHR
	                              ? event_create_replay(queue, replay_part_count(command, profiled))
	                              : event_create(queue, command->type);
	if (!event)
		return NULL;
	atomic_init(&event->base.refs, 2);
	command->event = event;
	event->profiled = profiled;
	return event;
}

static cl_int wait_for_blocking_call(struct event *event)
{
	cl_int status = event_wait(event);
	if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
		return api_error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
		                 "an event of the wait list has failed");
	return status ? status : queue_take_error(event->queue);
}

static cl_int add_checked(const struct enqueue *call, struct command *command)
{
	check_command_made(command, call->mapping);
	if (call->event)
		check_event_given(command->event);
	cl_int error = queue_add(call->queue, command, call->wait_list, call->wait_count);
	if (error)
		check_command_dropped(command);
	return error;
}

cl_int enqueue_command(const struct enqueue *call, struct command *command)
{
	struct queue *queue = call->queue;
	struct event *event = NULL;
	if (!command)
		return out_of_memory();
	command->type = call->type;
	if (call->buffer)
		return command_buffer_add(call->buffer, command, call->sync_point);
	if ((call->event || call->blocking) && !(event = attach_event(queue, command))) {
		command_discard(command);
		return out_of_memory();
	}
	if (call->event && event->profiled)
		command->queued_ns = clock_now_ns(queue->device->clock);
	if (trace_enabled())
		trace_command_enqueued(queue, command);
	cl_int error = checks_are_on() ? add_checked(call, command)
	                               : queue_add(queue, command, call->wait_list, call->wait_count);
	if (error)
		command_discard(command);
	else if (call->blocking)
		error = wait_for_blocking_call(event);
	if (call->event && !error)
		*call->event = (cl_event)event;
	else if (event)
		object_unref(&event->base);
	return error;
}

cl_int enqueue_nothing(const struct enqueue *call)
{
	return enqueue_command(call, command_create(call->queue, COMMAND_NOTHING, NULL, 0));
}

cl_int enqueue_holding(const struct enqueue *call, struct mem *const *mems, cl_uint count)
{
	return enqueue_command(call, command_create_holding(call->queue, mems, count));
}

static void hold(const struct surface *surface)
{
	if (surface->mem)
		object_ref(&surface->mem->base);
}

static void let_go(const struct surface *surface, struct unref_batch *batch)
{
	if (surface->mem)
		object_unref_later(&surface->mem->base, batch);
}

static void release_copy(struct command *command, struct unref_batch *batch)
{
	const struct copy *copy = command_payload(command);
	let_go(&copy->to, batch);
	let_go(&copy->from, batch);
}

static void release_fill(struct command *command, struct unref_batch *batch)
{
	let_go(&((const struct fill *)command_payload(command))->to, batch);
}

cl_int enqueue_copy(const struct enqueue *call, const struct copy *copy)
{
	static const struct command_hooks hooks = { .release = release_copy };
	if (!extent_bytes(copy->extent))
		return enqueue_holding(call, (struct mem *[]){ copy->to.mem, copy->from.mem }, 2);
	struct command *command = command_create(call->queue, COMMAND_COPY, &hooks, sizeof *copy);
	if (command) {
		struct copy *own = memcpy(command_payload(command), copy, sizeof *copy);
		join_rows(&own->extent, &own->to, &own->from);
		hold(&copy->to);
		hold(&copy->from);
	}
	return enqueue_command(call, command);
}

cl_int enqueue_fill(const struct enqueue *call, const struct fill *fill)
{
	static const struct command_hooks hooks = { .release = release_fill };
	if (!extent_bytes(fill->extent))
		return enqueue_holding(call, &fill->to.mem, 1);
	struct command *command = command_create(call->queue, COMMAND_FILL, &hooks, sizeof *fill);
	if (command) {
		struct fill *own = memcpy(command_payload(command), fill, sizeof *fill);
		join_rows(&own->extent, &own->to, &own->to);
		hold(&fill->to);
	}
	return enqueue_command(call, command);
}
