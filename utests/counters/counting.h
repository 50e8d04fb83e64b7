/* Fixtures for tests of cl_chronocl_counters and sub-devices. */
#pragma once

#include "support/support.h"

#include <CL/cl_chronocl.h>

/* An entry point of the extension: EXTENSION(clFindCounterCHRONOCL)(device, name, &counter). */
#define EXTENSION(name) ((name##_fn)extension_function(#name))
void *extension_function(const char *name);

enum { TEXT_BYTES = 512 };

cl_counter_chronocl find_counter(const char *name);
void counter_text(cl_counter_chronocl counter, cl_counter_info_chronocl name, char text[TEXT_BYTES]);
bool is_available(cl_counter_chronocl counter);
/* Skips the test, with the runtime's reason, unless the counter is available. */
void require_counter(const char *name);

/* names is a comma-separated list, which may be empty. */
cl_int choose_counters(cl_command_queue queue, const char *names, bool cycles);

/* Waits for the event. The device is NULL for the total. */
cl_ulong counted_on(cl_event event, cl_device_id device, const char *name);
cl_ulong counted(cl_event event, const char *name);

cl_event enqueue_kernel(cl_command_queue queue, cl_kernel kernel, size_t global_size, size_t local_size);
cl_event enqueue_marker(cl_command_queue queue);

cl_uint compute_units(cl_device_id device);

/* Two sub-devices that share out the root, and the root itself, in one context with a queue for each. */
enum { FIRST, SECOND, ROOT, FAMILY };

struct family {
	cl_device_id devices[FAMILY];
	cl_context context;
	cl_command_queue queues[FAMILY];
};

/* Skips the test on one core. */
struct family make_family(void);
void release_family(struct family *family);
/* A kernel whose first argument is a buffer of its own, of `bytes` zeroes. */
cl_kernel build_kernel_with_buffer(cl_context context, const char *source, const char *name, size_t bytes,
                                   cl_mem *buffer);

/* Keeps a core busy for about `rounds` nanoseconds for each work-item. */
#define SPIN_SOURCE                                                  \
	"kernel void spin(global volatile uint *out, uint rounds) {" \
	"    for (uint i = 0; i < rounds; i++)"                      \
	"        out[64 * get_group_id(0)] += i;"                    \
	"}"
