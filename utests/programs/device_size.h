#pragma once

#include "support/support.h"

static inline size_t device_size(cl_device_info name)
{
	size_t value;
	assert_cl(clGetDeviceInfo(test_device(), name, sizeof value, &value, NULL));
	return value;
}
