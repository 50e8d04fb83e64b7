#pragma once

#include "abi/image.h"
#include "core/context.h"

enum { SAMPLER_MAX_PROPERTIES = 7 };

struct sampler {
	struct object base;
	struct context *context;
	bool normalized;
	cl_addressing_mode addressing;
	cl_filter_mode filter;
	cl_sampler_properties properties[SAMPLER_MAX_PROPERTIES];
	size_t property_count; /* With the terminator; 0 if the application gave none. */
};

static inline struct sampler *sampler_from_handle(cl_sampler handle)
{
	return object_from_handle(handle, OBJECT_SAMPLER);
}

/* The sampler as a kernel argument. */
static inline unsigned sampler_bits(const struct sampler *sampler)
{
	/* Both lists have the addressing modes in the same order. */
	return (sampler->normalized ? KERNEL_SAMPLER_NORMALIZED : 0) |
	       (sampler->addressing - CL_ADDRESS_NONE) * KERNEL_SAMPLER_ADDRESS_CLAMP_TO_EDGE |
	       (sampler->filter == CL_FILTER_LINEAR ? KERNEL_SAMPLER_LINEAR : KERNEL_SAMPLER_NEAREST);
}
