#pragma once

#include "support/support.h"

/* For a query whose answer is an integer of any width. */
static inline size_t device_number(cl_device_info name)
{
	size_t value = 0;
	assert_cl(clGetDeviceInfo(test_device(), name, sizeof value, &value, NULL));
	return value;
}
