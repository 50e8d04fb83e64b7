/* Dividing a device into sub-devices. */
#pragma once

#include "core/device.h"

/* A domain here is never NEXT_PARTITIONABLE. The create functions return NULL if out of memory. */
struct partition_ops {
	struct device *(*create_from_units)(struct device *parent, unsigned first, unsigned count);
	/* Over how many NUMA nodes or caches of that kind the device is spread; 0 if that is not known. */
	unsigned (*count_domains)(const struct device *, cl_device_affinity_domain);
	struct device *(*create_from_domain)(struct device *parent, cl_device_affinity_domain,
	                                     unsigned index);
};

/* A request that has been checked against its device. */
struct partition {
	unsigned count;                           /* Of sub-devices. */
	const cl_device_partition_property *list; /* As the application gave it. */
	size_t list_length;                       /* With its terminator. */
	cl_device_affinity_domain domain;         /* Or 0. */
};

bool device_can_divide(const struct device *device);
/* Those that divide it in two or more. */
cl_device_affinity_domain device_affinity_domains(const struct device *device);

/* Makes all of the sub-devices, or none. */
cl_int partition_create(struct device *parent, const struct partition *partition, cl_device_id *devices);

/* For drivers: makes a new device object a copy of its parent with so many compute units, and undoes that. */
void sub_device_init(struct device *device, struct device *parent, unsigned units);
void sub_device_fini(struct device *device);
