#include "core/memory/sampler.h"

#include "core/info.h"
#include "core/memory/image.h"

static void sampler_destroy(struct object *object)
{
	object_unref(&((struct sampler *)object)->context->base);
}

/* The properties of a sampler, in the order of their names. */
enum { NORMALIZED, ADDRESSING, FILTER, SETTINGS };

static cl_int create_sampler(struct context *context, const cl_sampler_properties settings[SETTINGS],
                             struct sampler **created)
{
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	if (!context_image_device(context))
		return api_error(CL_INVALID_OPERATION, "no device of the context has images");
	if (settings[NORMALIZED] > CL_TRUE)
		return api_error(CL_INVALID_VALUE, "normalized coordinates are neither CL_TRUE nor CL_FALSE");
	if (settings[ADDRESSING] < CL_ADDRESS_NONE || settings[ADDRESSING] > CL_ADDRESS_MIRRORED_REPEAT)
		return api_error(CL_INVALID_VALUE, "%#x is not an addressing mode",
		                 (unsigned)settings[ADDRESSING]);
	if (settings[FILTER] != CL_FILTER_NEAREST && settings[FILTER] != CL_FILTER_LINEAR)
		return api_error(CL_INVALID_VALUE, "%#x is not a filter mode", (unsigned)settings[FILTER]);
	struct sampler *sampler = object_create(sizeof *sampler, OBJECT_SAMPLER, sampler_destroy);
	if (!sampler)
		return out_of_memory();
	object_ref(&context->base);
	sampler->context = context;
	sampler->modes.normalized = settings[NORMALIZED];
	sampler->modes.addressing = settings[ADDRESSING];
	sampler->modes.filter = settings[FILTER];
	*created = sampler;
	return CL_SUCCESS;
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords, cl_addressing_mode addressing_mode,
                           cl_filter_mode filter_mode, cl_int *errcode_ret)
{
	struct sampler *sampler = NULL;
	const cl_sampler_properties settings[SETTINGS] = { normalized_coords, addressing_mode, filter_mode };
	cl_int err = create_sampler(context_from_handle(context), settings, &sampler);
	return api_result(sampler, err, errcode_ret);
}

static cl_int read_properties(const cl_sampler_properties *list, cl_sampler_properties settings[SETTINGS],
                              size_t *count)
{
	unsigned seen = 0;
	for (*count = 1; *list; list += 2, *count += 2) {
		cl_sampler_properties setting = list[0] - CL_SAMPLER_NORMALIZED_COORDS;
		if (setting >= SETTINGS || seen & 1U << setting)
			return api_error(CL_INVALID_VALUE, "sampler property %#x is unknown or repeated",
			                 (unsigned)list[0]);
		seen |= 1U << setting;
		settings[setting] = list[1];
	}
	return CL_SUCCESS;
}

cl_sampler clCreateSamplerWithProperties(cl_context handle, const cl_sampler_properties *sampler_properties,
                                         cl_int *errcode_ret)
{
	struct context *context = context_from_handle(handle);
	cl_sampler_properties settings[SETTINGS] = { CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST };
	size_t count = 0;
	struct sampler *sampler = NULL;
	cl_int err = context && sampler_properties ? read_properties(sampler_properties, settings, &count)
	                                           : CL_SUCCESS;
	if (!err)
		err = create_sampler(context, settings, &sampler);
	if (sampler && count) {
		memcpy(sampler->properties, sampler_properties, count * sizeof *sampler_properties);
		sampler->property_count = count;
	}
	return api_result(sampler, err, errcode_ret);
}

cl_int clRetainSampler(cl_sampler sampler)
{
	return object_retain(sampler, OBJECT_SAMPLER);
}

cl_int clReleaseSampler(cl_sampler sampler)
{
	return object_release(sampler, OBJECT_SAMPLER);
}

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
	const struct sampler *sampler = sampler_from_handle(handle);
	if (!sampler)
		return invalid_handle(OBJECT_SAMPLER);
	struct info out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_SAMPLER_REFERENCE_COUNT: return info_uint(out, sampler->base.api_refs);
	case CL_SAMPLER_CONTEXT: return info_handle(out, sampler->context);
	case CL_SAMPLER_NORMALIZED_COORDS: return info_bool(out, sampler->modes.normalized);
	case CL_SAMPLER_ADDRESSING_MODE: return info_uint(out, sampler->modes.addressing);
	case CL_SAMPLER_FILTER_MODE: return info_uint(out, sampler->modes.filter);
	case CL_SAMPLER_PROPERTIES:
		return info_bytes(out, sampler->properties,
		                  sampler->property_count * sizeof *sampler->properties);
	default: return info_unknown(param_name);
	}
}
