/* The entry points of cl_khr_command_buffer and cl_chronocl_counters, as in
 * KHR(clFinalizeCommandBufferKHR)(b). */
#pragma once

#include "abi/khr_command_buffer.h"
#include "support/support.h"

#include <CL/cl_chronocl.h>

#define KHR(name) ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(test_platform(), #name))
#define CHRONOCL(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(test_platform(), #name))

/* Records a command that waits for none: RECORD(clCommandFillBufferKHR, buffer, ...). */
#define RECORD(name, buffer, ...) KHR(name)(buffer, NULL, NULL, __VA_ARGS__, 0, NULL, NULL, NULL)
