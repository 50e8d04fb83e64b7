#include "core/image.h"

#include <string.h>

struct image_shape image_shape_of(cl_mem_object_type type)
{
	switch (type) {
	case CL_MEM_OBJECT_IMAGE1D:
	case CL_MEM_OBJECT_IMAGE1D_BUFFER: return (struct image_shape){ 1, false };
	case CL_MEM_OBJECT_IMAGE1D_ARRAY: return (struct image_shape){ 1, true };
	case CL_MEM_OBJECT_IMAGE2D: return (struct image_shape){ 2, false };
	case CL_MEM_OBJECT_IMAGE2D_ARRAY: return (struct image_shape){ 2, true };
	case CL_MEM_OBJECT_IMAGE3D: return (struct image_shape){ 3, false };
	default: return (struct image_shape){ 0, false };
	}
}

const struct device *context_image_device(const struct context *context)
{
	for (cl_uint i = 0; i < context->device_count; i++)
		if (context->devices[i]->info.image_support)
			return context->devices[i];
	return NULL;
}

bool image_lay_out(struct image_layout *layout, cl_mem_object_type type, size_t pixel_bytes,
                   const size_t size[3], size_t row_pitch, size_t slice_pitch, size_t *bytes)
{
	size_t given[3] = { pixel_bytes, row_pitch, slice_pitch };
	if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
		if ((row_pitch && row_pitch < size[0] * pixel_bytes) ||
		    (slice_pitch && slice_pitch < row_pitch))
			return false;
		given[1] = slice_pitch ? slice_pitch : row_pitch;
		given[2] = 0;
	}
	size_t least = *bytes = pixel_bytes;
	for (int d = 0; d < 3; d++) {
		size_t pitch = given[d] ? given[d] : least;
		if (pitch < least || __builtin_mul_overflow(pitch, size[d], &least) || least > PTRDIFF_MAX)
			return false;
		layout->size[d] = size[d];
		layout->pitch[d] = pitch;
		*bytes += pitch * (size[d] - 1);
	}
	return true;
}

static struct kernel_image view_of(const struct image *image)
{
	struct image_shape shape = image_shape_of(image->mem.type);
	const size_t *size = image->layout.size;
	return (struct kernel_image){
		.address = (uintptr_t)image->mem.data,
		.row_pitch = image->row_pitch,
		.slice_pitch = image->slice_pitch,
		.width = size[0],
		.height = shape.dimensions > 1 ? size[1] : 1,
		.depth = shape.dimensions > 2 ? size[2] : 1,
		.layers = shape.is_array ? size[shape.dimensions] : 1,
		.format = KERNEL_IMAGE_FORMAT(image->format.image_channel_order,
		                              image->format.image_channel_data_type),
	};
}

struct surface image_surface(struct image *image, const size_t origin[3])
{
	const size_t *pitch = image->layout.pitch;
	size_t offset = origin[0] * pitch[0] + origin[1] * pitch[1] + origin[2] * pitch[2];
	return layout_surface(&image->layout, &image->mem, image->mem.data + offset);
}

cl_int image_create(struct context *context, struct mem_request request, cl_image_format format,
                    const struct image_layout *given, size_t row_pitch, struct image **created)
{
	/* Memory of our own has no gaps. */
	struct image_layout layout = *given;
	bool copied = request.flags & CL_MEM_COPY_HOST_PTR && !request.parent;
	if (copied)
		image_lay_out(&layout, request.type, given->pitch[0], given->size, 0, 0, &request.size);
	request.size = layout.pitch[2] * layout.size[2];
	request.object_bytes = sizeof(struct image);
	struct mem *mem;
	cl_int err = mem_create(context, &request, &mem);
	if (err)
		return err;
	struct image *image = *created = (struct image *)mem;
	struct image_shape shape = image_shape_of(request.type);
	image->format = format;
	image->layout = layout;
	image->row_pitch = row_pitch && !copied ? row_pitch : layout.pitch[0] * layout.size[0];
	image->slice_pitch = shape.is_array          ? layout.pitch[shape.dimensions]
	                     : shape.dimensions == 3 ? layout.pitch[2]
	                                             : 0;
	image->view = view_of(image);
	if (copied) {
		const struct copy copy = { .to = layout_surface(&layout, mem, mem->data),
			                   .from = layout_surface(given, NULL, request.host_ptr),
			                   .extent = image_extent(image, layout.size) };
		copy_run(&copy, 0, extent_bytes(copy.extent), false);
	}
	return CL_SUCCESS;
}
