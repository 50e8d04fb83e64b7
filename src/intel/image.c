#include "intel/image.h"

#include "batch/packets.h"
#include "core/program/kernel.h"

enum { SURFACE_DWORDS = 16, SAMPLER_DWORDS = 4 };
enum surface_type { SURFACE_1D, SURFACE_2D, SURFACE_3D, SURFACE_BUFFER = 4, SURFACE_NULL = 7 };
enum channel_select { SELECT_ZERO = 0, SELECT_RED = 4, SELECT_GREEN, SELECT_BLUE, SELECT_ALPHA };
enum { MOST_PITCH_BYTES = 1 << 18, MOST_LAYER_PITCH = 1 << 17 };

/* The hardware's number for each format, by channel type. */
static const cl_channel_type channel_types[] = {
	CL_UNORM_INT8,  CL_UNORM_INT16,  CL_HALF_FLOAT,     CL_FLOAT,
	CL_SNORM_INT8,  CL_SNORM_INT16,  CL_UNSIGNED_INT8,  CL_UNSIGNED_INT16,
	CL_SIGNED_INT8, CL_SIGNED_INT16, CL_UNSIGNED_INT32, CL_SIGNED_INT32,
};

static const struct order_formats {
	cl_channel_order order;
	unsigned count, writable; /* Each counts from the first type. */
	uint16_t numbers[ARRAY_SIZE(channel_types)];
} orders[] = {
	{ CL_R, 12, 12, { 320, 266, 270, 216, 321, 267, 323, 269, 322, 268, 215, 214 } },
	{ CL_RG, 12, 12, { 262, 204, 208, 133, 263, 205, 265, 207, 264, 206, 135, 134 } },
	{ CL_RGBA, 12, 12, { 199, 128, 132, 0, 201, 129, 203, 131, 202, 130, 2, 1 } },
	{ CL_BGRA, 1, 1, { 192 } },
	{ CL_A, 4, 1, { 324, 275, 279, 229 } },
	{ CL_INTENSITY, 4, 0, { 325, 273, 277, 227 } },
	{ CL_LUMINANCE, 4, 0, { 326, 274, 278, 228 } },
};

/* -1 if the hardware lacks it. */
static int format_number(cl_image_format format, bool is_written)
{
	for (const struct order_formats *row = orders; row < orders + ARRAY_SIZE(orders); row++)
		for (unsigned i = 0; i < (is_written ? row->writable : row->count); i++)
			if (row->order == format.image_channel_order &&
			    channel_types[i] == format.image_channel_data_type)
				return row->numbers[i];
	return -1;
}

static bool has_format(cl_image_format format, bool is_written)
{
	return format_number(format, is_written) >= 0;
}

/* Block reads need rows at whole cache lines. The other two are the least alignments that a surface has. */
const struct image_rules gpu_image_rules = {
	.has_format = has_format,
	.row_alignment_bytes = GPU_CACHE_LINE_BYTES,
	.slice_alignment_rows = 4,
	.layer_alignment_pixels = 64,
	.most_row_bytes = MOST_PITCH_BYTES,
	.most_layer_pitch = MOST_LAYER_PITCH - 64,
};

cl_int gpu_check_image(const struct gpu_device *gpu, const struct image *image,
                       cl_kernel_arg_access_qualifier access)
{
	if (access == CL_KERNEL_ARG_ACCESS_READ_WRITE && !gpu->base.info.max_read_write_image_args)
		return api_error(CL_INVALID_OPERATION, "this GPU has no read-write images");
	if (!has_format(image->format, access != CL_KERNEL_ARG_ACCESS_READ_ONLY))
		return api_error(CL_IMAGE_FORMAT_NOT_SUPPORTED,
		                 "the GPU cannot use an image's format that way");
	return CL_SUCCESS;
}

/* Channels that the format lacks read as 0. Its alpha is the hardware's to supply. */
static uint32_t channel_selects(cl_channel_order order)
{
	enum channel_select red = order == CL_A ? SELECT_ZERO : SELECT_RED;
	enum channel_select green = order == CL_A || order == CL_R ? SELECT_ZERO : SELECT_GREEN;
	enum channel_select blue =
		order == CL_A || order == CL_R || order == CL_RG ? SELECT_ZERO : SELECT_BLUE;

	if (order == CL_LUMINANCE)
		green = blue = SELECT_RED;
	return field(red, 27, 25) | field(green, 24, 22) | field(blue, 21, 19) | field(SELECT_ALPHA, 18, 16);
}

/* A buffer's length less one is spread over the width, height and depth. */
static void pack_buffer_size(uint32_t *dw, const struct image *image)
{
	uint32_t last = image->layout.size[0] - 1;

	dw[0] |= field(SURFACE_BUFFER, 31, 29);
	dw[2] = field(field_of(last, 20, 7), 29, 16) | field(field_of(last, 6, 0), 13, 0);
	dw[3] = field(field_of(last, 31, 21), 31, 21) | field(image->layout.pitch[0] - 1, 17, 0);
}

