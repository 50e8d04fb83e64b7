/*
 * The layers of image access: image.cl has the builtins, image_sample.cl turns coordinates into positions,
 * and image_texel.cl knows the formats. Kernels are specialised for their formats and samplers at launch,
 * so the switches on both usually fold away.
 */
#pragma once

#include "abi/image.h"
#include "base.h"

typedef const struct kernel_image *image_ref;

uint __chronocl_image_format(image_ref) __attribute__((const));

HELPER int channel_order(image_ref image)
{
	return __chronocl_image_format(image) >> 16;
}

HELPER int channel_type(image_ref image)
{
	return __chronocl_image_format(image) & 0xffff;
}

/*
 * A colour is the bits of a float4, an int4 or a uint4, whichever suits the channel type. A position is a
 * column, a row, and a slice or layer.
 */

long __chronocl_texel_offset(image_ref, int3 position);
/* Gives the border colour unless `inside`. */
uint4 __chronocl_load_texel(image_ref, int3 position, bool inside);
void __chronocl_store_texel(image_ref, int3 position, uint4 colour);

/* The first `axes` coordinates are addressed and filtered. The layer is 0 unless the image is an array. */
uint4 __chronocl_read_at(image_ref, uint sampler, int axes, int3 coordinates, int layer);
uint4 __chronocl_sample(image_ref, uint sampler, int axes, float3 coordinates, int layer);
void __chronocl_write_at(image_ref, int axes, int3 coordinates, int layer, uint4 colour);
