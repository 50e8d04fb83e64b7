#include "core/memory/image.h"

#include "core/memory/image_format.h"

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

bool context_has_format(const struct context *context, cl_image_format format, cl_mem_object_type type,
                        cl_mem_flags flags)
{
	for (cl_uint i = 0; i < context->device_count && format_is_supported(format, type); i++) {
		const struct device_info *device = &context->devices[i]->info;
		if (device->image_support &&
		    (!(flags & CL_MEM_KERNEL_READ_AND_WRITE) || device->max_read_write_image_args) &&
		    (!device->image_rules ||
		     device->image_rules->has_format(format, !(flags & CL_MEM_READ_ONLY))))
			return true;
	}
	return false;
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

struct image_size image_size_of(const struct image *image)
{
	struct image_shape shape = image_shape_of(image->mem.type);
	const size_t *size = image->layout.size;
	return (struct image_size){
		.width = size[0],
		.height = shape.dimensions > 1 ? size[1] : 1,
		.depth = shape.dimensions > 2 ? size[2] : 1,
		.layers = shape.is_array ? size[shape.dimensions] : 1,
	};
}

static struct surface surface_at(const struct image_layout *layout, struct mem *mem, char *first_pixel,
                                 const size_t origin[3])
{
	const size_t *pitch = layout->pitch;
	size_t offset = origin[0] * pitch[0] + origin[1] * pitch[1] + origin[2] * pitch[2];
	return layout_surface(layout, mem, first_pixel + offset);
}

struct surface image_surface(struct image *image, const size_t origin[3])
{
	return surface_at(&image->layout, &image->mem, image->mem.data, origin);
}

struct surface image_host_surface(struct image *image, const size_t origin[3])
{
	char *memory = image->mem.host_ptr ? image->mem.host_ptr : image->mem.data;
	return surface_at(&image->host_layout, NULL, memory, origin);
}

/* At most one device of a context has rules. */
static const struct image_rules *rules_of(const struct context *context)
{
	for (cl_uint i = 0; i < context->device_count; i++)
		if (context->devices[i]->info.image_rules)
			return context->devices[i]->info.image_rules;
	return NULL;
}

/* With no gaps but those that the rules ask for. */
static struct image_layout own_layout(const struct image_layout *given, cl_mem_object_type type,
                                      const struct image_rules *rules)
{
	struct image_shape shape = image_shape_of(type);
	const size_t *size = given->size;
	size_t pixel = given->pitch[0], row = size[0] * pixel, rows = size[1];
	if (rules && shape.dimensions == 1 && shape.is_array)
		row = align_up(size[0], rules->layer_alignment_pixels) * pixel;
	else if (rules && shape.dimensions > 1)
		row = align_up(row, rules->row_alignment_bytes);
	if (rules && size[2] > 1)
		rows = align_up(rows, rules->slice_alignment_rows);
	return (struct image_layout){ { size[0], size[1], size[2] }, { pixel, row, row * rows } };
}

static bool keeps_rules(const struct image_layout *layout, cl_mem_object_type type, const char *memory,
                        const struct image_rules *rules)
{
	const size_t *pitch = layout->pitch;
	if (image_shape_of(type).dimensions == 1) {
		size_t layer_pixels = layout->size[1] > 1 ? pitch[1] / pitch[0] : 0;
		return !((uintptr_t)memory % pitch[0]) && !(layer_pixels % rules->layer_alignment_pixels) &&
		       layer_pixels <= rules->most_layer_pitch;
	}
	size_t slice_bytes = layout->size[2] > 1 ? pitch[2] : 0;
	return !(((uintptr_t)memory | pitch[1]) % rules->row_alignment_bytes) &&
	       pitch[1] <= rules->most_row_bytes &&
	       !(slice_bytes % (pitch[1] * rules->slice_alignment_rows)) &&
	       slice_bytes / pitch[1] <= rules->most_layer_pitch;
}

static cl_int check_view(const struct mem_request *request, const struct image_layout *layout,
                         const struct image_rules *rules)
{
	if (rules && (uintptr_t)request->parent->data % layout->pitch[0])
		return api_error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
		                 "the buffer's address is not a multiple of a pixel");
	if (rules && request->type == CL_MEM_OBJECT_IMAGE2D && layout->pitch[1] > rules->most_row_bytes)
		return api_error(CL_INVALID_IMAGE_DESCRIPTOR,
		                 "the row pitch is over the device's limit of %zu", rules->most_row_bytes);
	return CL_SUCCESS;
}

static void set_pitches(struct image *image, size_t given_row_pitch)
{
	const struct image_layout *layout = &image->host_layout;
	struct image_shape shape = image_shape_of(image->mem.type);
	image->row_pitch = given_row_pitch        ? given_row_pitch
	                   : shape.dimensions > 1 ? layout->pitch[1]
	                                          : layout->pitch[0] * layout->size[0];
	image->slice_pitch = shape.is_array          ? layout->pitch[shape.dimensions]
	                     : shape.dimensions == 3 ? layout->pitch[2]
	                                             : 0;
}

static cl_int create_with_layout(struct context *context, struct mem_request *request,
                                 const struct image_layout *layout, struct mem **mem)
{
	request->size = layout->pitch[2] * layout->size[2];
	request->object_bytes = sizeof(struct image);
	cl_int err = mem_create(context, request, mem);
	if (!err)
		((struct image *)*mem)->layout = *layout;
	return err;
}

cl_int image_create(struct context *context, struct mem_request request, cl_image_format format,
                    const struct image_layout *given, size_t row_pitch, struct image **created)
{
	const struct image_rules *rules = rules_of(context);
	const struct image_layout own = own_layout(given, request.type, rules);
	bool keeps_layout = request.parent || request.flags & CL_MEM_USE_HOST_PTR;
	request.needs_copy = keeps_layout && !request.parent && rules &&
	                     !keeps_rules(given, request.type, request.host_ptr, rules);
	struct mem *mem;
	cl_int err = request.parent ? check_view(&request, given, rules) : CL_SUCCESS;
	if (err || (err = create_with_layout(context, &request,
	                                     keeps_layout && !request.needs_copy ? given : &own, &mem)))
		return err;
	struct image *image = *created = (struct image *)mem;
	image->format = format;
	image->host_layout = keeps_layout ? *given : own;
	set_pitches(image, keeps_layout ? row_pitch : 0);
	if (!request.parent && request.host_ptr && request.host_ptr != mem->data) {
		const struct copy copy = { .to = layout_surface(&image->layout, mem, mem->data),
			                   .from = layout_surface(given, NULL, request.host_ptr),
			                   .extent = image_extent(image, given->size) };
		copy_run(&copy, 0, extent_bytes(copy.extent), false);
	}
	return CL_SUCCESS;
}
