#include "core/context.h"

#include "core/info.h"
#include "core/platform.h"
#include "trace/writer.h"

struct context_request {
	const cl_context_properties *properties;
	void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *);
	void *user_data;
	size_t property_count; /* Set by check_request(). */
};

static cl_int check_request(struct context_request *request)
{
	bool has_platform = false, has_sync = false;
	const cl_context_properties *property = request->properties;
	for (; property && *property; property += 2) {
		if (*property == CL_CONTEXT_PLATFORM && !has_platform) {
			has_platform = true;
			if (property[1] != (cl_context_properties)&platform)
				return invalid_handle(OBJECT_PLATFORM);
		} else if (*property == CL_CONTEXT_INTEROP_USER_SYNC && !has_sync) {
			has_sync = true;
			if (property[1] != CL_TRUE && property[1] != CL_FALSE)
				return api_error(CL_INVALID_PROPERTY,
				                 "CL_CONTEXT_INTEROP_USER_SYNC is not a cl_bool");
		} else {
			return api_error(CL_INVALID_PROPERTY, "property %#lx is unknown or repeated",
			                 *property);
		}
	}
	request->property_count = property ? property - request->properties + 1 : 0;
	if (!request->notify && request->user_data)
		return api_error(CL_INVALID_VALUE, "there is user data, and no callback");
	return CL_SUCCESS;
}

static cl_context create(const struct context_request *request, const cl_device_id *devices, cl_uint count,
                         cl_int *errcode_ret)
{
	struct context *context = context_create(devices, count);
	if (!context)
		return api_result(NULL, out_of_memory(), errcode_ret);
	for (; context->property_count < request->property_count; context->property_count++)
		context->properties[context->property_count] = request->properties[context->property_count];
	context->notify = request->notify;
	context->notify_data = request->user_data;
	return api_result(context, CL_SUCCESS, errcode_ret);
}

static cl_int check_devices(const cl_device_id *devices, cl_uint count)
{
	if (!devices || !count)
		return api_error(CL_INVALID_VALUE, "the list of devices is empty");
	for (cl_uint i = 0; i < count; i++)
		if (!device_from_handle(devices[i]))
			return invalid_handle(OBJECT_DEVICE);
	return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                           void *user_data, cl_int *errcode_ret)
{
	TRACE_CALL();
	struct context_request request = { properties, notify, user_data, 0 };
	cl_int error = check_request(&request);
	if (error || (error = check_devices(devices, num_devices)))
		return api_result(NULL, error, errcode_ret);
	return create(&request, devices, num_devices, errcode_ret);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                                   void *user_data, cl_int *errcode_ret)
{
	TRACE_CALL();
	struct context_request request = { properties, notify, user_data, 0 };
	cl_device_id devices[MAX_ROOT_DEVICES];
	cl_uint count;
	cl_int error = check_request(&request);
	if (error || (error = clGetDeviceIDs(NULL, type, MAX_ROOT_DEVICES, devices, &count)))
		return api_result(NULL, error, errcode_ret);
	return create(&request, devices, count, errcode_ret);
}

cl_int clRetainContext(cl_context context)
{
	return object_retain(context, OBJECT_CONTEXT);
}

cl_int clReleaseContext(cl_context context)
{
	return object_release(context, OBJECT_CONTEXT);
}

cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t size, void *value, size_t *size_ret)
{
	struct context *context = context_from_handle(handle);
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	struct info out = { size, value, size_ret };
	switch (name) {
	case CL_CONTEXT_REFERENCE_COUNT: return info_uint(out, context->base.api_refs);
	case CL_CONTEXT_NUM_DEVICES: return info_uint(out, context->device_count);
	case CL_CONTEXT_DEVICES:
		return info_bytes(out, context->devices, context->device_count * sizeof(cl_device_id));
	case CL_CONTEXT_PROPERTIES:
		return info_bytes(out, context->properties,
		                  context->property_count * sizeof *context->properties);
	default: return info_unknown(name);
	}
}

cl_int clSetContextDestructorCallback(cl_context handle, void(CL_CALLBACK *notify)(cl_context, void *),
                                      void *user_data)
{
	struct context *context = context_from_handle(handle);
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	if (!notify)
		return api_error(CL_INVALID_VALUE, "the callback is null");
	return destructor_push(&context->destructors,
	                       (struct destructor){ .of_context = notify, .user_data = user_data });
}
