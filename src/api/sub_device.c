#include "core/device.h"

cl_int clCreateSubDevices(cl_device_id handle, const cl_device_partition_property *properties, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
	(void)properties, (void)room, (void)devices, (void)count;
	if (!device_from_handle(handle))
		return invalid_handle(OBJECT_DEVICE);
	return api_error(CL_INVALID_VALUE, "the device cannot be partitioned");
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
