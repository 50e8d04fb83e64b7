/* The part of the layer that records other drivers. It leaves ChronoCL, which records itself, alone. */
#pragma once

#include "layer/layer.h"
#include "trace/command_class.h"
#include "trace/writer.h"

/* The functions behind the hooks. A driver may run callbacks in any of them, so no lock is held in a call. */
extern cl_icd_dispatch driver;

/* Whether a handle, which may be NULL, is from a driver that the layer records. */
bool is_recorded(const void *handle);

static inline struct trace_call recorded_call_begin(const void *handle, const char *name)
{
	return is_recorded(handle) ? trace_call_begin(name) : (struct trace_call){ 0 };
}

/* Says in the trace what it lacks. */
void write_notice(const char *sentence);

void queue_hooks_install(cl_icd_dispatch *table);
void enqueue_hooks_install(cl_icd_dispatch *table);
void callback_hooks_install(cl_icd_dispatch *table);
void extension_hooks_install(cl_icd_dispatch *table);

/* For cl_khr_create_command_queue too, whose function has this type. */
cl_command_queue create_queue_with(__typeof__(clCreateCommandQueueWithProperties) *create, cl_context context,
                                   cl_device_id device, const cl_queue_properties *properties, cl_int *error);
