/*
 * What the probes share. A probe prints one figure a line, as "name value [checksum]", and ends at the first
 * error. It counts the comma-separated counters in $BENCH_COUNTERS on each of its queues.
 */
#pragma once

#include "util/macros.h"

#include <CL/cl.h>

#define CHECK(call) check(call, #call)
void check(cl_int status, const char *call);
_Noreturn void die(const char *format, ...) PRINTF_LIKE(1, 2);

struct probe {
	cl_platform_id platform;
	cl_device_id device;
	cl_context context;
};

struct probe probe_open(void);
cl_command_queue probe_queue(const struct probe *probe, cl_command_queue_properties properties);
cl_program probe_program(const struct probe *probe, const char *source, const char *options);
cl_kernel probe_kernel(cl_program program, const char *name);
/* A copy of data, unless that is NULL. */
cl_mem probe_buffer(const struct probe *probe, size_t size, void *data);

void *allocate(size_t size);
double now_ms(void);
/* Sorts the samples. */
double median(double *samples, size_t count);
/* The median time of several calls, after one that warms up. */
double time_ms(void (*run)(void *), void *argument);
