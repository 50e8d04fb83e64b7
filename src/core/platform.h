#pragma once

#include "core/device.h"

struct platform {
	struct object base;
	unsigned device_count;
	struct device *devices[MAX_ROOT_DEVICES];
	char missing_devices[1024]; /* PLATFORM_MISSING_DEVICES */
};

/* Constant once the loader has asked for it. */
extern struct platform platform;

/* For drivers, as they start. The device's base is not yet set, and it lasts as long as the process. */
void platform_add_device(struct device *device);

/* For drivers, as they start: why there is no device, and what to do about it. */
void platform_explain_missing(const char *driver, const char *format, ...) PRINTF_LIKE(2, 3);

/* That of its newest device. */
cl_version platform_version(void);

/* Gives the devices of the type, which is valid, and returns how many they are. */
cl_uint platform_find_devices(cl_device_type type, cl_device_id devices[MAX_ROOT_DEVICES]);

/* Leaves a forked child with the platform and its root devices, and no other valid object. */
void platform_after_fork(void);
