/* Queries, programs, queues and stamps, as the commands need them on any driver. */
#pragma once

#include <CL/cl.h>
#include <stdbool.h>
#include <stdint.h>

cl_platform_id platform_of(cl_device_id device);
bool platform_is_own(cl_platform_id platform);
bool device_is_own(cl_device_id device);

/* The caller frees these texts. The first is as in "ChronoCL 0.1.0 on DEVICE". */
char *device_title(cl_device_id device);
char *platform_text(cl_platform_id platform, cl_platform_info name);
char *device_text(cl_device_id device, cl_device_info name);
char *argument_text(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name);
/* Any query whose answer is an integer or a bit field. */
uint64_t device_number(cl_device_id device, cl_device_info name);

/* True for CL_SUCCESS; otherwise says "cannot <action>: CL_...". */
bool succeeded(cl_int error, const char *action);

/* For a user's file, so that messages name it and its includes are found beside it. The caller frees each. */
char *source_with_name(const char *path, const char *text);
char *options_for_file(const char *path);
/* For the program's first device. The caller frees it. */
char *build_log(cl_program program);
void print_build_log(cl_program program);
/* NULL after a message and the build log. */
cl_program build_program(cl_context context, const char *source, const char *options);
cl_command_queue create_profiling_queue(cl_context context, cl_device_id device);
/* A stamp of a finished event, or 0. */
uint64_t event_stamp(cl_event event, cl_profiling_info name);
uint64_t event_duration_ns(cl_event event);
/* False if the driver's START or END is zero, or they are in the wrong order. */
bool event_has_times(cl_event event);
#define NO_TIMES "the driver's stamps are missing or in the wrong order"