static void pack_image_size(uint32_t *dw, const struct image *image)
{
	struct image_shape shape = image_shape_of(image->mem.type);
	struct image_size size = image_size_of(image);
	const size_t *pitch = image->layout.pitch;
	size_t depth = size.depth * size.layers;
	size_t row_bytes = shape.dimensions == 1 ? size.width * pitch[0] : pitch[1];
	/* In pixels for one dimension, and otherwise in rows. */
	size_t layer_pitch = depth == 1              ? 0
	                     : shape.dimensions == 1 ? pitch[1] / pitch[0]
	                                             : pitch[2] / pitch[1];

	dw[0] |= field(SURFACE_1D + shape.dimensions - 1, 31, 29) | field(size.layers > 1, 28, 28);
	dw[1] |= field(layer_pitch / 4, 14, 0);
	dw[2] = field(size.height - 1, 29, 16) | field(size.width - 1, 13, 0);
	dw[3] = field(depth - 1, 31, 21) | field(row_bytes - 1, 17, 0);
	dw[4] = field(depth - 1, 17, 7);
}

static void pack_surface(uint32_t *dw, const struct gpu_device *gpu, struct mem *mem)
{
	enum { ALIGN_4 = 1 };
	const struct image *image = (const struct image *)mem;
	uint64_t address = gpu_address_of(gpu, mem, mem->data);
	uint32_t mocs = may_write_shared_line(mem) ? gpu->product->generation->mocs_without_l3 : MOCS_CACHED;

	memset(dw, 0, SURFACE_DWORDS * sizeof *dw);
	dw[0] = field(format_number(image->format, false), 27, 18) | field(ALIGN_4, 17, 16) |
	        field(ALIGN_4, 15, 14);
	dw[1] = field(mocs, 30, 25);
	(mem->type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? pack_buffer_size : pack_image_size)(dw, image);
	dw[7] = channel_selects(image->format.image_channel_order);
	dw[8] = address;
	dw[9] = address >> 32;
}

/* The table also has places for buffers, which the code reaches by address. They get a null surface. */
bool bind_images(struct gpu_batch *batch, const struct dispatch *dispatch, uint32_t *binding_table)
{
	const struct gpu_kernel *kernel = dispatch_kernel(dispatch);
	uint32_t first_surface, surface_bytes = SURFACE_DWORDS * sizeof(uint32_t);

	if (!kernel->image_count)
		return true;
	uint32_t *table = (void *)state_allocate_for_surfaces(batch, kernel->binding_count * sizeof *table,
	                                                      binding_table);
	uint32_t(*surfaces)[SURFACE_DWORDS] = (void *)state_allocate_for_surfaces(
		batch, (kernel->image_count + 1) * surface_bytes, &first_surface);
	if (!table || !surfaces)
		return false;
	memset(surfaces[0], 0, surface_bytes);
	surfaces[0][0] = field(SURFACE_NULL, 31, 29);
	for (uint32_t i = 0; i < kernel->binding_count; i++)
		table[i] = first_surface;
	for (uint32_t i = 0; i < kernel->image_count; i++) {
		pack_surface(surfaces[i + 1], batch->gpu, dispatch->mems[kernel->images[i].argument]);
		table[kernel->images[i].index] = first_surface + (i + 1) * surface_bytes;
	}
	return true;
}

static void pack_sampler(uint32_t *dw, struct sampler_modes modes, uint32_t border_colour)
{
	enum { WRAP = 0, MIRROR = 1, CLAMP = 2, CLAMP_TO_BORDER = 4, MIP_NEAREST = 1, OPENGL_LOD_CLAMP = 2 };
	bool linear = modes.filter == CL_FILTER_LINEAR;
	uint32_t addressing = modes.addressing == CL_ADDRESS_REPEAT            ? WRAP
	                      : modes.addressing == CL_ADDRESS_MIRRORED_REPEAT ? MIRROR
	                      : modes.addressing == CL_ADDRESS_CLAMP_TO_EDGE   ? CLAMP
	                                                                       : CLAMP_TO_BORDER;
	uint32_t rounding = linear ? field_mask(18, 13) : 0;

	dw[0] = field(OPENGL_LOD_CLAMP, 28, 27) | field(MIP_NEAREST, 21, 20) | field(linear, 19, 17) |
	        field(linear, 16, 14);
	dw[1] = 0;
	dw[2] = border_colour;
	dw[3] = field(rounding, 18, 13) | field(!modes.normalized, 10, 10) | field(addressing, 8, 6) |
	        field(addressing, 5, 3) | field(addressing, 2, 0);
}

/* The border colour is zeros, in a block of its own before the table. */
bool bind_samplers(struct gpu_batch *batch, const struct dispatch *dispatch, uint32_t *sampler_table)
{
	const struct gpu_kernel *kernel = dispatch_kernel(dispatch);
	size_t bytes = STATE_ALIGNMENT + MAX_SAMPLERS * SAMPLER_DWORDS * sizeof(uint32_t);
	uint32_t border_colour;

	if (!kernel->sampler_count)
		return true;
	char *block = state_allocate(batch, bytes, &border_colour);
	if (!block)
		return false;
	memset(block, 0, bytes);
	uint32_t(*table)[SAMPLER_DWORDS] = (void *)(block + STATE_ALIGNMENT);
	for (uint32_t i = 0; i < kernel->sampler_count; i++) {
		const struct sampler_binding *sampler = &kernel->samplers[i];

		pack_sampler(table[sampler->index],
		             sampler->is_inline
		                     ? sampler->modes
		                     : argument_sampler(dispatch->arguments,
		                                        dispatch_argument(dispatch, sampler->argument)),
		             border_colour);
	}
	*sampler_table = border_colour + STATE_ALIGNMENT;
	return true;
}
