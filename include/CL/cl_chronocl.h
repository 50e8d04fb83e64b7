/*
 * cl_chronocl_counters: named counters for every command. docs/counters.md is the specification.
 *
 * The entry points come from clGetExtensionFunctionAddressForPlatform, by their names without "_fn".
 */
#pragma once

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

#define cl_chronocl_counters 1
#define CL_CHRONOCL_COUNTERS_EXTENSION_NAME "cl_chronocl_counters"

/* Names a counter on a root device and all its sub-devices, within one process. Never 0. */
typedef cl_uint cl_counter_chronocl;

typedef cl_uint cl_device_counters_info_chronocl;
#define CL_DEVICE_COUNTERS_LIST_CHRONOCL 0x01           /* cl_counter_chronocl[] */
#define CL_DEVICE_COUNTERS_HARDWARE_SLOTS_CHRONOCL 0x02 /* cl_uint: hardware counters that run at once */
#define CL_DEVICE_COUNTERS_MAX_CHRONOCL 0x03            /* cl_uint: counters of all kinds on one queue */

typedef cl_uint cl_counter_info_chronocl;
#define CL_COUNTER_NAME_CHRONOCL 0x11        /* char[] */
#define CL_COUNTER_DESCRIPTION_CHRONOCL 0x12 /* char[] */
#define CL_COUNTER_UNIT_CHRONOCL 0x13        /* char[]: "count", "bytes", "ns", "cycles" or "uJ" */
#define CL_COUNTER_PROVIDER_CHRONOCL 0x14    /* char[] */
#define CL_COUNTER_AVAILABLE_CHRONOCL 0x15   /* cl_bool */
#define CL_COUNTER_REASON_CHRONOCL 0x16      /* char[]: why it is not available, or "" */
#define CL_COUNTER_FLAGS_CHRONOCL 0x17       /* cl_counter_flags_chronocl */

typedef cl_bitfield cl_counter_flags_chronocl;
#define CL_COUNTER_HARDWARE_CHRONOCL (1 << 0)    /* Takes a hardware slot. */
#define CL_COUNTER_EXACT_CHRONOCL (1 << 1)       /* The same on every run, machine and vector width. */
#define CL_COUNTER_SYSTEM_WIDE_CHRONOCL (1 << 2) /* Includes whatever else the machine does. */

/* Stands for a value that was not measured. */
#define CL_COUNTER_NO_VALUE_CHRONOCL CL_ULONG_MAX

typedef struct cl_counter_value_chronocl {
	cl_counter_chronocl counter;
	cl_ulong value;
} cl_counter_value_chronocl;

typedef cl_int(CL_API_CALL *clGetDeviceCountersInfoCHRONOCL_fn)(cl_device_id device,
                                                                cl_device_counters_info_chronocl param_name,
                                                                size_t param_value_size, void *param_value,
                                                                size_t *param_value_size_ret);

/*
 * Also finds events that the list leaves out: those that libpfm4 names, and raw numbers such as "r01c2".
 * An unknown name gives CL_INVALID_VALUE.
 */
typedef cl_int(CL_API_CALL *clFindCounterCHRONOCL_fn)(cl_device_id device, const char *name,
                                                      cl_counter_chronocl *counter_ret);

typedef cl_int(CL_API_CALL *clGetCounterInfoCHRONOCL_fn)(cl_device_id device, cl_counter_chronocl counter,
                                                         cl_counter_info_chronocl param_name,
                                                         size_t param_value_size, void *param_value,
                                                         size_t *param_value_size_ret);

/*
 * Chooses the counters of the commands that are enqueued from now on; none turns counting off.
 * count_cycles adds the device's cycle counter, which takes no hardware slot, after the others.
 *
 * An error leaves the queue as it was: CL_INVALID_VALUE for an unknown or repeated counter,
 * CL_INVALID_OPERATION for an unavailable one, CL_OUT_OF_RESOURCES for a set that does not fit.
 */
typedef cl_int(CL_API_CALL *clSetQueueCountersCHRONOCL_fn)(cl_command_queue queue, cl_uint num_counters,
                                                           const cl_counter_chronocl *counters,
                                                           cl_bool count_cycles);

/*
 * Reads a finished command's values, in the order they were chosen: the totals if device is NULL,
 * otherwise the share of that sub-device. CL_PROFILING_INFO_NOT_AVAILABLE means that the command has not
 * completed, or had no counters.
 */
typedef cl_int(CL_API_CALL *clGetEventCountersCHRONOCL_fn)(cl_event event, cl_device_id device,
                                                           cl_uint num_entries,
                                                           cl_counter_value_chronocl *values,
                                                           cl_uint *num_values_ret);

/*
 * Gives the event of one recorded command in a completed run of a command buffer, for the caller to release.
 * It has that command's stamps and counters. CL_PROFILING_INFO_NOT_AVAILABLE means that the run has not
 * completed, or had neither profiling nor counters.
 */
typedef cl_int(CL_API_CALL *clGetRecordedCommandEventCHRONOCL_fn)(cl_event event, cl_uint sync_point,
                                                                  cl_event *event_ret);

#ifdef __cplusplus
}
#endif
