#include "core/memory/image.h"

#include "api/mem_checks.h"
#include "core/info.h"
#include "core/memory/image_format.h"
#include "trace/writer.h"

/* The arguments of clCreateImageWithProperties. */
struct image_arguments {
	const cl_mem_properties *properties;
	cl_mem_flags flags;
	const cl_image_format *format;
	const cl_image_desc *desc;
	void *host_ptr;
	/* The calls of OpenCL 1.0 have no descriptor to blame. */
	bool legacy;
};

#define descriptor_error(given, ...)                                     \
	((given)->legacy ? api_error(CL_INVALID_IMAGE_SIZE, __VA_ARGS__) \
	                 : api_error(CL_INVALID_IMAGE_DESCRIPTOR, __VA_ARGS__))

static cl_int check_format(const cl_image_format *format)
{
	if (!format || !format_pixel_bytes(*format))
		return api_error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
		                 "the format is null, or its order and type do not match");
	return CL_SUCCESS;
}

static cl_int get_size(const struct image_arguments *given, const struct device_info *device, size_t size[3])
{
	const cl_image_desc *desc = given->desc;
	struct image_shape shape = image_shape_of(desc->image_type);
	const size_t extents[3] = { desc->image_width, desc->image_height, desc->image_depth };
	size_t most = desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? device->image_max_buffer_size
	              : shape.dimensions == 3                          ? device->image3d_max_size
	                                                               : device->image2d_max_size;
	for (unsigned d = 0; d < 3; d++) {
		bool is_layer = shape.is_array && d == shape.dimensions;
		size[d] = is_layer ? desc->image_array_size : d < shape.dimensions ? extents[d] : 1;
		size_t limit = is_layer ? device->image_max_array_size : most;
		if (!size[d])
			return descriptor_error(given, "the image has size 0 in coordinate %u", d);
		if (size[d] > limit)
			return api_error(CL_INVALID_IMAGE_SIZE, "size %zu is over the limit of %zu", size[d],
			                 limit);
	}
	return CL_SUCCESS;
}

static cl_int get_layout(const struct image_arguments *given, const struct device_info *device,
                         struct image_layout *layout)
{
	const cl_image_desc *desc = given->desc;
	size_t size[3], bytes, pixel_bytes = format_pixel_bytes(*given->format);
	cl_int err = get_size(given, device, size);
	if (err)
		return err;
	struct image_shape shape = image_shape_of(desc->image_type);
	size_t row_pitch = desc->image_row_pitch;
	size_t slice_pitch = shape.is_array || shape.dimensions == 3 ? desc->image_slice_pitch : 0;
	if ((row_pitch || slice_pitch) && !given->host_ptr && !desc->buffer)
		return descriptor_error(given, "there is a pitch but no memory that it describes");
	if (row_pitch % pixel_bytes || slice_pitch % pixel_bytes ||
	    !image_lay_out(layout, desc->image_type, pixel_bytes, size, row_pitch, slice_pitch, &bytes))
		return descriptor_error(given,
		                        "a pitch is too small, too large, or not a whole number of pixels");
	return CL_SUCCESS;
}

static cl_int adopt_buffer(const struct context *context, const struct image_arguments *given,
                           const struct image_layout *layout, struct mem_request *request)
{
	request->parent = buffer_from_handle(given->desc->buffer);
	if (request->type != CL_MEM_OBJECT_IMAGE1D_BUFFER && request->type != CL_MEM_OBJECT_IMAGE2D)
		return api_error(CL_INVALID_IMAGE_DESCRIPTOR,
		                 "an image of this type cannot be a view of a buffer");
	if (!request->parent || request->parent->context != context)
		return api_error(CL_INVALID_IMAGE_DESCRIPTOR, "the descriptor has no buffer of the context");
	if (layout->pitch[2] > request->parent->size)
		return api_error(CL_INVALID_IMAGE_SIZE, "the image is larger than its buffer");
	return inherit_mem_flags(&request->flags, request->parent);
}

static cl_int check_order(const struct context *context, const struct image_arguments *given)
{
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	if (!context_image_device(context))
		return api_error(CL_INVALID_OPERATION, "no device of the context has images");
	cl_int err = check_mem_properties(given->properties);
	if (!err)
		err = check_mem_flags(given->flags, given->host_ptr);
	if (!err)
		err = check_format(given->format);
	if (err)
		return err;
	const cl_image_desc *desc = given->desc;
	if (!desc || !image_shape_of(desc->image_type).dimensions || desc->num_mip_levels ||
	    desc->num_samples)
		return api_error(CL_INVALID_IMAGE_DESCRIPTOR,
		                 "the descriptor is null, or has a bad type, mipmaps or samples");
	return CL_SUCCESS;
}

