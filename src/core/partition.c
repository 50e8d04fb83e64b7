#include "core/partition.h"

#include <stdlib.h>
#include <string.h>

bool device_can_divide(const struct device *device)
{
	return device->partition_ops && device->info.max_compute_units > 1;
}

cl_device_affinity_domain device_affinity_domains(const struct device *device)
{
	const cl_device_affinity_domain next = CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
	cl_device_affinity_domain domains = 0;
	for (cl_device_affinity_domain domain = 1; device_can_divide(device) && domain < next; domain <<= 1)
		if (device->partition_ops->count_domains(device, domain) > 1)
			domains |= domain | next;
	return domains;
}

void sub_device_init(struct device *device, struct device *parent, unsigned units)
{
	/* Not the object header: other threads may be changing its reference counts. */
	memcpy(&device->base + 1, &parent->base + 1, sizeof *device - sizeof device->base);
	object_ref(&parent->base);
	device->parent = parent;
	device->partition_type = NULL;
	device->info.max_compute_units = units;
}

void sub_device_fini(struct device *device)
{
	free(device->partition_type);
	object_unref(&device->parent->base);
}

static bool remember_type(struct device *device, const struct partition *partition)
{
	device->partition_type_bytes = partition->list_length * sizeof *partition->list;
	if (!(device->partition_type = malloc(device->partition_type_bytes)))
		return false;
	memcpy(device->partition_type, partition->list, device->partition_type_bytes);
	if (partition->domain)
		device->partition_type[1] = (cl_device_partition_property)partition->domain;
	return true;
}

static struct device *create_one(struct device *parent, const struct partition *partition, unsigned index,
                                 unsigned first_unit)
{
	const struct partition_ops *ops = parent->partition_ops;
	unsigned units = partition->list[partition->list[0] == CL_DEVICE_PARTITION_BY_COUNTS ? 1 + index : 1];
	struct device *device = partition->domain ? ops->create_from_domain(parent, partition->domain, index)
	                                          : ops->create_from_units(parent, first_unit, units);
	if (!device || remember_type(device, partition))
		return device;
	object_unref(&device->base);
	return NULL;
}

cl_int partition_create(struct device *parent, const struct partition *partition, cl_device_id *devices)
{
	struct device *made[partition->count];
	for (unsigned i = 0, first_unit = 0; i < partition->count; i++) {
		if (!(made[i] = create_one(parent, partition, i, first_unit))) {
			while (i--)
				object_unref(&made[i]->base);
			return out_of_memory();
		}
		first_unit += made[i]->info.max_compute_units;
	}
	memcpy(devices, made, sizeof made);
	return CL_SUCCESS;
}
