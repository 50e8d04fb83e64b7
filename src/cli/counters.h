/* The tool's use of cl_chronocl_counters. What fails says why. */
#pragma once

#include "cli/opencl.h"

#include <CL/cl_chronocl.h>
#include <jansson.h>

enum { MAX_CHOSEN_COUNTERS = 64 };

/* Starts zeroed. */
struct counter_choice {
	cl_counter_chronocl counters[MAX_CHOSEN_COUNTERS];
	cl_uint count;
	bool cycles;
};

bool require_extension(cl_device_id device);
/* After require_extension(). Adds an object for that counter, for each "exact" one, or for all if NULL. */
bool describe_counters(json_t *list, cl_device_id device, const char *name);

/* Quietly: the counter if the device has it and can measure it, or 0. */
cl_counter_chronocl available_counter(cl_device_id device, const char *name);
cl_counter_chronocl energy_counter(cl_device_id device);

bool choose_counter(struct counter_choice *choice, cl_device_id device, const char *name);
/* Names between commas. "exact" stands for all the exact counters. */
bool choose_counters(struct counter_choice *choice, cl_device_id device, const char *list);
bool set_queue_counters(cl_command_queue queue, cl_device_id device, const struct counter_choice *choice);

/* How many values a finished event has. */
cl_uint read_event_counters(cl_event event, cl_counter_value_chronocl values[MAX_CHOSEN_COUNTERS + 1]);

/* The caller frees the text. */
char *counter_text(cl_device_id device, cl_counter_chronocl counter, cl_counter_info_chronocl name);
cl_uint hardware_slots(cl_device_id device);
