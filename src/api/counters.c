#include "api/counters.h"

#include "core/info.h"
#include "core/queue/counters.h"
#include "core/queue/queue.h"

static cl_int info_counter_list(struct info out, struct device *device)
{
	cl_counter_chronocl ids[DIRECTORY_MAX_COUNTERS];
	size_t count;
	cl_int error = device_list_counters(device, ids, &count);
	return error ? error : info_bytes(out, ids, count * sizeof *ids);
}

cl_int clGetDeviceCountersInfoCHRONOCL(cl_device_id handle, cl_device_counters_info_chronocl name,
                                       size_t size, void *value, size_t *size_ret)
{
	struct device *device = device_from_handle(handle);
	if (!device)
		return invalid_handle(OBJECT_DEVICE);
	struct info out = { size, value, size_ret };
	switch (name) {
	case CL_DEVICE_COUNTERS_LIST_CHRONOCL: return info_counter_list(out, device);
	case CL_DEVICE_COUNTERS_HARDWARE_SLOTS_CHRONOCL: return info_uint(out, device_hardware_slots(device));
	case CL_DEVICE_COUNTERS_MAX_CHRONOCL: return info_uint(out, SET_MAX_COUNTERS);
	default: return info_unknown(name);
	}
}

cl_int clFindCounterCHRONOCL(cl_device_id handle, const char *name, cl_counter_chronocl *counter_ret)
{
	struct device *device = device_from_handle(handle);
	if (!device)
		return invalid_handle(OBJECT_DEVICE);
	if (!name || !counter_ret)
		return api_error(CL_INVALID_VALUE, "the name or the place for the counter is NULL");
	const struct counter *counter;
	cl_int error = device_find_counter(device, name, &counter);
	if (!error)
		*counter_ret = counter->id;
	return error;
}

cl_int clGetCounterInfoCHRONOCL(cl_device_id handle, cl_counter_chronocl id, cl_counter_info_chronocl name,
                                size_t size, void *value, size_t *size_ret)
{
	struct device *device = device_from_handle(handle);
	if (!device)
		return invalid_handle(OBJECT_DEVICE);
	const struct counter *counter;
	cl_int error = device_get_counter(device, id, &counter);
	if (error)
		return error;

	struct info out = { size, value, size_ret };
	char reason[COUNTER_REASON_BYTES];
	switch (name) {
	case CL_COUNTER_NAME_CHRONOCL: return info_string(out, counter->spec.name);
	case CL_COUNTER_DESCRIPTION_CHRONOCL: return info_string(out, counter->spec.description);
	case CL_COUNTER_UNIT_CHRONOCL: return info_string(out, counter->spec.unit);
	case CL_COUNTER_PROVIDER_CHRONOCL: return info_string(out, counter->provider->name);
	case CL_COUNTER_FLAGS_CHRONOCL: return info_ulong(out, counter->spec.flags);
	case CL_COUNTER_AVAILABLE_CHRONOCL: return info_bool(out, counter_available(counter, device, reason));
	case CL_COUNTER_REASON_CHRONOCL:
		counter_available(counter, device, reason);
		return info_string(out, reason);
	default: return info_unknown(name);
	}
}

cl_int clSetQueueCountersCHRONOCL(cl_command_queue handle, cl_uint count, const cl_counter_chronocl *counters,
                                  cl_bool count_cycles)
{
	struct queue *queue = queue_from_handle(handle);
	if (!queue)
		return invalid_handle(OBJECT_QUEUE);
	if (count && !counters)
		return api_error(CL_INVALID_VALUE, "the list of %u counters is NULL", count);
	return queue_set_counters(queue, counters, count, count_cycles, NULL);
}

/* Turns the device that the caller named into NULL if all of the command ran on it. */
static cl_int find_share(cl_device_id handle, struct device *ran_on, const struct device **share)
{
	*share = NULL;
	if (!handle)
		return CL_SUCCESS;
	struct device *device = device_from_handle(handle);
	if (!device)
		return invalid_handle(OBJECT_DEVICE);
	if (device_root(device) != device_root(ran_on))
		return api_error(CL_INVALID_DEVICE, "the command ran under another root device");
	while (ran_on && ran_on != device)
		ran_on = ran_on->parent;
	*share = ran_on ? NULL : device;
	return CL_SUCCESS;
}

cl_int clGetEventCountersCHRONOCL(cl_event handle, cl_device_id device, cl_uint num_entries,
                                  cl_counter_value_chronocl *values, cl_uint *num_values_ret)
{
	struct event *event = event_from_handle(handle);
	if (!event)
		return invalid_handle(OBJECT_EVENT);
	if (event_poll(event) != CL_COMPLETE)
		return api_error(CL_PROFILING_INFO_NOT_AVAILABLE, "the command has not completed");
	const struct counts *counts = event->counts;
	if (!counts)
		return api_error(CL_PROFILING_INFO_NOT_AVAILABLE, "the command had no counters");
	const struct device *share;
	cl_int error = find_share(device, event->queue->device, &share);
	if (error)
		return error;
	if (values && num_entries < counts->count)
		return api_error(CL_INVALID_VALUE, "%u values do not fit in %u entries", counts->count,
		                 num_entries);

	for (unsigned i = 0; values && i < counts->count; i++)
		values[i] = (cl_counter_value_chronocl){ counts->ids[i], counts_value(counts, i, share) };
	if (num_values_ret)
		*num_values_ret = counts->count;
	return CL_SUCCESS;
}

cl_int clGetRecordedCommandEventCHRONOCL(cl_event handle, cl_uint sync_point, cl_event *event_ret)
{
	struct event *event = event_from_handle(handle);
	if (!event || event->type != CL_COMMAND_COMMAND_BUFFER_KHR)
		return api_error(CL_INVALID_EVENT, "the handle is not the event of a command buffer");
	if (event_poll(event) != CL_COMPLETE || (!event->profiled && !event->counts))
		return api_error(CL_PROFILING_INFO_NOT_AVAILABLE,
		                 "the run has not completed, or had neither profiling nor counters");
	const struct replay_event *whole = (const struct replay_event *)event;
	if (sync_point >= whole->part_count || !event_ret)
		return api_error(CL_INVALID_VALUE,
		                 "%u is no command's sync point, or the place for its event is NULL",
		                 sync_point);
	struct object *part = &whole->parts[sync_point]->base;
	object_ref(part);
	part->api_refs++;
	*event_ret = (cl_event)part;
	return CL_SUCCESS;
}
