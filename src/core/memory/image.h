/* Images are stored row by row, so their commands are the buffers' rectangular copies and fills. */
#pragma once

#include "core/memory/transfer.h"

/* In the coordinates that commands use: an array's layer follows its last dimension. */
struct image_layout {
	size_t size[3];  /* 1 for a coordinate that the image does not have. */
	size_t pitch[3]; /* The bytes of one step in each coordinate. */
};

struct image {
	struct mem mem;
	cl_image_format format;
	struct image_layout layout;
	struct image_layout host_layout; /* That maps give. It is the same, unless mem_is_a_copy(). */
	size_t row_pitch, slice_pitch;   /* Of that, as queries give them. */
};

static inline struct image *image_from_handle(cl_mem handle)
{
	struct mem *mem = mem_from_handle(handle);
	return mem && mem->type != CL_MEM_OBJECT_BUFFER ? (struct image *)mem : NULL;
}

struct image_shape {
	unsigned dimensions; /* 0 if the type is not that of an image. */
	bool is_array;
};

struct image_shape image_shape_of(cl_mem_object_type type);

/* Each is 1 where the image has no such dimension. */
struct image_size {
	size_t width, height, depth, layers;
};

struct image_size image_size_of(const struct image *image);

/* The first device of the context that has images, or NULL. */
const struct device *context_image_device(const struct context *context);
/* Whether a kernel on some device of the context can use the format so. */
bool context_has_format(const struct context *context, cl_image_format format, cl_mem_object_type type,
                        cl_mem_flags flags);

/*
 * Lays out `size` pixels by the application's pitches, where 0 stands for no gaps, and gives the bytes
 * from the first pixel to the end of the last. False if a pitch is too small or the bytes overflow.
 */
bool image_lay_out(struct image_layout *layout, cl_mem_object_type type, size_t pixel_bytes,
                   const size_t size[3], size_t row_pitch, size_t slice_pitch, size_t *bytes);

/* The layout is that of the request's host_ptr or parent, if it has one. Only the parent may not suit. */
cl_int image_create(struct context *context, struct mem_request request, cl_image_format format,
                    const struct image_layout *layout, size_t row_pitch, struct image **image);

static inline struct surface layout_surface(const struct image_layout *layout, struct mem *mem, char *address)
{
	return (struct surface){ mem, address, layout->pitch[1], layout->pitch[2] };
}

struct surface image_surface(struct image *image, const size_t origin[3]);
struct surface image_host_surface(struct image *image, const size_t origin[3]);

static inline struct extent image_extent(const struct image *image, const size_t region[3])
{
	return (struct extent){ region[0] * image->layout.pitch[0], region[1], region[2] };
}
