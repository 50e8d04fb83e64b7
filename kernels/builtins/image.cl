/* The image builtins. chronocl-cc matches each opaque type with a pointer to the struct of its name. */
#include "image.h"

/* Not a generic pointer, since a cast between address spaces would keep constant bits from folding. */
typedef private struct sampler *sampler_bits;

#define REF(image) ((image_ref)(image))
#define BITS_OF(sampler) ((uint)(size_t)(sampler))

/* Three coordinates, from one, two or four. */
#define XYZ_(at, Vector) (Vector)(at, 0, 0)
#define XYZ_2(at, Vector) (Vector)((at).xy, 0)
#define XYZ_4(at, Vector) (at).xyz

HELPER BUILTIN int nearest_layer(image_ref image, int layer)
{
	return __builtin_elementwise_max(__builtin_elementwise_min(layer, image->layers - 1), 0);
}

HELPER BUILTIN int nearest_layer(image_ref image, float layer)
{
	layer = AT_MOST(layer, (float)(image->layers - 1));
	return (int)__builtin_elementwise_rint(AT_LEAST(layer, 0));
}

#define COLOUR_f(bits) as_float4(bits)
#define COLOUR_i(bits) as_int4(bits)
#define COLOUR_ui(bits) (bits)
#define COLOUR_h(bits) __builtin_convertvector(as_float4(bits), half4)
#define COLOUR_depth(bits) as_float((bits).x)
#define BITS_f(colour) as_uint4(colour)
#define BITS_i(colour) as_uint4(colour)
#define BITS_ui(colour) (colour)
#define BITS_h(colour) as_uint4(__builtin_convertvector(colour, float4))
#define BITS_depth(depth) (uint4) as_uint(depth)

/* `layer` is an expression in the coordinates `at`, which have n components. */
#define ACCESS(suffix, kind, Colour, Image, axes, n, layer)                                           \
	BUILTIN Colour read_image##suffix(struct Image *image, sampler_bits sampler, float##n at)     \
	{                                                                                             \
		return COLOUR_##kind(__chronocl_sample(REF(image), BITS_OF(sampler), axes,            \
		                                       XYZ_##n(at, float3),                           \
		                                       nearest_layer(REF(image), layer)));            \
	}                                                                                             \
	BUILTIN Colour read_image##suffix(struct Image *image, sampler_bits sampler, int##n at)       \
	{                                                                                             \
		return COLOUR_##kind(__chronocl_read_at(REF(image), BITS_OF(sampler), axes,           \
		                                        XYZ_##n(at, int3),                            \
		                                        nearest_layer(REF(image), layer)));           \
	}                                                                                             \
	BUILTIN Colour read_image##suffix(struct Image *image, int##n at)                             \
	{                                                                                             \
		return read_image##suffix(image, (sampler_bits)KERNEL_SAMPLER_NEAREST, at);           \
	}                                                                                             \
	BUILTIN void write_image##suffix(struct Image *image, int##n at, Colour colour)               \
	{                                                                                             \
		__chronocl_write_at(REF(image), axes, XYZ_##n(at, int3), layer, BITS_##kind(colour)); \
	}

#define QUERY(Result, name, Image, value)                    \
	BUILTIN Result get_image_##name(struct Image *image) \
	{                                                    \
		return value;                                \
	}

#define COMMON_QUERIES(Image)                                       \
	QUERY(int, width, Image, REF(image)->width)                 \
	QUERY(int, channel_order, Image, channel_order(REF(image))) \
	QUERY(int, channel_data_type, Image, channel_type(REF(image)))

#define IMAGE(Image, axes, n, layer)                 \
	struct Image;                                \
	ACCESS(f, f, float4, Image, axes, n, layer)  \
	ACCESS(i, i, int4, Image, axes, n, layer)    \
	ACCESS(ui, ui, uint4, Image, axes, n, layer) \
	ACCESS(h, h, half4, Image, axes, n, layer)   \
	COMMON_QUERIES(Image)

#define DEPTH_IMAGE(Image, n, layer)                  \
	struct Image;                                 \
	ACCESS(f, depth, float, Image, 2, n, layer)   \
	COMMON_QUERIES(Image)                         \
	QUERY(int, height, Image, REF(image)->height) \
	QUERY(int2, dim, Image, (int2)(REF(image)->width, REF(image)->height))

IMAGE(image1d, 1, , 0)
IMAGE(image1d_buffer, 1, , 0)
IMAGE(image1d_array, 1, 2, at.y)
IMAGE(image2d, 2, 2, 0)
IMAGE(image2d_array, 2, 4, at.z)
IMAGE(image3d, 3, 4, 0)
DEPTH_IMAGE(image2d_depth, 2, 0)
DEPTH_IMAGE(image2d_array_depth, 4, at.z)

QUERY(int, height, image2d, REF(image)->height)
QUERY(int, height, image2d_array, REF(image)->height)
QUERY(int, height, image3d, REF(image)->height)
QUERY(int, depth, image3d, REF(image)->depth)
QUERY(int2, dim, image2d, (int2)(REF(image)->width, REF(image)->height))
QUERY(int2, dim, image2d_array, (int2)(REF(image)->width, REF(image)->height))
QUERY(int4, dim, image3d, (int4)(REF(image)->width, REF(image)->height, REF(image)->depth, 0))
QUERY(size_t, array_size, image1d_array, REF(image)->layers)
QUERY(size_t, array_size, image2d_array, REF(image)->layers)
QUERY(size_t, array_size, image2d_array_depth, REF(image)->layers)
