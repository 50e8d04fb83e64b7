#pragma once

#include "support/support.h"

/* For a query whose answer is an integer of any width. */
static inline size_t device_number(cl_device_info name)
{
	size_t value = 0;
	assert_cl(clGetDeviceInfo(test_device(), name, sizeof value, &value, NULL));
	return value;
}

/* Whether kernels can write 2D images of the format. The CPU has every format that tests use. */
static inline bool device_writes_format(cl_image_format format)
{
	cl_image_format formats[256];
	cl_uint count;
	bool found = false;

	assert_cl(clGetSupportedImageFormats(test_context(), CL_MEM_WRITE_ONLY, CL_MEM_OBJECT_IMAGE2D,
	                                     ARRAY_SIZE(formats), formats, &count));
	for (cl_uint i = 0; i < count; i++)
		found |= formats[i].image_channel_order == format.image_channel_order &&
		         formats[i].image_channel_data_type == format.image_channel_data_type;
	assert_true(found || !test_device_is_cpu());
	return found;
}
