#include "core/partition.h"

static cl_int parse_equally(const struct device *device, struct partition *partition)
{
	cl_device_partition_property units = partition->list[1];
	if (units <= 0)
		return api_error(CL_INVALID_VALUE, "a sub-device cannot have %td compute units", units);
	if (units > device->info.max_compute_units)
		return api_error(CL_INVALID_DEVICE_PARTITION_COUNT,
		                 "the device has fewer than %td compute units", units);
	if (units == device->info.max_compute_units)
		return api_error(CL_DEVICE_PARTITION_FAILED,
		                 "equal parts of all %td units divide nothing; partition by counts", units);
	partition->count = device->info.max_compute_units / units;
	partition->list_length = 3;
	return CL_SUCCESS;
}

static cl_int parse_counts(const struct device *device, struct partition *partition)
{
	cl_device_partition_property left = device->info.max_compute_units;
	const cl_device_partition_property *units = partition->list + 1;
	for (; *units != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; left -= *units++, partition->count++)
		if (*units < 0 || *units > left)
			return api_error(CL_INVALID_DEVICE_PARTITION_COUNT,
			                 "sub-device %u wants %td compute units, and %td are left",
			                 partition->count, *units, left);
	if (!partition->count)
		return api_error(CL_INVALID_VALUE, "the list of counts is empty");
	partition->list_length = partition->count + 3;
	return CL_SUCCESS;
}

static cl_int parse_domain(const struct device *device, struct partition *partition)
{
	cl_device_affinity_domain domain = partition->list[1], offered = device_affinity_domains(device);
	if (!is_power_of_two(domain) || !(domain & offered))
		return api_error(CL_INVALID_VALUE, "the affinity domain %#lx does not divide the device",
		                 domain);
	/* The lowest bit is the outermost domain. */
	partition->domain =
		domain == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE ? offered & -offered : domain;
	partition->count = device->partition_ops->count_domains(device, partition->domain);
	partition->list_length = 3;
	return CL_SUCCESS;
}

static cl_int parse_scheme(const struct device *device, struct partition *partition)
{
	switch (partition->list ? partition->list[0] : 0) {
	case CL_DEVICE_PARTITION_EQUALLY: return parse_equally(device, partition);
	case CL_DEVICE_PARTITION_BY_COUNTS: return parse_counts(device, partition);
	case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN: return parse_domain(device, partition);
	default: return api_error(CL_INVALID_VALUE, "the properties name no known way to partition");
	}
}

cl_int clCreateSubDevices(cl_device_id handle, const cl_device_partition_property *properties, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
	struct device *device = device_from_handle(handle);
	if (!device)
		return invalid_handle(OBJECT_DEVICE);
	if (!device_can_divide(device))
		return api_error(CL_INVALID_VALUE, "the device cannot be partitioned");
	struct partition partition = { .list = properties };
	cl_int error = parse_scheme(device, &partition);
	if (error)
		return error;
	if (properties[partition.list_length - 1])
		return api_error(CL_INVALID_VALUE, "the properties go on after one way to partition");
	if (devices && room < partition.count)
		return api_error(CL_INVALID_VALUE, "%u sub-devices do not fit in %u entries", partition.count,
		                 room);
	if (devices)
		error = partition_create(device, &partition, devices);
	if (count && !error)
		*count = partition.count;
	return error;
}

/* A root device is not counted. */
cl_int clRetainDevice(cl_device_id handle)
{
	struct device *device = device_from_handle(handle);
	return device && !device->parent ? CL_SUCCESS : object_retain(handle, OBJECT_DEVICE);
}

cl_int clReleaseDevice(cl_device_id handle)
{
	struct device *device = device_from_handle(handle);
	return device && !device->parent ? CL_SUCCESS : object_release(handle, OBJECT_DEVICE);
}
