/* The entry points of cl_chronocl_counters. */
#pragma once

#include "util/opencl.h"

#include <CL/cl_chronocl.h>

/* Each is declared by the public header's own type, so the two cannot drift apart. */
#define DECLARE_ENTRY_POINT(name) __typeof__(*(name##_fn)0) name

DECLARE_ENTRY_POINT(clGetDeviceCountersInfoCHRONOCL);
DECLARE_ENTRY_POINT(clFindCounterCHRONOCL);
DECLARE_ENTRY_POINT(clGetCounterInfoCHRONOCL);
DECLARE_ENTRY_POINT(clSetQueueCountersCHRONOCL);
DECLARE_ENTRY_POINT(clGetEventCountersCHRONOCL);
DECLARE_ENTRY_POINT(clGetRecordedCommandEventCHRONOCL);
