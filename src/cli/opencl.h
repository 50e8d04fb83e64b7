/* The tool's way into OpenCL: the library that was installed beside it, unless choose_driver() says
 * otherwise. */
#pragma once

#include <CL/cl.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

enum install_dir { INSTALL_LIB, INSTALL_LIBEXEC };
/* The absolute path of one of our files, for the caller to free; or NULL after a message. */
char *installed_file(enum install_dir dir, const char *name);
char *installed_tool(void);
char *library_path(void);

void point_loader_at(const char *library);
/* These give false, NULL or 0 after a message. They may set the loader's variables, for children too. */
bool point_loader_at_library(void);
cl_platform_id open_platform(void); /* Always ChronoCL. */
cl_uint list_platforms(cl_platform_id platforms[MAX_PLATFORMS]);
cl_uint list_devices(cl_device_id devices[MAX_DEVICES]);
cl_device_id open_device(uint64_t index);

cl_platform_id platform_of(cl_device_id device);
bool platform_is_own(cl_platform_id platform);
bool device_is_own(cl_device_id device);

/* The caller frees these texts. The first is as in "ChronoCL 0.1.0 on DEVICE". */
char *device_title(cl_device_id device);
char *platform_text(cl_platform_id platform, cl_platform_info name);
char *device_text(cl_device_id device, cl_device_info name);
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
