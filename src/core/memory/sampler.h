#pragma once

#include "core/context.h"

enum { SAMPLER_MAX_PROPERTIES = 7 };

/* As large as a sampler's place in an argument block. */
struct sampler_modes {
	cl_addressing_mode addressing;
	uint16_t filter; /* cl_filter_mode */
	uint16_t normalized;
};

struct sampler {
	struct object base;
	struct context *context;
	struct sampler_modes modes;
	cl_sampler_properties properties[SAMPLER_MAX_PROPERTIES];
	size_t property_count; /* With the terminator; 0 if the application gave none. */
};

static inline struct sampler *sampler_from_handle(cl_sampler handle)
{
	return object_from_handle(handle, OBJECT_SAMPLER);
}