static cl_int create_image(struct context *context, const struct image_arguments *given, struct image **image)
{
	struct image_layout layout;
	cl_int err = check_order(context, given);
	if (!err)
		err = get_layout(given, &context_image_device(context)->info, &layout);
	if (err)
		return err;
	struct mem_request request = { .type = given->desc->image_type,
		                       .flags = given->flags,
		                       .host_ptr = given->host_ptr };
	if (given->desc->buffer || request.type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
		err = adopt_buffer(context, given, &layout, &request);
	if (err)
		return err;
	if (!context_has_format(context, *given->format, request.type, request.flags))
		return api_error(CL_IMAGE_FORMAT_NOT_SUPPORTED,
		                 "clGetSupportedImageFormats does not list the format");
	if (layout.pitch[0] * layout.size[0] * layout.size[1] * layout.size[2] > context->max_mem_alloc_size)
		return api_error(CL_MEM_OBJECT_ALLOCATION_FAILURE,
		                 "the image is over CL_DEVICE_MAX_MEM_ALLOC_SIZE");
	err = image_create(context, request, *given->format, &layout, given->desc->image_row_pitch, image);
	if (!err)
		(*image)->mem.has_properties = given->properties;
	return err;
}

static cl_mem make_image(cl_context context, struct image_arguments given, cl_int *errcode_ret)
{
	struct image *image = NULL;
	cl_int err = create_image(context_from_handle(context), &given, &image);
	return api_result(image, err, errcode_ret);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *image_format,
                                   const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret)
{
	TRACE_CALL();
	return make_image(
		context,
		(struct image_arguments){ properties, flags, image_format, image_desc, host_ptr, false },
		errcode_ret);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret)
{
	TRACE_CALL();
	return make_image(context,
	                  (struct image_arguments){ NULL, flags, image_format, image_desc, host_ptr, false },
	                  errcode_ret);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_row_pitch, void *host_ptr,
                       cl_int *errcode_ret)
{
	TRACE_CALL();
	const cl_image_desc desc = {
		.image_type = CL_MEM_OBJECT_IMAGE2D,
		.image_width = image_width,
		.image_height = image_height,
		.image_row_pitch = image_row_pitch,
	};
	return make_image(context,
	                  (struct image_arguments){ NULL, flags, image_format, &desc, host_ptr, true },
	                  errcode_ret);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_depth, size_t image_row_pitch,
                       size_t image_slice_pitch, void *host_ptr, cl_int *errcode_ret)
{
	TRACE_CALL();
	const cl_image_desc desc = {
		.image_type = CL_MEM_OBJECT_IMAGE3D,
		.image_width = image_width,
		.image_height = image_height,
		.image_depth = image_depth,
		.image_row_pitch = image_row_pitch,
		.image_slice_pitch = image_slice_pitch,
	};
	return make_image(context,
	                  (struct image_arguments){ NULL, flags, image_format, &desc, host_ptr, true },
	                  errcode_ret);
}

cl_int clGetSupportedImageFormats(cl_context handle, cl_mem_flags flags, cl_mem_object_type image_type,
                                  cl_uint num_entries, cl_image_format *image_formats,
                                  cl_uint *num_image_formats)
{
	const struct context *context = context_from_handle(handle);
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	if (flags & ~(cl_mem_flags)(MEM_KERNEL_ACCESS | MEM_HOST_ACCESS | MEM_HOST_POINTER |
	                            CL_MEM_KERNEL_READ_AND_WRITE))
		return api_error(CL_INVALID_VALUE, "the flags have unknown bits");
	if (!image_shape_of(image_type).dimensions)
		return api_error(CL_INVALID_VALUE, "%#x is not a type of image", image_type);
	if (image_formats && !num_entries)
		return api_error(CL_INVALID_VALUE, "the list of formats has no room");
	cl_uint count = 0;
	cl_image_format format;
	for (size_t place = 0; format_next(&place, &format);)
		if (context_has_format(context, format, image_type, flags) && count++ < num_entries &&
		    image_formats)
			image_formats[count - 1] = format;
	if (num_image_formats)
		*num_image_formats = count;
	return CL_SUCCESS;
}

cl_int clGetImageInfo(cl_mem handle, cl_image_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
	const struct image *image = image_from_handle(handle);
	if (!image)
		return invalid_handle(OBJECT_MEM);
	struct image_shape shape = image_shape_of(image->mem.type);
	struct info out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_IMAGE_FORMAT: return info_bytes(out, &image->format, sizeof image->format);
	case CL_IMAGE_ELEMENT_SIZE: return info_size(out, image->layout.pitch[0]);
	case CL_IMAGE_ROW_PITCH: return info_size(out, image->row_pitch);
	case CL_IMAGE_SLICE_PITCH: return info_size(out, image->slice_pitch);
	case CL_IMAGE_WIDTH: return info_size(out, image_size_of(image).width);
	case CL_IMAGE_HEIGHT: return info_size(out, shape.dimensions > 1 ? image_size_of(image).height : 0);
	case CL_IMAGE_DEPTH: return info_size(out, shape.dimensions > 2 ? image_size_of(image).depth : 0);
	case CL_IMAGE_ARRAY_SIZE: return info_size(out, shape.is_array ? image_size_of(image).layers : 0);
	case CL_IMAGE_BUFFER: return info_handle(out, image->mem.parent);
	case CL_IMAGE_NUM_MIP_LEVELS:
	case CL_IMAGE_NUM_SAMPLES: return info_uint(out, 0);
	default: return info_unknown(param_name);
	}
}
