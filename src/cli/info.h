#pragma once

#include <CL/cl.h>
#include <jansson.h>

/* The devices that `chronocl info` lists. The array has room for MAX_DEVICES. */
cl_uint find_devices(cl_platform_id platform, cl_device_id *devices);
/* Their parts of its report, on standard output. */
void print_device(cl_uint index, cl_device_id device);
void print_missing_devices(cl_platform_id platform);
/* The same as JSON. The report takes over the array of devices. */
json_t *device_json(cl_device_id device);
json_t *platform_json(cl_platform_id platform, json_t *devices);
