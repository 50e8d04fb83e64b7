/*
 * What all clCommand*KHR calls share. An entry point calls RECORD_CHECK(), and then does what its clEnqueue*
 * twin does: with the result, the functions of enqueue.h record their command.
 */
#pragma once

#include "abi/khr_command_buffer.h"
#include "api/enqueue.h"
#include "core/queue/command_buffer.h"

struct record_call {
	cl_command_buffer_khr buffer;
	cl_command_queue queue;
	const cl_properties *properties;
	cl_uint wait_count;
	const cl_sync_point_khr *wait_list;
	cl_sync_point_khr *sync_point;
	cl_mutable_command_khr *mutable_handle;
};

cl_int record_check(struct enqueue *call, cl_command_type type, const struct record_call *given);

/* In a function with the parameters RECORD_INTO and RECORD_AFTER. */
#define RECORD_CHECK(call, type)                                                                          \
	record_check(call, type,                                                                          \
	             &(struct record_call){ buffer, queue, properties, wait_count, wait_list, sync_point, \
	                                    mutable_handle })

static inline cl_command_queue queue_of(const struct enqueue *call)
{
	return (cl_command_queue)call->queue;
}

struct known_property {
	cl_properties name;
	cl_bitfield bits, *value; /* The value is left alone if the list lacks the property. */
};

/* A buffer's list and a kernel's each have two properties. The list may be NULL, and *count is then 0. */
cl_int read_recorded_properties(const cl_properties *list, const struct known_property known[2],
                                cl_properties copy[RECORDED_PROPERTY_WORDS], size_t *count);

/* CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR */
cl_mutable_dispatch_fields_khr updatable_fields(const struct device *device);
