#include "core/platform.h"

#include "core/callback.h"
#include "core/queue/prerequisite.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct platform platform;

void platform_add_device(struct device *device)
{
	if (platform.device_count == MAX_ROOT_DEVICES)
		return;
	object_init(&device->base, OBJECT_DEVICE);
	device->index = platform.device_count;
	platform.devices[platform.device_count++] = device;
}

void platform_explain_missing(const char *driver, const char *format, ...)
{
	char reason[256];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(reason, sizeof reason, format, arguments);
	va_end(arguments);
	size_t used = strlen(platform.missing_devices);
	snprintf(platform.missing_devices + used, sizeof platform.missing_devices - used, "%s: %s\n", driver,
	         reason);
}

cl_version platform_version(void)
{
	cl_version version = OPENCL_3_0;
	for (unsigned i = 0; i < platform.device_count; i++)
		version = max_u64(version, platform.devices[i]->info.numeric_version);
	return version;
}

cl_uint platform_find_devices(cl_device_type type, cl_device_id devices[MAX_ROOT_DEVICES])
{
	cl_uint count = 0;
	for (unsigned i = 0; i < platform.device_count; i++)
		if (type & (platform.devices[i]->info.type | (i ? 0 : CL_DEVICE_TYPE_DEFAULT)))
			devices[count++] = (cl_device_id)platform.devices[i];
	return count;
}

void platform_after_fork(void)
{
	objects_after_fork();
	callbacks_after_fork();
	prerequisites_after_fork();
	object_init(&platform.base, OBJECT_PLATFORM);
	unsigned inherited = platform.device_count;
	platform.device_count = 0;
	for (unsigned i = 0; i < inherited; i++) {
		struct device *device = platform.devices[i];
		if (device->ops->after_fork) {
			device->ops->after_fork(device);
			platform_add_device(device);
		}
	}
}
