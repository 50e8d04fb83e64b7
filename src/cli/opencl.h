/* The tool's way into ChronoCL: the public API, on the library that was installed beside it. */
#pragma once

#include <CL/cl.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_DEVICES = 16 };

enum install_dir { INSTALL_LIB, INSTALL_LIBEXEC };
/* The absolute path of one of our files, for the caller to free; or NULL after a message. */
char *installed_file(enum install_dir dir, const char *name);
char *library_path(void);

/* These give false, NULL or 0 after a message. All set the loader's variables, for children too. */
bool point_loader_at_library(void);
cl_platform_id open_platform(void);
cl_uint list_devices(cl_device_id devices[MAX_DEVICES]);
cl_device_id open_device(uint64_t index);

/* The caller frees the text. */
char *device_text(cl_device_id device, cl_device_info name);
/* Any query whose answer is an integer or a bit field. */
uint64_t device_number(cl_device_id device, cl_device_info name);

/* True for CL_SUCCESS; otherwise says "cannot <action>: CL_...". */
bool succeeded(cl_int error, const char *action);

/* For the program's first device. The caller frees it. */
char *build_log(cl_program program);
/* NULL after a message and the build log. Keeps the names and types of kernel arguments. */
cl_program build_program(cl_context context, const char *source, const char *options);
cl_command_queue create_profiling_queue(cl_context context, cl_device_id device);
/* A stamp of a finished event, or 0. */
uint64_t event_stamp(cl_event event, cl_profiling_info name);
uint64_t event_duration_ns(cl_event event);
